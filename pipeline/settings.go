package pipeline

import (
	"pcraster/internal/batching"
	"pcraster/raster"
)

// Settings are what all jobs share. None of them changes a result.
type Settings struct {
	// Overwrite allows replacing existing outputs, never inputs.
	Overwrite bool
	Threads   int   // 0 for all cores
	Memory    int64 // the peak of the whole process in bytes; 0 for [raster.DefaultMemory]
	// Scratch is the folder for decoded pixels that do not fit in memory; by default the output's.
	Scratch string
	// Progress, if set, is called as work advances, by one goroutine at a time.
	Progress func(stage string, done, total int)
	// Warn, if set, hears before the work starts that it will exceed Memory.
	Warn func(text string)
	// Hooks are set only by package batch.
	batching.Hooks

	findings *raster.Findings // of an earlier attempt at the job
}
