package robust

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Rule says which pixels are outliers. As a [pixel.Op] it gives 1 for those that are kept, and 0 for the others.
type Rule struct {
	centre, spreads []float64
	// axes are orthonormal once each band is divided by its spread.
	axes projection
	// core is in the coordinates of the axes.
	core          within
	residualLimit float64
	spare         sync.Pool // of *workspace
}

type workspace struct {
	coordinates, distances *pixel.Chunk
	kept, near             pixel.Mask
}

// judge calls use with the valid pixels of c that are kept.
func (r *Rule) judge(c *pixel.Chunk, use func(kept pixel.Mask)) {
	w, _ := r.spare.Get().(*workspace)
	if n := c.Capacity(); w == nil || w.distances.Capacity() != n {
		w = &workspace{pixel.NewChunk(r.axes.Outputs(), n), pixel.NewChunk(1, n), nil, pixel.NewMask(n)}
	}
	defer r.spare.Put(w)
	w.kept = append(w.kept[:0], c.Valid...)
	keepNear := func(distance pixel.Op, from *pixel.Chunk, limit float64) {
		w.distances.From(distance, from)
		kernel.Within(w.near, w.distances.Plane(0), math.Inf(-1), limit)
		w.kept.Keep(w.near)
	}
	w.coordinates.From(r.axes, c)
	keepNear(r.core.Op, w.coordinates, r.core.limit)
	if !math.IsInf(r.residualLimit, 1) {
		keepNear(residual{r}, c, r.residualLimit)
	}
	use(w.kept)
}

// Outputs implements [pixel.Op].
func (r *Rule) Outputs() int { return 1 }

// Apply implements [pixel.Op].
func (r *Rule) Apply(dst, src *pixel.Chunk) {
	r.judge(src, func(kept pixel.Mask) { flag(dst.Plane(0), kept) })
}

// flag sets a plane to 1 in the set, and to 0 elsewhere. It leaves the set inverted.
func flag(plane []float64, set pixel.Mask) {
	kernel.Blank(plane, set, 0)
	kernel.Blank(plane, set.Invert(), 1)
}

// Kept returns a copy of the pixels of a sample that are kept, in their order.
func (r *Rule) Kept(sample []*pixel.Chunk) []*pixel.Chunk { return chosenBy(r, sample) }

// chosenBy returns a copy of the pixels for which an operation gives 1.
func chosenBy(choice pixel.Op, sample []*pixel.Chunk) []*pixel.Chunk {
	type place struct{ chunk, pixel int32 }
	var places []place
	for k, flags := range pixel.Map(choice, sample) {
		for i, flag := range flags.Plane(0)[:flags.Len] {
			if flag == 1 {
				places = append(places, place{int32(k), int32(i)})
			}
		}
	}
	return pixel.GatherPlanes(sample[0].Bands, len(places), func(plane []float64, first, band int) {
		for i, at := range places[first:][:len(plane)] {
			c := sample[at.chunk]
			plane[i] = c.Values[band*c.Stride+int(at.pixel)]
		}
	})
}

// Screen returns the operation that passes pixels on as they are, and makes the outliers invalid.
func (r *Rule) Screen() pixel.Op { return screen{r} }

type screen struct{ rule *Rule }

func (s screen) Outputs() int { return len(s.rule.centre) }

func (s screen) Apply(dst, src *pixel.Chunk) {
	copy(dst.Values, src.Values)
	s.rule.judge(src, dst.Valid.Keep)
	dst.Count = dst.Valid.Count()
}

// projection is rows·(x − centre).
type projection struct{ rows, centre []float64 }

func (p projection) Outputs() int { return len(p.rows) / len(p.centre) }

func (p projection) Apply(dst, src *pixel.Chunk) {
	kernel.Affine(dst.Values, src.Values, src.Stride, src.Padded(), p.rows, p.centre, noBias[:p.Outputs()])
}

var noBias [mostAxes]float64

// ellipsoid is the squared length of a projection.
type ellipsoid projection

func (ellipsoid) Outputs() int { return 1 }

func (e ellipsoid) Apply(dst, src *pixel.Chunk) {
	kernel.Quadratic(dst.Plane(0), src.Values, src.Stride, e.rows, e.centre, 0, false)
}

// ball is the squared distance from a centre, with each band in its spread.
type ball struct{ centre, spreads []float64 }

func (ball) Outputs() int { return 1 }

func (b ball) Apply(dst, src *pixel.Chunk) {
	sums, squares := dst.Plane(0), make([]float64, dst.Padded())
	clear(sums)
	for band, spread := range b.spreads {
		kernel.Quadratic(squares, src.Plane(band), src.Stride, one, b.centre[band:band+1], 0, false)
		floats.AddScaled(sums, 1/spread/spread, squares)
	}
}

var one = []float64{1}

// residual is the squared distance from the subspace of a rule's axes.
type residual struct{ rule *Rule }

func (residual) Outputs() int { return 1 }

func (d residual) Apply(dst, src *pixel.Chunk) {
	r, along := d.rule, make([]float64, dst.Padded())
	ball{r.centre, r.spreads}.Apply(dst, src)
	kernel.Quadratic(along, src.Values, src.Stride, r.axes.rows, r.centre, 0, false)
	floats.Sub(dst.Plane(0), along)
}
