package raster

import (
	"errors"
	"fmt"
	"image"
	"math"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
)

// placement says how a source's pixels come onto the stack's grid: copied, repeated or warped.
type placement struct {
	// Unless warped, the grid's pixel p is the source's (p + shift) / zoom.
	shift image.Point
	zoom  int

	warped bool
	method gdal.Resampling
	from   []gdal.Location // more than one where the grid lies across the source's seam
	sides  gdal.Point      // of a source pixel, in the grid's pixels
}

func (p placement) isCopy() bool { return !p.warped && p.zoom == 1 }

var errNoOverlap = errors.New("it does not overlap the scene")

// place finds the cheapest way to bring a source to the grid. method may be "" for the default.
func (f *frame) place(s *source, method gdal.Resampling) (placement, error) {
	own, isBand := f.own[s]
	if !isBand {
		own = s.grid
	}
	if own.Transform == nil || f.whole.Transform == nil {
		_, difference := f.whole.join(own)
		switch {
		case difference == nil:
			return placement{shift: f.part.Min, zoom: 1}, nil
		case own.Size == f.grid.Size:
			return placement{zoom: 1}, nil
		}
		return placement{}, fmt.Errorf("%w, and without a geotransform on both it cannot be aligned with the scene", difference)
	}
	if p, ok := repetition(own, f.grid); ok && (p.zoom == 1 || method == "" || method == gdal.Nearest) {
		return p, nil
	}
	o, err := overlapOf(own, f.grid)
	if err == nil && o.isEmpty() {
		err = errNoOverlap
	}
	if method == "" {
		if method = gdal.Nearest; o.scale < 0.98 {
			method = gdal.Average
		}
	}
	return placement{warped: true, method: method, from: o.from, sides: o.sides}, err
}

// repetition finds whether the source covers the grid, each of its pixels with a whole square of the grid's.
func repetition(source, grid Grid) (p placement, ok bool) {
	p, ok = nesting(source, grid)
	return p, ok && grid.bounds().Add(p.shift).In(image.Rectangle{Max: source.Size.Mul(p.zoom)})
}

// nesting finds whether the source's pixels are whole squares of the grid's.
func nesting(source, grid Grid) (p placement, ok bool) {
	t, u := *grid.Transform, *source.Transform
	determinant, dx, dy := t[1]*t[5]-t[2]*t[4], t[0]-u[0], t[3]-u[3]
	zoom := math.Round(math.Hypot(u[1], u[4]) / math.Hypot(t[1], t[4]))
	x, y := math.Round((dx*t[5]-dy*t[2])/determinant), math.Round((dy*t[1]-dx*t[4])/determinant)
	if source.CRS.Differs(grid.CRS) || !(zoom >= 1 && max(zoom, math.Abs(x), math.Abs(y)) < maxSide) {
		return p, false
	}
	p = placement{shift: image.Pt(int(x), int(y)), zoom: int(zoom)}
	fine, onSource := Grid{}, grid.bounds().Add(p.shift)
	fine.Transform = &[6]float64{u[0], u[1] / zoom, u[2] / zoom, u[3], u[4] / zoom, u[5] / zoom}
	return p, grid.coincides(*fine.crop(onSource).Transform)
}

// onSource returns the source's pixels under some of the grid's.
func (p placement) onSource(bounds image.Rectangle) image.Rectangle {
	b := bounds.Add(p.shift)
	return image.Rect(b.Min.X/p.zoom, b.Min.Y/p.zoom, ints.CeilDiv(b.Max.X, p.zoom), ints.CeilDiv(b.Max.Y, p.zoom))
}

// repeat fills planes of the grid's bounds from planes of the source's pixels under them.
// It gives just what GDAL's nearest neighbour does, many times faster.
func (p placement) repeat(dst, src []byte, planes, valueSize int, bounds image.Rectangle) {
	widen := [...]func(dst, src []byte, zoom, skip int){1: repeatRow[uint8], 2: repeatRow[uint16], 4: repeatRow[uint32], 8: repeatRow[uint64]}[valueSize]
	long, short := bounds.Dx()*valueSize, p.onSource(bounds).Dx()*valueSize
	bounds = bounds.Add(p.shift)
	for at := 0; planes > 0; planes-- {
		for y := bounds.Min.Y; y < bounds.Max.Y; y, at = y+1, at+long {
			if y == bounds.Min.Y || y%p.zoom == 0 {
				widen(dst[at:at+long], src[:short], p.zoom, bounds.Min.X%p.zoom)
				src = src[short:]
			} else {
				copy(dst[at:at+long], dst[at-long:])
			}
		}
	}
}

// repeatRow writes each value zoom times, less the first skip.
func repeatRow[T kernel.Number](dst, src []byte, zoom, skip int) {
	to, from := kernel.View[T](dst), kernel.View[T](src)
	for phase := range zoom {
		values := from[(skip+phase)/zoom:]
		for i, x := 0, phase; x < len(to); i, x = i+1, x+zoom {
			to[x] = values[i]
		}
	}
}
