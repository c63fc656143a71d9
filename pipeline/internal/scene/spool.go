package scene

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"pcraster/internal/system"
	"pcraster/raster/focal"
	"pcraster/raster/pixel"
)

// NewScratch returns a file with room for so many bytes, which lasts until the steps of [Scene.Then] are done.
// Declare them as [raster.Needs.Disk] before the first scan.
func (sc *Scene) NewScratch(bytes int64) (*os.File, error) {
	file, err := system.NewScratch(sc.engine.Scratch, bytes)
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch file of %d MiB; free some space, or name a folder with --scratch: %w",
			bytes>>20+1, err)
	}
	sc.scratch = append(sc.scratch, file)
	return file, nil
}

func (sc *Scene) closeScratch() {
	for _, file := range sc.scratch {
		_ = file.Close() // nothing in it is wanted any more
	}
	sc.scratch = nil
}

// NewSpool returns an empty spool for so many bands of a scan of the stack, in a file from [Scene.NewScratch].
// Feed it in the writing scan, and read it in a step of [Scene.Then].
func NewSpool[T focal.Value](sc *Scene, bands int) (*focal.Spool[T], error) {
	size := sc.Stack.Grid().Size
	file, err := sc.NewScratch(focal.SpoolBytes[T](size, bands))
	if err != nil {
		return nil, err
	}
	return focal.NewSpool[T](file, size, sc.Stack.Window(), bands), nil
}

// Then adds a step that [Scene.Write] takes when the stack is closed, and before the rasters are finished.
func (sc *Scene) Then(step func(context.Context) error) { sc.steps = append(sc.steps, step) }

// ScanSource passes pixels that were set aside to a sink, in a step of [Scene.Then].
func (sc *Scene) ScanSource(ctx context.Context, stage string, source pixel.Source, sink pixel.Sink) error {
	const fewPixels = 1 << 20 // their scan left too little to be worth the wait
	if sc.Stack.Grid().Pixels() > fewPixels {
		debug.FreeOSMemory()
	}
	return sc.engine.ScanSource(ctx, source, sc.needs.Late, stage, sink)
}

// Expect is [Scene.Declare] for memory that a step of [Scene.Then] finds that it needs.
func (sc *Scene) Expect(bytes int64) error { return sc.engine.Expect(bytes) }
