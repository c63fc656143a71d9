package cf

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"pcraster/bands"
	"pcraster/raster/pixel"
)

// Limits on an array, checked before its coordinates are read.
const (
	MaxBands = 1 << 16
	MaxSide  = 1 << 24
)

// Cube is a variable seen as bands of a map. The axes that are not the map's count the bands, the last one fastest.
type Cube struct {
	Variable *Variable
	X, Y     int // the indexes of the columns' and the rows' dimensions
	// FlipX is true where the array starts in the east, and FlipY where it starts in the south.
	FlipX, FlipY bool
	// Transform is the geotransform of the map once it is flipped, in Unit; nil if the coordinates give none.
	Transform *[6]float64
	// Metres is the length of the transform's unit, or 0 if the file does not say.
	Metres float64
	// CRS is WKT, a PROJ string or an EPSG code; "" if there is none.
	CRS string
	// Longitude and Latitude place each cell of a swath or a curvilinear grid. They are nil beside a Transform.
	Longitude, Latitude *Variable
	// Bands have their names, coordinates, type, scale and unit.
	Bands []bands.Band
	// Tags are the metadata items, KEY=VALUE, that single bands have. It is nil if there are none.
	Tags [][]string
}

// Size returns the numbers of columns and rows.
func (c *Cube) Size() image.Point {
	return image.Pt(c.Variable.Dimensions[c.X].Size, c.Variable.Dimensions[c.Y].Size)
}

// Count returns the number of bands.
func (c *Cube) Count() int {
	count := 1
	for i, d := range c.Variable.Dimensions {
		if i != c.X && i != c.Y {
			count *= d.Size
		}
	}
	return count
}

// Index returns the place in the array of a band's first stored value. Bands count from 0.
func (c *Cube) Index(band int) []int {
	index := make([]int, len(c.Variable.Dimensions))
	for i, d := range slices.Backward(c.Variable.Dimensions) {
		if i != c.X && i != c.Y {
			index[i], band = band%d.Size, band/d.Size
		}
	}
	return index
}

// Cube describes a variable. bandAxis is the axes that the user says are not the map's, or "".
func (f *File) Cube(v *Variable, bandAxis string) (*Cube, error) {
	needed := func(other *Variable) bool {
		isAxis := slices.ContainsFunc(v.Dimensions, func(d Dimension) bool { return d.Name == other.Name() })
		return other.Err != nil && (other == v || isAxis || other.Name() == v.Attributes.Text("grid_mapping"))
	}
	switch broken := f.find(needed); {
	case broken != nil:
		return nil, fmt.Errorf("its array %s does not open: %w", broken.Name(), broken.Err)
	case len(v.Dimensions) < 2:
		return nil, fmt.Errorf("%s has fewer than two axes", v.Name())
	case v.Type == 0:
		return nil, fmt.Errorf("%s holds no real numbers; of complex ones, take the amplitude first", v.Name())
	}
	axes, err := f.axesOf(v)
	if err != nil {
		return nil, err
	}
	c := &Cube{Variable: v}
	if c.X, c.Y, err = f.mapAxes(v, axes, bandAxis); err != nil {
		return nil, err
	}
	count := 1
	for i, a := range axes {
		if i != c.X && i != c.Y {
			count *= min(a.Size, MaxBands+1)
		}
		switch {
		case a.Size == 0:
			return nil, fmt.Errorf("it is empty: its axis %s has no steps", a.Name)
		case count > MaxBands:
			return nil, fmt.Errorf("its axes (%s) make more bands than the limit of %d", listAxes(axes), MaxBands)
		case a.Size > MaxSide:
			return nil, fmt.Errorf("its axis %s has %d steps, more than the limit of %d", a.Name, a.Size, MaxSide)
		}
	}
	if err := f.locate(c, axes[c.X], axes[c.Y]); err != nil {
		return nil, err
	}
	return c, f.describeBands(c, axes, count)
}

// Scaling returns what turns the variable's stored values into its quantity.
func (v *Variable) Scaling() (scale, offset float64) {
	scale, hasScale := v.Attributes.Number("scale_factor")
	offset, _ = v.Attributes.Number("add_offset")
	if !hasScale {
		scale = 1
	}
	if scale == 0 || !pixel.IsFinite(scale) || !pixel.IsFinite(offset) {
		return 1, 0
	}
	return scale, offset
}

// Quantities reads a variable of coordinates, with its scale and offset, and in as few digits as its type holds.
func (f *File) Quantities(v *Variable) ([]float64, error) {
	values, err := f.Values.Numbers(v)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s, which may be truncated or corrupt: %w", v.Name(), err)
	}
	scale, offset := v.Scaling()
	for i, value := range values {
		if v.Type == pixel.Float32 {
			value = Shortest(value)
		}
		values[i] = value*scale + offset
	}
	return values, nil
}

// Shortest returns the decimal that a float32 stands for: 0.1 for 0.100000001490116.
func Shortest(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
	return short
}
