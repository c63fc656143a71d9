package main

import (
	"slices"

	"github.com/urfave/cli/v2"
)

// A flag that commands share is defined once, so that it is spelled alike in all: here, or in scene.go, classflags.go or report.go beside its reader.

func text(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func repeating(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage + "; repeats", Aliases: aliases}
}

// inputFlags are for the commands that choose bands and estimate something.
func inputFlags() []cli.Flag { return slices.Concat(bandFlags(), sceneFlags(), fitMaskFlag()) }

func bandFlags() []cli.Flag {
	return []cli.Flag{
		text("bands", "`LIST` of bands to use: 1-6, 5,1,3-4, 10-, B04, red, 2:red, 400-1300nm"),
		text("exclude-bands", "`LIST` of bands to leave out"),
		toggle("raw", "use stored values, ignoring declared scale and offset"),
	}
}

func keepFlags() []cli.Flag {
	return []cli.Flag{
		text("components", "keep `N` components; or 99%, kaiser, jolliffe, broken-stick, elbow (default: all)"),
		text("pick", "keep this `LIST` of components: 4, or 2,4-5"),
	}
}

func orientFlag() []cli.Flag {
	return []cli.Flag{text("orient", "flip each component so that this `BAND`'s weight is positive")}
}

func methodFlags() []cli.Flag {
	return []cli.Flag{
		text("method", "`METHOD` of rotation: pca (default), mnf or ica"),
		text("noise", "`KIND` of noise estimate for MNF: auto (default), regression or shift"),
	}
}

func matrixFlag() []cli.Flag {
	return []cli.Flag{text("matrix", "`KIND` of matrix: covariance (default) or correlation")}
}

func noiseMaskFlag() []cli.Flag {
	return []cli.Flag{text("noise-mask", "estimate MNF's noise only in this uniform area: a raster or polygon `FILE`")}
}

func gapsFlag() []cli.Flag {
	return []cli.Flag{text("gaps", "`WHAT` to do with pixels that lack some bands: drop or fill (default: drop, or as fitted)")}
}

// rotationFlags are for every command that fits a rotation to pixels.
func rotationFlags() []cli.Flag { return slices.Concat(basisFlags(), noiseMaskFlag(), gapsFlag()) }

// basisFlags are those of them that need only statistics.
func basisFlags() []cli.Flag {
	return slices.Concat(keepFlags(), methodFlags(), matrixFlag(), []cli.Flag{
		toggle("whiten", "give the scores unit variance"),
		toggle("uncentered", "leave the mean in the scores"),
	}, orientFlag())
}

func statsFlag(usage string) []cli.Flag { return []cli.Flag{text("stats", usage)} }

func rasterFlags(defaultType string) []cli.Flag {
	return append([]cli.Flag{text("type", "`TYPE`: float32, float64, int16, uint16 or uint8; integers are scaled to fit (default: "+defaultType+")")}, formatFlags()...)
}

func formatFlags() []cli.Flag {
	return []cli.Flag{
		text("format", "GDAL `DRIVER`: GTiff, COG, ENVI, HFA, ... (default: by extension)"),
		repeating("co", "creation option `KEY=VALUE`"),
		toggle("overviews", "add pyramids, so that GIS software draws a large raster quickly"),
	}
}

func messageFlags() []cli.Flag {
	return []cli.Flag{toggle("json", "print the result as one JSON document"), toggle("quiet", "print only errors and warnings")}
}

func overwriteFlag() []cli.Flag {
	return []cli.Flag{toggle("overwrite", "replace existing outputs, never an input")}
}

// jobFlags are for every command that scans a raster and writes a file.
func jobFlags() []cli.Flag {
	return slices.Concat(overwriteFlag(), []cli.Flag{
		text("threads", "use `N` threads (default: all cores)"),
		text("memory", "peak `SIZE` of the process, such as 1GiB (default: 256MiB on 2 cores)"),
		text("scratch", "`DIR` for decoded pixels that do not fit in memory (default: the output's)"),
	}, messageFlags())
}
