// Command serial runs the main job a few times under Go's execution tracer, for bench/serial/measure.
//
//	serial SCENE DRIVER FOLDER
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"runtime/trace"

	"pcraster/pipeline"
	"pcraster/raster/output"
	"pcraster/transform"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: serial SCENE DRIVER FOLDER")
	}
	for _, run := range []string{"1", "2", "3"} {
		if err := record(os.Args[1], os.Args[2], filepath.Join(os.Args[3], run)); err != nil {
			log.Fatal(err)
		}
	}
}

func record(scene, driver, stem string) error {
	events, err := os.Create(stem + ".trace")
	if err != nil {
		return err
	}
	if err = trace.Start(events); err != nil {
		return err
	}
	_, err = pipeline.Rotate(context.Background(), pipeline.RotateJob{
		Input:    pipeline.Input{Files: []string{scene}},
		Rotation: pipeline.Rotation{Keep: transform.First(3)},
		Output:   pipeline.Output{File: stem + ".tif", Format: output.Format{Driver: driver}},
	})
	trace.Stop()
	if err != nil {
		return err
	}
	return os.Remove(stem + ".tif")
}
