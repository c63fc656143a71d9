package fit

import (
	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Rotation is pipeline.Rotation, normalised.
type Rotation struct {
	Method     transform.Method
	Matrix     transform.Matrix
	Whiten     bool
	Uncentered bool
	Orient     bands.Selection
	Keep       transform.Keep
	Gaps       gaps.Policy
	Noise      transform.NoiseEstimate
	NoiseMask  raster.Overlay
	Robust     bool
	Gamma      float64
}

// Request returns what to ask of [transform.Solve].
func (r Rotation) Request(seed uint64, threads int) transform.Request {
	if r.NoiseMask.File != "" { // whoever marks a uniform area wants its neighbours compared
		r.Noise = transform.ShiftNoise
	}
	options := transform.Options{Method: r.Method, Matrix: r.Matrix, Whiten: r.Whiten, Uncentered: r.Uncentered}
	return transform.Request{
		Options: options, OrientBy: r.Orient, Keep: r.Keep, Noise: r.Noise, Gamma: r.Gamma, Seed: seed, Threads: threads,
	}
}

// AtMost returns the most components that can be kept of those bands of a stack, and refuses to orient by another.
func (r Rotation) AtMost(candidates []bands.Band, stackSize int) (int, error) {
	possible := transform.Source{StackSize: stackSize}
	possible.Bands = lists.Map(candidates, func(b bands.Band) transform.Band { return transform.Band{Band: b} })
	if _, err := possible.Orientation(r.Orient); err != nil {
		return 0, err
	}
	return r.Method.AtMost(r.Keep, len(possible.Bands))
}

// Sampling is pipeline.Sampling.
type Sampling struct {
	Size int
	Seed uint64
}

// Pixels returns the user's size, else the pixels that the job wants, as far as they fit.
func (s Sampling) Pixels(stack *raster.Stack, wanted int) int {
	if s.Size > 0 {
		return int(min(int64(s.Size), stack.Grid().Pixels()))
	}
	return stats.SampleSize(wanted, max(1, len(stack.Candidates())))
}

// Plan says what to fit, and what else to gather meanwhile.
type Plan struct {
	Rotation
	Sampling Sampling
	// Wanted is the size of the sample that the job wants back, or 0.
	Wanted int
	IsPart bool
	// Further make new sinks for each scan of the statistics.
	Further []func() pixel.Sink

	withoutDifferences bool // see [Plan.triesRegressionFirst]
}

// comparesNeighbours reports whether the fit may need the differences between neighbouring pixels.
func (p Plan) comparesNeighbours() bool {
	return p.Method.MeasuresNoise() && (p.Noise != transform.RegressionNoise || p.IsPart)
}

// bandsForRegression are so many that regression nearly always suits them, and the differences would only double the work.
const bandsForRegression = 100

// triesRegressionFirst reports whether the fit does without the differences until regression has failed.
func (p Plan) triesRegressionFirst(bands int) bool {
	isAuto := p.Noise == "" || p.Noise == transform.AutoNoise
	return p.comparesNeighbours() && isAuto && !p.IsPart && p.NoiseMask.File == "" && bands >= bandsForRegression
}

// needs returns what the fit takes with a sample of that size.
func (p Plan) needs(sc *scene.Scene, size int) raster.Needs {
	n := len(sc.Stack.Candidates())
	method := p.Method.Memory(n, size)
	if p.comparesNeighbours() {
		method = stats.DifferencesMemory(sc.Stack.Types(), sc.Stack.Grid().Size.X)
	}
	if p.Robust {
		method += transform.RobustMemory(n, size)
	}
	own := raster.Needs{Held: stats.SampleMemory(size, n) + method, Rescans: p.Robust && p.comparesNeighbours()}
	return fill.Needs(sc, p.Gaps).Plus(own)
}

// samplePixels returns the size of the sample that the job and the fit want.
func (p Plan) samplePixels() int {
	wanted := max(p.Wanted, p.Method.SamplePixels())
	if p.Robust {
		return max(wanted, transform.RobustPixels)
	}
	return wanted
}

// isSampled reports whether the moments are those of a sample.
func (p Plan) isSampled() bool { return p.Sampling.Size > 0 || p.Robust }
