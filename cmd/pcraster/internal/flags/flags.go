// Package flags defines once each flag that commands share, so that it is spelled alike in all,
// parses a command line, and reads the flags into the options of jobs.
package flags

import (
	"slices"

	"pcraster/internal/choice"
	"pcraster/internal/manual"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Input is for the commands that choose bands and estimate something.
func Input() List { return slices.Concat(Bands(), Scene(), FitMask()) }

// Bands choose the bands.
func Bands() List {
	return Group(BandGroup,
		Text("bands", "LIST", "Use these bands, by number (1-5,7), name (B04, red, ndvi), wavelength (400-1300nm) "+
			"or date (2020-01..2020-06).").WithDefault("all usable bands").AsCommon(),
		Text("exclude-bands", "LIST", "Leave these bands out."),
		Text("index", "NAME[=FORMULA]", "Add a computed band, such as ndvi or ratio=b4/b3.").Repeated(),
		Toggle("raw", "Use the stored values, without the scale and offset that the files declare."),
	)
}

// Keep chooses the components.
func Keep() List {
	return Group(RotationGroup,
		Text("components", "N", "Keep this many components, or enough for a share of the variance (99%), "+
			"or as many as a rule says: kaiser, jolliffe, broken-stick or elbow.").WithDefault("all").AsCommon(),
		Text("pick", "LIST", "Keep just these components, such as 4 or 2,4-5."),
	)
}

// Orient sets their signs.
func Orient() List {
	return Group(RotationGroup, Text("orient", "BAND", "Set the sign of each component so that it rises with this band."))
}

// Method chooses the rotation.
func Method() List {
	return Group(RotationGroup,
		OneOf("method", "METHOD", "Find components by variance (pca), by signal over noise (mnf), as independent sources "+
			"(ica), as patterns of a time series (eof), or along curves (kernel).", transform.Methods.Names()...).
			WithDefault("pca").AsCommon(),
	)
}

// Noise chooses MNF's estimate of the noise.
func Noise() List {
	return Group(RotationGroup,
		OneOf("noise", "KIND", "For mnf: estimate the noise from the other bands (regression), from neighbouring pixels "+
			"(shift), or as suits the input (auto).", transform.NoiseEstimates.Names()...).WithDefault("auto"),
	)
}

// Matrix chooses what is decomposed.
func Matrix() List {
	return Group(StatisticsGroup, OneOf("matrix", "KIND", "Take the bands as they are (covariance), or give each the same "+
		"weight (correlation), which suits bands in different units.", transform.Matrices.Names()...).
		WithDefault("covariance").AsCommon())
}

// Robust keeps outliers out of the statistics.
func Robust() List {
	return Group(StatisticsGroup,
		Toggle("robust", "Keep clouds, hot pixels and other outliers out of the statistics. The output still covers them."))
}

// NoiseMask limits the estimate of noise.
func NoiseMask() List {
	return Group(RotationGroup, Reads("noise-mask",
		"For mnf: estimate the noise only in this uniform area, given as polygons or a raster.", manual.Vector, manual.Raster))
}

// Gaps is for pixels that lack some bands.
func Gaps() List {
	return Group(PixelGroup, OneOf("gaps", "ACTION", "Leave out the pixels that lack some bands (drop), or estimate what "+
		"they lack from their other bands (fill).", gaps.Policies.Names()...).WithDefault("drop, or what a saved fit did"))
}

// Rotation is for every command that fits a rotation to pixels.
func Rotation() List { return slices.Concat(Basis(), NoiseMask(), Gaps()) }

// Basis is the part of Rotation that needs only statistics.
func Basis() List {
	return slices.Concat(Keep(), Method(), Noise(), Group(RotationGroup,
		Number("gamma", "G", "For kernel: two pixels at distance d count as alike by exp(-G d^2).").
			WithDefault("1 over the median of d^2"),
		Toggle("whiten", "Scale each component to a variance of 1."),
		Toggle("uncentered", "Do not subtract the bands' means when computing the components' values."),
	), Orient(), Matrix(), Robust())
}

// Stats names a statistics file to read.
func Stats(help string) manual.Flag { return Reads("stats", help, manual.Statistics) }

var outputTypes = choice.List[string]{"float32", "float64", "int16", "uint16", "uint8"}

// Raster is for an output whose type can be chosen.
func Raster(defaultType string) List {
	help := "Store the values as float32, float64, int16, uint16 or uint8. Integers are scaled to fit."
	return append(Group(OutputGroup, OneOf("type", "TYPE", help, outputTypes...).WithDefault(defaultType)), Format()...)
}

// Format is for any output raster.
func Format() List {
	return Group(OutputGroup,
		Text("format", "DRIVER", "Write with this GDAL driver, such as GTiff, COG, ENVI or HFA.").
			Suggesting("GTiff", "COG", "ENVI", "HFA").WithDefault("by the file's extension"),
		Text("co", "KEY=VALUE", "Give the driver a creation option, such as COMPRESS=DEFLATE.").Repeated(),
		Toggle("overviews", "Add pyramids, so that a GIS draws a large raster quickly."),
	)
}

// Report asks for reports, and for a picture of that subject.
func Report(subject string) List {
	return Group(OutputGroup,
		Writes("report", "Also write a report: a page (.html), tables (.txt, .csv) or plots (.svg, .png).", manual.Report).
			Repeated().AsCommon(),
		Writes("preview", "Also write a small picture (.png) of "+subject+".", manual.Picture),
	)
}

// Overwrite is for every command that writes.
func Overwrite() List {
	return Group(OutputGroup, Toggle("overwrite", "Replace outputs that exist already. An input is never replaced."))
}

// Job is for every command that scans a raster and writes a file.
func Job() List {
	return slices.Concat(Overwrite(), Group(resourceGroup,
		Integer("threads", "Work on this many threads.").WithDefault("one for each core"),
		Text("memory", "SIZE", "Use at most this much memory, such as 1GiB.").WithDefault("256MiB on 2 cores"),
		manual.Flag{Name: "scratch", Value: "DIR", Kind: manual.Folder, Help: "Keep temporary files in this folder."}.
			WithDefault("the output's folder"),
	), Messages(), Group(messageGroup,
		Toggle("progress", "Print progress on stderr as lines, for a log or another program. A terminal gets a bar anyway.")))
}

// Messages say what is printed.
func Messages() List {
	return Group(messageGroup,
		Toggle("json", "Print the result as one JSON document."),
		Toggle("quiet", "Print only errors and warnings."),
	)
}

// Help is for every command.
func Help() List { return Group(messageGroup, Toggle("help", "Print this help.")) }

// Version is for the program as a whole.
func Version() List {
	return Group(messageGroup, Toggle("version", "Print the versions of pcraster and GDAL."))
}
