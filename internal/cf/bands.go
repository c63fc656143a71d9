package cf

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/raster/pixel"
)

// The variables along a band axis that say more about each band.
const (
	NamesVariable = "band_name"
	WidthVariable = "fwhm"
	GoodVariable  = "good_wavelengths"
	// TagPrefix starts the name of a text variable that holds a metadata item of each band.
	TagPrefix = "PCRASTER_"
)

// laterCopy ends the name of such a variable for a file's second cube.
var laterCopy = regexp.MustCompile(`_\d+$`)

// labeller says something of a band, given its step on one axis.
type labeller func(b *bands.Band, step int)

func (f *File) describeBands(c *Cube, axes []axis, count int) error {
	v := c.Variable
	first := bands.Band{Variable: v.Name(), Type: v.Type, Unit: unitOf(v), ScaleFrom: bands.AsDeclared}
	first.Scale, first.Offset = v.Scaling()
	first.Name = v.Attributes.Text(NamesVariable)
	first.Named = first.Name != ""
	if fill := v.Attributes.Numbers("_FillValue"); len(fill) > 0 {
		first.NoData = bands.Some(fill[0])
	}
	for _, single := range f.named(v, "coordinates") { // a file of one date may have no axis for it
		isNumber := len(single.Dimensions) == 0 && single.Type != 0
		if roles := declaredRoles(single); isNumber && len(roles) > 0 && !roles[0].isMap() {
			label, err := f.coordinateLabeller(axis{Dimension{single.Name(), 1}, roles[0], single})
			if err != nil {
				return err
			}
			label(&first, 0)
		}
	}
	labellers := make([][]labeller, len(axes))
	for i, a := range axes {
		var err error
		if i == c.X || i == c.Y {
			continue
		} else if labellers[i], err = f.labellersOf(c, a, count); err != nil {
			return err
		}
	}
	c.Bands = slices.Repeat([]bands.Band{first}, count)
	for n := range c.Bands {
		c.Bands[n].SourceBand = n + 1
		for i, step := range c.Index(n) {
			for _, label := range labellers[i] {
				label(&c.Bands[n], step)
			}
		}
	}
	return nil
}

// labellersOf reads all that lies along one band axis of a cube with so many bands.
func (f *File) labellersOf(c *Cube, a axis, count int) (list []labeller, err error) {
	if a.isNumbered() {
		label, err := f.coordinateLabeller(a)
		if err != nil {
			return nil, err
		}
		list = append(list, label)
	}
	names := c.Variable.Attributes.Find("long_name").Texts // rioxarray lists the bands' names there
	if len(names) == count && count == a.Size && count > 1 {
		list = append(list, nameLabeller(names))
	}
	for _, v := range f.Variables {
		if !v.isAlong(a.Dimension) || anonymous.MatchString(a.Name) {
			continue
		}
		name := laterCopy.ReplaceAllString(v.Name(), "")
		var texts []string
		var numbers []float64
		switch {
		case v.IsText && (v.Name() == a.Name || name == NamesVariable):
			texts, err = f.Values.Texts(v)
			list = append(list, nameLabeller(texts))
		case v.IsText && strings.HasPrefix(name, TagPrefix):
			texts, err = f.Values.Texts(v)
			c.Tags = append(c.Tags, make([][]string, count-len(c.Tags))...)
			list = append(list, func(b *bands.Band, step int) {
				c.Tags[b.SourceBand-1] = append(c.Tags[b.SourceBand-1], name+"="+texts[step])
			})
		case v.Type != 0 && (name == GoodVariable || name == "bbl"):
			numbers, err = f.Quantities(v)
			list = append(list, func(b *bands.Band, step int) { b.Bad = numbers[step] == 0 })
		}
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

// nameLabeller takes texts for names, or for dates where they are those.
func nameLabeller(texts []string) labeller {
	return func(b *bands.Band, step int) {
		text := strings.TrimSpace(texts[step])
		date := strings.TrimSuffix(strings.TrimSuffix(text, "Z"), "T00:00:00")
		if bands.IsDate(date) && b.Date == "" {
			b.Date = date
		} else if text != "" {
			b.Name, b.Named = text, true
		}
	}
}

// coordinateLabeller gives bands the dates, wavelengths or levels of an axis.
func (f *File) coordinateLabeller(a axis) (labeller, error) {
	values, err := f.Quantities(a.coordinates)
	if err != nil {
		return nil, err
	}
	unit := unitOf(a.coordinates)
	if dates, calendar, ok := decodeDates(values, unit, a.coordinates.Attributes.Text("calendar")); ok {
		return func(b *bands.Band, step int) { b.Date, b.Calendar = dates[step], calendar }, nil
	}
	if a.role == wavelengths {
		return f.wavelengthLabeller(a, values)
	}
	if unit == "1" || strings.EqualFold(unit, "none") || isTimeUnit(unit) {
		unit = ""
	}
	onlyCounts := unit == "" && (values[0] == 0 || values[0] == 1)
	for i, v := range values {
		onlyCounts = onlyCounts && v == values[0]+float64(i)
	}
	return func(b *bands.Band, step int) {
		switch level := (bands.Level{Axis: a.Name, Value: values[step], Unit: unit}); {
		case onlyCounts && !slices.Contains([]string{"month", "member", "realization"}, a.Name), !pixel.IsFinite(level.Value):
		case b.Level.Axis == "":
			b.Level = level
		case a.Size > 1: // a band has room for one level, so another goes into its name
			b.Name, b.Named = strings.TrimSpace(fmt.Sprint(b.Name, " ", b.Level)), true
			b.Level = level
		}
	}, nil
}

func (f *File) wavelengthLabeller(a axis, centres []float64) (labeller, error) {
	widths := slices.Repeat([]float64{math.NaN()}, len(centres))
	isWidth := func(v *Variable) bool {
		return v.isAlong(a.Dimension) && v.Type != 0 && strings.EqualFold(v.Name(), WidthVariable)
	}
	if v := f.nearest(a.coordinates, isWidth); v != nil {
		var err error
		if widths, err = f.Quantities(v); err != nil {
			return nil, err
		}
	}
	text := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
	return func(b *bands.Band, step int) {
		b.SetWavelength(text(centres[step]), text(widths[step]), unitOf(a.coordinates))
	}, nil
}
