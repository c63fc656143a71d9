package bands

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestSpectraAsPeopleSaveThem(t *testing.T) {
	// Bands 1, 3 and 4 of four.
	var used []Band
	for i, name := range []string{"blue", "red", "near infrared"} {
		used = append(used, Band{Name: name, Named: true, Number: []int{1, 3, 4}[i], Wavelength: Some([]float64{480, 660, 865}[i])})
	}
	values := func(text string, used []Band) ([]float64, error) {
		s, err := ReadSpectrum(strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		return s.For(used, 4)
	}
	for _, text := range []string{
		"0.5\n2\n-3", "\ufeffvalue\r\n\r\n0.5\r\n# a comment\r\n2\r\n-3e0\r\n", "0.5, 2, -3,\n", "0.5 9 2 -3", "0,5;2;-3", "0.5\t2\t-3\n",
		"RED,Blue,near infrared\n2,0.5,-3", "\"band\",\"value\"\n\"near infrared\",-3\nred,2\nblue,0.5\n,\n", "nm;R\n481;0,5\n560;9\n660;2\n865;-3",
		"0.865 -3\n0.66 2\n0.48 0.5", "1,0.5\n3,2\n4,-3", "Field spectrum\nband,value\n-,%\n1,0.5\n3,2\n4,-3",
	} {
		if got, err := values(text, used); err != nil || !slices.Equal(got, []float64{0.5, 2, -3}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"": "no value", "value": "not a finite number", "1\n2": "2 values, but 3 bands are used, of the input's 4", "1\nx\n3": "line 2", "nan\n2\n3": "line 1",
		"1,2,3\n4,5,6\n7,8,9": "columns do not fit", "nm,value\n480,\n660,\n865,": "second column is empty", "480,1\n660\n865,3": "line 2", "500,1\n700,2\n900,3": "not the bands'", "blue,1\nred,2\nswir,3": "not the bands'",
		"band\n1\n2\n3\n4": "only the bands' numbers", "1,\n3,\n4,": "only the bands' numbers", "1,2,3": "only the bands' numbers", "0.48\n0.66\n0.865": "only the bands' wavelengths",
		"0,5\n0,2\n0,3": "decimal points", "II*\x00\x08\x00\x01": "not a text file",
	} {
		if got, err := values(text, used); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want an error with %q", text, got, err, want)
		}
	}
	bare := []Band{{Name: "Band 1", Number: 1}, {Name: "Band 2", Number: 2}}
	if got, err := values("480,7\n660,8", bare); err != nil || !slices.Equal(got, []float64{7, 8}) {
		t.Errorf("wavelengths for bands that have none give %v, %v", got, err)
	}
}

func FuzzSpectrum(f *testing.F) {
	f.Add("nm;value\n480;0,125\n660;3e2\n")
	f.Add("1\n2\n")
	used := []Band{{Number: 1, Name: "a", Wavelength: Some(500)}, {Number: 2, Name: "b", Wavelength: Some(600)}}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ReadSpectrum(strings.NewReader(text))
		if err != nil {
			return
		}
		if values, err := s.For(used, 2); err == nil && (len(values) != 2 || math.IsNaN(0*values[0]+0*values[1])) {
			t.Errorf("the values are %v", values)
		}
	})
}
