package classmap

import (
	"cmp"
	"image"
	"math"
	"slices"
	"sync/atomic"

	"pcraster/raster/pixel"
)

// Survey is a [pixel.Sink] that draws a simple random sample, without replacement, from each class.
// Every pixel gets a random key from its place alone, and the lowest keys are drawn.
type Survey struct {
	points int
	seed   uint64
	drawn  [][]draw        // by place in the legend
	bounds []atomic.Uint64 // no higher key of the class can still be drawn
}

type draw struct {
	key uint64
	at  image.Point
}

// NewSurvey returns a survey of so many points in each of so many classes.
func NewSurvey(classes, points int, seed uint64) *Survey {
	s := &Survey{points: points, seed: mix(seed + 1)}
	s.drawn, s.bounds = make([][]draw, classes+1), make([]atomic.Uint64, classes+1)
	for i := range s.bounds {
		s.bounds[i].Store(math.MaxUint64)
	}
	return s
}

// mix is the finaliser of SplitMix64. No two inputs give one output.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Points returns the pixels drawn from the class at that index, in random order.
func (s *Survey) Points(class int) (points []image.Point) {
	for _, d := range s.lowest(class+1, s.drawn[class+1]) {
		points = append(points, d.at)
	}
	return points
}

// lowest keeps the draws that can still be in the sample, and lowers the class's bound by them.
func (s *Survey) lowest(place int, draws []draw) []draw {
	slices.SortFunc(draws, func(a, b draw) int { return cmp.Compare(a.key, b.key) })
	if len(draws) < s.points {
		return draws
	}
	// A bound that a race leaves too high only costs time.
	s.bounds[place].Store(min(s.bounds[place].Load(), draws[s.points-1].key))
	return draws[:s.points]
}

func (s *Survey) with(place int, draws []draw, more ...draw) []draw {
	if draws = append(draws, more...); len(draws) >= 2*s.points {
		return s.lowest(place, draws)
	}
	return draws
}

// PartBytes implements [pixel.Sink].
func (s *Survey) PartBytes(windowPixels, _ int) int {
	return 32 * min(windowPixels, 2*s.points*len(s.drawn))
}

// NewPart implements [pixel.Sink].
func (s *Survey) NewPart() pixel.Part { return &surveyPart{s, make([][]draw, len(s.drawn))} }

type surveyPart struct {
	*Survey
	found [][]draw
}

func (p *surveyPart) Add(c *pixel.Chunk) {
	const golden = 0x9e3779b97f4a7c15
	places := c.Blank(0, 0)
	for row := range c.Rows() {
		state := p.seed + golden*(uint64(row.At.Y)<<32|uint64(row.At.X))
		for i, value := range places[row.Start:][:row.Len] {
			place, key := int(value), mix(state)
			state += golden
			if key <= p.bounds[place].Load() && place > 0 {
				p.found[place] = p.with(place, p.found[place], draw{key, row.At.Add(image.Pt(i, 0))})
			}
		}
	}
}

func (p *surveyPart) Commit(image.Rectangle) error {
	for place, found := range p.found {
		p.drawn[place], p.found[place] = p.with(place, p.drawn[place], found...), found[:0]
	}
	return nil
}
