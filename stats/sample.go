package stats

import (
	"cmp"
	"image"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"pcraster/internal/lists"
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
	values []float64 // a row for each of them
}

type sampled struct {
	priority uint64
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

// NewPart implements [pixel.Sink]. The order of pixels does not matter, so parts need not wait for earlier ones.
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
			for rank := range uint64(group) {
				priority := rank<<(64-groupBits) | h>>groupBits
				if priority >= limit {
					break
				}
				reversed := uint64(bits.Reverse8(uint8(rank))) >> (8 - groupBits)
				along := first + int((reversed+h)%group) - x
				if 0 <= along && along < n && c.Valid.Has(i+along) {
					p.candidates = append(p.candidates, sampled{priority, int32(x + along), int32(y)})
					p.values = c.AppendPixel(p.values, i+along)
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
		s.admit(candidate, p.values[i*s.bands:][:s.bands])
	}
	p.candidates, p.values = p.candidates[:0], p.values[:0]
	return nil
}

// admit keeps a pixel if it is wanted.
func (s *Sample) admit(p sampled, values []float64) {
	if len(s.kept) > s.size+s.size/2 {
		s.prune()
	}
	if p.priority >= s.limit.Load() {
		return
	}
	if len(s.kept) == 0 { // growing by copies would hold the lock for long, and take more memory
		most := s.size + s.size/2 + 1
		s.kept, s.values = slices.Grow(s.kept, most), slices.Grow(s.values, most*s.bands)
	}
	s.kept, s.values = append(s.kept, p), append(s.values, values...)
}

// prune lowers the limit to keep little more than size pixels, in two passes where a heap would sift for each.
func (s *Sample) prune() {
	const bins = 1024          // of one width, since priorities are spread evenly up to the limit
	var before [bins + 1]int32 // how many pixels lie before each
	width := s.limit.Load()/bins + 1
	for _, p := range s.kept {
		before[p.priority/width+1]++
	}
	for i := range bins {
		before[i+1] += before[i]
	}
	if bin, _ := slices.BinarySearch(before[:], int32(s.size)); bin < bins {
		s.lowerLimit(uint64(bin) * width)
	}
}

// lowerLimit drops the pixels from that priority on, and admits none of those again.
func (s *Sample) lowerLimit(limit uint64) {
	if limit >= s.limit.Load() {
		return
	}
	s.limit.Store(limit)
	n := len(s.kept)
	for i := n - 1; i >= 0; i-- {
		if s.kept[i].priority >= limit { // the last takes its place
			n--
			s.kept[i] = s.kept[n]
			copy(s.row(i), s.row(n))
		}
	}
	s.kept, s.values = s.kept[:n], s.values[:n*s.bands]
}

func (s *Sample) row(i int) []float64 { return s.values[i*s.bands:][:s.bands] }

// Chunks returns a copy of the pixels, lowest priority first, so that any leading part is a smaller sample.
func (s *Sample) Chunks() []*pixel.Chunk { return s.gather(s.sorted()) }

// Located is [Sample.Chunks] with the column and row of each pixel.
func (s *Sample) Located() (chunks []*pixel.Chunk, places []image.Point) {
	order := s.sorted()
	places = lists.Map(order, func(i int) image.Point { return image.Pt(int(s.kept[i].x), int(s.kept[i].y)) })
	return s.gather(order), places
}

func (s *Sample) gather(order []int) []*pixel.Chunk {
	return pixel.Gather(s.bands, len(order), func(i, band int) float64 { return s.values[order[i]*s.bands+band] })
}

// sorted returns the indexes of the pixels that make the sample, by ascending priority.
func (s *Sample) sorted() []int {
	order := lists.Indexes(0, len(s.kept))
	slices.SortFunc(order, func(a, b int) int {
		if s.kept[a].priority == s.kept[b].priority { // only in a pool
			return slices.Compare(s.row(a), s.row(b))
		}
		return cmp.Compare(s.kept[a].priority, s.kept[b].priority)
	})
	return order[:min(len(order), s.size)]
}

// Tails returns, for each band of a sample, the values that so many percent of its pixels lie below and above.
func Tails(sample []*pixel.Chunk, percent float64) (lo, hi []float64) {
	var values []float64
	for b := range sample[0].Bands {
		values = values[:0]
		for _, c := range sample {
			values = append(values, c.Plane(b)[:c.Len]...)
		}
		outside := int(percent / 100 * float64(len(values)))
		slices.Sort(values)
		lo, hi = append(lo, values[outside]), append(hi, values[len(values)-1-outside])
	}
	return lo, hi
}
