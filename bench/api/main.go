// Command api times a job of bench/commands.py or bench/features through the Go API,
// and prints the seconds of the best call.
//
//	api JOB FOLDER OUT_DIR REPEATS
//
// It empties OUT_DIR before each call.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"pcraster/bands"
	"pcraster/batch"
	"pcraster/pipeline"
	"pcraster/transform"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: api JOB FOLDER OUT_DIR REPEATS")
	}
	out := os.Args[3]
	repeats, err := strconv.Atoi(os.Args[4])
	best := math.Inf(1)
	for ; repeats > 0 && err == nil; repeats-- {
		if err = empty(out); err == nil {
			start := time.Now()
			err = run(context.Background(), os.Args[1], os.Args[2], out)
			best = min(best, time.Since(start).Seconds())
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best)
}

// empty keeps the folder itself, as the baseline does. The first file in a new one takes longer.
func empty(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
	}
	return err
}

func run(ctx context.Context, job, folder, out string) (err error) {
	all := func(pattern string) []string {
		names, _ := filepath.Glob(filepath.Join(folder, pattern)) // the patterns are well formed
		return names
	}
	var (
		scene            = pipeline.Input{Files: []string{folder + "/scene.tif"}}
		components       = pipeline.Input{Files: []string{folder + "/components.tif"}}
		signatures       = folder + "/classes.signatures.json"
		raster, document = pipeline.Output{File: out + "/out.tif"}, out + "/out.json"
		three            = pipeline.Rotation{Keep: transform.First(3)}
	)
	switch job {
	case "rotate":
		_, err = pipeline.Rotate(ctx, pipeline.RotateJob{Input: scene, Rotation: three, Output: raster})
	case "info":
		_, err = pipeline.Info(ctx, pipeline.InfoJob{Input: scene})
	case "fit":
		_, err = pipeline.Fit(ctx, pipeline.FitJob{Input: scene, Stats: document})
	case "apply":
		_, err = pipeline.Apply(ctx, pipeline.ApplyJob{Stats: folder + "/components.stats.json", Input: scene,
			Keep: three.Keep, Output: raster})
	case "inverse":
		_, err = pipeline.Inverse(ctx, pipeline.InverseJob{Input: components, Output: raster})
	case "merge":
		_, err = pipeline.Merge(ctx, pipeline.MergeJob{Parts: all("part-*.json"), Stats: document})
	case "report":
		_, err = pipeline.Report(ctx, pipeline.ReportJob{Stats: folder + "/part-0.json",
			Reporting: pipeline.Reporting{Files: []string{out + "/out.txt"}}})
	case "cluster":
		_, err = pipeline.Cluster(ctx, pipeline.ClusterJob{Input: components,
			Clustering: pipeline.Clustering{Classes: 12}, Output: raster})
	case "classify":
		_, err = pipeline.Classify(ctx, pipeline.ClassifyJob{Signatures: signatures, Input: components, Output: raster})
	case "signatures-create":
		_, err = pipeline.CreateSignatures(ctx,
			pipeline.CreateSignaturesJob{Input: components, Training: folder + "/classes.tif", File: document})
	case "stretch":
		if scene.Bands, err = bands.Parse("1-3"); err == nil {
			_, err = pipeline.Stretch(ctx, pipeline.StretchJob{Input: scene, Output: raster})
		}
	case "anomaly":
		_, err = pipeline.Anomaly(ctx, pipeline.AnomalyJob{Input: scene, Output: raster})
	case "batch":
		_, err = batch.Run(ctx, batch.Job{Scenes: all("copy-*.tif"), OutDir: out, Each: pipeline.RotateJob{Rotation: three}})
	default:
		if feature, ok := features(folder, out)[job]; ok {
			return feature(ctx)
		}
		err = fmt.Errorf("there is no job %q", job)
	}
	return err
}
