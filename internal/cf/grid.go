package cf

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"pcraster/raster/pixel"
)

// unevenness is how far, in cells, a coordinate may lie from an even axis. Gaussian grids and rounded coordinates pass.
const unevenness = 0.2

// lattice is an even axis: the centre of its first cell as stored, and the step to the next. One cell has no step.
type lattice struct {
	first, step float64
	size        int
}

// countsCells reports whether the axis only numbers its cells, from 0, 0.5 or 1, in either direction and with either sign.
func (l lattice) countsCells() bool {
	least := min(math.Abs(l.first), math.Abs(l.last()))
	return (l.size == 1 || math.Abs(l.step) == 1) && (least == 0 || least == 0.5 || least == 1) && l.first*l.last() >= 0
}

func (l lattice) last() float64 { return l.first + l.step*float64(l.size-1) }

// locate gives the cube its place.
func (f *File) locate(c *Cube, x, y axis) error {
	mapping := f.gridMappingOf(c.Variable)
	c.CRS = cmp.Or(mapping.CRS(), c.Variable.Attributes.CRS(), f.Attributes.CRS())
	longitude, latitude := f.geolocationOf(c.Variable)
	isOther := func(d Dimension) bool { return d != x.Dimension && d != y.Dimension }
	if longitude != nil && slices.ContainsFunc(longitude.Dimensions, isOther) {
		longitude, latitude = nil, nil
	}
	declared := mapping.Numbers("GeoTransform")
	if len(declared) != 6 || slices.ContainsFunc(declared, func(v float64) bool { return !pixel.IsFinite(v) }) {
		declared = nil
	}
	var err error
	switch {
	case x.isNumbered() && y.isNumbered():
		err = f.locateByAxes(c, x, y, mapping, declared)
	case declared != nil && declared[1]*declared[5] != declared[2]*declared[4]:
		c.Transform = (*[6]float64)(declared)
	}
	isPlaced := err == nil && c.Transform != nil && c.CRS != ""
	if longitude != nil && !isPlaced {
		c.Transform, c.CRS, c.Longitude, c.Latitude = nil, "", longitude, latitude
		return nil
	}
	return err
}

func (a axis) isNumbered() bool { return a.coordinates != nil && a.coordinates.Type != 0 }

// locateByAxes takes the grid from the coordinates. A declared geotransform may be stale, and only lends its digits.
func (f *File) locateByAxes(c *Cube, x, y axis, mapping Attributes, declared []float64) error {
	inDegrees := isLongitude(x.coordinates) && isLatitude(y.coordinates)
	across, err := f.latticeOf(x, inDegrees)
	if err != nil {
		return err
	}
	down, err := f.latticeOf(y, false)
	if err != nil {
		return err
	}
	if !inDegrees && c.CRS == "" && mapping.Text("grid_mapping_name") == "" && across.countsCells() && down.countsCells() &&
		metresPer(unitOf(x.coordinates)) == 0 {
		c.FlipX, c.FlipY = math.Abs(across.first) > 1, math.Abs(down.first) > 1
		return nil
	}
	c.FlipX, c.FlipY = across.step < 0, down.step > 0
	width, height := math.Abs(across.step), math.Abs(down.step)
	if declared != nil {
		width, height = cmp.Or(width, math.Abs(declared[1])), cmp.Or(height, math.Abs(declared[5]))
	}
	width, height = cmp.Or(width, height, 1), cmp.Or(height, width, 1)
	t := [6]float64{min(across.first, across.last()) - width/2, width, 0, max(down.first, down.last()) + height/2, 0, -height}
	if declared != nil && coincide(t, [6]float64(declared), x.Size, y.Size) {
		t = [6]float64(declared)
	}
	c.Transform, c.Metres = &t, metresPer(unitOf(x.coordinates))
	if height, ok := mapping.Number("perspective_point_height"); ok && strings.HasPrefix(unitOf(x.coordinates), "rad") {
		c.Metres = height // a geostationary imager gives its scanning angles
	}
	c.CRS = cmp.Or(c.CRS, projString(mapping, cmp.Or(metresPer(unitOf(x.coordinates)), 1)))
	const mostLatitude = 90.001
	beyondPoles := max(math.Abs(down.first), math.Abs(down.last())) > mostLatitude
	switch {
	case inDegrees && beyondPoles && northUnit.MatchString(unitOf(y.coordinates)) && c.CRS == "":
		return fmt.Errorf("the axis %s contradicts itself: it is in degrees north, and runs from %g to %g",
			y.Name, down.first, down.last())
	case inDegrees && !beyondPoles && !isGeographic(c.CRS): // a regridded file may keep the mapping that it had
		c.CRS = "EPSG:4326"
	}
	return nil
}

// coincide reports whether two geotransforms put the corners of a grid within a hundredth of a cell.
func coincide(t, u [6]float64, columns, rows int) bool {
	across := math.Abs(t[0]-u[0]) + float64(columns)*math.Abs(t[1]-u[1]) + float64(rows)*math.Abs(u[2])
	down := math.Abs(t[3]-u[3]) + float64(rows)*math.Abs(t[5]-u[5]) + float64(columns)*math.Abs(u[4])
	return across < t[1]/100 && down < -t[5]/100
}

// latticeOf reads an axis of the map. Longitudes may jump by 360 on the way.
func (f *File) latticeOf(a axis, wraps bool) (lattice, error) {
	values, err := f.Quantities(a.coordinates)
	if err != nil {
		return lattice{}, err
	}
	for i, v := range values {
		if !(math.Abs(v) < 1e30) {
			return lattice{}, fmt.Errorf("the axis %s has no coordinate at step %d", a.Name, i+1)
		}
		if wraps && i > 0 && len(values) > 2 {
			values[i] -= 360 * math.Round((v-values[i-1])/360)
		}
	}
	l := lattice{first: values[0], size: len(values)}
	if l.size == 1 {
		return l, nil
	}
	l.step = (values[l.size-1] - l.first) / float64(l.size-1)
	steps := make([]float64, l.size-1)
	isEven := l.step != 0
	for i := range steps {
		steps[i] = values[i+1] - values[i]
		// Coordinates in single precision, perhaps widened since, are only good to so much.
		rounding := min(0x1p-23*math.Abs(values[i]), math.Abs(l.step)/4)
		isEven = isEven && math.Abs(values[i]-l.first-l.step*float64(i)) <= unevenness*math.Abs(l.step)+rounding
	}
	if !isEven {
		return l, fmt.Errorf("the axis %s is uneven, with steps from %.6g to %.6g, so the cells form no raster; "+
			"regrid it to even steps first", a.Name, slices.Min(steps), slices.Max(steps))
	}
	return l, nil
}

func metresPer(unit string) float64 {
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "m", "meter", "metre":
		return 1
	case "km", "kilometer", "kilometre":
		return 1000
	}
	return 0
}
