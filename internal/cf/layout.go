package cf

import (
	"cmp"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

const (
	// FileTagPrefix starts the attributes that hold a raster's metadata items, as it does in the files that GDAL writes.
	FileTagPrefix = "GDAL_"
	// stackAttribute lists the variables that together are one raster.
	stackAttribute = "pcraster_variables"
)

// Stacked returns the variables that pcraster wrote as one raster, or nil unless they are all there.
func (f *File) Stacked() (list []*Variable) {
	for _, name := range words(f.Attributes.Text(stackAttribute)) {
		v := f.Variable(name)
		if v == nil {
			return nil
		}
		list = append(list, v)
	}
	return list
}

// Raster is what a new file is to hold.
type Raster struct {
	// Name is that of its variable, and Axis that of the bands' dimension, where the bands do not say.
	Name, Axis string
	Size       image.Point
	Type       pixel.Type
	NoData     bands.Optional
	Bands      []bands.Band
	// Tags are the file's metadata items, KEY=VALUE, and BandTags those of each band.
	Tags     []string
	BandTags [][]string
	// Attributes are added to each variable of bands.
	Attributes Attributes
	// Transform is not rotated. Without it, the axes count pixels.
	Transform *[6]float64
	// Unit is that of the transform: "degrees" of longitude and latitude, "rotated" degrees, "m", or "" if it is unknown.
	Unit string
	// IsSwath adds the arrays for each pixel's longitude and latitude, with that fill value.
	IsSwath bool
	NoPlace float64
}

// Layout is a CF file to be written, with the values of all but the variables that cover the map.
type Layout struct {
	File
	// Cubes have the raster's bands, in order. The map's axes come last.
	Cubes               []*Variable
	Longitude, Latitude *Variable
	Numbers             map[*Variable][]float64
	Texts               map[*Variable][]string

	taken map[string]bool // names
}

// LayOut makes one variable of the bands where CF allows, which is where they share their scale, offset and unit.
func LayOut(r Raster) *Layout {
	l := &Layout{Numbers: map[*Variable][]float64{}, Texts: map[*Variable][]string{}, taken: map[string]bool{}}
	for _, tag := range r.Tags {
		key, value, _ := strings.Cut(tag, "=")
		l.Attributes = append(l.Attributes, Text(FileTagPrefix+key, value))
	}
	plane := l.addMapAxes(r)
	var names []string
	for first, end := 0, 1; first < len(r.Bands); first, end = end, end+1 {
		for end < len(r.Bands) && isOneQuantity(r.Bands[first], r.Bands[end]) {
			end++
		}
		names = append(names, l.addCube(r, first, end, plane).Name())
	}
	if len(names) > 1 {
		l.Attributes = append(l.Attributes, Text(stackAttribute, strings.Join(names, " ")))
	}
	return l
}

func isOneQuantity(a, b bands.Band) bool {
	return a.Variable == b.Variable && a.Scale == b.Scale && a.Offset == b.Offset && a.Unit == b.Unit
}

var notInNames = regexp.MustCompile(`[^\pL\d_]+`)

// name returns a name like the wanted one that is legal, and new to the file.
func (l *Layout) name(wanted string) string {
	wanted = cmp.Or(strings.Trim(notInNames.ReplaceAllString(wanted, "_"), "_"), "values")
	name := wanted
	for n := 2; l.taken[name]; n++ {
		name = fmt.Sprint(wanted, "_", n)
	}
	l.taken[name] = true
	return name
}

func (l *Layout) add(name string, t pixel.Type, attributes Attributes, dimensions ...Dimension) *Variable {
	v := &Variable{Path: "/" + name, Dimensions: dimensions, Attributes: attributes, Type: t, IsText: t == 0}
	l.Variables = append(l.Variables, v)
	return v
}

// addAxis adds a dimension with its coordinates, unless the file has just that one.
func (l *Layout) addAxis(name string, values []float64, attributes ...Attribute) Dimension {
	for _, v := range l.Variables {
		if v.Name() == name && slices.Equal(l.Numbers[v], values) && unitOf(v) == Attributes(attributes).Text("units") {
			return v.Dimensions[0]
		}
	}
	d := Dimension{l.name(name), len(values)}
	l.Numbers[l.add(d.Name, pixel.Float64, attributes, d)] = values
	return d
}

func steps(first, step float64, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = first + step*float64(i)
	}
	return values
}

