package stats

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Weighted is a [pixel.Sink] that gathers the mean and covariance of pixels that count unequally.
type Weighted struct {
	centre []float64
	weigh  pixel.Op
	total  weightedSums
}

// weightedSums are those of w, w·d and w·d·dᵀ, where d is a pixel less the centre.
type weightedSums struct {
	weight   float64
	sum      []float64
	products []float64 // as kernel.Gram lays them out
}

func newWeightedSums(bands int) weightedSums {
	order := kernel.GramOrder(bands)
	return weightedSums{sum: make([]float64, bands), products: kernel.Aligned[float64](order * order)}
}

// NewWeighted returns an empty sink. weigh gives each pixel its weight, which is not negative.
// centre is any point near the mean: sums about it keep their digits.
func NewWeighted(centre []float64, weigh pixel.Op) *Weighted {
	return &Weighted{centre, weigh, newWeightedSums(len(centre))}
}

// Weight returns the sum of the weights.
func (w *Weighted) Weight() float64 { return w.total.weight }

// Moments returns the weighted mean, and the weighted covariance divided by the sum of the weights.
func (w *Weighted) Moments() (mean []float64, covariance [][]float64) {
	n, t := len(w.centre), w.total
	offset := floats.ScaleTo(make([]float64, n), 1/t.weight, t.sum)
	covariance = slices.Collect(slices.Chunk(make([]float64, n*n), n))
	for i := range n {
		for j := range i + 1 {
			covariance[i][j] = t.products[i*kernel.GramOrder(n)+j]/t.weight - offset[i]*offset[j]
			covariance[j][i] = covariance[i][j]
		}
	}
	return floats.AddTo(offset, offset, w.centre), covariance
}

// PartBytes implements [pixel.Sink].
func (w *Weighted) PartBytes(_, chunkPixels int) int {
	order := kernel.GramOrder(len(w.centre))
	return 8 * order * (order + chunkPixels)
}

// NewPart implements [pixel.Sink].
func (w *Weighted) NewPart() pixel.Part {
	return &weightedPart{sink: w, sums: newWeightedSums(len(w.centre))}
}

type weightedPart struct {
	sink    *Weighted
	sums    weightedSums
	weights *pixel.Chunk
	scaled  []float64 // planes of √w·d
}

func (p *weightedPart) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	if p.weights == nil {
		p.weights = pixel.NewChunk(1, c.Capacity())
		p.scaled = kernel.Aligned[float64](kernel.GramOrder(c.Bands) * c.Stride)
	}
	p.weights.From(p.sink.weigh, c)
	roots := p.weights.Blank(0, 0)
	p.sums.weight += floats.Sum(roots)
	for i, weight := range roots {
		roots[i] = math.Sqrt(weight)
	}
	for b, centre := range p.sink.centre {
		plane := p.scaled[b*c.Stride:][:len(roots)]
		kernel.Centre(plane, c.Blank(b, centre), centre)
		floats.Mul(plane, roots)
		p.sums.sum[b] += floats.Dot(plane, roots)
	}
	kernel.Gram(p.sums.products, p.scaled, c.Stride, c.Bands, len(roots))
}

func (p *weightedPart) Commit(image.Rectangle) error {
	total := &p.sink.total
	total.weight += p.sums.weight
	floats.Add(total.sum, p.sums.sum)
	floats.Add(total.products, p.sums.products)
	p.sums.weight = 0
	clear(p.sums.sum)
	clear(p.sums.products)
	return nil
}
