package transform

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/internal/parallel"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// Unmixing records how independent components were found.
type Unmixing struct {
	// Components counts the leading principal components that were unmixed.
	Components int    `json:"components"`
	Sample     int    `json:"sample"` // pixels
	Seed       uint64 `json:"seed"`
	Iterations int    `json:"iterations"`
	// Unsettled counts the components that still moved in the last iteration: 0 if it converged.
	Unsettled int `json:"unsettled"`
}

const (
	unmixingPixels = 50_000
	mostIterations = 300
	// A component has settled when the cosine of its step is this close to 1.
	icaTolerance = 1e-7
	// cubeBands is the count from which bands are taken to repeat each other, so that most components are noise.
	cubeBands = 64
	// A search of so many components, none of which has settled after so many iterations, is given up.
	manyComponents, patience = 100, 40
)

// unmixingMemory is the most that [Model.Unmix] takes besides its sample of so many pixels, in bytes.
func unmixingMemory(bands, pixels int) int64 {
	pixels = min(pixels, stats.SampleSize(unmixingPixels, bands))
	return 8 * int64(bands) * int64(pixels+parallel.Lanes*2*(pixel.GatherCapacity+bands))
}

// unmixKept unmixes as many components as were to be kept, or all if they were picked.
// If nothing was said of a cube, it leaves out those that are noise: they are slow to unmix, and never settle.
func unmixKept(ctx context.Context, m *Model, e Evidence, r Request) error {
	count := len(m.Components)
	if r.Keep.IsPick() {
		count = len(m.Bands)
	} else if r.Keep.IsZero() && len(m.Bands) >= cubeBands {
		count = max(2, m.aboveNoise())
	}
	chunks := min(len(e.Sample), 1+stats.SampleSize(unmixingPixels, len(m.Bands))/pixel.GatherCapacity)
	if r.Progress != nil {
		r.Progress("Unmixing", 0, 1)
		defer r.Progress("Unmixing", 1, 1)
	}
	return m.Unmix(ctx, count, e.Sample[:chunks], r.Seed, r.Threads)
}

// aboveNoise counts the leading components that hold more signal than noise.
// A band's noise is its residual on all the others, as in [RegressionNoise].
func (m *Model) aboveNoise() int {
	precision, floor := make([]float64, len(m.Bands)), rankTolerance*m.Eigenvalues[0]
	for k, vector := range m.Eigenvectors {
		for b, weight := range vector {
			precision[b] += weight * weight / max(m.Eigenvalues[k], floor)
		}
	}
	for k, vector := range m.Eigenvectors {
		noise := 0.0
		for b, weight := range vector {
			noise += weight * weight / precision[b]
		}
		if m.Eigenvalues[k] < 2*noise {
			return k
		}
	}
	return len(m.Bands)
}

func remarkOnUnmixing(m *Model) (notes note.List) {
	if u := m.Unmixing; u.Unsettled > 0 {
		notes.Warn("unmixed", "ICA did not converge: %d of %d components still moved after %d iterations, "+
			"so they are uncorrelated but may not be independent. Components that are nearly normal, as noise is, "+
			"never settle: try fewer --components, or another --seed", u.Unsettled, u.Components, u.Iterations)
	} else {
		notes.Add("unmixed", "ICA unmixed %d components in %d iterations, on %s",
			u.Components, u.Iterations, note.Counted(u.Sample, "pixel", "pixels"))
	}
	return notes
}

// Unmix turns a PCA model's first count components, or as many as its rank allows, into independent
// ones, by symmetric FastICA with the log cosh contrast. The sample holds the used bands' stored
// values. The components get unit variance, and descend by the variance that they account for.
func (m *Model) Unmix(ctx context.Context, count int, sample []*pixel.Chunk, seed uint64, threads int) error {
	s := m.sphere()
	if count = min(count, s.rank); count == 0 {
		return errors.New("every band is constant, so there is nothing to unmix")
	}
	if err := m.checkWhitening(); err != nil { // the components that are not unmixed are whitened too
		return err
	}
	m.Unmixing = &Unmixing{Components: count, Sample: int(pixelsIn(sample)), Seed: seed}
	whiten := Affine{slices.Concat(s.weights[:count]...), m.Mean, make([]float64, count)}
	whitened := pixel.Map(whiten.FromStored(bands.Scaling(m.Used(), m.Raw)), sample)
	rotation, err := m.Unmixing.iterate(ctx, whitened, threads)
	if err != nil {
		return err
	}
	variance := func(row []float64) (sum float64) {
		for k, weight := range row {
			sum += weight * weight * m.Eigenvalues[k]
		}
		return sum
	}
	rows := rotation.AllRows()
	slices.SortStableFunc(rows, func(a, b []float64) int { return cmp.Compare(variance(b), variance(a)) })
	least := m.Eigenvalues[count-1] // only rounding takes a variance lower
	copy(m.Eigenvalues, lists.Map(rows, func(row []float64) float64 { return max(variance(row), least) }))
	if err = s.rotate(ctx, rows, threads); err != nil {
		return err
	}
	m.Method, m.Eigenvectors, m.Loadings = ICA, s.weights, s.loadings
	m.Reorient(m.Orient)
	return nil
}

