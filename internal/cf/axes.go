package cf

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/lists"
)

// role is what an axis measures.
type role int

const (
	unknown role = iota
	columns
	rows
	times
	wavelengths
	layers // levels, members, bands: anything else that is surely not the map's
)

func (r role) isMap() bool { return r == columns || r == rows }

// axis is a dimension of the variable that is being described.
type axis struct {
	Dimension
	role        role
	coordinates *Variable // nil if it has none
}

var (
	eastUnit     = regexp.MustCompile(`(?i)^deg(rees?)?[_ ]?e(ast)?$`)
	northUnit    = regexp.MustCompile(`(?i)^deg(rees?)?[_ ]?n(orth)?$`)
	pressureUnit = regexp.MustCompile(`(?i)^([hk]?pa|(milli|deci|m|d)?bars?|mb)$`)
	spectralUnit = regexp.MustCompile(`(?i)^(nm|[uµμ]m|(nano|micro)met(er|re)s?|microns?)$`)

	longitudeName = regexp.MustCompile(`(?i)^(nav_)?lon(g|gitude)?s?$`)
	latitudeName  = regexp.MustCompile(`(?i)^(nav_)?lat(itude)?s?$`)
	spectralName  = regexp.MustCompile(`(?i)wave_?(len|num)|wvl|^wl$|^lambda$`)
)

// rolesByName is tried in order, on names without "n", "num" or "number of" in front and without a number behind.
var rolesByName = []struct {
	pattern *regexp.Regexp
	role    role
}{
	{spectralName, wavelengths},
	{regexp.MustCompile(`band|channel|spectral|^(lev|plev|level|layer|depth|deptht|pressure|isobaric\w*|altitude|z|zlev|` +
		`member|ensemble|realization|number|step|component|mode|variable|class|month|year|day|season)s?$`), layers},
	{regexp.MustCompile(`^(\w+_)?(time|date)s?(_counter)?$|^t$`), times},
	{regexp.MustCompile(`^(x|xc|x_?dim|xi_\w+|i|r?lon|long|(grid_)?longitude|easting|west_east\w*|(cross|across)_?track|` +
		`sample|col|column|width|pixel|pixels_per_line|ground_pixel|max_ev_frame)s?$`), columns},
	{regexp.MustCompile(`^(y|yc|y_?dim|eta_\w+|j|r?lat|(grid_)?latitude|northing|south_north\w*|(down|along)_?track|` +
		`row|line|scan_?line|(\d+\*n)?scan)s?$`), rows},
}

var countingWords = regexp.MustCompile(`^(number_of_|num_?|n_?)`)

func roleOfName(name string) role {
	name, _, _ = strings.Cut(strings.ToLower(name), ":") // HDF-EOS appends the swath's name
	name = strings.TrimRight(strings.ReplaceAll(name, " ", "_"), "0123456789_")
	for _, form := range []string{name, countingWords.ReplaceAllString(name, "")} {
		for _, known := range rolesByName {
			if known.pattern.MatchString(form) {
				return known.role
			}
		}
	}
	return unknown
}

func unitOf(v *Variable) string { return v.Attributes.Text("units", "Units", "unit") }

func isLongitude(v *Variable) bool { return isAngle(v, "longitude", eastUnit, longitudeName) }

func isLatitude(v *Variable) bool { return isAngle(v, "latitude", northUnit, latitudeName) }

func isAngle(v *Variable, standardName string, unit, name *regexp.Regexp) bool {
	if standard := v.Attributes.Text("standard_name"); strings.HasPrefix(standard, "grid_") || standard == standardName {
		return standard == standardName
	}
	own := strings.ToLower(unitOf(v))
	return unit.MatchString(own) || name.MatchString(v.Name()) && (own == "" || strings.HasPrefix(own, "deg"))
}

