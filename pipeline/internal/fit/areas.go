package fit

import (
	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// areas gathers the moments of a scene's pixels by their areas.
type areas struct {
	scene *scene.Scene
	// weighted is nil where all pixels have one area, so that the plain moments will do.
	weighted *stats.Weighted
}

// newSink starts afresh, for a fitting scan.
func (a *areas) newSink() pixel.Sink {
	area := a.scene.Stack.Grid().AreaOnSphere()
	if area == nil {
		return pixel.Tee{}
	}
	scale, offset := a.scene.Scaling()
	a.weighted = stats.NewWeighted(make([]float64, len(scale)), byRow(area))
	return pixel.Through(sinceFirst{scale, offset}, a.weighted)
}

// anomalies follows the scan, which also gave those moments.
func (a *areas) anomalies(plain *stats.Moments) *transform.Anomalies {
	if a.weighted == nil {
		area, covariance := float64(a.scene.Stack.Fitted()), plain.Covariance()
		if ofRow := a.scene.Stack.Grid().PixelArea(); ofRow != nil {
			area *= ofRow(0)
		}
		for _, row := range covariance {
			floats.Scale(float64(plain.Count-1)/float64(plain.Count), row)
		}
		return transform.NewAnomalies(area, plain.Mean, covariance)
	}
	a.scene.Notes.Add("area-weights", "each pixel counts by its area, which shrinks towards the poles")
	mean, covariance := a.weighted.Moments()
	return transform.NewAnomalies(a.weighted.Weight(), mean, covariance)
}

// byRow is the operation that gives each pixel a value of its row.
type byRow func(row int) float64

func (byRow) Outputs() int { return 1 }

func (value byRow) Apply(dst, src *pixel.Chunk) {
	for row := range src.Rows() {
		run := dst.Plane(0)[row.Start:][:row.Len]
		clear(run)
		floats.AddConst(value(row.At.Y), run)
	}
}

// sinceFirst maps stored values to their change since the first date. That leaves
// the anomalies as they are, and keeps the digits of a series that is far from zero.
type sinceFirst struct{ scale, offset []float64 }

func (s sinceFirst) Outputs() int { return len(s.scale) }

func (s sinceFirst) Apply(dst, src *pixel.Chunk) {
	for b := range s.scale {
		kernel.Affine(dst.Plane(b), src.Plane(b), src.Stride, src.Padded(), s.scale[b:b+1], zero, s.offset[b:b+1])
		if b > 0 {
			floats.Sub(dst.Plane(b), dst.Plane(0))
		}
	}
	clear(dst.Plane(0))
}

var zero = []float64{0}
