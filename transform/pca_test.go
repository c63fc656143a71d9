package transform

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// Gao, Digital Analysis of Remotely Sensed Imagery, tables 6.3 to 6.5: Landsat TM bands 1-5 and 7.
var (
	gaoCovariance = [][]float64{
		{21.7564},
		{8.6635, 5.1738},
		{11.3633, 5.8163, 12.1910},
		{-11.7377, 0.0769, 9.8601, 132.3204},
		{-1.0364, 3.1006, 14.5452, 83.5923, 74.5963},
		{3.6701, 2.8159, 8.6601, 26.9379, 28.8602, 15.0311},
	}
	gaoEigenvalues = []float64{202.0922, 39.8549, 13.5230, 2.4579, 1.9090, 1.2321}
)

func fitted(t testing.TB, covariance [][]float64) *Model {
	t.Helper()
	used, zeros := make([]bands.Band, len(covariance)), make([]float64, len(covariance))
	for i := range used {
		used[i] = bands.Band{Name: bands.DefaultName(i + 1), Number: i + 1, Type: pixel.Uint8, Scale: 1}
	}
	m, err := Fit(t.Context(), used, stats.FromCovariance(1025, zeros, zeros, zeros, covariance), Options{}, 2)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPublishedEigenvalues(t *testing.T) {
	// The table's four decimals can move an eigenvalue by 6 x 0.00005.
	if got := fitted(t, gaoCovariance).Eigenvalues; !floats.EqualFunc(got, gaoEigenvalues, func(a, b float64) bool { return math.Abs(a-b) < 3e-4 }) {
		t.Errorf("got %v, want %v", got, gaoEigenvalues)
	}
}

func TestTheFirstOfTiedWeightsIsPositive(t *testing.T) {
	// By hand: [[2,-1],[-1,2]] has eigenvectors (1,-1)/√2 for 3 and (1,1)/√2 for 1.
	m, h := fitted(t, [][]float64{{2}, {-1, 2}}), math.Sqrt(0.5)
	if got := slices.Concat(m.Eigenvalues, m.Eigenvectors[0], m.Eigenvectors[1]); !floats.EqualApprox(got, []float64{3, 1, h, -h, h, h}, 1e-14) {
		t.Errorf("got %v", got)
	}
}

// By hand, from shares of 77.4, 15.3, 5.2, 0.9, 0.7 and 0.5%: the mean is 16.7%,
// and a broken stick's pieces are 40.8, 24.2, 15.8, ...%.
func TestKeep(t *testing.T) {
	for text, want := range map[string]int{
		"4": 4, "all": 6, "77%": 1, "78%": 2, "99%": 5, "100%": 6, "Kaiser": 1, "jolliffe": 2, "broken-stick": 1, "elbow": 1,
	} {
		keep, err := ParseKeep(text)
		if got, _ := keep.Numbers(gaoEigenvalues); err != nil || len(got) != want {
			t.Errorf("%s keeps %v, %v; want %d", text, got, err, want)
		}
	}
	// These shares pass that mean, and those pieces, three times.
	for text, want := range map[string]int{"kaiser": 3, "broken-stick": 3, "elbow": 3, "90%": 3} {
		keep, _ := ParseKeep(text)
		if got, _ := keep.Numbers([]float64{45, 27, 18, 4, 3, 3}); len(got) != want {
			t.Errorf("%s keeps %v, want %d", text, got, want)
		}
		if got, _ := keep.Numbers([]float64{0, 0}); len(got) != 1 {
			t.Errorf("%s keeps %v of a constant scene", text, got)
		}
	}
	for _, text := range []string{"0", "-1", "0.99", "101%", "nan%", "some", ""} {
		if _, err := ParseKeep(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func fileText(t testing.TB, change func(*Model)) string {
	var text bytes.Buffer
	m := fitted(t, gaoCovariance)
	change(m)
	if err := m.Write(t.Context(), &text, 2); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestReadTakesFilesAsEditorsSaveThem(t *testing.T) {
	text := fileText(t, func(m *Model) { m.Bands[0].Name = `\",null,` })
	for _, variant := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n"), "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		if m, err := Read(t.Context(), strings.NewReader(variant)); err != nil || m.ID() != fitted(t, gaoCovariance).ID() {
			t.Errorf("%q...: %v", variant[:9], err)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	good := fileText(t, func(*Model) {})
	for want, text := range map[string]string{
		"not a statistics file":   "II*\x00",
		"no format_version":       "{}",
		"line 5":                  strings.Replace(good, `"whiten":false`, `"whiten":no`, 1),
		"not valid JSON":          good[:len(good)/2],
		"newer":                   `{"bands": [{"type": "float8"}], "format_version": 3}`,
		`"count" cannot hold`:     strings.Replace(good, `"count":1025`, `"count":"many"`, 1),
		`"mean" cannot hold`:      strings.Replace(good, `"mean":[0,`, `"mean":["n/a",`, 1),
		"null in place":           strings.Replace(good, `"mean":[0,`, `"mean":[null,`, 1),
		"5 means":                 fileText(t, func(m *Model) { m.Mean = m.Mean[1:] }),
		"not all for 6 bands":     fileText(t, func(m *Model) { m.Eigenvectors[2] = []float64{1} }),
		"must descend":            fileText(t, func(m *Model) { slices.Reverse(m.Eigenvalues) }),
		"not orthonormal":         fileText(t, func(m *Model) { m.Eigenvectors[5][0] += 0.01 }),
		"not those of its covari": fileText(t, func(m *Model) { m.Covariance[1][1]++ }),
		"lacks a type, a scale":   fileText(t, func(m *Model) { m.Bands[1].Scale = 0 }),
	} {
		if _, err := Read(t.Context(), strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fileText(f, func(*Model) {}))
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := Read(t.Context(), strings.NewReader(text)); err == nil {
			if a := m.Forward(m.Pick(m.Components)); len(a.W) != len(m.Components)*len(m.Bands) {
				t.Errorf("%d weights for %d bands", len(a.W), len(m.Bands))
			}
		}
	})
}

// A component raster carries this text.
func FuzzParseBasis(f *testing.F) {
	text, err := json.Marshal(fitted(f, gaoCovariance[:2]).Basis())
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(text))
	f.Fuzz(func(t *testing.T, text string) {
		if b, err := ParseBasis(text); err == nil {
			if byBand, _ := b.RMSError(nil); len(byBand) != len(b.Bands) {
				t.Errorf("%d errors for %d bands", len(byBand), len(b.Bands))
			}
		}
	})
}
