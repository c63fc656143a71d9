// Package batching holds what only a batch tells the jobs of package pipeline.
package batching

import "pcraster/raster/output"

// Hooks let a batch oversee a job. The zero value does nothing.
type Hooks struct {
	// Staging is the folder where outputs are built, on their file system. It serves one job at a time.
	Staging string
	// Admit is asked once the inputs are open, before any pixel is read or file made. Its error ends the job.
	Admit func(Workload) error
	// Approve is asked just before the outputs are put in place. Its error ends the job, and changes nothing.
	Approve func([]output.Change) error
}

// Workload is what a job is about to read.
type Workload struct {
	// Files are all that the rasters and masks consist of: headers and the sources of a VRT too.
	Files  []string
	Pixels int64
	Bands  int
}

// Part says that a fit is made to be merged, so it need not be able to estimate the noise by itself.
// It saves a sample of pixels beside its statistics, from which the merge can find classes.
type Part struct {
	// LeastSample is the size of the sample, unless one pixel in 64 of the grid is more.
	LeastSample int
	// Filler is a statistics file that chooses the bands and fills their gaps, or "".
	// With it, a scene in which a band is empty can be pooled with scenes that have the band.
	Filler string
}