// declaredRoles returns what each attribute of a coordinate variable says that it is.
func declaredRoles(v *Variable) []role {
	byAxis := map[string]role{"X": columns, "Y": rows, "T": times, "Z": layers}[strings.ToUpper(v.Attributes.Text("axis"))]
	var byStandardName, byUnit role
	switch name := v.Attributes.Text("standard_name"); {
	case strings.HasSuffix(name, "longitude"), strings.HasPrefix(name, "projection_x"):
		byStandardName = columns
	case strings.HasSuffix(name, "latitude"), strings.HasPrefix(name, "projection_y"):
		byStandardName = rows
	case name == "time":
		byStandardName = times
	case spectralName.MatchString(name):
		byStandardName = wavelengths
	}
	switch unit := unitOf(v); {
	case eastUnit.MatchString(unit):
		byUnit = columns
	case northUnit.MatchString(unit):
		byUnit = rows
	case isTimeUnit(unit):
		byUnit = times
	case spectralUnit.MatchString(unit) && !byAxis.isMap() && !roleOfName(v.Name()).isMap(): // a microscope's map is as small
		byUnit = wavelengths
	case pressureUnit.MatchString(unit), v.Attributes.Text("positive") != "" && !byAxis.isMap(), v.IsText:
		byUnit = layers
	}
	return slices.DeleteFunc([]role{byUnit, byStandardName, byAxis}, func(r role) bool { return r == unknown })
}

// isAlong reports whether the variable has a value for each step of that dimension, and no more.
func (v *Variable) isAlong(d Dimension) bool { return len(v.Dimensions) == 1 && v.Dimensions[0] == d }

// axesOf says what is known of each dimension by itself.
func (f *File) axesOf(v *Variable) ([]axis, error) {
	labels := words(v.Attributes.Text("DIMENSION_LABELS", "Dimension_Labels", "DimensionNames"))
	axes := make([]axis, len(v.Dimensions))
	for i, d := range v.Dimensions {
		a := axis{Dimension: d, role: roleOfName(d.Name), coordinates: f.coordinatesOf(v, d)}
		if a.role == unknown && len(labels) == len(axes) {
			a.role = roleOfName(labels[i])
		}
		if a.coordinates != nil {
			declared := declaredRoles(a.coordinates)
			contradicts := func(r role) bool { return r != declared[0] && (r.isMap() || declared[0].isMap()) }
			if own := a.coordinates.Attributes; slices.ContainsFunc(declared, contradicts) {
				return nil, fmt.Errorf("the axis %s contradicts itself: its units are %q, its standard_name %q and its axis %q",
					d.Name, unitOf(a.coordinates), own.Text("standard_name"), own.Text("axis"))
			}
			if len(declared) > 0 {
				a.role = declared[0]
			} else if byName := roleOfName(a.coordinates.Name()); byName != unknown {
				a.role = byName
			}
		}
		axes[i] = a
	}
	// A height is an image's beside a width, and else above the ground.
	hasWidth := slices.ContainsFunc(axes, func(a axis) bool { return strings.EqualFold(a.Name, "width") })
	for i, a := range axes {
		if a.role == unknown && strings.EqualFold(a.Name, "height") && hasWidth {
			axes[i].role = rows
		}
	}
	return axes, nil
}

// anonymous matches the names that libraries make up, which tie no two variables together.
var anonymous = regexp.MustCompile(`^(|(phony_)?dim_?\d+|fakeDim\d+)$`)

// coordinatesOf returns the variable that has the dimension's name, or else one along it that tells what it measures.
func (f *File) coordinatesOf(v *Variable, d Dimension) *Variable {
	own := f.nearest(v, func(c *Variable) bool { return c.isAlong(d) && c.Name() == d.Name && (c.Type != 0 || c.IsText) })
	if own != nil && strings.HasPrefix(own.Attributes.Text("NAME"), "This is a netCDF dimension but not") {
		own = nil // HDF5's stand-in, which holds nothing
	}
	if own != nil && len(declaredRoles(own)) > 0 && !own.IsText || anonymous.MatchString(d.Name) {
		return own
	}
	byName := roleOfName(d.Name)
	other := f.nearest(v, func(c *Variable) bool {
		switch {
		case !c.isAlong(d) || c.Type == 0:
			return false
		case isLongitude(c):
			return byName == unknown || byName == columns
		case isLatitude(c):
			return byName == unknown || byName == rows
		case isTimeUnit(unitOf(c)):
			return byName == times || byName == layers // a swath has a time for each row
		}
		return !byName.isMap() && centreName.MatchString(c.Name())
	})
	if other != nil && (own == nil || !byName.isMap()) {
		return other
	}
	return own
}

var centreName = regexp.MustCompile(`(?i)^((cent(er|re|ral)|band)_?)?(wavelengths?|wvl|wl)(_cent(er|re)s?)?$`)

