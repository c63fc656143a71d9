package stats

import (
	"cmp"
	"image"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// ClassSample is a [pixel.Sink] that keeps a bounded sample of each class, which is a chunk's first extra plane as for
// [ByClass]. Every class gets an equal part of the size, and a smaller class is kept whole. The pixels kept are those of
// lowest priority, a hash of the seed and their place, so the sample does not depend on windows or threads.
type ClassSample struct {
	size int
	seed uint64

	lock    sync.Mutex
	classes map[float64]*classSample
}

type classSample struct {
	kept  []drawn       // up to a quarter more than the class's part, between prunings
	limit atomic.Uint64 // that a priority must not pass
}

type drawn struct {
	priority uint64
	values   []float64
}

// ClassSampleMemory is the most that a sample takes, in bytes.
func ClassSampleMemory(size, bands int) int64 { return int64(size) * int64(10*bands+80) }

// NewClassSample returns an empty sample of at most size pixels.
func NewClassSample(size int, seed uint64) *ClassSample {
	return &ClassSample{size: size, seed: mix(seed), classes: map[float64]*classSample{}}
}

// Pixels returns the band values of each pixel kept, for each class in ascending order. They are the sample's own.
func (s *ClassSample) Pixels() (byClass [][][]float64) {
	for _, id := range slices.Sorted(maps.Keys(s.classes)) {
		class := s.classes[id]
		class.prune(s.part())
		byClass = append(byClass, lists.Map(class.kept, func(p drawn) []float64 { return p.values }))
	}
	return byClass
}

// part only shrinks as classes appear, so nothing is pruned that the end would keep.
func (s *ClassSample) part() int { return max(1, s.size/len(s.classes)) }

func (c *classSample) prune(size int) {
	slices.SortFunc(c.kept, func(a, b drawn) int { return cmp.Compare(a.priority, b.priority) })
	if len(c.kept) > size {
		c.kept = slices.Clone(c.kept[:size])
		c.limit.Store(c.kept[size-1].priority)
	}
}

func (s *ClassSample) classOf(id float64) *classSample {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.classes[id] == nil {
		s.classes[id] = &classSample{}
		s.classes[id].limit.Store(math.MaxUint64)
		for _, class := range s.classes {
			s.trim(class)
		}
	}
	return s.classes[id]
}

func (s *ClassSample) trim(class *classSample) {
	if len(class.kept) > s.part()+s.part()/4 {
		class.prune(s.part())
	}
}

func (s *ClassSample) admit(class *classSample, p drawn) {
	s.lock.Lock()
	defer s.lock.Unlock()
	class.kept = append(class.kept, p)
	s.trim(class)
}

// PartBytes implements [pixel.Sink].
func (s *ClassSample) PartBytes(int, int) int { return 0 }

// NewPart implements [pixel.Sink]. The order of pixels does not matter, so parts need not wait for their turn.
func (s *ClassSample) NewPart() pixel.Part {
	return &classSamplePart{s, map[float64]*classSample{}}
}

type classSamplePart struct {
	sample *ClassSample
	known  map[float64]*classSample
}

// mostSampledClasses bounds the work on a plane that holds no classes at all, which [ByClass] refuses.
const mostSampledClasses = 2048

func (p *classSamplePart) Add(c *pixel.Chunk) {
	var class *classSample
	var last float64
	for row := range c.Rows() {
		for x, id := range c.Extra[0][row.Start:][:row.Len] {
			if !(id > 0) || !c.Valid.Has(row.Start+x) {
				continue
			}
			if id != last {
				if len(p.known) > mostSampledClasses {
					return
				}
				if p.known[id] == nil {
					p.known[id] = p.sample.classOf(id)
				}
				class, last = p.known[id], id
			}
			// The hash is one to one, so no two pixels tie.
			priority := mix(p.sample.seed ^ uint64(row.At.Y)<<32 ^ uint64(row.At.X+x))
			if priority <= class.limit.Load() {
				p.sample.admit(class, drawn{priority, c.AppendPixel(nil, row.Start+x)})
			}
		}
	}
}

func (p *classSamplePart) Commit(image.Rectangle) error { return nil }