// iterate returns the orthogonal matrix that takes whitened pixels to independent scores.
func (u *Unmixing) iterate(ctx context.Context, whitened []*pixel.Chunk, threads int) (w linalg.Matrix, err error) {
	k, rng := u.Components, rand.New(rand.NewPCG(u.Seed, 0))
	w = linalg.New(k, k)
	for i := range w.Values {
		w.Values[i] = rng.NormFloat64()
	}
	if w, err = orthogonal(ctx, w, threads); err != nil {
		return w, err
	}
	var lanes [parallel.Lanes]*contrast
	for i := range lanes {
		lanes[i] = newContrast(k)
	}
	var earlier linalg.Matrix
	for u.Unsettled = k; u.Unsettled > 0 && u.Iterations < mostIterations; u.Iterations++ {
		err = parallel.EachLane(ctx, threads, func(lane int) {
			clear(lanes[lane].step.Values)
			for i := lane; i < len(whitened) && ctx.Err() == nil; i += len(lanes) {
				lanes[lane].add(w, whitened[i])
			}
		})
		if err != nil {
			return w, err
		}
		step, before := lanes[0].step, w
		for _, other := range lanes[1:] {
			floats.Add(step.Values, other.step.Values)
		}
		if w, err = orthogonal(ctx, step, threads); err != nil {
			return w, err
		}
		u.Unsettled = 0
		for i := range k {
			if 1-math.Abs(floats.Dot(w.Row(i), before.Row(i))) > icaTolerance {
				u.Unsettled++
			}
		}
		// Full steps can circle a solution for ever, so one is halved if it turns back, and late in the search every other one is.
		isLate := u.Iterations >= mostIterations/3 && u.Iterations%2 == 0
		if u.Unsettled > 0 && (isLate || u.Iterations > 0 && likeness(w, earlier) > likeness(w, before)) {
			for i := range k { // a step may flip a row's sign
				floats.AddScaled(w.Row(i), math.Copysign(1, floats.Dot(w.Row(i), before.Row(i))), before.Row(i))
			}
			if w, err = orthogonal(ctx, w, threads); err != nil {
				return w, err
			}
		}
		earlier = before
		if k >= manyComponents && u.Unsettled == k && u.Iterations+1 >= patience {
			u.Iterations++
			break
		}
	}
	// Forming w·wᵀ loses digits where w is far from orthogonal, and the inverse needs them. Each repeat wins some back.
	if w, err = orthogonal(ctx, w, threads); err != nil {
		return w, err
	}
	return orthogonal(ctx, w, threads)
}

// likeness sums the cosines between two matrices' rows, whatever their signs.
func likeness(a, b linalg.Matrix) (sum float64) {
	for i := range a.Rows {
		sum += math.Abs(floats.Dot(a.Row(i), b.Row(i)))
	}
	return sum
}

// orthogonal returns (w·wᵀ)^-½·w, the orthogonal matrix nearest to w.
func orthogonal(ctx context.Context, w linalg.Matrix, threads int) (linalg.Matrix, error) {
	squared := linalg.Chain(ctx, threads, w, w.Transposed())
	values, vectors, err := eigen(ctx, squared.AllRows(), threads)
	if err != nil || values[0] == 0 {
		return w, cmp.Or(err, context.Cause(ctx), linalg.ErrNoConvergence)
	}
	basis := linalg.FromRows(vectors)
	turned := linalg.Chain(ctx, threads, basis, w)
	for i, value := range values {
		floats.Scale(1/math.Sqrt(max(value, 1e-16*values[0])), turned.Row(i))
	}
	nearest := linalg.Chain(ctx, threads, basis.Transposed(), turned)
	return nearest, context.Cause(ctx)
}

// contrast sums FastICA's step over pixels z: for each row w, z·tanh(w·z) − w·tanh′(w·z).
type contrast struct {
	step   linalg.Matrix
	scores *pixel.Chunk // w·z, and then its tanh
	pair   *pixel.Chunk // two costs, and the lesser
	zeros  []float64
	pixels linalg.Factor
}

func newContrast(k int) *contrast {
	return &contrast{
		step: linalg.New(k, k), scores: pixel.NewChunk(k, pixel.GatherCapacity),
		pair: pixel.NewChunk(3, pixel.GatherCapacity), zeros: make([]float64, k),
	}
}

func (s *contrast) add(w linalg.Matrix, c *pixel.Chunk) {
	kernel.Affine(s.scores.Values, c.Values, c.Stride, c.Padded(), w.Values, s.zeros, s.zeros)
	up, down, least := s.pair.Plane(0)[:c.Len], s.pair.Plane(1)[:c.Len], s.pair.Plane(2)
	for b := range c.Bands {
		// The soft minimum of −2y and 2y gives the first the share (1 + tanh y)/2.
		scores := s.scores.Plane(b)[:c.Len]
		for i, y := range scores {
			up[i], down[i], least[i] = -2*y, 2*y, -2*math.Abs(y)
		}
		kernel.SoftMin(s.pair.Values, s.pair.Values, least, s.pair.Stride, 2)
		floats.SubTo(scores, up, down)
		floats.AddScaled(s.step.Row(b), -4*floats.Dot(up, down), w.Row(b))
	}
	planes := func(of *pixel.Chunk) linalg.Matrix {
		return linalg.Matrix{Rows: of.Bands, Columns: c.Len, Stride: of.Stride, Values: of.Values}
	}
	s.pixels.SetTransposed(planes(c))
	s.pixels.AddProduct(s.step, planes(s.scores))
}
