// Package flags defines once each flag that commands share, so that it is spelled alike in all,
// and reads the flags into the options of jobs.
package flags

import (
	"slices"

	"pcraster/internal/manual"
	"pcraster/transform"
	"pcraster/transform/gaps"

	"github.com/urfave/cli/v2"
)

// Text is a flag with a value that completion cannot offer.
func Text(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

// File is a flag that names a file, or else is one of some words.
func File(name, usage string, words ...string) cli.Flag {
	return &manual.Value{StringFlag: cli.StringFlag{Name: name, Usage: usage, TakesFile: true}, Choices: words}
}

// Folder is a flag that names a folder.
func Folder(name, usage string) cli.Flag {
	return &manual.Value{StringFlag: cli.StringFlag{Name: name, Usage: usage}, TakesFolder: true}
}

// OneOf is a flag for which completion offers those choices.
func OneOf(name, usage string, choices ...string) cli.Flag {
	return &manual.Value{StringFlag: cli.StringFlag{Name: name, Usage: usage}, Choices: choices}
}

// Toggle is a flag without a value.
func Toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// Repeating is a flag of which every use counts.
func Repeating(name, usage string, aliases ...string) *cli.StringSliceFlag {
	return &cli.StringSliceFlag{Name: name, Usage: usage + "; repeats", Aliases: aliases}
}

// Input is for the commands that choose bands and estimate something.
func Input() []cli.Flag { return slices.Concat(Bands(), Scene(), fitMask()) }

// Bands choose the bands.
func Bands() []cli.Flag {
	return []cli.Flag{
		Text("bands", "`LIST` of bands to use: 1-6, 5,1,3-4, 10-, B04, red, ndvi, 2:red, 400-1300nm"),
		Text("exclude-bands", "`LIST` of bands to leave out"),
		Repeating("index", "add a computed band, `NAME[=FORMULA]`: ndvi, or \"ratio=b4/b3\"; repeats"),
		Toggle("raw", "use stored values, ignoring declared scale and offset"),
	}
}

// Keep chooses the components.
func Keep() []cli.Flag {
	return []cli.Flag{
		Text("components", "keep `N` components; or 99%, kaiser, jolliffe, broken-stick, elbow (default: all)"),
		Text("pick", "keep this `LIST` of components: 4, or 2,4-5"),
	}
}

// Orient sets their signs.
func Orient() []cli.Flag {
	return []cli.Flag{Text("orient", "flip each component so that this `BAND`'s weight is positive")}
}

// Method chooses the rotation.
func Method() []cli.Flag {
	return []cli.Flag{
		OneOf("method", "`METHOD` of rotation: pca (default), mnf, ica, eof or kernel", transform.Methods.Names()...),
		OneOf("noise", "`KIND` of noise estimate for MNF: auto (default), regression or shift",
			transform.NoiseEstimates.Names()...),
	}
}

// Matrix chooses what is decomposed.
func Matrix() []cli.Flag {
	return []cli.Flag{OneOf("matrix", "`KIND` of matrix: covariance (default) or correlation",
		transform.Matrices.Names()...)}
}

// Robust keeps outliers out of the statistics.
func Robust() []cli.Flag {
	return []cli.Flag{Toggle("robust", "keep clouds, hot pixels and other outliers out of the statistics; all pixels are still scored")}
}

// NoiseMask limits the estimate of noise.
func NoiseMask() []cli.Flag {
	return []cli.Flag{File("noise-mask", "estimate MNF's noise only in this uniform area: a raster or polygon `FILE`")}
}

// Gaps is for pixels that lack some bands.
func Gaps() []cli.Flag {
	return []cli.Flag{OneOf("gaps", "`WHAT` to do with pixels that lack some bands: drop or fill (default: drop, or as fitted)",
		gaps.Policies.Names()...)}
}

// Rotation is for every command that fits a rotation to pixels.
func Rotation() []cli.Flag { return slices.Concat(Basis(), NoiseMask(), Gaps()) }

// Basis is the part of Rotation that needs only statistics.
func Basis() []cli.Flag {
	return slices.Concat(Keep(), Method(), Matrix(), Robust(), []cli.Flag{
		Text("gamma", "`G` of the kernel exp(-G d^2), for --method kernel (default: 1 over the median of d^2)"),
		Toggle("whiten", "give the scores unit variance"),
		Toggle("uncentered", "leave the mean in the scores"),
	}, Orient())
}

// Stats names a statistics file.
func Stats(usage string) []cli.Flag { return []cli.Flag{File("stats", usage)} }

var outputTypes = []string{"float32", "float64", "int16", "uint16", "uint8"}

// Raster is for an output whose type can be chosen.
func Raster(defaultType string) []cli.Flag {
	usage := "`TYPE`: float32, float64, int16, uint16 or uint8; integers are scaled to fit (default: " + defaultType + ")"
	return append([]cli.Flag{OneOf("type", usage, outputTypes...)}, Format()...)
}

// Format is for any output raster.
func Format() []cli.Flag {
	return []cli.Flag{
		OneOf("format", "GDAL `DRIVER`: GTiff, COG, ENVI, HFA, ... (default: by extension)",
			"GTiff", "COG", "ENVI", "HFA"),
		Repeating("co", "creation option `KEY=VALUE`"),
		Toggle("overviews", "add pyramids, so that GIS software draws a large raster quickly"),
	}
}

// Messages say what is printed.
func Messages() []cli.Flag {
	return []cli.Flag{Toggle("json", "print the result as one JSON document"), Toggle("quiet", "print only errors and warnings")}
}

// Overwrite is for every command that writes.
func Overwrite() []cli.Flag {
	return []cli.Flag{Toggle("overwrite", "replace existing outputs, never an input")}
}

// Job is for every command that scans a raster and writes a file.
func Job() []cli.Flag {
	return slices.Concat(Overwrite(), []cli.Flag{
		Text("threads", "use `N` threads (default: all cores)"),
		Text("memory", "peak `SIZE` of the process, such as 1GiB (default: 256MiB on 2 cores)"),
		Folder("scratch", "`DIR` for decoded pixels that do not fit in memory (default: the output's)"),
	}, Messages())
}

// Report asks for reports, and for that preview.
func Report(preview string) []cli.Flag {
	report := Repeating("report", "also write a report to `FILE`: a page (.html), tables (.txt, .csv) or plots (.svg, .png)")
	report.TakesFile = true
	return []cli.Flag{report, File("preview", "also write "+preview+" to `FILE`.png")}
}
