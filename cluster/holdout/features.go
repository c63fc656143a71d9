package holdout

import (
	"image"
	"maps"

	"pcraster/raster/pixel"
)

// NewFeatures returns the survey of points and polygons, whose numbers are that extra plane.
func NewFeatures(plane int) Survey { return &features{plane, map[int]float64{}} }

type features struct {
	plane   int
	classOf map[int]float64
}

func (f *features) units() map[int]float64 { return f.classOf }

func (f *features) unitsOf(dst []int, c *pixel.Chunk, row pixel.Row) {
	for x := range dst {
		dst[x] = int(c.Extra[f.plane][row.Start+x])
	}
}

func (f *features) PartBytes(int, int) int { return 0 }

func (f *features) NewPart() pixel.Part { return featuresPart{f, map[int]float64{}} }

type featuresPart struct {
	survey  *features
	classOf map[int]float64
}

func (p featuresPart) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	last := -1.0
	for i, class := range c.Extra[0][:c.Len] {
		if number := c.Extra[p.survey.plane][i]; class > 0 && number != last && c.Valid.Has(i) {
			p.classOf[int(number)], last = class, number
		}
	}
}

func (p featuresPart) Commit(image.Rectangle) error {
	maps.Copy(p.survey.classOf, p.classOf)
	clear(p.classOf)
	return nil
}
