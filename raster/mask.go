package raster

import (
	"errors"
	"fmt"
	"image"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/pixel"
)

// Mask drops pixels. Polygons keep what lies inside them. A raster keeps where it is neither
// 0 nor nodata, unless Bits or Values say what to drop; beyond its edges it keeps nothing.
type Mask struct {
	Overlay
	// Bits drops the pixels that have any of these bits set.
	Bits uint64
	// Values drops the pixels whose stored value is in any of these ranges.
	Values []Range
	// FitOnly keeps pixels out of the statistics, and leaves them in the outputs.
	FitOnly bool
}

// Range is the whole numbers from Min to Max.
type Range struct{ Min, Max int64 }

func (r Range) String() string {
	if r.Max > r.Min {
		return fmt.Sprint(r.Min, "-", r.Max)
	}
	return fmt.Sprint(r.Min)
}

var rangePattern = regexp.MustCompile(`^\s*(-?\d{1,15})\s*(?:-\s*(-?\d{1,15})\s*)?$`)

// ParseValues reads a list such as "3,8-10".
func ParseValues(text string) (list []Range, err error) {
	for item := range strings.SplitSeq(text, ",") {
		m := rangePattern.FindStringSubmatch(item)
		if m == nil {
			return nil, fmt.Errorf("%q is not a whole number or a range such as 8-10", item)
		}
		first, _ := strconv.ParseInt(m[1], 10, 64)
		last, err := strconv.ParseInt(m[2], 10, 64)
		if err != nil {
			last = first
		}
		list = append(list, Range{min(first, last), max(first, last)})
	}
	return list, nil
}

// ParseBits reads a list of bit positions such as "0-4,7".
func ParseBits(text string) (bits uint64, err error) {
	list, err := ParseValues(text)
	for _, r := range list {
		if r.Min < 0 || r.Max > 63 {
			return 0, fmt.Errorf("%q: bits are counted from 0 to 63", text)
		}
		for bit := r.Min; bit <= r.Max; bit++ {
			bits |= 1 << bit
		}
	}
	return bits, err
}

// openMask is a Mask with its file.
type openMask struct {
	Mask
	file         *overlayFile
	insideDrops  bool   // for polygons
	meaning      string // of a product's quality layer
	input        int    // that product's number, or 0
	isSaturation bool
}

func (in *Inputs) openMask(m Mask) (*openMask, error) {
	file, err := in.openOverlay(m.Overlay, redact.Name(m.File), false)
	if err == nil && file.polygons != nil && (m.Band != 0 || m.namesDrops()) {
		err = fmt.Errorf("%s holds polygons, which have no bands, bits or values", file.label)
	}
	return &openMask{Mask: m, file: file}, err
}

func (m Mask) namesDrops() bool { return m.Bits != 0 || len(m.Values) > 0 }

func (m Mask) suits(t pixel.Type) error {
	switch {
	case m.Bits != 0 && t.IsFloat():
		return errors.New("it holds floats, which have no bits to test; use --mask-values")
	case m.Bits>>(8*t.Size()) != 0:
		return fmt.Errorf("it is %v, whose last bit is %d", t, 8*t.Size()-1)
	}
	return nil
}

func (m *openMask) unusable(err error) error {
	return fmt.Errorf("cannot use the mask %s: %w", m.file.label, err)
}

// rule says in words what the mask drops.
func (m *openMask) rule() string {
	var parts []string
	if m.Bits != 0 {
		parts = append(parts, "bits "+bands.FormatNumbers(slices.Collect(pixel.Mask{m.Bits}.All())))
	}
	if len(m.Values) > 0 {
		parts = append(parts, "values "+strings.Join(lists.Map(m.Values, Range.String), ","))
	}
	switch {
	case m.meaning != "" && parts != nil:
		return m.meaning + " (" + strings.Join(parts, " and ") + ")"
	case m.meaning != "":
		return m.meaning
	case parts != nil:
		return strings.Join(parts, " and ")
	case m.file.polygons != nil:
		return "what lies outside its polygons"
	}
	return "0 and nodata"
}

// filter is a mask on a stack's grid.
type filter struct {
	*openMask
	overlay
}

