package iso

import (
	"image"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/cluster"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// points are sampled pixels less a value near their middle, in chunks as [pixel.Gather] makes them.
type points struct {
	chunks   []*pixel.Chunk
	n, bands int
	centre   []float64 // what was subtracted
	mean     []float64 // of what is left; not of leading points
	squares  []float64 // for each chunk, the sum of their squared lengths
}

const perChunk = pixel.GatherCapacity

func valueAt(chunks []*pixel.Chunk, i, band int) float64 {
	c := chunks[uint(i)/perChunk]
	return c.Values[band*c.Stride+int(uint(i)%perChunk)]
}

// newPoints centres the chunks in place.
func newPoints(chunks []*pixel.Chunk) *points {
	p := &points{chunks: chunks, bands: chunks[0].Bands, n: (len(chunks)-1)*perChunk + chunks[len(chunks)-1].Len}
	p.squares = make([]float64, len(chunks))
	for b := range p.bands {
		// The median of some: outliers do not move it, and whole numbers stay whole.
		some := slices.Clone(chunks[0].Plane(b)[:min(63, chunks[0].Len)])
		slices.Sort(some)
		median, sum := some[len(some)/2], 0.0
		for index, c := range chunks {
			plane := c.Blank(b, median)
			summary := kernel.Centre(plane, plane, median)
			p.squares[index], sum = p.squares[index]+summary.Squares, sum+summary.Sum
		}
		p.centre, p.mean = append(p.centre, median), append(p.mean, sum/float64(p.n))
	}
	return p
}

func (p *points) at(i int) []float64 {
	x := make([]float64, p.bands)
	for b := range x {
		x[b] = valueAt(p.chunks, i, b)
	}
	return x
}

// leading returns about the first n points, which are a sample too. It shares their values.
func (p *points) leading(n int) *points {
	count := min(len(p.chunks), n/perChunk)
	return &points{chunks: p.chunks[:count], n: min(p.n, count*perChunk), bands: p.bands, centre: p.centre, squares: p.squares[:count]}
}

// measure returns a class, numbered from 1, for each label that occurs, in their order.
// With many bands it takes a few classes at a time, as their sums are several times their covariances.
func (p *points) measure(labels []int16) (classes []cluster.Class) {
	const valuesAtOnce = 1 << 19
	group, count := max(1, valuesAtOnce/(p.bands*p.bands)), int(slices.Max(labels[:p.n]))+1
	for first := 0; first < count; first += group {
		for _, moments := range p.momentsOf(labels, first, first+group-1) {
			classes = append(classes, cluster.NewClass(len(classes)+1, moments))
		}
	}
	return classes
}

// momentsOf returns the moments of each label from first to last that occurs.
func (p *points) momentsOf(labels []int16, first, last int) []*stats.Moments {
	sink := stats.NewByClass(slices.Repeat([]pixel.Type{pixel.Float64}, p.bands), cluster.MaxClasses)
	part, classOf, wanted := sink.NewPart(), make([]float64, perChunk), pixel.NewMask(perChunk)
	for index, c := range p.chunks {
		labelled := *c
		labelled.Extra = [][]float64{classOf}
		kernel.Widen(classOf, labels[index*perChunk:][:perChunk])
		kernel.Within(wanted, classOf, float64(first), float64(last))
		floats.AddConst(1, classOf) // 0 is no class
		kernel.Blank(classOf, wanted, 0)
		part.Add(&labelled)
	}
	_ = part.Commit(image.Rectangle{}) // the classes are within the limit
	_, moments := sink.Moments()
	return moments
}

// pick returns a copy of the points with those indexes.
func (p *points) pick(indexes []int32) *points {
	return newPoints(pixel.GatherPlanes(p.bands, len(indexes), func(plane []float64, first, band int) {
		for i, index := range indexes[first:][:len(plane)] {
			plane[i] = valueAt(p.chunks, int(index), band)
		}
	}))
}
