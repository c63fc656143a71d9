package accuracy

import (
	"math"
	"testing"
)

// By hand: 35 of 50 agree, and chance would give (25*30 + 25*20) / 2500 = 0.5.
func TestTheFiguresOfASmallMatrix(t *testing.T) {
	m := Matrix{{20, 5}, {10, 15}}
	got := []float64{float64(m.Count()), m.Overall(), m.Kappa(), m.Users(0), m.Users(1), m.Producers(0), m.Producers(1)}
	for i, want := range []float64{50, 0.7, 0.4, 0.8, 0.6, 2.0 / 3, 0.75} {
		if !(math.Abs(got[i]-want) < 1e-12) {
			t.Errorf("figure %d is %v, not %v", i, got[i], want)
		}
	}
}

func TestWhatTheCountsDoNotDefineIsNaN(t *testing.T) {
	m := NewMatrix(2)
	m[0][0] = 7
	for i, v := range []float64{m.Kappa(), m.Users(1), m.Producers(1), NewMatrix(2).Overall()} {
		if !math.IsNaN(v) {
			t.Errorf("figure %d is %v", i, v)
		}
	}
}
