package gaps

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/internal/parallel"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// Sample is what a model is fitted to.
type Sample struct {
	Chunks []*pixel.Chunk // as [pixel.Gather] makes them
	Places []image.Point  // of their pixels
	// Bands are the moments of each band over the whole scene: a sample can miss a band that has few values.
	Bands []*stats.Moments
	// Scale and Offset turn all these stored values into the model's. Fit applies them in place.
	Scale, Offset []float64
}

// Options say how a model is fitted.
type Options struct {
	// Standardise measures each band in its standard deviations, not in its own unit. So are the errors then.
	Standardise bool
	Seed        uint64
	Threads     int // changes no result
	// Progress, if set, hears of each rank that was tried. The search may end before the total.
	Progress func(done, total int)
}

const (
	// A higher rank is taken only if it lowers the error by leastGain, and the search ends after so many that do not.
	leastGain = 0.01
	patience  = 2
	// EM ends when a step lowers the noise by less than settled.
	settled                = 0.002
	fewestSteps, mostSteps = 3, 30
)

var ranks = []int{1, 2, 3, 4, 6, 8, 11, 16, 23, 32, maxRank}

type fitter struct {
	lanes    [parallel.Lanes][]heldChunk
	threads  int
	divisors []float64
	variance float64 // of a typical band, over its divisor's square
	rng      *rand.Rand
	held     int // values
}

// Fit finds a model by expectation maximisation. It hides patches of each band,
// raises the rank for as long as those are filled better, and then fits to all values.
func Fit(ctx context.Context, sample Sample, options Options) (*Model, error) {
	n := len(sample.Bands)
	if n < 2 {
		return nil, errors.New("filling gaps needs two or more bands")
	}
	f, m := &fitter{threads: options.Threads, rng: rand.New(rand.NewPCG(options.Seed, 0))}, &Model{}
	for b, band := range sample.Bands {
		band.Rescale(sample.Scale[b:], sample.Offset[b:])
		for _, c := range sample.Chunks {
			floats.Scale(sample.Scale[b], c.Plane(b))
			floats.AddConst(sample.Offset[b], c.Plane(b))
		}
		variance, divisor := band.Covariance()[0][0], 1.0
		if options.Standardise {
			divisor = positive(math.Sqrt(variance))
		}
		f.divisors, m.Mean = append(f.divisors, divisor), append(m.Mean, band.Mean[0])
		f.variance += variance / (divisor * divisor) / float64(n)
	}
	f.variance = positive(f.variance)
	m.Noise = lists.Map(f.divisors, func(divisor float64) float64 { return f.variance * divisor * divisor })
	f.holdOut(sample)
	if f.held == 0 {
		return nil, errors.New("there are too few pixels to learn from and test how to fill gaps")
	}
	f.grow(m, 1, 0)
	meanError, err := f.validate(ctx, m)
	if err != nil {
		return nil, err
	}
	m.Loadings, m.Rank, m.MeanError = nil, 0, meanError
	var best *Model
	for i, misses := 0, 0; i < len(ranks) && misses < patience && m.Rank < n-1; i++ {
		f.grow(m, min(ranks[i], n-1), 1)
		if err = f.converge(ctx, m, true); err != nil {
			return nil, err
		}
		if m.Error, err = f.validate(ctx, m); err != nil {
			return nil, err
		}
		misses++
		if best == nil || m.Error < best.Error*(1-leastGain) {
			best, misses = m.clone(), 0
		}
		if options.Progress != nil {
			options.Progress(i+1, len(ranks)+1)
		}
	}
	return best, f.converge(ctx, best, false)
}

// grow adds random loadings, of that size beside the noise, up to a rank.
func (f *fitter) grow(m *Model, rank int, size float64) {
	for ; m.Rank < rank; m.Rank++ {
		row := make([]float64, len(m.Mean))
		for b, noise := range m.Noise {
			row[b] = size * math.Sqrt(noise) * f.rng.NormFloat64()
		}
		m.Loadings = append(m.Loadings, row)
	}
}

// holdOut cuts the sample's extent into patches, and hides a tenth of them in each band, as clouds would.
// A band keeps at least half of its values.
func (f *fitter) holdOut(sample Sample) {
	const side, share = 16, 0.1
	var extent image.Rectangle
	for _, p := range sample.Places {
		extent = extent.Union(image.Rectangle{p, p.Add(image.Pt(1, 1))})
	}
	patches := make([]int, len(sample.Places))
	for i, p := range sample.Places {
		p = p.Sub(extent.Min)
		patches[i] = p.Y*side/extent.Dy()*side + p.X*side/extent.Dx()
	}
	chunks := make([]heldChunk, len(sample.Chunks))
	for b := range sample.Bands {
		var values [side * side]int
		var hidden [side * side]bool
		has := func(i int) bool {
			return !math.IsNaN(sample.Chunks[i/pixel.GatherCapacity].Plane(b)[i%pixel.GatherCapacity])
		}
		total, held := 0, 0
		for i, patch := range patches {
			if has(i) {
				values[patch]++
				total++
			}
		}
		for _, patch := range f.rng.Perm(side * side) {
			if hidden[patch] = float64(held) < share*float64(total) && 2*(held+values[patch]) <= total; hidden[patch] {
				held += values[patch]
			}
		}
		f.held += held
		for i, c := range sample.Chunks {
			chunks[i] = heldChunk{c, append(chunks[i].held, pixel.NewMask(c.Len))}
		}
		for i, patch := range patches {
			if hidden[patch] && has(i) {
				chunks[i/pixel.GatherCapacity].held[b].Set(i % pixel.GatherCapacity)
			}
		}
	}
	for i, c := range chunks {
		f.lanes[i%parallel.Lanes] = append(f.lanes[i%parallel.Lanes], c)
	}
}

func (f *fitter) converge(ctx context.Context, m *Model, hide bool) error {
	var found [parallel.Lanes]*evidence
	for lane := range found {
		found[lane] = newEvidence(len(m.Mean), m.Rank)
	}
	before := math.Inf(1)
	for step := 1; step <= mostSteps; step++ {
		w := newWeights(m)
		if err := parallel.EachLane(ctx, f.threads, func(lane int) { found[lane].gather(w, f.lanes[lane], hide) }); err != nil {
			return err
		}
		for _, other := range found[1:] {
			for i, sum := range found[0].sums() {
				floats.Add(sum, other.sums()[i])
			}
		}
		noise, err := f.maximise(m, found[0])
		if err != nil || step >= fewestSteps && noise > before*(1-settled) {
			return err
		}
		before = noise
	}
	return nil
}

// validate returns the RMS error of filling the held-out values.
func (f *fitter) validate(ctx context.Context, m *Model) (float64, error) {
	w, squares := newWeights(m), make([]float64, parallel.Lanes)
	err := parallel.EachLane(ctx, f.threads, func(lane int) {
		s := newSolver(len(m.Mean), m.Rank)
		for _, c := range f.lanes[lane] {
			for start := 0; start < c.Len; start += s.capacity {
				s.solveHeld(w, c, start, true)
				s.estimate(w)
				for b, divisor := range f.divisors {
					estimates, values := s.plane(s.centred, b), c.Plane(b)[start:]
					for i := range c.held[b][start/kernel.Word:][:s.n/kernel.Word].All() {
						miss := (estimates[i] - values[i]) / divisor
						squares[lane] += miss * miss
					}
				}
			}
		}
	})
	return math.Sqrt(floats.Sum(squares) / float64(f.held)), err
}
