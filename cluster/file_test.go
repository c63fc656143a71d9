package cluster

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Written by hand in the layout of the ArcGIS manual.
const gsg = `# Signatures
/* 2
/* 1 C:\data\a.tif\Band_1
/* 2 C:\data\a.tif\Band_2
1 2 2 2
# Class ID, cells, name
3 4 Water
1.0e+001 20
1 4 1
2 1 2.5

8 6
30 40.0
1 9 0
2 0 9
`

func read(t testing.TB, text string) *Signatures {
	t.Helper()
	s, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantProblem(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got error %v, want one with %q", err, phrase)
	}
}

func asJSON(t testing.TB) string {
	var text bytes.Buffer
	if err := read(t, gsg).Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestBothFormatsHoldTheSameSignatures(t *testing.T) {
	want := &Signatures{FormatVersion: 1, Classes: []Class{
		{3, "Water", Colour{0x2f, 0x74, 0xc8, 255}, 4, []float64{10, 20}, [][]float64{{4, 1}, {1, 2.5}}},
		{8, "Class 8", defaultColour(8), 6, []float64{30, 40}, [][]float64{{9, 0}, {0, 9}}},
	}}
	var again bytes.Buffer
	if err := want.WriteGSG(&again); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{gsg, again.String(), asJSON(t), "\ufeff" + strings.NewReplacer("\n", " \r\n", "2.5", "2,5", " ", "\t").Replace(gsg)} {
		if got := read(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v from\n%s", got, text)
		}
	}
	want.Classes[0].Name = "open water\nwith a very long name indeed"
	again.Reset()
	if err := want.WriteGSG(&again); err != nil || read(t, again.String()).Classes[0].Name != "open_water_with_a_very_long_nam" {
		t.Errorf("%v; wrote\n%s", err, &again)
	}
}

func TestDamagedSignaturesGetTheirLine(t *testing.T) {
	for want, text := range map[string]string{
		"line 8: \"2o\" is not a number":       strings.Replace(gsg, " 20\n", " 2o\n", 1),
		"line 9: it has 2 numbers":             strings.Replace(gsg, "1 4 1", "1 4", 1),
		"line 14: the file ends here":          strings.TrimSuffix(gsg, "2 0 9\n"),
		"line 12: more follows":                strings.Replace(gsg, "1 2 2 2", "1 1 2 2", 1),
		"line 12: class 3: its id is used":     strings.Replace(gsg, "8 6", "3 6", 1),
		"line 7: class 3 (Water): its covaria": strings.Replace(gsg, "2 1 2.5", "2 1 0.1", 1),
		"line 5: class 8: its mean and covari": strings.Replace(asJSON(t), "[30,40]", "[30]", 1),
		"line 5 is not valid JSON":             strings.Replace(asJSON(t), "[30,40]", "[30 40]", 1),
		"newer":                                `{"format_version": 3}`,
		"0 classes":                            `{"format_version": 1}`,
		"not a text file":                      "II*\x00\x08\x00\x00\x00x",
	} {
		_, err := Read(strings.NewReader(text))
		wantProblem(t, err, want)
	}
}

func priorsFrom(t *testing.T, text string) (Priors, error) {
	list, err := ReadPriors(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	s := read(t, gsg)
	s.Classes = append(s.Classes, Class{ID: 9})
	return list.For(s)
}

func TestPriors(t *testing.T) {
	for _, text := range []string{"8 0.2", "\ufeffclass,prior\r\n\r\n8,.2\r\n,\r\n", "# mine\n8;0,2 # low", "8\t20%", `"8","2e-1"`} {
		if got, err := priorsFrom(t, text); err != nil || !floats.EqualApprox(got, []float64{0.4, 0.2, 0.4}, 1e-15) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"3 0.6\n8 0.5": "line 2: with class 8 the priors add up to 1.1", "3 30": "line 1: the prior of class 3 is 30", "\n4 0.1": "line 2: there is no class 4",
		"3 0.1\n3 0.2": "already on line 1", "3 0.1\nwater 0.2": "line 2", "3 0\n8 0\n9 0": "every class", "": "no line",
	} {
		_, err := priorsFrom(t, text)
		wantProblem(t, err, want)
	}
	if c := read(t, gsg).Classifier(Likelihood, Priors{0, 1}, false); !slices.Equal(decide(c, c.Label(0), 0, [][]float64{{10, 20}}), []float64{8}) {
		t.Error("a class with a prior of 0 was chosen")
	}
}

func remapped(t *testing.T, e Edit, remap string) (*Signatures, error) {
	e, err := e.WithRemap(strings.NewReader(remap))
	if err != nil {
		return nil, err
	}
	return e.Apply(read(t, gsg))
}

func TestEdit(t *testing.T) {
	// By hand: the mean is (4·10 + 6·30)/10, and the variance (3·4 + 5·9 + 2.4·20²)/9.
	s, err := remapped(t, Edit{Names: map[int]string{3: "Mixed"}, Renumber: true}, "3 : 8")
	if err != nil {
		t.Fatal(err)
	}
	if c := s.Classes[0]; len(s.Classes) != 1 || c.ID != 1 || c.Name != "Mixed" || c.Colour != defaultColour(8) || c.Count != 10 ||
		!floats.EqualApprox([]float64{c.Mean[0], c.Covariance[0][0]}, []float64{22, 113}, 1e-14) {
		t.Errorf("got %+v", s.Classes)
	}
	if s, err = remapped(t, Edit{}, "3:-9999\n8 : 3"); err != nil || len(s.Classes) != 1 || s.Classes[0].Name != "Class 3" || s.Classes[0].Count != 6 {
		t.Errorf("got %+v, %v", s, err)
	}
	for remap, want := range map[string]string{
		"3 : 1\n5 : 1": "line 2 of the remap file: there is no class 5", "3 : 0": "line 1: 0 is not an id", "3 : 1.5": "line 1", "3:-9999\n8:-9999": "no class would be left",
	} {
		_, err := remapped(t, Edit{}, remap)
		wantProblem(t, err, want)
	}
}

// Whatever is accepted must work.
func FuzzRead(f *testing.F) {
	f.Add(gsg)
	f.Add(asJSON(f))
	f.Add(forestText)
	f.Add(svmText)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		if id := labelsOf(s, [][]float64{s.Classes[0].Mean})[0]; s.index(id) < 0 || len(s.Dendrogram(false)) != len(s.Classes)-1 {
			t.Errorf("labelled a mean %d", id)
		}
	})
}

func FuzzPairs(f *testing.F) {
	f.Add("id prior\n3 0.25\n8 : 1")
	f.Fuzz(func(t *testing.T, text string) {
		if priors, err := priorsFrom(t, text); err == nil && (floats.Sum(priors) > 1+priorSlack || slices.Min(priors) < 0) {
			t.Errorf("the priors are %v", priors)
		}
		if s, err := remapped(t, Edit{}, text); err == nil && s.Check() != nil {
			t.Error(s.Check())
		}
	})
}
