package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"pcraster/transform"
)

func TestNoiseFlagReachesASharedBasis(t *testing.T) {
	inFolder(t)
	for i, c := range []struct {
		flag string
		want transform.NoiseEstimate
	}{{"", transform.ShiftNoise}, {"--noise Regression", transform.RegressionNoise}} {
		// The second window has too few pixels for either estimate.
		const windows = " --window 0,0,45,70 --window 45,30,4,4 "
		wantBatch(t, [4]int{2, 0, 0, 0}, fmt.Sprint("--basis shared --method mnf --out-dir ", i, windows, c.flag, " in.tif"))
		var basis transform.Model
		noError(t, json.Unmarshal(bytesOf(t, fmt.Sprint(i, "/shared.stats.json")), &basis))
		if basis.Noise.Estimate != c.want || len(basis.Parts) != 2 {
			t.Errorf("with %q, the noise is by %s, of %d parts", c.flag, basis.Noise.Estimate, len(basis.Parts))
		}
	}
}
