package flags

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/manual"
	"pcraster/raster"
)

// Scene is for every command that reads rasters.
func Scene() List {
	return slices.Concat(Group(BandGroup,
		Text("band-axis", "AXIS", "Take the bands of a netCDF, HDF or Zarr cube along this axis, by name or by number from 1.").
			WithDefault("as the file tells"),
	), Group(PixelGroup,
		OneOf("clouds", "ACTION", "Leave out the clouds and shadows that a product flags (mask), or use them (keep).",
			"mask", "keep").WithDefault("mask"),
		Text("nodata", "VALUE", "Treat this value as nodata, in place of the one that the files declare. "+
			"With none, every finite value is data."),
		Reads("mask", "Use only the pixels inside these polygons, or where this raster is not 0.", manual.Vector, manual.Raster).
			Repeated().AsCommon(),
		Text("mask-bits", "LIST", "After a mask: leave out the pixels where it has any of these bits set, such as 0-4.").
			Repeated(),
		Text("mask-values", "LIST", "After a mask: leave out the pixels where it has these values, such as 3,8-10.").
			Repeated(),
		Integer("mask-band", "After a mask: read this band of it.").WithDefault("1"),
	), Group(GridGroup,
		Text("window", "COL,ROW,W,H", "Use only this rectangle of pixels: its first column and row, from 0, and its size."),
		Text("bbox", "W,S,E,N", "Use only this box of map coordinates: west, south, east, north."),
		Text("bbox-crs", "CRS", "Read --bbox in this CRS, such as EPSG:4326.").WithDefault("the input's"),
		Text("resolution", "SIZE", "Work at this pixel size, or at the finest or coarsest of the inputs.").
			Suggesting("finest", "coarsest").WithDefault("finest, but coarsest for mnf"),
		OneOf("resampling", "METHOD", "Resample by this method of GDAL's, such as nearest, bilinear, cubic or average.",
			gdal.Resamplings()...).WithDefault("nearest to smaller pixels, average to larger"),
		OneOf("mosaic", "RULE", "Join the inputs as tiles or dates of one scene, not as more bands. Where they overlap, "+
			"take the first valid value (first) or the median.", raster.MosaicRules.Names()...),
	))
}

// FitMask is for the commands that estimate something.
func FitMask() List {
	return Group(PixelGroup, Reads("fit-mask", "Like --mask, but only for the statistics: the output still covers the rest.",
		manual.Vector, manual.Raster).Repeated())
}

func (o *Reader) view() raster.View {
	v := raster.View{
		Masks: o.masks(), KeepClouds: o.Chosen("clouds") == "keep", BandAxis: o.String("band-axis"),
		Mosaic:     Parsed(o, "mosaic", raster.MosaicRules.Parse),
		Box:        Parsed(o, "bbox", raster.ParseBox),
		Resolution: Parsed(o, "resolution", raster.ParseResolution), Resampling: Parsed(o, "resampling", raster.ParseResampling),
	}
	if !o.definition("window").Repeats { // in a batch it repeats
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
	for _, flag := range o.line.flags {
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
