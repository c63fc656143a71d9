package synthetic

import (
	"cmp"
	"fmt"
	"slices"

	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Arrays is a netCDF, HDF5 or Zarr file in memory. It implements [cf.Values].
type Arrays struct {
	cf.File
	numbers map[*cf.Variable][]float64
	texts   map[*cf.Variable][]string
}

// NewArrays returns a file with those attributes and no array.
func NewArrays(attributes ...cf.Attribute) *Arrays {
	a := &Arrays{numbers: map[*cf.Variable][]float64{}, texts: map[*cf.Variable][]string{}}
	a.Attributes, a.Values = attributes, a
	return a
}

// Add adds an array whose values are a function of their index.
func (a *Arrays) Add(path string, t pixel.Type, axes []cf.Dimension, value func(index []int) float64,
	attributes ...cf.Attribute) *cf.Variable {
	v := &cf.Variable{Path: "/" + path, Type: t, Dimensions: axes, Attributes: attributes}
	a.Variables = append(a.Variables, v)
	for index, axis := make([]int, len(axes)), 0; axis >= 0; {
		a.numbers[v] = append(a.numbers[v], value(index))
		for axis = len(axes) - 1; axis >= 0; axis-- {
			if index[axis] = (index[axis] + 1) % axes[axis].Size; index[axis] > 0 {
				break
			}
		}
	}
	return v
}

// AddAxis adds a coordinate variable of even steps, and returns its dimension.
func (a *Arrays) AddAxis(name string, size int, first, step float64, attributes ...cf.Attribute) cf.Dimension {
	d := cf.Dimension{Name: name, Size: size}
	a.Add(name, pixel.Float64, []cf.Dimension{d}, func(i []int) float64 { return first + step*float64(i[0]) }, attributes...)
	return d
}

// AddList adds an array of one axis.
func (a *Arrays) AddList(path, axis string, values []float64, attributes ...cf.Attribute) cf.Dimension {
	d := cf.Dimension{Name: axis, Size: len(values)}
	a.Add(path, pixel.Float64, []cf.Dimension{d}, func(i []int) float64 { return values[i[0]] }, attributes...)
	return d
}

// AddTexts adds an array of one axis.
func (a *Arrays) AddTexts(path, axis string, texts ...string) cf.Dimension {
	v := &cf.Variable{Path: "/" + path, IsText: true, Dimensions: []cf.Dimension{{Name: axis, Size: len(texts)}}}
	a.Variables, a.texts[v] = append(a.Variables, v), texts
	return v.Dimensions[0]
}

// Numbers implements [cf.Values].
func (a *Arrays) Numbers(v *cf.Variable) ([]float64, error) { return slices.Clone(a.numbers[v]), nil }

// Texts implements [cf.Values].
func (a *Arrays) Texts(v *cf.Variable) ([]string, error) { return a.texts[v], nil }

// Write saves the file with the netCDF or the Zarr driver. Arrays that have chunks get the options, such as COMPRESS=DEFLATE.
// A netCDF-4 file is an HDF5 file too.
func (a *Arrays) Write(name, driver string, fileOptions []string, options ...string) error {
	format, found := gdal.DriverNamed(driver)
	if !found {
		return fmt.Errorf("this GDAL has no %s driver", driver)
	}
	described := cf.File{Attributes: a.Attributes}
	for _, v := range a.Variables {
		own := *v
		if driver == "Zarr" && len(v.Dimensions) > 0 { // GDAL 3.6 leaves the axes unnamed
			names := cf.Attribute{Name: "_ARRAY_DIMENSIONS"}
			for _, d := range v.Dimensions {
				names.Texts = append(names.Texts, d.Name)
			}
			own.Attributes = append(slices.Clip(v.Attributes), names)
		}
		described.Variables = append(described.Variables, &own)
	}
	file, err := format.CreateArrays(name, &described, fileOptions, options, nil)
	if err != nil {
		return err
	}
	for _, v := range a.Variables {
		if v.IsText {
			err = cmp.Or(err, file.WriteTexts(v, a.texts[v]))
		} else {
			err = cmp.Or(err, writePacked(file, v, a.numbers[v]))
		}
	}
	return cmp.Or(err, file.Close())
}

// writePacked converts the values here, because GDAL does it one at a time.
func writePacked(file *gdal.Arrays, v *cf.Variable, values []float64) error {
	packed := kernel.Aligned[byte](len(values) * v.Type.Size())
	v.Type.Pack(packed, values)
	var count []int
	for _, d := range v.Dimensions {
		count = append(count, d.Size)
	}
	return file.Write(packed, v, make([]int, len(count)), count, v.Type)
}
