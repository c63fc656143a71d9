package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/raster"
)

// sceneFlags are for every command that reads rasters.
func sceneFlags() []cli.Flag {
	return []cli.Flag{
		text("nodata", "`V` replaces the declared nodata; none makes every finite value data"),
		text("clouds", "`WHAT` to do with a product's clouds: mask (default) or keep"),
		text("mask", "use only the pixels where the raster `FILE` is nonzero, or inside its polygons; repeats"),
		text("mask-bits", "the mask before this drops pixels with any of this `LIST` of bits: 0-4"),
		text("mask-values", "the mask before this drops this `LIST` of values: 3,8-10"),
		text("mask-band", "use band `N` of the mask before this (default: 1)"),
		text("window", "use only `COL,ROW,W,H` of the grid"),
		text("bbox", "use only `W,S,E,N`, in the grid's CRS"),
		text("bbox-crs", "`CRS` of --bbox, such as EPSG:4326"),
		text("resolution", "pixel `SIZE` of the grid, or finest (default), or coarsest (default for MNF)"),
		text("resampling", "GDAL `METHOD`: nearest, bilinear, cubic, average, ... (default: nearest going finer, average going coarser)"),
	}
}

func fitMaskFlag() []cli.Flag {
	return []cli.Flag{text("fit-mask", "as --mask, but `FILE` limits only the statistics")}
}

func (o *options) view() raster.View {
	v := raster.View{
		Masks: o.masks(), KeepClouds: parsed(o, "clouds", either("mask", "keep")),
		Box:        parsed(o, "bbox", raster.ParseBox),
		Resolution: parsed(o, "resolution", raster.ParseResolution), Resampling: parsed(o, "resampling", raster.ParseResampling),
	}
	if o.StringSlice("window") == nil { // in a batch it repeats
		v.Window = parsed(o, "window", raster.ParseWindow)
	}
	crs := parsed(o, "bbox-crs", func(text string) (string, error) { return text, raster.CheckCRS(text) })
	switch {
	case o.IsSet("window") && o.IsSet("bbox"):
		o.refuse("give --window or --bbox, not both")
	case v.Box != nil:
		v.Box.CRS = crs
	case crs != "":
		o.refuse("--bbox-crs needs --bbox")
	}
	return v
}

// masks binds each --mask-bits, --mask-values and --mask-band to the mask before it.
// It reads the command line itself, since the parser forgets the order of flags.
func (o *options) masks() (list []raster.Mask) {
	flags, _, _ := splitArguments(o.console.command[1:], o.Command.Flags)
	for _, flag := range flags {
		switch name, value := flag.name, flag.value; {
		case name == "mask" || name == "fit-mask":
			list = append(list, raster.Mask{Overlay: raster.Overlay{File: value}, FitOnly: name == "fit-mask"})
		case !strings.HasPrefix(name, "mask-"):
		case list == nil:
			o.refuse("--%s must follow the --mask that it describes", name)
		default:
			if err := describeMask(&list[len(list)-1], name, value); err != nil {
				o.refuse("--%s: %w", name, err)
			}
		}
	}
	return list
}

func describeMask(m *raster.Mask, flag, value string) error {
	switch flag {
	case "mask-bits":
		bits, err := raster.ParseBits(value)
		m.Bits |= bits
		return err
	case "mask-values":
		values, err := raster.ParseValues(value)
		m.Values = append(m.Values, values...)
		return err
	}
	band, err := strconv.Atoi(value)
	if m.Band = band; err != nil || band < 1 {
		return fmt.Errorf("%q is not a band's number, from 1", value)
	}
	return nil
}
