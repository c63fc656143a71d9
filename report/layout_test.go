package report

import (
	"testing"

	"pcraster/bands"
)

func TestTitlesNameTheInputsAsTheyWereGiven(t *testing.T) {
	files := []bands.Band{{Source: "scene.tar/B1.TIF"}, {Source: "scene.tar/B2.TIF"}, {Source: "scene.tar/B3.TIF"}}
	for want, r := range map[string]Report{
		" of scene.tar":               {Run: Run{Bands: files, Given: []string{"downloads/scene.tar"}}},
		" of june":                    {Run: Run{Bands: files, Given: []string{"june/"}}},
		" of B1.TIF and 2 more files": {Run: Run{Bands: files, Given: []string{"."}}},
		" of B2.TIF and 1 more file":  {Run: Run{Bands: files[1:]}},
		" from a.tar to b.tar":        {Run: Run{Bands: files, Given: []string{"a.tar", "b.tar"}}, Change: &Change{}},
		"":                            {},
	} {
		if got := r.subject(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
