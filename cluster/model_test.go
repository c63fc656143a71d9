package cluster

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pcraster/raster/pixel"
)

// The forest's trees vote, for x up to 1, up to 2 and beyond: (4, 4, 7), (4, 7, 9), (9, 9, 9).
// The SVM parts its classes at 1 and at 2.
const (
	withModel = `{"format_version": 2, "bands": [{"name": "x", "number": 1, "type": "Float32", "scale": 1}], "stack_size": 1,
"classes": [{"id": 9, "count": 5, "mean": [3], "covariance": [[1]]}, {"id": 4, "count": 5, "mean": [0], "covariance": [[1]]},
{"id": 7, "count": 5, "mean": [1.5], "covariance": [[1]]}], "model": {"ids": [4, 7, 9], `
	forestText = withModel + `"kind": "forest",
"forest": {"cuts": [[1, 2]], "trees": [{"nodes": [1, -1, -3]}, {"nodes": [0, -1, 1, -2, -3]}, {"nodes": [0, -2, -3]}]}}}`
	svmText = withModel + `"kind": "svm", "svm": {"centre": [1], "weights": [[-1], [-1], [-1]], "biases": [0, 0.5, 1]}}}`
)

// decided returns the planes that a decision makes of pixels in the three ranges.
func decided(c *Classifier, decision pixel.Op) (planes [][]float64) {
	pixels := pixel.Gather(1, 3, func(i, _ int) float64 { return 0.5 + float64(i) })
	out := pixel.Map(decision, pixel.Map(c.Costs, pixels))[0]
	for b := range out.Bands {
		planes = append(planes, out.Plane(b)[:3])
	}
	return planes
}

func wantLabels(t *testing.T, s *Signatures, want ...float64) {
	t.Helper()
	c := s.Classifier("", nil, false)
	if got := decided(c, c.Label(0))[0]; !slices.Equal(got, want) {
		t.Errorf("the labels are %v, want %v", got, want)
	}
}

func wantThirds(t *testing.T, s *Signatures, want ...float64) {
	t.Helper()
	c := s.Classifier("", nil, false)
	got := slices.Concat(decided(c, c.Probability())...)
	if !slices.EqualFunc(got, want, func(share, votes float64) bool { return math.Abs(share-votes/3) < 1e-15 }) {
		t.Errorf("the probabilities are %v, want thirds of %v", got, want)
	}
}

func TestModelsLabelAsTheirFilesSay(t *testing.T) {
	wantLabels(t, read(t, svmText), 4, 7, 9)
	wantLabels(t, read(t, forestText), 4, 4, 9) // a tie goes to the first
	wantThirds(t, read(t, forestText), 2, 1, 0, 1, 1, 0, 0, 1, 3)
}

func TestOnlyAModelNeedsTheNewFormat(t *testing.T) {
	s := read(t, forestText)
	for _, want := range []int{2, 1} {
		var text strings.Builder
		if err := s.Write(&text); err != nil {
			t.Fatal(err)
		}
		if again := read(t, text.String()); again.FormatVersion != want || (again.Model != nil) != (want == 2) {
			t.Errorf("version %d, want %d, with the model %v", again.FormatVersion, want, again.Model)
		}
		if want == 2 { // writing leaves the model whole
			wantLabels(t, s, 4, 4, 9)
			wantLabels(t, read(t, text.String()), 4, 4, 9)
		}
		s.Model = nil
	}
}

func TestAnEditedModelGivesTheUnionOfItsClasses(t *testing.T) {
	s, edit := read(t, forestText), Edit{NewIDs: map[int]int{4: 20, 7: 9}, Renumber: true}
	edited, err := edit.Apply(s)
	if err != nil || edited.Check() != nil {
		t.Fatal(err, edited.Check())
	}
	wantLabels(t, edited, 2, 2, 1)
	wantThirds(t, edited, 1, 2, 3, 2, 1, 0)
	wantLabels(t, s, 4, 4, 9)
	_, err = (&Edit{NewIDs: map[int]int{7: Deleted}}).Apply(s)
	wantProblem(t, err, "class 7 cannot be deleted from a trained forest")
}

func TestDamagedModels(t *testing.T) {
	for _, c := range []struct{ text, from, to, want string }{
		{forestText, `"model"`, `"modle"`, "lacks its model"},
		{forestText, `"kind": "forest"`, `"kind": "net"`, `its kind is "net"`},
		{forestText, `"kind": "forest"`, `"kind": "svm"`, `lacks the key "svm"`},
		{forestText, `"id": 7`, `"id": 8`, "the id 7, which no class has"},
		{forestText, `[4, 7, 9]`, `[4, 9, 9]`, "not trained on class 7"},
		{forestText, `[0, -2, -3]`, `[0, -2]`, "its model is damaged: tree 3 is cut short"},
		{forestText, `[0, -2, -3]`, `[0, -2, 1e20]`, "line 4"},
		{forestText, `"bands"`, `"b"`, "does not list the bands"},
		{svmText, `[0, 0.5, 1]`, `[0, 0.5]`, "each of the 3 pairs"},
	} {
		_, err := Read(strings.NewReader(strings.Replace(c.text, c.from, c.to, 1)))
		wantProblem(t, err, c.want)
	}
}
