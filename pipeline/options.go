package pipeline

import (
	"pcraster/bands"
	"pcraster/bands/index"
	"pcraster/cluster"
	"pcraster/cluster/iso"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// The packages below this one have twins of some of these types. Jobs convert to them, so the compiler keeps them alike.

// Input is the bands of one scene.
type Input struct {
	// Files are rasters, by any name that GDAL opens, or products, folders and archives.
	Files          []string
	Bands, Exclude bands.Selection
	// Indices are bands to compute. They are used beside Bands, unless that names some of them.
	Indices []index.Index
	NoData  raster.NoData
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
	// NoiseMask limits the estimate of MNF's noise to a uniform area:
	// polygons, or where a raster is neither 0 nor nodata.
	NoiseMask raster.Overlay
	// Robust takes the statistics from a sample without its outliers, such as clouds and hot pixels.
	Robust bool
	// Gamma is that of the kernel exp(−Gamma·d²); by default 1 over the median of d².
	Gamma float64
}

// Output is a raster to write.
type Output struct {
	File string
	// Type is Float32 by default, and for Inverse the source's. Values are scaled to fit an integer type.
	Type   pixel.Type
	Format output.Format
}

// Beside describes a further raster of a job, in the format that [output.Format.Beside] gives.
func (out Output) Beside(name string) Output { return Output(scene.Output(out).Beside(name)) }

// classes describes the class raster that goes with a raster of components.
func (out Output) classes() scene.Output {
	return scene.Output(out.Beside(saved.WithEnding(out.File, saved.ClassesEnding)))
}

// Gaps says what becomes of pixels that lack some bands.
type Gaps = gaps.Policy

// The choices. The zero value drops them in a fit, and does as the fit did where statistics are saved.
const (
	DropGaps = gaps.Drop
	FillGaps = gaps.Fill
)

// Sampling says which pixels stand for the scene.
type Sampling struct {
	// Size is the number of valid pixels. By default a rotation takes all,
	// and clustering 50,000 or as many as fit in 24 MiB.
	Size int
	// Seed chooses another sample, and other starts for clustering, ICA and the filling of gaps.
	Seed uint64
}

// Clustering says how ISO clustering finds classes. Zero values are the defaults of package cluster.
type Clustering struct {
	// The data chooses a class count from Classes to MaxClasses, if that is larger.
	Classes, MaxClasses int
	Iterations          int
	Convergence         float64 // the share of the sample that must keep its class
	MinClassSize        int     // in sampled pixels
}

func (c Clustering) most() int { return max(c.Classes, c.MaxClasses) }

func (c Clustering) options(seed uint64) iso.Options {
	return iso.Options{
		Classes: c.Classes, MaxClasses: c.MaxClasses, Iterations: c.Iterations, Convergence: c.Convergence,
		MinClassSize: c.MinClassSize, Seed: seed,
	}
}

// Labelling says how pixels get their classes, and what else to write about that.
type Labelling struct {
	Rule cluster.Rule
	// Priors is "equal", the default; "sample", in proportion to the signatures' counts; or a file.
	Priors string
	// Reject leaves unclassified the pixels in this outermost fraction of their class.
	Reject float64
	// Confidence and Probability are further rasters to write, or "".
	Confidence, Probability string
}

func (l Labelling) priorsFile() string { return label.Options(l).PriorsFile() }

// Reporting says what a job also writes for people to look at. It changes no statistic and no pixel.
type Reporting struct {
	// Files are reports, each in the [report.Format] that its name says.
	Files []string
	// Preview is a PNG of the colour composite; from [Cluster] and [Classify] of the class map,
	// and from [Stretch] and [Anomaly] of their raster.
	Preview string
	// Command is what a page gives as the way to repeat the run.
	Command []string
	// Legend is a CSV file of the classes of a job that makes some, to be filled in for [EditClasses]; or "".
	Legend string
}
