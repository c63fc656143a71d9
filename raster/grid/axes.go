package grid

import (
	"math"

	"pcraster/internal/gdal"
)

// Axes relate a grid to a source whose rows and columns run along its own.
type Axes struct{ X, Y Axis }

// Axis puts the start of the grid's pixel i at Offset + i·Scale, in the source's pixels.
type Axis struct{ Offset, Scale float64 }

// axesOf returns nil unless the source differs from the grid only in its pixels' size and its origin.
func axesOf(src, grid Grid) *Axes {
	if p, nests := nesting(grid, src); nests {
		zoom := float64(p.Zoom)
		return &Axes{Axis{float64(-p.Shift.X), zoom}, Axis{float64(-p.Shift.Y), zoom}}
	}
	t, u := *grid.Transform, *src.Transform
	a := &Axes{Axis{(t[0] - u[0]) / u[1], t[1] / u[1]}, Axis{(t[3] - u[3]) / u[5], t[5] / u[5]}}
	isTurned := t[2] != 0 || t[4] != 0 || u[2] != 0 || u[4] != 0
	if isTurned || src.CRS.Differs(grid.CRS) || !(a.X.Scale > 0 && a.Y.Scale > 0) {
		return nil
	}
	return a
}

// hair is the part of a pixel by which rounding may have moved a place.
const hair = 1e-8

// Centre returns the source's pixel under the centre of the grid's pixel i.
func (a Axis) Centre(i int) int { return int(math.Floor(a.at(i, 0.5) + hair)) }

func (a Axis) at(i int, within float64) float64 { return a.Offset + (float64(i)+within)*a.Scale }

// Weights appends the weights that an average or a bilinear interpolation gives to the source's pixels, from first on,
// in the grid's pixel i. The source has so many pixels.
func (a Axis) Weights(dst []float64, method gdal.Resampling, i, size int) (weights []float64, first int) {
	from, to := a.at(i, 0), a.at(i, 1)
	weight := func(pixel float64) float64 { return min(to, pixel+1) - max(from, pixel) }
	if method == gdal.Bilinear {
		centre, radius := a.at(i, 0.5)-0.5, 1.0
		if a.Scale > 1/0.95 { // from where gdalwarp widens its kernel
			radius = a.Scale
		}
		from, to = centre-radius+1, centre+radius
		weight = func(pixel float64) float64 { return 1 - math.Abs(pixel-centre)/radius }
	}
	first = min(max(int(math.Floor(from+hair)), 0), size)
	for pixel := first; pixel < size && float64(pixel) < to-hair; pixel++ {
		dst = append(dst, weight(float64(pixel)))
	}
	return dst, first
}
