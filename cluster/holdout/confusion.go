package holdout

import (
	"image"
	"slices"

	"pcraster/accuracy"
	"pcraster/raster/pixel"
)

// Confusion is a [pixel.Sink] that counts the labels in a chunk's first band against the reference's classes.
type Confusion struct {
	ids    []float64
	Matrix accuracy.Matrix
}

// NewConfusion returns an empty sink for labels and classes that are all among those ascending ids.
func NewConfusion(ids []float64) *Confusion { return &Confusion{ids, accuracy.NewMatrix(len(ids))} }

// PartBytes implements [pixel.Sink].
func (c *Confusion) PartBytes(int, int) int { return 0 }

// NewPart implements [pixel.Sink].
func (c *Confusion) NewPart() pixel.Part { return confusionPart{c, map[[2]float64]int64{}} }

type confusionPart struct {
	sink   *Confusion
	counts map[[2]float64]int64 // by label and class
}

func (p confusionPart) Add(c *pixel.Chunk) {
	for i := range c.Valid.All() {
		p.counts[[2]float64{c.Values[i], c.Extra[0][i]}]++
	}
}

func (p confusionPart) Commit(image.Rectangle) error {
	for pair, count := range p.counts {
		p.sink.Matrix[slices.Index(p.sink.ids, pair[0])][slices.Index(p.sink.ids, pair[1])] += count
	}
	clear(p.counts)
	return nil
}
