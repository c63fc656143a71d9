package classmap

import (
	"math"
	"testing"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]Size{
		"0.5ha": {5000, false}, "2000m2": {2000, false}, "2 KM²": {2e6, false}, "6px": {6, true},
		"6": {}, "0px": {}, "-1ha": {}, "3m": {}, "0,5ha": {}, "1.2.3ha": {}, "1e999ha": {},
	} {
		if got, err := ParseSize(text); got != want || (err != nil) != (want == Size{}) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	f.Add("0.5e3 km²")
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := ParseSize(text); err == nil && !(size.Value > 0 && size.Value <= math.MaxFloat64) {
			t.Errorf("accepted %v", size)
		}
	})
}