// addMapAxes returns the dimensions of the rows and the columns.
func (l *Layout) addMapAxes(r Raster) []Dimension {
	t := cmp.Or(r.Transform, &[6]float64{0, 1, 0, 0, 0, -1}) // GDAL turns over a file whose rows do not descend
	add := func(name, standardName, unit, letter string, values []float64) Dimension {
		attributes := Attributes{Text("axis", letter)}
		if r.Unit != "" {
			attributes = append(attributes, Text("standard_name", standardName), Text("units", unit))
		}
		return l.addAxis(name, values, attributes...)
	}
	x, y := steps(t[0]+t[1]/2, t[1], r.Size.X), steps(t[3]+t[5]/2, t[5], r.Size.Y)
	switch {
	case r.Unit == "degrees":
		return []Dimension{add("lat", "latitude", "degrees_north", "Y", y), add("lon", "longitude", "degrees_east", "X", x)}
	case r.Unit == "rotated":
		return []Dimension{add("rlat", "grid_latitude", "degrees", "Y", y), add("rlon", "grid_longitude", "degrees", "X", x)}
	case !r.IsSwath:
		return []Dimension{
			add("y", "projection_y_coordinate", r.Unit, "Y", y), add("x", "projection_x_coordinate", r.Unit, "X", x),
		}
	}
	// With coordinates for these, GDAL would take them for the grid.
	plane := []Dimension{{l.name("y"), r.Size.Y}, {l.name("x"), r.Size.X}}
	angles := func(name, standardName, unit string) *Variable {
		attributes := Attributes{Number("_FillValue", r.NoPlace), Text("standard_name", standardName), Text("units", unit)}
		return l.add(l.name(name), pixel.Float64, attributes, plane...)
	}
	l.Longitude, l.Latitude = angles("lon", "longitude", "degrees_east"), angles("lat", "latitude", "degrees_north")
	return plane
}

// addCube adds the variable for the bands from first up to end.
func (l *Layout) addCube(r Raster, first, end int, plane []Dimension) *Variable {
	list, b := r.Bands[first:end], r.Bands[first]
	attributes := slices.Clone(r.Attributes)
	if r.NoData.Set {
		attributes = append(attributes, Number("_FillValue", r.NoData.Value))
	}
	if b.IsScaled() {
		attributes = append(attributes, Number("scale_factor", b.Scale), Number("add_offset", b.Offset))
	}
	if b.Unit != "" {
		attributes = append(attributes, Text("units", b.Unit))
	}
	name := cmp.Or(b.Variable, r.Name)
	if len(list) == 1 && len(r.Bands) > 1 && b.Variable == "" && b.Name != "" {
		name, _, _ = strings.Cut(b.Name, " (")
	}
	name = l.name(name)
	axes := l.addBandAxes(list, r.Axis)
	switch {
	case len(axes) == 1:
		l.describeBands(list, r.BandTags[first:end], axes[0])
	case len(list) == 1:
		attributes = append(attributes, singleBandAttributes(b, r.BandTags[first])...)
	}
	var companions []string
	for _, other := range l.Variables {
		isAlongBands := len(axes) == 1 && other.isAlong(axes[0]) && other.Name() != axes[0].Name
		if isAlongBands || other == l.Longitude || other == l.Latitude {
			companions = append(companions, other.Name())
		}
	}
	if companions != nil {
		attributes = append(attributes, Text("coordinates", strings.Join(companions, " ")))
	}
	v := l.add(name, r.Type, attributes, append(axes, plane...)...)
	l.Cubes = append(l.Cubes, v)
	return v
}

// coordinate is a way to tell bands apart. Its axis has a step for each of the values that they have.
type coordinate struct {
	text func(bands.Band) string // "" if the band has none
	add  func(l *Layout, distinct []bands.Band) (Dimension, bool)
}

var coordinates = []coordinate{
	{func(b bands.Band) string { return b.Date }, (*Layout).addTimes},
	{func(b bands.Band) string { return b.Level.String() }, (*Layout).addLevels},
	{func(b bands.Band) string { return strings.TrimPrefix(b.Wavelength.String(), "none") }, (*Layout).addWavelengths},
}

// addBandAxes returns the dimensions that the bands' coordinates span, if they fill them in order, or else one that counts them.
func (l *Layout) addBandAxes(list []bands.Band, fallback string) (axes []Dimension) {
	var used []coordinate
	var distinct [][]bands.Band
	for period := len(list); ; {
		c, steps := outermost(list, period, used)
		if steps == nil {
			if period > 1 {
				used = nil
			}
			break
		}
		used, distinct, period = append(used, c), append(distinct, steps), period/len(steps)
	}
	for i, c := range used {
		if d, ok := c.add(l, distinct[i]); ok {
			axes = append(axes, d)
		} else {
			axes = append(axes, l.addAxis(fallback, steps(1, 1, len(distinct[i]))))
		}
	}
	if axes == nil && len(list) > 1 {
		return []Dimension{l.addAxis(fallback, steps(1, 1, len(list)))}
	}
	return axes
}

