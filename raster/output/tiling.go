package output

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"

	"pcraster/raster/grid"
	"pcraster/raster/output/internal/tifffile"
	"pcraster/raster/output/internal/tiles"
	"pcraster/raster/pixel"
)

// tiling is a GeoTIFF or COG that the scan's workers encode themselves, with its overviews.
type tiling struct {
	tiles.Layout
	file tifffile.Options
}

// ownOptions are the creation options that a tiling can follow, with the values that it knows. Nil stands for any.
var ownOptions = map[string][]string{
	"COMPRESS":            {"NONE", "DEFLATE", "ZSTD", "LZW"},
	"PREDICTOR":           {"1", "2", "3", "NO", "YES", "STANDARD", "FLOATING_POINT"},
	"TILED":               {"YES", "TRUE", "ON"},
	"INTERLEAVE":          {"BAND", "PIXEL"},
	"BIGTIFF":             {"YES", "NO", "IF_NEEDED", "IF_SAFER"},
	"OVERVIEWS":           {"AUTO", "IGNORE_EXISTING", "NONE"},
	"OVERVIEW_RESAMPLING": {"AVERAGE", "NEAREST"},
	"NUM_THREADS":         nil, "LEVEL": nil, "ZLEVEL": nil, "ZSTD_LEVEL": nil,
	"BLOCKSIZE": nil, "BLOCKXSIZE": nil, "BLOCKYSIZE": nil,
}

func isForeign(option string) bool {
	key, value, _ := strings.Cut(strings.ToUpper(option), "=")
	values, isKnown := ownOptions[key]
	return !isKnown || values != nil && !slices.Contains(values, value)
}

// tilingFor returns nil for a plain GeoTIFF, which is its own draft, and for all that is left to GDAL.
func (f format) tilingFor(spec Spec) *tiling {
	isCOG := f.is("COG")
	if !isCOG && !f.is("GTiff") || f.isNative() && !f.overviews {
		return nil
	}
	f = f.tunedFor(spec, 1)
	if slices.ContainsFunc(f.options, isForeign) {
		return nil
	}
	t := &tiling{
		Layout: tiles.Layout{
			Size: spec.Grid.Size, Tile: f.tileSize(), Type: spec.Type, Bands: len(spec.Bands),
			Interleaved: f.choice("INTERLEAVE") != "BAND", Encoding: f.encoding(spec.Type),
			Nearest: cmp.Or(f.choice("OVERVIEW_RESAMPLING"), spec.resampling()) == "NEAREST",
			NoData:  spec.NoData.Value, Masked: !spec.NoData.Set,
		},
		file: tifffile.Options{COG: isCOG, Big: f.choice("BIGTIFF") == "YES", Classic: f.choice("BIGTIFF") == "NO"},
	}
	if !t.isPossible() {
		return nil
	}
	if isCOG && f.choice("OVERVIEWS") != "NONE" {
		t.Overviews = len(overviewFactors(t.Size, t.Tile.X))
	} else if !isCOG && f.overviews {
		t.Overviews = len(overviewFactors(t.Size, smallestOverview))
	}
	if limits := limitsOf(spec.Type, spec.NoData); limits.hasGap {
		t.Mend = func(means []float64, valid, spare pixel.Mask) { limits.enforce(means, valid, spare) }
	}
	return t
}

// isPossible is false for what GDAL must either do or refuse in its own words.
func (t *tiling) isPossible() bool {
	const longestSide = 1024
	isSide := func(side int) bool { return side > 0 && side <= longestSide && side%grid.TileStep == 0 }
	return isSide(t.Tile.X) && isSide(t.Tile.Y) && t.TileBytes() <= 64<<20 &&
		t.Level >= 1 && t.Level <= tiles.MostLevel &&
		(t.Predictor != tiles.FloatingPoint || t.Type.IsFloat()) &&
		(t.Predictor == tiles.NoPredictor || t.Codec != tiles.None) &&
		(t.Interleaved || !t.file.COG)
}

// choice returns an option's value in capitals.
func (f format) choice(key string) string { return strings.ToUpper(f.option(key)) }

// number returns the value of the first of the options that is given, or 0 if that is no number.
func (f format) number(fallback int, keys ...string) int {
	for _, key := range keys {
		if text := f.option(key); text != "" {
			n, _ := strconv.Atoi(text)
			return n
		}
	}
	return fallback
}

func (f format) tileSize() image.Point {
	const usualSide = 256 // GDAL's
	return image.Pt(f.number(usualSide, "BLOCKSIZE", "BLOCKXSIZE"), f.number(usualSide, "BLOCKSIZE", "BLOCKYSIZE"))
}

// encoding has GDAL's default levels.
func (f format) encoding(t pixel.Type) tiles.Encoding {
	e := tiles.Encoding{Level: 1, Predictor: tiles.NoPredictor}
	switch f.choice("COMPRESS") {
	case "DEFLATE":
		e.Codec, e.Level = tiles.Deflate, f.number(6, "LEVEL", "ZLEVEL")
	case "ZSTD":
		e.Codec, e.Level = tiles.Zstd, f.number(9, "LEVEL", "ZSTD_LEVEL")
	case "LZW":
		e.Codec = tiles.LZW
	}
	switch predictor := f.choice("PREDICTOR"); {
	case predictor == "3", predictor == "FLOATING_POINT", predictor == "YES" && t.IsFloat():
		e.Predictor = tiles.FloatingPoint
	case predictor == "2", predictor == "STANDARD", predictor == "YES":
		e.Predictor = tiles.Horizontal
	}
	return e
}

// tagOptions make GDAL lay out the tags of such a raster, and no pixels.
func (t *tiling) tagOptions() []string {
	interleave := "BAND"
	if t.Interleaved {
		interleave = "PIXEL"
	}
	options := []string{
		"SPARSE_OK=YES", "BIGTIFF=YES", "ENDIANNESS=LITTLE", "TILED=YES", "INTERLEAVE=" + interleave,
		"BLOCKXSIZE=" + strconv.Itoa(t.Tile.X), "BLOCKYSIZE=" + strconv.Itoa(t.Tile.Y),
	}
	if t.Codec == tiles.None {
		return options
	}
	codec := map[tiles.Codec]string{tiles.Deflate: "DEFLATE", tiles.Zstd: "ZSTD", tiles.LZW: "LZW"}[t.Codec]
	return append(options, "COMPRESS="+codec, "PREDICTOR="+strconv.Itoa(int(t.Predictor)))
}
