package stats

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"pcraster/raster/pixel"
)

// The expected moments are gonum's, of differences taken on the whole grid at once.
func TestDifferencesDoNotDependOnTheWindows(t *testing.T) {
	shapes := rapid.Custom(func(t *rapid.T) [2]image.Point {
		size := image.Pt(rapid.IntRange(6, 150).Draw(t, "width"), rapid.IntRange(6, 40).Draw(t, "height"))
		return [2]image.Point{size, {rapid.IntRange(1, 160).Draw(t, "across"), rapid.IntRange(1, 45).Draw(t, "down")}}
	})
	for seed := range 120 {
		rng, shape := rand.New(rand.NewPCG(uint64(seed), 0)), shapes.Example(seed)
		size, bands, typ := shape[0], 1+seed%3*7, []pixel.Type{pixel.Uint16, pixel.Float32, pixel.Int64, pixel.Uint16}[seed%4]
		values, types := make([]float64, bands*size.X*size.Y), make([]pixel.Type, bands)
		for i := range values {
			values[i], types[i%bands] = float64(rng.IntN(1<<(4+seed%13))), typ
		}
		value := func(b int, p image.Point) float64 { return values[(p.Y*size.X+p.X)*bands+b] }
		valid := func(p image.Point) bool {
			return seed%5 == 0 || (p.X*7+p.Y*3)%11 != 0 && !p.In(image.Rectangle{size.Div(3), size.Mul(2).Div(3)})
		}
		var rows []float64
		for i := range size.X * (size.Y - 1) {
			if p, q := image.Pt(i%size.X, i/size.X), image.Pt(i%size.X+1, i/size.X+1); q.X < size.X && valid(p) && valid(q) {
				for b := range bands {
					rows = append(rows, value(b, p)-value(b, q))
				}
			}
		}
		sink, differences := NewDifferences(types, size.X), mat.NewDense(len(rows)/bands, bands, rows)
		scanGrid(sink, size, shape[1], bands, rng, value, valid)
		var want mat.SymDense
		stat.CovarianceMatrix(&want, differences, nil)
		got := sink.Moments()
		if got.Count != int64(len(rows)/bands) {
			t.Fatalf("%v in windows of %v: %d differences, want %d", size, shape[1], got.Count, len(rows)/bands)
		}
		for b, row := range got.Covariance() {
			if !mat.EqualApprox(mat.NewVecDense(bands, row), mat.NewVecDense(bands, mat.Row(nil, b, &want)), 1e-9) ||
				!(math.Abs(got.Mean[b]-stat.Mean(mat.Col(nil, b, differences), nil)) <= 1e-9) {
				t.Fatalf("%v in windows of %v: band %d is wrong", size, shape[1], b)
			}
		}
	}
}

func TestByBandSkipsGapsAndSamplesKnowTheirPlaces(t *testing.T) {
	value := func(b int, p image.Point) float64 {
		if b == 1 && p.X >= 10 {
			return math.NaN()
		}
		return float64(p.X + 100*p.Y)
	}
	byBand, sample := NewByBand(2), NewSample(2, 50, 1)
	scanGrid(pixel.Tee{byBand, sample}, image.Pt(70, 9), image.Pt(32, 4), 2, rand.New(rand.NewPCG(1, 0)), value, func(p image.Point) bool { return p.Y < 5 })
	// The means of 0..69 and of 0..9, plus 100 times that of 0..4.
	if m := byBand.Moments(); m[0].Count != 350 || m[1].Count != 50 || !(math.Abs(m[0].Mean[0]-234.5) <= 1e-12 && math.Abs(m[1].Mean[0]-204.5) <= 1e-12) {
		t.Errorf("got %+v and %+v", m[0], m[1])
	}
	chunks, places := sample.Located()
	if len(places) != 50 {
		t.Errorf("the sample has %d places", len(places))
	}
	for i, p := range places {
		if c := chunks[0]; c.Plane(0)[i] != value(0, p) || math.IsNaN(c.Plane(1)[i]) != (p.X >= 10) {
			t.Fatalf("pixel %d, said to be at %v, holds %v and %v", i, p, c.Plane(0)[i], c.Plane(1)[i])
		}
	}
}
