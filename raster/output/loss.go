package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/raster/pixel"
)

// There is one rule for loss. Each format gets its lossless options, and what it
// has written is compared with the draft, unless the user has asked for loss by name.

var (
	lossyCodec  = regexp.MustCompile(`(?i)^(JPEG|PNG_JPEG|PNG8|WEBP|JXL|C3|M3)$`)
	lossyOption = regexp.MustCompile(`(?i)^((MAX_Z_ERROR|DISCARD_LSB)=.*[1-9]|(LOSSLESS|REVERSIBLE)=(NO|FALSE|OFF))`)
)

// isLossy reports whether the user has named a codec or an option whose purpose is to give up accuracy.
func (f format) isLossy() bool {
	codec := cmp.Or(f.option("COMPRESS"), f.option("TILE_FORMAT"), f.option("IC"))
	return f.alwaysLossy || lossyCodec.MatchString(codec) ||
		slices.ContainsFunc(f.options, lossyOption.MatchString) || cmp.Or(f.option("QUALITY"), "100") != "100"
}

// reprojects reports whether the user has asked for another grid.
func (f format) reprojects() bool {
	options := f.option("TARGET_SRS") + f.option("RES") + f.option("EXTENT")
	scheme := cmp.Or(f.option("TILING_SCHEME"), "CUSTOM")
	return f.ownGrid || options != "" || !strings.EqualFold(scheme, "CUSTOM")
}

var layoutOption = regexp.MustCompile(`(?i)^(COMPRESS(ED)?|PREDICTOR|\w*LEVEL|TILED|BLOCK\w*|INTERLEAVE|BIGTIFF|` +
	`NUM_THREADS|\w*OVERVIEW\w*|SUFFIX)=`)

// isKnownExact saves the common formats a second reading, as long as their options only lay the values out.
func (f format) isKnownExact() bool {
	return f.exact && !slices.ContainsFunc(f.options, func(option string) bool { return !layoutOption.MatchString(option) })
}

// verify catches the drivers and options that write something else than the draft, with a warning at most.
func (f format) verify(ctx context.Context, name string, draft *gdal.Dataset, spec Spec) error {
	made, err := gdal.Open(name, writeConfig)
	if err != nil {
		return err
	}
	defer func() { _ = made.Close() }() // nothing is written to it
	err = compareDeclarations(made, spec)
	if err == nil && !f.reprojects() {
		err = comparePlaces(made.Location(), spec.Grid.Location)
	}
	switch {
	case err != nil || f.isKnownExact() && !f.isLossy():
	case f.isLossy() || f.reprojects():
		err = compareRange(made, draft)
	default:
		err = comparePixels(ctx, made, draft)
	}
	if errors.As(err, new(loss)) {
		named := strings.Join(append([]string{f.driver.Description()}, f.options...), " ")
		return fmt.Errorf("%s %w; choose another --format, --type or --co", named, err)
	}
	return err
}

// comparePlaces finds the kinds of georeferencing that a driver drops in silence.
func comparePlaces(made, want gdal.Location) error {
	switch {
	case isRotated(want) && !isRotated(made):
		return loss("cannot hold a rotated grid")
	case want.Transform == nil && (len(made.GCPs) < len(want.GCPs) || made.RPC == nil && want.RPC != nil):
		return loss("cannot hold the GCPs or RPCs that place the raster")
	}
	return nil
}

func isRotated(place gdal.Location) bool {
	return place.Transform != nil && (place.Transform[2] != 0 || place.Transform[4] != 0)
}

// loss says what a format does not keep, in words that follow its name.
type loss string

func (l loss) Error() string { return string(l) }

func compareDeclarations(made *gdal.Dataset, spec Spec) error {
	if made.BandCount() < len(spec.Bands) {
		return loss(fmt.Sprintf("cannot hold %d bands", len(spec.Bands)))
	}
	// Some formats store these numbers as text.
	differ := func(a, b float64) bool { return math.Abs(a-b) > 1e-9*math.Abs(b) }
	for i, b := range spec.Bands {
		band := made.Band(i + 1)
		stored, _ := band.Type()
		switch declared := band.Properties(); {
		case stored.Union(spec.Type) != stored:
			return loss(fmt.Sprintf("cannot hold %v values", spec.Type))
		case spec.NoData.Set && declared.NoData == nil:
			return loss("cannot declare a nodata value")
		case differ(declared.Scale, b.Scale) || differ(declared.Offset, b.Offset):
			return loss(fmt.Sprintf("cannot declare the scale and offset of band %d", i+1))
		}
	}
	return nil
}