// outermost finds an unused coordinate that changes in equal runs within each period of bands, and the first band of each run.
func outermost(list []bands.Band, period int, used []coordinate) (found coordinate, firsts []bands.Band) {
	for _, c := range coordinates {
		if slices.ContainsFunc(used, func(u coordinate) bool { return u.text(list[0]) == c.text(list[0]) }) {
			continue
		}
		run := 1
		for run < period && c.text(list[run]) == c.text(list[0]) {
			run++
		}
		fits, seen := period%run == 0 && (run < period || len(list) == 1), map[string]bool{}
		var steps []bands.Band
		for i, b := range list {
			text := c.text(b)
			fits = fits && text != "" && text == c.text(list[i%period/run*run])
			if i < period && i%run == 0 {
				fits, steps, seen[text] = fits && !seen[text], append(steps, b), true
			}
		}
		if fits && (firsts == nil || len(steps) < len(firsts)) {
			found, firsts = c, steps
		}
	}
	return found, firsts
}

func (l *Layout) addTimes(list []bands.Band) (Dimension, bool) {
	dates := lists.Map(list, func(b bands.Band) string { return b.Date })
	values, attributes, ok := EncodeDates(dates, list[0].Calendar)
	if !ok {
		return Dimension{}, false
	}
	return l.addAxis("time", values, attributes...), true
}

func (l *Layout) addLevels(list []bands.Band) (Dimension, bool) {
	first := list[0].Level
	if slices.ContainsFunc(list, func(b bands.Band) bool { return b.Level.Axis != first.Axis || b.Level.Unit != first.Unit }) {
		return Dimension{}, false
	}
	values := lists.Map(list, func(b bands.Band) float64 { return b.Level.Value })
	return l.addAxis(first.Axis, values, Text("units", cmp.Or(first.Unit, "1"))), true
}

func (l *Layout) addWavelengths(list []bands.Band) (Dimension, bool) {
	values := lists.Map(list, func(b bands.Band) float64 { return b.Wavelength.Value })
	return l.addAxis("wavelength", values, Text("standard_name", "radiation_wavelength"), Text("units", "nm")), true
}

// describeBands adds what the coordinates of their one axis do not say about the bands.
func (l *Layout) describeBands(list []bands.Band, tags [][]string, d Dimension) {
	some := func(is func(bands.Band) bool) bool { return slices.ContainsFunc(list, is) }
	if slices.ContainsFunc(l.Cubes, func(v *Variable) bool { return slices.Contains(v.Dimensions, d) }) {
		return // another variable has the axis, and has said it
	}
	if !some(func(b bands.Band) bool { return !b.FWHM.Set }) {
		widths := lists.Map(list, func(b bands.Band) float64 { return b.FWHM.Value })
		l.Numbers[l.add(l.name(WidthVariable), pixel.Float64, Attributes{Text("units", "nm")}, d)] = widths
	}
	if some(func(b bands.Band) bool { return b.Bad }) {
		good := lists.Map(list, func(b bands.Band) float64 { return map[bool]float64{false: 1, true: 0}[b.Bad] })
		l.Numbers[l.add(l.name(GoodVariable), pixel.Uint8, nil, d)] = good
	}
	texts := map[string][]string{}
	for i, b := range list {
		own := tags[i]
		if b.Name != "" && (b.Variable == "" || strings.HasPrefix(d.Name, "band")) {
			own = append([]string{NamesVariable + "=" + b.Label()}, own...)
		}
		for _, tag := range own {
			key, value, _ := strings.Cut(tag, "=")
			if texts[key] == nil {
				texts[key] = make([]string, len(list))
				l.Texts[l.add(l.name(key), 0, nil, d)] = texts[key]
			}
			texts[key][i] = value
		}
	}
}

func singleBandAttributes(b bands.Band, tags []string) (attributes Attributes) {
	if b.Name != "" && b.Variable == "" {
		attributes = append(attributes, Text("long_name", b.Label()), Text(NamesVariable, b.Label()))
	}
	for _, tag := range tags {
		key, value, _ := strings.Cut(tag, "=")
		if key == "CLASS" || key == "NAME" { // HDF5 marks dimensions with these
			key = strings.ToLower(key)
		}
		attributes = append(attributes, Text(key, value))
	}
	return attributes
}