// MaskUse describes a mask of a stack.
type MaskUse struct {
	File    string `json:"file"`
	Drops   string `json:"drops"` // in words
	FitOnly bool   `json:"fit_only"`
	Clouds  bool   `json:"clouds"` // it is a product's quality layer
	// Saturation is set for the layer in which a product flags saturated pixels.
	Saturation bool `json:"-"`
	// Name is File for a reader. A product's layer goes without its folders, since another note names the product.
	Name string `json:"-"`
	// Hidden counts the pixels of the last whole scan that it drops, whatever else does.
	Hidden int64 `json:"-"`
}

// Masks returns the masks in use: those of products, and then the view's.
func (s *Stack) Masks() (list []MaskUse) {
	for i, f := range s.filters {
		use := MaskUse{File: f.file.label, Drops: f.rule(), FitOnly: f.FitOnly, Clouds: f.meaning != "" && !f.isSaturation}
		use.Saturation, use.Name = f.isSaturation, use.File
		if f.meaning != "" {
			use.Name = path.Base(use.File)
		}
		if s.tally != nil {
			use.Hidden = s.tally.hidden[i]
		}
		list = append(list, use)
	}
	return list
}

// applyFilters narrows a set of the chunk's pixels by the masks that are, or are not, for the fit only.
func (sc *screen) applyFilters(set pixel.Mask, fitOnly bool) {
	for i, f := range sc.stack.filters {
		if f.FitOnly == fitOnly {
			kept := sc.keptBy(f)
			sc.tally.hidden[i] += int64(sc.chunk.Len - kept.Count())
			if f.input > 0 && sc.stack.allowsGaps() {
				sc.showOnly(kept, func(m *member) bool { return m.band.Input == f.input })
			} else {
				set.Keep(kept)
			}
		}
	}
}

// hidesAll reports whether the masks drop all pixels of a window. If so, it counts them as feed would.
func (sc *screen) hidesAll(window image.Rectangle) bool {
	s, c, pixels := sc.stack, sc.chunk, window.Dx()*window.Dy()
	if len(s.filters) == 0 || s.selection.EveryWindow ||
		slices.ContainsFunc(s.members, func(m *member) bool { return m.mayBeMask }) { // all of an alpha band is evidence
		return false
	}
	before := slices.Clone(sc.tally.hidden)
	for start := 0; start < pixels; start += c.Capacity() {
		sc.moveTo(window, start, pixels)
		sc.applyFilters(c.Valid, false)
		if !c.Valid.IsEmpty() {
			sc.tally.hidden = before
			return false
		}
	}
	sc.tally.Total += int64(pixels)
	sc.tally.Masked += int64(pixels)
	return true
}

func (sc *screen) keptBy(f filter) pixel.Mask {
	kept := sc.inBand
	kept.Fill(sc.chunk.Len)
	if f.footprint != nil {
		kept.Keep(sc.positive(sc.unpackSpare(f.footprint)))
	}
	if f.Bits != 0 {
		kept.Keep(sc.within(sc.unpackBits(f.values, f.Bits), 0, 0))
		if f.Values == nil {
			return kept
		}
	}
	plane := sc.unpackSpare(f.values)
	for _, r := range f.Values {
		kept.Remove(sc.within(plane, float64(r.Min), float64(r.Max)))
	}
	if f.test.isFloat {
		kept.Keep(sc.within(plane, math.Inf(-1), math.Inf(1)))
	}
	switch {
	case f.insideDrops:
		kept.Keep(sc.within(plane, 0, 0))
	case !f.namesDrops():
		kept.Remove(sc.within(plane, 0, 0))
		sc.removeInvalid(kept, plane, f.test)
	}
	return kept
}

// unpackBits returns the run of an integer layer with only those bits left, clearing the others eight bytes at a time.
func (sc *screen) unpackBits(l *fetch.Layer, bits uint64) []float64 {
	t, plane := l.Type, sc.spare[:sc.chunk.Padded()]
	for width := 8 * t.Size(); width < 64; width *= 2 {
		bits |= bits << width
	}
	n := copy(sc.bitScratch, sc.Stored(l))
	words := kernel.View[uint64](sc.bitScratch[:ints.RoundUp(n, 8)])
	for i := range words {
		words[i] &= bits
	}
	t.Unpack(plane, sc.bitScratch[:n])
	return plane
}