// compareRange finds clipping, which is more than a lossy codec was asked for: JPEG has 12 bits at most.
func compareRange(made, draft *gdal.Dataset) error {
	for number := 1; number <= draft.BandCount(); number++ {
		bits, _ := strconv.Atoi(made.Band(number).Metadata("IMAGE_STRUCTURE").Get("NBITS"))
		highest, _ := strconv.ParseFloat(draft.Band(number).Metadata("").Get("STATISTICS_MAXIMUM"), 64)
		if bits > 0 && highest >= math.Ldexp(1, bits) {
			return loss(fmt.Sprintf("cannot hold %v in %d bits", highest, bits))
		}
	}
	return nil
}

// comparePixels finds a value that has changed, or a pixel that has become valid or invalid.
func comparePixels(ctx context.Context, made, draft *gdal.Dataset) error {
	size := draft.Size()
	if made.Size() != size {
		return loss(fmt.Sprintf("cannot hold %d x %d pixels", size.X, size.Y))
	}

	want, got := newBandReaders(draft, draft.BandCount()), newBandReaders(made, draft.BandCount())
	var wanted, found []float64
	return pixel.Windows{Size: size, Window: comparedAtOnce(made)}.Each(ctx, func(window image.Rectangle) error {
		pixels := window.Dx() * window.Dy()
		wanted, found = slices.Grow(wanted[:0], pixels)[:pixels], slices.Grow(found[:0], pixels)[:pixels]
		for b := range want {
			if err := cmp.Or(context.Cause(ctx), want[b].read(wanted, window), got[b].read(found, window)); err != nil {
				return err
			}
			if i := firstChange(wanted, found, want[b].stored); i >= 0 {
				return loss(fmt.Sprintf("would turn %s into %s in band %d", valueText(wanted[i]), valueText(found[i]), b+1))
			}
		}
		return nil
	})
}

// firstChange returns the index of the first value that differs in type t, or -1.
func firstChange(wanted, found []float64, t pixel.Type) int {
	for i, v := range found {
		if t == pixel.Float32 { // a text format gives it back as a longer number
			v = float64(float32(v))
		}
		if v != wanted[i] && (!math.IsNaN(v) || !math.IsNaN(wanted[i])) {
			return i
		}
	}
	return -1
}

// comparedAtOnce returns a window of whole blocks, so that each is decoded once, and few enough for GDAL's cache.
func comparedAtOnce(made *gdal.Dataset) image.Point {
	const mostValues = 1 << 20
	block := made.Band(1).BlockSize()
	rows := mostValues / (block.X * made.BandCount())
	return image.Pt(block.X, min(ints.CeilDiv(max(1, rows), block.Y)*block.Y, max(1, mostValues/block.X)))
}

func valueText(v float64) string {
	if math.IsNaN(v) {
		return "nodata"
	}
	return fmt.Sprint(v)
}

// bandReader reads a band's values, with NaN for those that are nodata or masked.
type bandReader struct {
	band   gdal.Band
	lo, hi float64 // of nodata; NaN if there is none
	stored pixel.Type
}

func newBandReaders(dataset *gdal.Dataset, count int) (readers []bandReader) {
	for number := 1; number <= count; number++ {
		r := bandReader{band: dataset.Band(number), lo: math.NaN(), hi: math.NaN()}
		r.stored, _ = r.band.Type() // compareDeclarations has seen it
		if noData := r.band.Properties().NoData; noData != nil {
			if lo, hi, ok := pixel.NoDataRange(*noData, r.stored); ok {
				r.lo, r.hi = lo, hi
			}
		}
		readers = append(readers, r)
	}
	return readers
}

func (r bandReader) read(values []float64, window image.Rectangle) error {
	asBytes := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*pixel.Float64.Size())
	if err := r.band.Read(asBytes, window, pixel.Float64); err != nil {
		return err
	}
	var shown []byte
	if r.band.MaskKind() != gdal.NoMask || r.band.HasAlpha() {
		shown = make([]byte, len(values))
		if err := r.band.Mask().Read(shown, window, pixel.Uint8); err != nil {
			return err
		}
	}
	for i, v := range values {
		if r.stored == pixel.Int8 && v > math.MaxInt8 { // GDAL 3.6 reads them as unsigned
			v -= 256
		}
		if r.lo <= v && v <= r.hi || shown != nil && shown[i] == 0 {
			v = math.NaN()
		}
		values[i] = v
	}
	return nil
}
