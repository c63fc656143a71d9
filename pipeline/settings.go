package pipeline

import (
	"pcraster/raster"
	"pcraster/raster/output"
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
	// Staging is the folder where outputs are built, on their file system; by default their own. It serves one job at a time.
	Staging string
	// Admit, if set, is asked once the inputs are open, before any pixel is read or file made. Its error ends the job.
	Admit func(Workload) error
	// Approve, if set, is asked just before the outputs are put in place. Its error ends the job, and changes nothing.
	Approve func([]output.Change) error

	findings *raster.Findings // of an earlier attempt at the job
}

// Workload is what a job is about to read.
type Workload struct {
	// Files are all that the rasters and masks consist of: headers and the sources of a VRT too.
	Files  []string
	Pixels int64
	Bands  int
}
