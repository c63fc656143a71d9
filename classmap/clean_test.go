package classmap

import "testing"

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
