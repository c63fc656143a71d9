package output

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/raster/grid"
)

// traits say how a format departs from a plain copy by GDAL. A format without any is written, and then verified.
type traits struct {
	// extensions are those that GDAL gives to several drivers, or to none, with the creation options that they imply.
	extensions map[string][]string
	extension  string // the usual one, if GDAL names none or another

	lossless      []string // options, where the driver's own defaults change values
	hasTIFFFloats bool     // floats need none of those
	alwaysLossy   bool
	ownGrid       bool // it always reprojects
	exact         bool // it keeps every value, as long as its options only lay them out
	anyGrid       bool // whether it can hold some bands does not depend on their grid

	innerOverviews bool              // overviews go in the file, and not in a .ovr
	rowPerValue    bool              // a value's colour is found by its row in the attribute table
	labels         *strings.Replacer // of what the names of bands and classes cannot hold

	// config is for GDAL while it copies.
	config func(format) gdal.Config
	tune   func(format, Spec) format       // fills in options
	finish func(*gdal.Dataset, Spec) error // completes and closes the copy
}

// formats holds the traits by the driver's name.
var formats = map[string]traits{
	"GTiff": {
		extensions: map[string][]string{"tif": nil, "tiff": nil},
		exact:      true, anyGrid: true, innerOverviews: true, tune: tuneGeoTIFF,
	},
	"COG": {exact: true, anyGrid: true, tune: tuneCOG},
	"ENVI": {
		extensions: map[string][]string{
			"dat": nil, "envi": nil, "bsq": {"INTERLEAVE=BSQ"}, "bil": {"INTERLEAVE=BIL"}, "bip": {"INTERLEAVE=BIP"},
		},
		extension: "dat", exact: true, labels: enviText, config: configForENVI, finish: finishENVI,
	},
	"HFA":         {extensions: map[string][]string{"img": nil}, exact: true, innerOverviews: true, rowPerValue: true},
	"netCDF":      {extensions: map[string][]string{"nc": nil}},
	"PNG":         {anyGrid: true},
	"JPEG":        {anyGrid: true, alwaysLossy: true},
	"ECW":         {alwaysLossy: true},
	"MBTiles":     {ownGrid: true},
	"JP2OpenJPEG": {lossless: []string{"REVERSIBLE=YES", "QUALITY=100"}},
	"JP2KAK":      {lossless: []string{"QUALITY=100"}},
	"WEBP":        {lossless: []string{"LOSSLESS=YES"}},
	"AVIF":        {lossless: []string{"QUALITY=100", "YUV_SUBSAMPLING=444"}},
	"GPKG":        {lossless: []string{"TILE_FORMAT=PNG"}, hasTIFFFloats: true},
}

// usualDriver returns "" for an extension that is left to GDAL.
func usualDriver(extension string) string {
	for driver, t := range formats {
		if _, isListed := t.extensions[extension]; isListed {
			return driver
		}
	}
	return ""
}

// HasHeader reports whether a raster of that name comes with a .hdr file.
func HasHeader(name string) bool { return usualDriver(extensionOf(name)) == "ENVI" }

// The last digits of scores are noise. LZW makes them larger, and more effort than the least saves about 1%.

func tuneGeoTIFF(f format, spec Spec) format {
	codec := strings.ToUpper(f.option("COMPRESS"))
	f = f.withDefaults("TILED=YES")
	if codec != "JPEG" && spec.photometric() != "RGB" {
		f = f.withDefaults("INTERLEAVE=BAND")
	}
	if slices.Contains(ownOptions["TILED"], f.choice("TILED")) {
		side, size := f.blockSide(spec), spec.Grid.Size
		f = f.withDefaults(fmt.Sprint("BLOCKXSIZE=", fitTile(side, size.X)))
		f = f.withDefaults(fmt.Sprint("BLOCKYSIZE=", fitTile(side, size.Y)))
	}
	switch {
	case spec.Type.IsFloat() && codec == "DEFLATE":
		return f.withDefaults("ZLEVEL=1")
	case spec.Type.IsFloat() && codec == "ZSTD":
		return f.withDefaults("ZSTD_LEVEL=1")
	}
	return f
}

func tuneCOG(f format, spec Spec) format {
	f = f.withDefaults("BLOCKSIZE="+strconv.Itoa(max(f.blockSide(spec), 64)), "OVERVIEW_RESAMPLING="+spec.resampling())
	switch codec := f.choice("COMPRESS"); {
	case codec == "" && spec.Legend != nil: // class numbers have no slope to predict
		return f.withDefaults("COMPRESS=DEFLATE", "LEVEL=1")
	case codec == "":
		return f.withDefaults("COMPRESS=DEFLATE", "PREDICTOR=YES", "LEVEL=1")
	case spec.Type.IsFloat() && (codec == "DEFLATE" || codec == "ZSTD"):
		return f.withDefaults("LEVEL=1")
	}
	return f
}

// fitTile shortens the side of a tile where a few of them span the raster, so that little of them lies beyond it.
func fitTile(side, size int) int {
	if size > 2*side || size == 0 { // a precheck knows no size
		return side
	}
	return ints.RoundUp(ints.CeilDiv(size, ints.CeilDiv(size, side)), grid.TileStep)
}

// blockSide is smaller where a block holds all bands, because each compressing thread keeps it several times over.
func (f format) blockSide(spec Spec) int {
	side, allBands := 512, !strings.EqualFold(f.option("INTERLEAVE"), "BAND")
	for allBands && side > 16 && side*side*len(spec.Bands)*spec.Type.Size() > 4<<20 {
		side /= 2
	}
	return side
}
