package morphology

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pcraster/raster/focal"
	"pcraster/raster/pixel/pixeltest"
)

func profileOf(t testing.TB, in *pixeltest.Image, p Profile) *pixeltest.Image {
	spool, op := focal.NewSpool[float32](pixeltest.Scratch(t), in.Size, in.Size, len(in.Planes)), p.Of(len(in.Planes))
	pixeltest.Drain(t, in.Source(in.Size), spool)
	return pixeltest.Collect(t, spool.Through(op), op.Outputs())
}

// filtered is the definition: each valid pixel picks among the valid pixels within a squared distance.
func filtered(in *pixeltest.Image, squared int, pick func(a, b float64) float64) *pixeltest.Image {
	out, reach := pixeltest.New(in.Size, 1), int(math.Sqrt(float64(squared)))
	for i, best := range in.Planes[0] {
		for dy := -reach; dy <= reach && !math.IsNaN(best); dy++ {
			for dx := -reach; dx <= reach; dx++ {
				if v := in.At(0, i%in.Size.X+dx, i/in.Size.X+dy); dx*dx+dy*dy <= squared && !math.IsNaN(v) {
					best = pick(best, v)
				}
			}
		}
		out.Planes[0][i] = best
	}
	return out
}

func reconstructed(in *pixeltest.Image, radius int, first, then func(a, b float64) float64) []float64 {
	marker := filtered(in, radius*radius, first)
	for range radius {
		marker = filtered(marker, 2, then)
		for i, limit := range in.Planes[0] {
			marker.Planes[0][i] = first(marker.Planes[0][i], limit)
		}
	}
	return marker.Planes[0]
}

func TestProfileEqualsItsDefinitionAcrossWindowsAndNoData(t *testing.T) {
	rng, p := rand.New(rand.NewPCG(1, 2)), Profile{1, 2, 5}
	for _, size := range []image.Point{{280, 21}, {13, 270}, {1, 1}, {3, 2}} {
		in := pixeltest.New(size, 2)
		for i := range in.Planes[0] {
			if rng.IntN(8) > 0 || i == 0 {
				in.Planes[0][i], in.Planes[1][i] = float64(rng.IntN(1000)), float64(rng.IntN(9)-i%size.X-i/size.X)
			}
		}
		got := profileOf(t, in, p).Planes
		for _, plane := range in.Planes {
			band, want := &pixeltest.Image{Size: size, Planes: [][]float64{plane}}, [][]float64{plane}
			for _, r := range p {
				want = append(want, reconstructed(band, r, math.Min, math.Max), reconstructed(band, r, math.Max, math.Min))
			}
			for i, name := range p.Names("band") {
				if !slices.EqualFunc(got[i], want[i], pixeltest.Same) {
					t.Errorf("in %v pixels, %s differs from its definition", size, name)
				}
			}
			got = got[len(want):]
		}
	}
}

func TestBadRadii(t *testing.T) {
	for _, radii := range [][]int{nil, {0}, {-2}, {MaxRadius + 1}, {2, 4, 2}} {
		if _, err := NewProfile(radii); err == nil {
			t.Errorf("%v passed", radii)
		}
	}
	if p, err := NewProfile([]int{8, 2}); err != nil || !slices.Equal(p, Profile{2, 8}) {
		t.Errorf("got %v, %v", p, err)
	}
}

func BenchmarkProfile(b *testing.B) {
	op, window := Profile{2, 4, 6, 8}.Of(1), image.Rect(0, 0, 256, 256)
	src, dst := focal.NewBlock[float32](window, op.Margin(), 1), focal.NewBlock[float32](window, 0, op.Outputs())
	for i := range src.Plane(0) {
		src.Plane(0)[i] = rand.Float32()
	}
	apply := op.NewWorker()
	for b.Loop() {
		apply(dst, src)
	}
}
