package label

import (
	"testing"

	"pcraster/cluster"
)

func TestOnlyOtherWordsNameAFileOfPriors(t *testing.T) {
	for priors, want := range map[string]string{"": "", "Equal": "", "SAMPLE": "", "Priors.txt": "Priors.txt"} {
		if got := (Options{Priors: priors}).PriorsFile(); got != want {
			t.Errorf("%q gave %q", priors, got)
		}
	}
}

func TestClassesAreWholeNumbersInRange(t *testing.T) {
	for id, isGood := range map[float64]bool{0: true, cluster.MaxID: true, -1: false, 1.5: false, cluster.MaxID + 1: false} {
		if err := CheckIDs([]float64{id}, "areas.tif"); (err == nil) != isGood {
			t.Errorf("%g gave %v", id, err)
		}
	}
}
