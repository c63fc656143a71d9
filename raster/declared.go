package raster

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/internal/gdal"
)

// declaration is what a band says of its valid values, besides the nodata value that GDAL reports. All is in stored units.
type declaration struct {
	marks   []bands.Optional // _FillValue and missing_value
	outside []span           // what lies beyond the valid range
	halves  bool             // its floats have 16 bits
}

func (d declaration) with(other declaration) declaration {
	return declaration{slices.Concat(d.marks, other.marks), slices.Concat(d.outside, other.outside), d.halves || other.halves}
}

// declare returns a band's declaration, and makes its nodata value agree with that.
func (s *source) declare(b *bands.Band) declaration {
	d := s.declarationOf(*b)
	if s.hasJointNoData(b.SourceBand) {
		b.NoData = bands.Optional{}
	} else if !b.NoData.Set && d.marks != nil {
		b.NoData = d.marks[0]
	}
	return d
}

// hasJointNoData reports whether the band's mask stands for NODATA_VALUES, which overrule each band's own.
func (s *source) hasJointNoData(band int) bool {
	return s.shelved == nil && s.tags.Get("NODATA_VALUES") != "" && s.dataset.Band(band).HasJointNoData()
}

// declarationOf reads the tags of the CF conventions, which HDF has too and which copies in any format keep.
// b gives the band's number, type and scale.
func (s *source) declarationOf(b bands.Band) (d declaration) {
	tags := bandTags{s, b, s.tagsOf(b.SourceBand)}
	d.halves = b.Type.IsFloat() && s.shelved == nil && s.dataset.Band(b.SourceBand).HasHalfFloats()
	if s.hasJointNoData(b.SourceBand) {
		return d
	}
	for _, mark := range slices.Concat(tags.numbers("_FillValue"), tags.numbers("missing_value")) {
		if !b.Type.Holds(mark) && b.IsScaled() && !b.Type.IsFloat() {
			mark = math.Round((mark - b.Offset) / b.Scale)
		}
		if b.Type.Holds(mark) {
			d.marks = append(d.marks, bands.Some(mark))
		}
	}
	valid := tags.validRange()
	if least, most := b.Type.Range(); valid.lo <= valid.hi {
		if valid.lo > least {
			d.outside = append(d.outside, span{-math.MaxFloat64, math.Nextafter(valid.lo, math.Inf(-1))})
		}
		if valid.hi < most {
			d.outside = append(d.outside, span{math.Nextafter(valid.hi, math.Inf(1)), math.MaxFloat64})
		}
	}
	return d
}

// bandTags finds a band's tags: its own, or else its file's.
type bandTags struct {
	source *source
	band   bands.Band
	own    gdal.Metadata
}

func (t bandTags) text(key string) string {
	text := cmp.Or(t.own.Get(key), t.source.tags.Get(key))
	if text == "" && t.source.driver == "HDF5Image" { // some releases put the array's path first
		_, array := t.source.array()
		text = t.own.Get(strings.NewReplacer("/", "_", " ", "_").Replace(array[1:]) + "_" + key)
	}
	return text
}

// numbers reads a list as any driver prints it: "{0,248}", "0, 248" or "0 248". It returns none if any is no number.
func (t bandTags) numbers(key string) (list []float64) {
	for _, field := range strings.FieldsFunc(t.text(key), func(r rune) bool { return strings.ContainsRune("{}[](),; \t", r) }) {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return nil
		}
		// Classic netCDF has no unsigned types, so it writes 250 as -6.
		if least, most := t.band.Type.Range(); v < 0 && least == 0 && strings.EqualFold(t.text("_Unsigned"), "true") {
			v += most + 1
		}
		list = append(list, v)
	}
	return list
}

// validRange returns the stored values that the tags allow.
func (t bandTags) validRange() span {
	all := span{math.Inf(-1), math.Inf(1)}
	valid, key, b := all, "", t.band
	if ends := t.numbers("valid_min"); len(ends) == 1 {
		valid.lo, key = ends[0], "valid_min"
	}
	if ends := t.numbers("valid_max"); len(ends) == 1 {
		valid.hi, key = ends[0], "valid_max"
	}
	if ends := t.numbers("valid_range"); len(ends) == 2 {
		valid, key = span{ends[0], ends[1]}, "valid_range"
	}
	switch {
	case key == "" || !(valid.lo < valid.hi):
		return all
	case b.Type.IsFloat(): // a bound is printed with fewer digits than it has
		return span{valid.lo - 0x1p-23*math.Abs(valid.lo), valid.hi + 0x1p-23*math.Abs(valid.hi)}
	case b.IsScaled() && t.isInScaledUnits(valid, key):
		lo, hi := (valid.lo-b.Offset)/b.Scale, (valid.hi-b.Offset)/b.Scale
		return span{math.Round(min(lo, hi)), math.Round(max(lo, hi))}
	case valid.lo != math.Trunc(valid.lo) || valid.hi != math.Trunc(valid.hi):
		return all // of a scale that the file has lost
	}
	return valid
}

// isInScaledUnits judges the valid range of a band of scaled integers.
func (t bandTags) isInScaledUnits(valid span, key string) bool {
	const fewestSteps = 16 // nobody scales integers in order to store fewer
	holds := func(v float64) bool { return math.IsInf(v, 0) || t.band.Type.Holds(v) }
	if !holds(valid.lo) || !holds(valid.hi) || valid.hi-valid.lo < fewestSteps && math.Abs(t.band.Scale) < 1 {
		return true
	}
	return t.source.driver == netCDF && t.hasFloatBounds(key)
}

// hasFloatBounds reports whether a netCDF variable gives its range as floats, which CF takes to be scaled.
func (t bandTags) hasFloatBounds(key string) bool {
	s := t.source
	if s.floatBounds == nil { // all bands are one variable
		file, array := s.name, t.own.Get("NETCDF_VARNAME")
		if m := netCDFVariable.FindStringSubmatch(s.name); m != nil {
			file, array = m[1], strings.TrimLeft(m[2], ":/")
		}
		isFloat := readConfig().IsFloatAttribute(file, "/"+array, key)
		s.floatBounds = &isFloat
	}
	return *s.floatBounds
}

// noteValidRanges says which of the bands in use have a valid range.
func (s *Stack) noteValidRanges() {
	var numbers []int
	for _, m := range s.membersRead() {
		if m.tagged.outside != nil {
			numbers = append(numbers, m.band.Number)
		}
	}
	if numbers != nil {
		s.notes.add("valid-range", "values outside the declared valid range are nodata in band %s; --nodata none keeps them", bands.FormatNumbers(numbers))
	}
}
