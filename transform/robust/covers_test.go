package robust

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/raster/pixel"
)

// lakeside has trees and soil in varying shade, a lake on every third pixel, and clouds of all depths on a share.
func lakeside(bands int, shade, clouds float64) (pixels [][]float64, isClear []bool) {
	rng := rand.New(rand.NewPCG(1, 0))
	for i := range 2400 {
		wooded, light, depth := rng.Float64(), 1+shade*rng.NormFloat64(), 0.0
		if rng.Float64() < clouds {
			depth = min(1, 0.2+2*rng.Float64())
		}
		spectrum := make([]float64, bands)
		for b := range spectrum {
			at := float64(b) / float64(bands-1)
			tree, soil := 400+2600*math.Exp(-20*(at-0.5)*(at-0.5)), 700+1800*at
			ground := light * (wooded*tree + (1-wooded)*soil)
			if i%3 == 0 {
				ground = 450 - 350*at
			}
			spectrum[b] = ground + depth*(5000-ground) + 60*rng.NormFloat64()
		}
		pixels, isClear = append(pixels, spectrum), append(isClear, depth == 0)
	}
	return pixels, isClear
}

// firstAxis is gonum's, of the chosen pixels.
func firstAxis(pixels [][]float64, isChosen func(i int) bool) mat.Vector {
	var values []float64
	for i, spectrum := range pixels {
		if isChosen(i) {
			values = append(values, spectrum...)
		}
	}
	var components stat.PC
	var vectors mat.Dense
	components.PrincipalComponents(mat.NewDense(len(values)/len(pixels[0]), len(pixels[0]), values), nil)
	components.VectorsTo(&vectors)
	return vectors.ColView(0)
}

// The shades put the lake beyond, at and within the limit of the land.
func TestALakeStaysWhateverTheClouds(t *testing.T) {
	for _, bands := range []int{6, 24} {
		for _, shade := range []float64{0.08, 0.12, 0.2} {
			for _, clouds := range []float64{0, 0.1, 0.2} {
				pixels, isClear := lakeside(bands, shade, clouds)
				sample := pixel.Gather(bands, len(pixels), func(i, b int) float64 { return pixels[i][b] })
				rule, err := Fit(t.Context(), sample, 1)
				if err != nil {
					t.Fatal(err)
				}
				flags := valuesOf(rule, sample)
				got := firstAxis(pixels, func(i int) bool { return flags[i] == 1 })
				want := firstAxis(pixels, func(i int) bool { return isClear[i] })
				if degrees := math.Acos(min(1, math.Abs(mat.Dot(got, want)))) * 180 / math.Pi; degrees > 2 {
					t.Errorf("%d bands, shade %v, clouds %v: PC1 is %.1f degrees off", bands, shade, clouds, degrees)
				}
			}
		}
	}
}
