// Package morphology makes morphological profiles, which tell a classifier how large the bright or dark thing is
// that a pixel belongs to (Benediktsson, Palmason and Sveinsson 2005).
package morphology

import (
	"fmt"
	"math"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/focal"
)

// Limits on radii.
const (
	MaxRadius = 64
	MaxRadii  = 16
)

// Profile is a [focal.Op] that gives each band, and then its opening and its closing for each of these radii, which
// ascend. An opening erodes the band with a disc, and then takes as many 3 x 3 steps of reconstruction as the radius.
// A closing is its mirror image. Invalid pixels, like those beyond the grid, have no say and stop a reconstruction.
type Profile []int

// NewProfile checks radii, which may come in any order.
func NewProfile(radii []int) (Profile, error) {
	p := slices.Sorted(slices.Values(radii))
	if len(p) == 0 || len(p) > MaxRadii {
		return nil, fmt.Errorf("there must be 1 to %d radii", MaxRadii)
	}
	for i, radius := range p {
		if radius < 1 || radius > MaxRadius {
			return nil, fmt.Errorf("%d is not a radius from 1 to %d pixels", radius, MaxRadius)
		}
		if i > 0 && radius == p[i-1] {
			return nil, fmt.Errorf("the radius %d is given twice", radius)
		}
	}
	return p, nil
}

// Names names the bands that are made from the band of that name.
func (p Profile) Names(band string) []string {
	names := []string{band}
	for _, radius := range p {
		names = append(names, fmt.Sprint(band, "_open", radius), fmt.Sprint(band, "_close", radius))
	}
	return names
}

// Of returns the operation on so many bands.
func (p Profile) Of(bands int) focal.Op[float32] { return operation{p, bands} }

type operation struct {
	radii Profile
	bands int
}

func (o operation) largest() int { return o.radii[len(o.radii)-1] }
func (o operation) perBand() int { return 1 + 2*len(o.radii) }

func (o operation) Margin() int    { return 2 * o.largest() }
func (o operation) Outputs() int   { return o.bands * o.perBand() }
func (o operation) WorkBytes() int { return 4 * (1 + len(o.radii)) }

func (o operation) NewWorker() func(dst, src *focal.Block[float32]) {
	w := &worker{operation: o, markers: make([][]float32, len(o.radii))}
	return w.apply
}

// worker treats a plane as one long row. What wraps round its sides lands where the margin is already used up.
type worker struct {
	operation
	src     *focal.Block[float32]
	markers [][]float32 // a plane for each radius
	spare   []float32
	offsets []int
}

func (w *worker) apply(dst, src *focal.Block[float32]) {
	w.src = src
	if n := len(src.Plane(0)); n > len(w.spare) {
		w.spare = kernel.Aligned[float32](n)
		for i := range w.markers {
			w.markers[i] = kernel.Aligned[float32](n)
		}
	}
	write := func(band int, plane []float32) {
		for y := range dst.Window.Dy() {
			copy(dst.Row(band, y), plane[src.Index(0, y):])
		}
	}
	for band := range w.bands {
		plane, first := src.Plane(band), band*w.perBand()
		write(first, plane)
		for side, d := range []kernel.Direction{kernel.Lowest, kernel.Highest} {
			w.filter(d, plane)
			for i, radius := range w.radii {
				write(first+1+2*i+side, w.reconstruct(d.Opposite(), w.markers[i], plane, radius))
			}
		}
	}
}

// span returns the stretch of a plane that covers the window and so many columns and rows around it.
func (w *worker) span(columns, rows int) (from, to int) {
	size := w.src.Window.Size()
	return w.src.Index(-columns, -rows), w.src.Index(size.X+columns, size.Y-1+rows)
}

// filter sets each marker to the extreme of the plane in its disc, as far from the window as its radius.
// A disc is rows of several widths, so the extremes along rows are widened step by step, and serve all discs.
func (w *worker) filter(d kernel.Direction, plane []float32) {
	along := w.spare
	along[0] = d.Start()
	for done := 1; done < len(along); {
		done += copy(along[done:], along[:done])
	}
	for halfWidth := 0; halfWidth <= w.largest(); halfWidth++ {
		from, to := w.span(w.largest(), w.largest()+chord(w.largest(), halfWidth))
		kernel.Extreme(d, along[from:to], along[from:], plane, []int{from - halfWidth, from + halfWidth})
		for i, radius := range w.radii {
			from, to = w.span(radius, radius)
			w.offsets = w.offsets[:0]
			for y := -radius; y <= radius; y++ {
				if chord(radius, y) == halfWidth {
					w.offsets = append(w.offsets, from+y*w.src.Stride())
				}
			}
			start := w.markers[i]
			if halfWidth == 0 { // the top and bottom of every disc
				start = plane
			}
			if len(w.offsets) > 0 {
				kernel.Extreme(d, w.markers[i][from:to], start[from:], along, w.offsets)
			}
		}
	}
}

// chord returns how far a disc reaches to either side, so far from its centre.
func chord(radius, distance int) int {
	return int(math.Sqrt(float64(radius*radius - distance*distance)))
}

// reconstruct spreads a marker, which it overwrites, within the plane. Each step needs less of the margin.
func (w *worker) reconstruct(d kernel.Direction, marker, plane []float32, steps int) []float32 {
	next, stride := w.spare, w.src.Stride()
	for left := steps - 1; left >= 0; left-- {
		from, to := w.span(left, left)
		kernel.Spread(d, next[from:to], plane[from:], marker[from-stride-1:], stride)
		marker, next = next, marker
	}
	return marker
}
