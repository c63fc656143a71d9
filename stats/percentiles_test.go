package stats

import (
	"math/rand/v2"
	"testing"

	"pcraster/raster/pixel"
)

// The values are the integers below n, so each is its own rank. In ascending order they defeat the guessed bound.
func TestTailsAreExactInAnyOrder(t *testing.T) {
	for _, n := range []int{1, 7, 512, 20_000} {
		shuffled := rand.New(rand.NewPCG(1, 2)).Perm(n)
		sample := pixel.Gather(2, n, func(i, band int) float64 { return float64([]int{shuffled[i], i}[band]) })
		for _, percent := range []float64{0, 2, 49.9} {
			lo, hi := Tails(sample, percent)
			for band := range lo {
				if want := float64(int(percent / 100 * float64(n))); lo[band] != want || hi[band] != float64(n-1)-want {
					t.Errorf("%v%% of %d in band %d: got %v and %v", percent, n, band, lo[band], hi[band])
				}
			}
		}
	}
}
