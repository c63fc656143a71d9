package report

import (
	"slices"
	"strings"
	"testing"

	"pcraster/classmap"
)

// Of 100 pixels, 20 go from the second class to the first, and 5 the other way.
func TestTheLargestChangesArePlottedAsText(t *testing.T) {
	legend := classmap.Legend{{ID: 1, Name: "<b>&", Cover: Cover{Pixels: 35}}, {ID: 2, Name: "Forest", Cover: Cover{Pixels: 65}}}
	pairs := [][]Cover{{{Pixels: 30}, {Pixels: 5}}, {{Pixels: 20}, {Pixels: 45}}}
	r := Report{Classes: OfLegend(legend), Comparison: &Comparison{Comparison: &classmap.Comparison{Classes: legend, Pairs: pairs}}}
	if got := r.Comparison.largestChanges(); !slices.Equal(got, []change{{1, 0, 20}, {0, 1, 5}}) {
		t.Errorf("got %v", got)
	}
	var page strings.Builder
	if err := r.Write(&page, HTML); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{">Forest → &lt;b&gt;&amp;", ">20.0%<", ">5.0%<"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
