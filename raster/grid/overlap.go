package grid

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
)

// overlap is where a source lies on a grid, in the grid's pixels.
type overlap struct {
	extent
	scale float64    // the side of a square as large as a source pixel
	sides gdal.Point // of a source pixel
	// from has those of the source's wrapped locations that lie on the grid.
	from []gdal.Location
}

func overlapOf(src, grid Grid) (all overlap, err error) {
	for i, alias := range src.wrappedLocations(grid.CRS) {
		o, err := overlapAsLocated(Grid{Size: src.Size, Location: alias}, grid)
		if err != nil {
			return all, err
		}
		if o.isEmpty() || i > 0 && o.centres().Empty() {
			continue
		}
		if all.from == nil {
			all.scale, all.sides = o.scale, o.sides
		}
		all.extent, all.from = all.union(o.extent), append(all.from, alias)
	}
	if len(all.from) > 1 && src.CRS.Differs(grid.CRS) && !wrapOf(grid, src.CRS).exists() {
		all.from, err = joinedAtAntimeridian(src, grid, all.from)
	}
	return all, err
}

func overlapAsLocated(src, grid Grid) (overlap, error) {
	m, err := gdal.NewMapping(src.Location, grid.Location)
	if err != nil {
		return overlap{}, err
	}
	defer m.Close()
	// Only the part near the grid is mapped: a projection may not hold the rest.
	near := extentOf(grid.Bounds()).mapped(m.Back).intersect(extentOf(src.Bounds()))
	if near.isEmpty() {
		return overlap{}, nil
	}
	x, y := near.min.X+near.width()/2, near.min.Y+near.height()/2
	p := []gdal.Point{{X: x, Y: y}, {X: x + 1, Y: y}, {X: x, Y: y + 1}}
	m.Forward(p)
	var globe wrap
	if src.CRS.Differs(grid.CRS) { // PROJ answers in longitudes of its own choice
		globe = wrapOf(grid, src.CRS)
	}
	p[1], p[2] = globe.nearest(p[1], p[0]), globe.nearest(p[2], p[0])
	area := math.Abs((p[1].X-p[0].X)*(p[2].Y-p[0].Y) - (p[1].Y-p[0].Y)*(p[2].X-p[0].X))
	if !(area > 0) {
		return overlap{}, nil
	}
	sides := pt(math.Hypot(p[1].X-p[0].X, p[1].Y-p[0].Y), math.Hypot(p[2].X-p[0].X, p[2].Y-p[0].Y))
	placed := near.mapped(globe.keepingNear(p[0], m.Forward))
	// The sampled points miss the end of a whole turn.
	if x, _ := grid.PixelSize(); globe.exists() && placed.width()*x > fullCircle(grid.CRS)*0.9 {
		placed = placed.moved(globe.times(-1)).union(placed.moved(globe.times(1)))
	}
	o, bounds := overlap{scale: math.Sqrt(area), sides: sides}, extentOf(grid.Bounds())
	for i, by := range globe.shifts(placed, bounds) {
		if part := placed.moved(by).intersect(bounds); !part.isEmpty() && (i == 0 || !part.centres().Empty()) {
			o.extent = o.union(part)
		}
	}
	return o, nil
}

// Placement says how a source's pixels come onto the stack's grid: copied, repeated or warped.
type Placement struct {
	// Unless warped, the grid's pixel p is the source's (p + shift) / zoom.
	Shift image.Point
	Zoom  int

	Warped bool
	Method gdal.Resampling
	From   []gdal.Location // more than one where the grid lies across the source's seam
	Sides  gdal.Point      // of a source pixel, in the grid's pixels
}

// IsCopy reports whether the source's pixels are the grid's.
func (p Placement) IsCopy() bool { return !p.Warped && p.Zoom == 1 }

// Scale is the side of a square as large as a source pixel, in the grid's pixels.
func (p Placement) Scale() float64 { return cmp.Or(float64(p.Zoom), math.Sqrt(p.Sides.X*p.Sides.Y)) }

