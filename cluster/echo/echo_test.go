package echo

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pcraster/raster/pixel/pixeltest"
)

// Three classes in one band, with means of 0, 2 and 4 and a variance of 1.
var classes = Classes{IDs: []float64{3, 10, 700}, Floors: []float64{0, 0, 0}, Freedom: 1}

// parcels returns the costs of a scene of squares, with outliers and invalid pixels, and its true classes.
func parcels(size image.Point) (costs *pixeltest.Image, truth []float64) {
	rng, costs := rand.New(rand.NewPCG(1, 2)), pixeltest.New(size, 3)
	for i := range costs.Planes[0] {
		class := (i%size.X/17 + i/size.X/23) % 3
		truth = append(truth, classes.IDs[class])
		v := 2*float64(class) + rng.NormFloat64()
		if rng.IntN(100) == 0 {
			v += 20
		}
		if y := i / size.X; rng.IntN(100) > 0 && (y < 30 || y >= 34) {
			for k, plane := range costs.Planes {
				plane[i] = (v - 2*float64(k)) * (v - 2*float64(k))
			}
		}
	}
	return costs, truth
}

// byDefinition keeps every field in memory.
func byDefinition(costs *pixeltest.Image) []float64 {
	const cellLimit = 18.4668 // the 0.999 quantile of chi-square with 4 degrees of freedom, from tables
	at := func(x, y int) []float64 { return []float64{costs.At(0, x, y), costs.At(1, x, y), costs.At(2, x, y)} }
	fields := map[image.Point][]float64{} // cells of a field share its sums
	for y := 0; y < costs.Size.Y; y += 2 {
		for x := 0; x < costs.Size.X; x += 2 {
			cell := at(x, y)
			for _, other := range [][]float64{at(x+1, y), at(x, y+1), at(x+1, y+1)} {
				floats.Add(cell, other)
			}
			if math.IsNaN(cell[0]) || slices.Min(cell) > cellLimit {
				continue
			}
			chosen, best := make([]float64, 3), 1e-4
			for _, field := range [][]float64{fields[image.Pt(x, y-2)], fields[image.Pt(x-2, y)]} {
				if field == nil {
					continue
				}
				joint := slices.Min(floats.AddTo(make([]float64, 3), field, cell))
				if ratio := math.Exp((slices.Min(field) + slices.Min(cell) - joint) / 2); ratio > best*(1+1e-9) {
					chosen, best = field, ratio
				}
			}
			floats.Add(chosen, cell)
			fields[image.Pt(x, y)] = chosen
		}
	}
	labels := slices.Clone(costs.Planes[0])
	for i, v := range labels {
		x, y := i%costs.Size.X, i/costs.Size.X
		if field := fields[image.Pt(x&^1, y&^1)]; field != nil {
			labels[i] = classes.IDs[floats.MinIdx(field)]
		} else if !math.IsNaN(v) {
			labels[i] = classes.IDs[floats.MinIdx(at(x, y))]
		}
	}
	return labels
}

func labelled(t *testing.T, costs *pixeltest.Image, rows int) []float64 {
	f := New(pixeltest.Scratch(t), costs.Size, classes)
	pixeltest.Drain(t, costs.Source(image.Pt(costs.Size.X, rows)), f)
	source, err := f.Labels(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if len(f.fields) > 2*f.columns+1 {
		t.Errorf("%d fields are kept for %d columns", len(f.fields), f.columns)
	}
	return pixeltest.Collect(t, source, 1).Planes[0]
}

func TestLabelsFollowTheDefinitionInAnyStrips(t *testing.T) {
	for _, size := range []image.Point{{101, 151}, {64, 40}, {1, 5}, {5, 1}} {
		costs, _ := parcels(size)
		want := byDefinition(costs)
		for _, rows := range []int{2, 14, 200} {
			if !slices.EqualFunc(labelled(t, costs, rows), want, pixeltest.Same) {
				t.Errorf("%v in strips of %d rows differs from the definition", size, rows)
			}
		}
	}
}

// By pixel, 2/3 of the classes' tails beyond one deviation, or 21%, go wrong.
func TestFieldsMendMostErrors(t *testing.T) {
	costs, truth := parcels(image.Pt(100, 100))
	wrong := 0
	for i, label := range labelled(t, costs, 2) {
		if !math.IsNaN(label) && label != truth[i] {
			wrong++
		}
	}
	if wrong > 1200 {
		t.Errorf("%d of 10,000 pixels are wrong", wrong)
	}
}
