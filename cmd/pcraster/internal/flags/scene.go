package flags

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/internal/gdal"
	"pcraster/raster"
)

// Scene is for every command that reads rasters.
func Scene() []cli.Flag {
	return []cli.Flag{
		OneOf("mosaic", "the inputs are tiles or dates of one scene; where they overlap take this `RULE`: first valid, or median",
			raster.MosaicRules.Names()...),
		Text("nodata", "`V` replaces the declared nodata; none makes every finite value data"),
		OneOf("clouds", "`WHAT` to do with a product's clouds: mask (default) or keep", "mask", "keep"),
		Text("band-axis", "a cube's bands lie along this `AXIS`, by name or by number from 1, where its file does not tell"),
		File("mask", "use only the pixels where the raster `FILE` is nonzero, or inside its polygons; repeats"),
		Text("mask-bits", "the mask before this drops pixels with any of this `LIST` of bits: 0-4"),
		Text("mask-values", "the mask before this drops this `LIST` of values: 3,8-10"),
		Text("mask-band", "use band `N` of the mask before this (default: 1)"),
		Text("window", "use only `COL,ROW,W,H` of the grid"),
		Text("bbox", "use only `W,S,E,N`, in the grid's CRS"),
		Text("bbox-crs", "`CRS` of --bbox, such as EPSG:4326"),
		Text("resolution", "pixel `SIZE` of the grid, or finest (default), or coarsest (default for MNF)"),
		OneOf("resampling", "GDAL `METHOD`: nearest, bilinear, cubic, average, ... (default: nearest going finer, average going coarser)",
			gdal.Resamplings()...),
	}
}

func fitMask() []cli.Flag {
	return []cli.Flag{File("fit-mask", "as --mask, but `FILE` limits only the statistics")}
}

func (o *Reader) view() raster.View {
	v := raster.View{
		Masks: o.masks(), KeepClouds: Parsed(o, "clouds", Either("mask", "keep")), BandAxis: o.String("band-axis"),
		Mosaic:     Parsed(o, "mosaic", raster.MosaicRules.Parse),
		Box:        Parsed(o, "bbox", raster.ParseBox),
		Resolution: Parsed(o, "resolution", raster.ParseResolution), Resampling: Parsed(o, "resampling", raster.ParseResampling),
	}
	if o.StringSlice("window") == nil { // in a batch it repeats
		v.Window = Parsed(o, "window", raster.ParseWindow)
	}
	crs := Parsed(o, "bbox-crs", func(text string) (string, error) { return text, raster.CheckCRS(text) })
	switch {
	case o.IsSet("window") && o.IsSet("bbox"):
		o.Refuse("give --window or --bbox, not both")
	case v.Box != nil:
		v.Box.CRS = crs
	case crs != "":
		o.Refuse("--bbox-crs needs --bbox")
	}
	return v
}

// masks binds each --mask-bits, --mask-values and --mask-band to the mask before it.
// It reads the command line itself, since the parser forgets the order of flags.
func (o *Reader) masks() (list []raster.Mask) {
	flags, _, _ := splitArguments(o.Console.Command[1:], o.Command.Flags)
	for _, flag := range flags {
		switch name, value := flag.name, flag.value; {
		case name == "mask" || name == "fit-mask":
			list = append(list, raster.Mask{Overlay: raster.Overlay{File: value}, FitOnly: name == "fit-mask"})
		case !strings.HasPrefix(name, "mask-"):
		case list == nil:
			o.Refuse("--%s must follow the --mask that it describes", name)
		default:
			if err := describeMask(&list[len(list)-1], name, value); err != nil {
				o.Refuse("--%s: %w", name, err)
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
	m.Band = band
	if err != nil || band < 1 {
		return fmt.Errorf("%q is not a band's number, from 1", value)
	}
	return nil
}