// ErrNoOverlap says that a source or polygons lie wholly off the grid.
var ErrNoOverlap = errors.New("it does not overlap the scene")

// Place finds the cheapest way to bring a source to the grid. method may be "" for the default.
func (f *Frame) Place(s *Input, method gdal.Resampling) (Placement, error) {
	own, isBand := f.own[s]
	if !isBand {
		own = s.Grid
	}
	if own.Transform == nil || f.Whole.Transform == nil {
		_, difference := f.Whole.join(own)
		switch {
		case difference == nil:
			return Placement{Shift: f.Part.Min, Zoom: 1}, nil
		case own.Size == f.Grid.Size:
			return Placement{Zoom: 1}, nil
		}
		return Placement{}, fmt.Errorf("%w, and without a geotransform on both it cannot be aligned with the scene", difference)
	}
	p, nests := nesting(own, f.Grid)
	covers := nests && f.Grid.Bounds().Add(p.Shift).In(image.Rectangle{Max: own.Size.Mul(p.Zoom)})
	if covers && (p.Zoom == 1 || method == "" || method == gdal.Nearest) {
		return p, nil
	}
	o, err := overlapOf(own, f.Grid)
	if err == nil && o.isEmpty() {
		err = ErrNoOverlap
	}
	if method == "" && o.scale < 0.98 {
		method = gdal.Average
	}
	return Placement{Warped: true, Method: cmp.Or(method, gdal.Nearest), From: o.from, Sides: o.sides}, err
}

// Under returns the pixels of a warped input that may enter the grid's. axes is set for an average
// or a bilinear interpolation that can take the input's rows and columns apart.
func (f *Frame) Under(in *Input, at Placement) (pixels image.Rectangle, axes *Axes) {
	own := f.own[in]
	pixels = own.Bounds()
	if under, err := overlapOf(f.Grid, own); err == nil && !under.isEmpty() {
		const kernelRadius = 3 // of Lanczos, the widest
		pixels = under.grow(kernelRadius * max(1, 1/min(at.Sides.X, at.Sides.Y))).touched().Intersect(pixels)
	}
	isUnwrapped := len(at.From) == 1 && at.From[0].Affine() == own.Affine()
	if isUnwrapped && (at.Method == gdal.Average || at.Method == gdal.Bilinear) {
		axes = axesOf(own, f.Grid)
	}
	return pixels, axes
}

// nesting finds whether the source's pixels are whole squares of the grid's.
func nesting(src, grid Grid) (p Placement, ok bool) {
	t, u := *grid.Transform, *src.Transform
	determinant, dx, dy := t[1]*t[5]-t[2]*t[4], t[0]-u[0], t[3]-u[3]
	zoom := math.Round(math.Hypot(u[1], u[4]) / math.Hypot(t[1], t[4]))
	x, y := math.Round((dx*t[5]-dy*t[2])/determinant), math.Round((dy*t[1]-dx*t[4])/determinant)
	if src.CRS.Differs(grid.CRS) || !(zoom >= 1 && max(zoom, math.Abs(x), math.Abs(y)) < MaxSide) {
		return p, false
	}
	p = Placement{Shift: image.Pt(int(x), int(y)), Zoom: int(zoom)}
	fine, onSource := Grid{}, grid.Bounds().Add(p.Shift)
	fine.Transform = &[6]float64{u[0], u[1] / zoom, u[2] / zoom, u[3], u[4] / zoom, u[5] / zoom}
	return p, grid.coincides(*fine.Crop(onSource).Transform)
}

// OnSource returns the source's pixels under some of the grid's.
func (p Placement) OnSource(bounds image.Rectangle) image.Rectangle {
	b := bounds.Add(p.Shift)
	return image.Rect(b.Min.X/p.Zoom, b.Min.Y/p.Zoom, ints.CeilDiv(b.Max.X, p.Zoom), ints.CeilDiv(b.Max.Y, p.Zoom))
}
