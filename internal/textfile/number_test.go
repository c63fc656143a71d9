package textfile

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
)

func checkNumber(t *testing.T, v float64) {
	if want, err := json.Marshal(v); err == nil && string(appendNumber([]byte("x"), v)) != "x"+string(want) {
		t.Fatalf("got %s, want %s", appendNumber(nil, v), want)
	}
}

func TestNumbersAreThoseOfPackageJSON(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		for _, v := range []float64{
			math.Float64frombits(rng.Uint64()),
			math.Ldexp(rng.Float64(), rng.IntN(200)-140),
			math.Ldexp(float64(rng.Uint64()>>(11+rng.IntN(53))), rng.IntN(100)-80), // few bits, which make ties
			float64(rng.Uint64()>>(11+rng.IntN(53))) / math.Pow10(rng.IntN(23)),    // few digits
			math.Pow10(rng.IntN(70) - 45),
		} {
			checkNumber(t, v)
			checkNumber(t, -math.Nextafter(v, 0))
			checkNumber(t, math.Nextafter(v, math.Inf(1)))
		}
	}
}