// mapAxes returns the indexes of the columns' and the rows' axes. bandAxis is the user's word, or "".
func (f *File) mapAxes(v *Variable, axes []axis, bandAxis string) (x, y int, err error) {
	if err := settleBandAxis(axes, bandAxis); err != nil {
		return 0, 0, err
	}
	with := func(r role) []int { return lists.Places(axes, func(a axis) bool { return a.role == r }) }
	xs, ys, open := with(columns), with(rows), with(unknown)
	if len(xs) > 1 || len(ys) > 1 {
		return 0, 0, fmt.Errorf("its axes (%s) contradict each other: two run the same way across the map", listAxes(axes))
	}
	if longitude, _ := f.geolocationOf(v); longitude != nil && len(xs)+len(ys) < 2 {
		open = slices.DeleteFunc(open, func(i int) bool { return !slices.Contains(longitude.Dimensions, axes[i].Dimension) })
	}
	for len(xs)+len(ys)+len(open) > 2 { // an axis of one step is no side of a map
		single := slices.IndexFunc(open, func(i int) bool { return axes[i].Size == 1 })
		if single < 0 {
			break
		}
		open = slices.Delete(open, single, single+1)
	}
	switch missing := 2 - len(xs) - len(ys); {
	case missing == 0:
		return xs[0], ys[0], nil
	case len(open) == missing && missing == 2:
		return open[1], open[0], nil
	case len(open) == missing && xs != nil:
		return xs[0], open[0], nil
	case len(open) == missing:
		return open[0], ys[0], nil
	case len(axes) == 2: // one band, whatever it shows
		return 1, 0, nil
	case len(open) < missing:
		return 0, 0, fmt.Errorf("it is no map: its axes (%s) do not include both rows and columns", listAxes(axes))
	}
	return 0, 0, fmt.Errorf("nothing tells which of its axes (%s) holds the bands; give --band-axis with its number or name",
		listAxes(axes))
}

// settleBandAxis marks the axes that the user names, by names or by numbers from 1.
func settleBandAxis(axes []axis, given string) error {
	if given == "" || len(axes) == 2 {
		return nil
	}
	for word := range strings.SplitSeq(given, ",") {
		word = strings.TrimSpace(word)
		i := slices.IndexFunc(axes, func(a axis) bool { return strings.EqualFold(a.Name, word) })
		if number, err := strconv.Atoi(word); i < 0 && err == nil {
			i = number - 1
		}
		if i < 0 || i >= len(axes) {
			return fmt.Errorf("--band-axis: it has no axis %q; its axes are %s", word, listAxes(axes))
		}
		if axes[i].role == unknown || axes[i].role.isMap() {
			axes[i].role = layers
		}
	}
	return nil
}

func listAxes(axes []axis) string {
	items := make([]string, len(axes))
	for i, a := range axes {
		items[i] = fmt.Sprintf("%d: %s of %d", i+1, a.Name, a.Size)
	}
	return strings.Join(items, ", ")
}

// geolocationOf returns the arrays that give each cell of v its longitude and latitude, or nils.
func (f *File) geolocationOf(v *Variable) (longitude, latitude *Variable) {
	find := func(is func(*Variable) bool) *Variable {
		suits := func(c *Variable) bool { return c != v && c.Type != 0 && is(c) && coversMapOf(c, v) }
		listed := f.named(v, "coordinates")
		if i := slices.IndexFunc(listed, suits); i >= 0 {
			return listed[i]
		}
		return f.nearest(v, suits)
	}
	longitude, latitude = find(isLongitude), find(isLatitude)
	if longitude == nil || latitude == nil || !slices.Equal(longitude.Dimensions, latitude.Dimensions) {
		return nil, nil
	}
	return longitude, latitude
}

// coversMapOf reports whether c has two axes, both of which v has by name.
func coversMapOf(c, v *Variable) bool {
	return len(c.Dimensions) == 2 && c.Dimensions[0] != c.Dimensions[1] &&
		slices.Contains(v.Dimensions, c.Dimensions[0]) && slices.Contains(v.Dimensions, c.Dimensions[1]) &&
		(len(v.Dimensions) == 2 || !strings.HasPrefix(c.Dimensions[0].Name, "dim"))
}
