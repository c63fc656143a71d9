package stats

import (
	"cmp"
	"image"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"pcraster/raster/pixel"
)

// Sample is a [pixel.Sink] that keeps the valid pixels of lowest priority, a
// hash of the seed and the pixel's column and row. So it is spread evenly, and
// does not depend on windows or threads.
type Sample struct {
	bands, size int
	seed        uint64
	// limit is the priority that a pixel must be below, once the sample is full.
	limit atomic.Uint64

	lock   sync.Mutex
	kept   []sampled // up to half as many again as size, between prunings
	values []float64 // a row for each slot
	free   []int     // slots of pixels that were pruned
}

type sampled struct {
	priority uint64
	slot     int
	x, y     int32 // on the grid
}

// sampleBytes is the most that a sample takes unless the user asks for more.
const sampleBytes = 24 << 20

// SampleSize returns the preferred number of pixels, or as many as stay within the default bound on memory.
func SampleSize(preferred, bands int) int { return min(preferred, sampleBytes/(8*bands)) }

// SampleMemory is the most that a sample and its chunks take, in bytes.
func SampleMemory(size, bands int) int64 { return int64(size) * int64(20*bands+80) }

// NewSample returns an empty sample of at most size pixels. Give each scene that is to be pooled its own seed.
func NewSample(bands, size int, seed uint64) *Sample {
	s := &Sample{bands: bands, size: size, seed: mix(seed)}
	s.limit.Store(math.MaxUint64)
	return s
}

// PartBytes implements [pixel.Sink].
func (s *Sample) PartBytes(_, chunkPixels int) int { return 16 * (waitingValues + chunkPixels*s.bands) }

// NewPart implements [pixel.Sink]. The order of pixels does not matter, so parts need not wait for their turn.
func (s *Sample) NewPart() pixel.Part { return &samplePart{sample: s} }

type samplePart struct {
	sample *Sample
	// Candidates wait here with their values, so that workers seldom meet at the lock.
	candidates []sampled
	values     []float64
}

// The pixels of a row go in groups of 64 that share one hash. It gives each a
// rank, the top 6 bits of its priority, so that low ranks are far apart; and a
// scan need look only at the few ranks below the limit.
const (
	groupBits = 6
	group     = 1 << groupBits
)

func mix(h uint64) uint64 {
	h = (h ^ h>>30 + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

func (p *samplePart) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	s, limit := p.sample, p.sample.limit.Load()
	for row := range c.Rows() {
		x, y, i, n := row.At.X, row.At.Y, row.Start, row.Len
		for first := x &^ (group - 1); first < x+n; first += group {
			h := mix(s.seed ^ uint64(y)<<32 ^ uint64(first))
			for rank := uint64(0); rank < group && rank<<(64-groupBits)|h>>groupBits < limit; rank++ {
				along := first + int((bits.Reverse64(rank)>>(64-groupBits)+h)%group) - x
				if 0 <= along && along < n && c.Valid.Has(i+along) {
					p.candidates = append(p.candidates, sampled{rank<<(64-groupBits) | h>>groupBits, 0, int32(x + along), int32(y)})
					for b := range s.bands {
						p.values = append(p.values, c.Values[b*c.Stride+i+along])
					}
				}
			}
		}
	}
	if len(p.values) >= waitingValues {
		_ = p.Commit(c.Window) // it cannot fail
	}
}

// waitingValues is how many values a part collects before it takes the lock.
const waitingValues = 8192

func (p *samplePart) Commit(image.Rectangle) error {
	s := p.sample
	s.lock.Lock()
	defer s.lock.Unlock()
	for i, candidate := range p.candidates {
		copy(s.admit(candidate), p.values[i*s.bands:])
	}
	p.candidates, p.values = p.candidates[:0], p.values[:0]
	return nil
}

// admit returns the row to fill for a pixel, or nil if it is not wanted.
func (s *Sample) admit(p sampled) []float64 {
	if len(s.kept) > s.size+s.size/2 {
		s.prune()
	}
	if p.priority >= s.limit.Load() {
		return nil
	}
	if s.kept == nil { // growing by copies would hold the lock for long
		room := min(s.size, 1<<16) * 3 / 2
		s.kept, s.values = make([]sampled, 0, room+1), make([]float64, 0, min((room+1)*s.bands, 1<<20))
	}
	if last := len(s.free) - 1; last >= 0 {
		p.slot, s.free = s.free[last], s.free[:last]
	} else {
		p.slot, s.values = len(s.kept), append(s.values, make([]float64, s.bands)...)
	}
	s.kept = append(s.kept, p)
	return s.row(p.slot)
}

// bins divides the priorities up to the limit, over which they are spread evenly, into
// about n bins of 1<<shift. It returns how many pixels lie before each, and in all.
func (s *Sample) bins(n int) (before []int32, shift int) {
	limit := s.limit.Load()
	shift = max(0, bits.Len64(limit)-bits.Len(uint(n)))
	before = make([]int32, limit>>shift+2)
	for _, p := range s.kept {
		before[p.priority>>shift+1]++
	}
	for i := range before[1:] {
		before[i+1] += before[i]
	}
	return before, shift
}

// prune lowers the limit to keep little more than size pixels, in two passes where a heap would sift for each.
func (s *Sample) prune() {
	before, shift := s.bins(1024)
	if bin, _ := slices.BinarySearch(before, int32(s.size)); bin < len(before)-1 {
		s.limit.Store(uint64(bin) << shift)
	}
	limit := s.limit.Load()
	s.kept = slices.DeleteFunc(s.kept, func(p sampled) bool {
		if p.priority >= limit {
			s.free = append(s.free, p.slot)
		}
		return p.priority >= limit
	})
}

func (s *Sample) row(slot int) []float64 { return s.values[slot*s.bands:][:s.bands] }

// Chunks returns a copy of the pixels, lowest priority first, so that any leading part is a smaller sample.
func (s *Sample) Chunks() []*pixel.Chunk {
	order := s.sorted()
	return pixel.Gather(s.bands, len(order), func(i, band int) float64 { return s.values[order[i].slot*s.bands+band] })
}

// Places returns the column and row of each pixel, in the order of [Sample.Chunks].
func (s *Sample) Places() (places []image.Point) {
	for _, p := range s.sorted() {
		places = append(places, image.Pt(int(p.x), int(p.y)))
	}
	return places
}

// sorted ends the sampling: it keeps exactly the lowest priorities, in order, and returns them.
func (s *Sample) sorted() []sampled {
	before, shift := s.bins(len(s.kept))
	order := make([]sampled, len(s.kept))
	for _, p := range s.kept {
		order[before[p.priority>>shift]] = p
		before[p.priority>>shift]++
	}
	start := int32(0)
	for _, end := range before {
		if end-start > 1 { // most bins hold fewer
			slices.SortFunc(order[start:end], func(a, b sampled) int { return cmp.Compare(a.priority, b.priority) })
		}
		start = end
	}
	if s.kept = order; len(order) >= s.size && s.size > 0 {
		s.kept = order[:s.size]
		s.limit.Store(order[s.size-1].priority)
	}
	return s.kept
}
