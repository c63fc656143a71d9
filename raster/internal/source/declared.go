package source

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/cube"
)

// Declaration is what a band says of its valid values besides GDAL's nodata value, in stored units.
type Declaration struct {
	Marks   []bands.Optional // _FillValue and missing_value
	Outside []Span           // what lies beyond the valid range
	Halves  bool             // its floats have 16 bits
}

// With returns what either declares.
func (d Declaration) With(e Declaration) Declaration {
	return Declaration{slices.Concat(d.Marks, e.Marks), slices.Concat(d.Outside, e.Outside), d.Halves || e.Halves}
}

// Declare returns a band's declaration, and makes its nodata value agree with that.
func (s *Source) Declare(b *bands.Band) Declaration {
	d := s.DeclarationOf(*b)
	if s.HasJointNoData(b.SourceBand) {
		b.NoData = bands.Optional{}
	} else if !b.NoData.Set && d.Marks != nil {
		b.NoData = d.Marks[0]
	}
	return d
}

// HasJointNoData reports whether the band's mask stands for NODATA_VALUES, which overrule each band's own.
func (s *Source) HasJointNoData(band int) bool {
	return s.parked == nil && s.Tags.Get("NODATA_VALUES") != "" && s.Dataset.Band(band).HasJointNoData()
}

// DeclarationOf reads the tags of the CF conventions, which HDF has too and which copies in any format keep.
// b gives the band's number, type and scale.
func (s *Source) DeclarationOf(b bands.Band) (d Declaration) {
	tags := bandTags{s, b, s.TagsOf(b.SourceBand)}
	d.Halves = b.Type.IsFloat() && s.parked == nil && s.Dataset.Band(b.SourceBand).HasHalfFloats()
	if s.HasJointNoData(b.SourceBand) {
		return d
	}
	for _, mark := range slices.Concat(tags.numbers("_FillValue"), tags.numbers("missing_value")) {
		if !b.Type.Holds(mark) && b.IsScaled() && !b.Type.IsFloat() {
			mark = math.Round((mark - b.Offset) / b.Scale)
		}
		if b.Type.Holds(mark) {
			d.Marks = append(d.Marks, bands.Some(mark))
		}
	}
	valid := tags.validRange()
	if valid.Lo <= valid.Hi {
		least, most := b.Type.Range()
		if valid.Lo > least {
			d.Outside = append(d.Outside, Span{-math.MaxFloat64, math.Nextafter(valid.Lo, math.Inf(-1))})
		}
		if valid.Hi < most {
			d.Outside = append(d.Outside, Span{math.Nextafter(valid.Hi, math.Inf(1)), math.MaxFloat64})
		}
	}
	return d
}

// bandTags finds a band's tags: its own, or else its file's.
type bandTags struct {
	source *Source
	band   bands.Band
	own    gdal.Metadata
}

func (t bandTags) text(key string) string {
	text := cmp.Or(t.own.Get(key), t.source.Tags.Get(key))
	if text == "" && t.source.prefixesTags {

		text = t.own.Get(strings.NewReplacer("/", "_", " ", "_").Replace(t.source.arrayName()) + "_" + key)
	}
	return text
}

// numbers reads a list as any driver prints it: "{0,248}", "0, 248" or "0 248". It returns none if any is no number.
func (t bandTags) numbers(key string) (list []float64) {
	isSeparator := func(r rune) bool { return strings.ContainsRune("{}[](),; \t", r) }
	for _, field := range strings.FieldsFunc(t.text(key), isSeparator) {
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
func (t bandTags) validRange() Span {
	all := Span{math.Inf(-1), math.Inf(1)}
	valid, key, b := all, "", t.band
	if ends := t.numbers("valid_min"); len(ends) == 1 {
		valid.Lo, key = ends[0], "valid_min"
	}
	if ends := t.numbers("valid_max"); len(ends) == 1 {
		valid.Hi, key = ends[0], "valid_max"
	}
	if ends := t.numbers("valid_range"); len(ends) == 2 {
		valid, key = Span{ends[0], ends[1]}, "valid_range"
	}
	switch {
	case key == "" || !(valid.Lo < valid.Hi):
		return all
	case b.Type.IsFloat(): // a bound is printed with fewer digits than it has
		return Span{valid.Lo - 0x1p-23*math.Abs(valid.Lo), valid.Hi + 0x1p-23*math.Abs(valid.Hi)}
	case b.IsScaled() && t.isInScaledUnits(valid, key):
		lo, hi := (valid.Lo-b.Offset)/b.Scale, (valid.Hi-b.Offset)/b.Scale
		return Span{math.Round(min(lo, hi)), math.Round(max(lo, hi))}
	case valid.Lo != math.Trunc(valid.Lo) || valid.Hi != math.Trunc(valid.Hi):
		return all // of a scale that the file has lost
	}
	return valid
}

// isInScaledUnits judges the valid range of a band of scaled integers.
func (t bandTags) isInScaledUnits(valid Span, key string) bool {
	const fewestSteps = 16 // nobody scales integers in order to store fewer
	holds := func(v float64) bool { return math.IsInf(v, 0) || t.band.Type.Holds(v) }
	if !holds(valid.Lo) || !holds(valid.Hi) || valid.Hi-valid.Lo < fewestSteps && math.Abs(t.band.Scale) < 1 {
		return true
	}
	return t.source.typesTags && t.hasFloatBounds(key)
}

var netCDFVariable = regexp.MustCompile(`^NETCDF:"([^"]+)"(:.+)$`)

// hasFloatBounds reports whether a netCDF variable gives its range as floats, which CF takes to be scaled.
func (t bandTags) hasFloatBounds(key string) bool {
	s := t.source
	if s.Cube != nil { // Zarr's attributes are JSON, which has one type of number
		return s.Cube.Name.Driver != cube.Zarr && s.Cube.Variable.Attributes.Find(key).Type.IsFloat()
	}
	if s.floatBounds == nil { // all bands are one variable
		file, array := s.Name, t.own.Get("NETCDF_VARNAME")
		if m := netCDFVariable.FindStringSubmatch(s.Name); m != nil {
			file, array = m[1], strings.TrimLeft(m[2], ":/")
		}
		s.floatBounds = new(bool)
		if f, err := cube.OpenFile(cube.Name{Driver: cube.NetCDF, File: file}, vfs.Config()); err == nil {
			defer f.Close()
			v := f.Variable(array)
			*s.floatBounds = v != nil && v.Attributes.Find(key).Type.IsFloat()
		}
	}
	return *s.floatBounds
}

// Span is the values from Lo to Hi, both included.
type Span struct{ Lo, Hi float64 }

// Overlaps reports whether some value is in both.
func (s Span) Overlaps(other Span) bool { return s.Lo <= other.Hi && other.Lo <= s.Hi }
