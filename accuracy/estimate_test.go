package accuracy

import (
	"fmt"
	"math"
	"testing"
)

// The example of Olofsson and others (2014), with pixels of 0.09 ha.
func TestOlofssonsExample(t *testing.T) {
	m := Matrix{{66, 0, 5, 4}, {0, 55, 8, 12}, {1, 0, 153, 11}, {2, 1, 9, 313}}
	e := m.Estimate([]float64{200_000 * 0.09, 150_000 * 0.09, 3_200_000 * 0.09, 6_450_000 * 0.09})
	if got := fmt.Sprintf("%.4f %.4f", e.Overall.Value, e.Overall.Margin); got != "0.9465 0.0185" {
		t.Errorf("the overall accuracy is %s", got)
	}
	for i, want := range []string{
		"0.880 0.749 21158 6158", "0.733 0.847 11686 3756", "0.927 0.935 285770 15510", "0.963 0.962 581386 16282",
	} {
		c := e.Classes[i]
		got := fmt.Sprintf("%.3f %.3f %.0f %.0f", c.Users.Value, c.Producers.Value, c.Area.Value, c.Area.Margin)
		if got != want {
			t.Errorf("class %d has %s, not %s", i, got, want)
		}
	}
}

// By hand: class 0 has 80 right and 30 missed, with variances 100² · 0.16/9 and 300² · 0.09/9.
func TestTheMarginsOfTheAccuracies(t *testing.T) {
	c := Matrix{{8, 2}, {1, 9}}.Estimate([]float64{100, 300}).Classes[0]
	producers := 1.96 * math.Sqrt(9.0/121*1600/9+64.0/121*900) / 110
	if !(math.Abs(c.Users.Margin-1.96*0.4/3) < 1e-12 && math.Abs(c.Producers.Margin-producers) < 1e-12) {
		t.Errorf("got %+v; the producer's margin should be %v", c, producers)
	}
}

func TestAClassWithoutASampleIsLeftOut(t *testing.T) {
	e := Matrix{{3, 1}, {0, 0}}.Estimate([]float64{100, 50})
	if e.Unsampled != 50 || e.Overall.Value != 0.75 || e.Classes[0].Area.Value != 75 {
		t.Errorf("got %+v", e)
	}
	if c := e.Classes[1]; !math.IsNaN(c.Users.Value) || !math.IsNaN(c.Producers.Value) || !math.IsNaN(c.Area.Value) {
		t.Errorf("nothing is known of it, but it has %+v", c)
	}
	// A class that the map lacks has no area that went unseen.
	if c := (Matrix{{3, 1}, {0, 0}}).Estimate([]float64{100, 0}).Classes[1]; c.Area.Value != 25 || c.Producers.Value != 0 {
		t.Errorf("got %+v", c)
	}
}

func TestOneSampleGivesTheWidestInterval(t *testing.T) {
	if area := (Matrix{{1}}).Estimate([]float64{100}).Classes[0].Area; area != (Interval{100, 98}) {
		t.Errorf("got %+v", area)
	}
}
