// Package pipeline is pcraster's jobs as a Go API: [Rotate], [Fit], [Apply],
// [Inverse], [Merge], [Info], [Report], [Stretch], [Anomaly], [Cluster], [Classify],
// [CreateSignatures], [EditSignatures] and [InspectSignatures], one for each command.
//
// A job checks its inputs and outputs before the heavy work, stops when its
// context is cancelled, and leaves either all of its files or none. It prints
// nothing: what the default rules did comes back as notes. The zero value of
// every option is the command's default.
package pipeline

import (
	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Input is the bands of one scene.
type Input struct {
	// Files are rasters, by any name that GDAL opens, or products, folders and archives.
	Files          []string
	Bands, Exclude bands.Selection
	NoData         raster.NoData
	// Raw uses stored values, ignoring declared scales and offsets.
	Raw bool
	// View is the masks, the part of the scene and the grid.
	raster.View
}

// Rotation says how components are found and scaled.
type Rotation struct {
	Method     transform.Method
	Matrix     transform.Matrix
	Whiten     bool
	Uncentered bool
	// Orient names the band whose weight is to be positive in every component.
	Orient bands.Selection
	// Keep chooses the components. For ICA it also says how many principal ones are unmixed.
	Keep transform.Keep
	Gaps Gaps
	// Noise is how MNF estimates the noise. With a NoiseMask, auto is shift.
	Noise transform.NoiseEstimate
	// NoiseMask limits the estimate of MNF's noise to a uniform area: polygons, or where a raster is neither 0 nor nodata.
	NoiseMask raster.Overlay

	isPart bool // the fit is made to be merged, so it need not be able to estimate the noise by itself
}

// Output is a raster to write.
type Output struct {
	File string
	// Type is Float32 by default, and for Inverse the source's. Values are scaled to fit an integer type.
	Type   pixel.Type
	Format output.Format
}

// Beside describes a further raster of a job: a GeoTIFF unless its name says otherwise, with overviews if this one has them.
func (out Output) Beside(name string) Output {
	return Output{File: name, Format: output.Format{Overviews: out.Format.Overviews}}
}

// Result is what a job that fits or applies a rotation did.
type Result struct {
	// Model is the rotation. After Apply its bands are those of the scene it was applied to.
	Model *transform.Model
	// Components are the numbers, from 1, that were kept.
	Components []int
	// Pixels counts the pixels of this job's input.
	Pixels pixel.Census
	Notes  []note.Note
	// Classes is the class map, if one was asked for.
	Classes *ClassMap
	// Raster and Stats are the files written, or "".
	Raster, Stats string
	// Reports are the reports and the preview written.
	Reports []string
}

// Version is the release of pcraster.
const Version = "0.1.0"

// Backends names the GDAL release and the arithmetic kernels in use.
func Backends() (gdalRelease, kernels string) { return gdal.Version(), kernel.Name() }
