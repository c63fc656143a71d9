package report

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

func someBands(n int) (list []bands.Band) {
	for b := range n {
		list = append(list, bands.Band{Name: bands.DefaultName(b + 1), Number: b + 1, Source: "in.tif", Type: pixel.Float64, Scale: 1})
	}
	return list
}

func diagonal(variances ...float64) [][]float64 {
	matrix := make([][]float64, len(variances))
	for i, v := range variances {
		matrix[i] = make([]float64, len(variances))
		matrix[i][i] = v
	}
	return matrix
}

func fitted(t *testing.T, list []bands.Band, covariance [][]float64) *Report {
	t.Helper()
	zeros := make([]float64, len(list))
	m, err := transform.Fit(t.Context(), list, stats.FromCovariance(100, zeros, zeros, zeros, covariance), transform.Options{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return &Report{Model: m, Run: Run{Bands: list}}
}

// withPictures adds the pictures that a scan of a large square scene would give.
func (r *Report) withPictures(most int, value func() float32) *Report {
	for _, wanted := range Pictures(len(r.Model.Eigenvalues), r.Model.Components) {
		s, side := Scores{Numbers: wanted.Numbers}, int(math.Sqrt(float64(min(most, wanted.Pixels))))
		for range wanted.Numbers {
			p := stats.Picture{Size: image.Pt(side, side), Values: make([]float32, side*side)}
			for i := range p.Values {
				p.Values[i] = value()
			}
			s.Pictures = append(s.Pictures, p)
		}
		r.Scores = append(r.Scores, s)
	}
	return r
}

func someClasses(n, dimensions int) *Classes {
	s := &cluster.Signatures{}
	for i := range n {
		mean := slices.Repeat([]float64{float64(i * i)}, dimensions)
		s.Classes = append(s.Classes, cluster.NewClass(2*i+1, stats.FromCovariance(50, mean, mean, mean, diagonal(slices.Repeat([]float64{1}, dimensions)...))))
	}
	return &Classes{Signatures: s, Map: stats.Picture{Size: image.Pt(2, 1), Values: []float32{float32(2*n - 1), float32(math.NaN())}}}
}

func written(t *testing.T, r *Report, f Format) string {
	t.Helper()
	var text strings.Builder
	if err := r.Write(&text, f); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// The eigenvalues of [[5 2] [2 2]] are 6 and 1, with eigenvectors (2, 1)/√5 and (−1, 2)/√5; the rest follows by hand.
func TestTablesOfAMatrixWorkedByHand(t *testing.T) {
	r := fitted(t, someBands(2), [][]float64{{5, 2}, {2, 2}})
	r.Model.Components = []int{1}
	root5, r12 := math.Sqrt(5), 2/math.Sqrt(10)
	want := []struct {
		title string
		rows  [][]float64
	}{
		{"Band statistics", [][]float64{{0, 0, 0, root5}, {0, 0, 0, math.Sqrt2}}},
		{"Covariance matrix", [][]float64{{5, 2}, {2, 2}}},
		{"Correlation matrix", [][]float64{{1, r12}, {r12, 1}}},
		{"Eigenvalues", [][]float64{{6, 1}}},
		{"Eigenvectors", [][]float64{{2 / root5, -1 / root5}, {1 / root5, 2 / root5}}},
		{"Percent and cumulative eigenvalues", [][]float64{{6, 600.0 / 7, 600.0 / 7}, {1, 100.0 / 7, 100}}},
		{"What each rule would keep", [][]float64{{2, 100}, {2, 100}, {2, 100}, {1, 600.0 / 7}, {1, 600.0 / 7}, {1, 600.0 / 7}, {1, 600.0 / 7}}},
		{"Band-to-component correlations", [][]float64{{math.Sqrt(0.96)}, {math.Sqrt(0.6)}}},
		{"Contributions in percent", [][]float64{{80, 80}, {20, 20}}},
		{"Variance explained by the kept components", [][]float64{{96}, {60}}},
	}
	lines, err := csv.NewReader(strings.NewReader(written(t, r, CSV))).ReadAll() // it insists on lines of one length
	if err != nil {
		t.Fatal(err)
	}
	blocks := strings.Split(written(t, r, Text), "\n\n")
	if len(blocks) != len(want) {
		t.Fatalf("%d tables, want %d", len(blocks), len(want))
	}
	numbers := func(cells []string) (values []float64) {
		for _, cell := range cells {
			if v, err := strconv.ParseFloat(cell, 64); err == nil {
				values = append(values, v)
			}
		}
		return values
	}
	for k, table := range want {
		text := strings.Split(blocks[k], "\n")
		if lines[0][0] != table.title || text[0] != "# "+strings.ToUpper(table.title) {
			t.Fatalf("table %d is %q and %q, want %q", k, lines[0][0], text[0], table.title)
		}
		for i, row := range table.rows {
			cells := strings.Fields(text[2+i])
			if diff := cmp.Diff(row, numbers(lines[1+i][3:]), cmpopts.EquateApprox(1e-14, 0)) +
				cmp.Diff(row, numbers(cells[len(cells)-len(row):]), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
				t.Errorf("%s, row %d: %s", table.title, i+1, diff)
			}
		}
		lines = lines[1+len(table.rows):]
	}
}

func TestTextAlignsByCharacters(t *testing.T) {
	var text strings.Builder
	err := writeText(&text, []Table{{"Title", []string{"größer", "b"}, []Row{{1, "µm\tµm", []float64{3, -1.0 / 3}}, {1234567, "c", []float64{0.5, 12345678}}}}})
	const want = `# TITLE
 number  name   größer           b
      1  µm µm       3  -0.3333333
1234567  c         0.5    12345678
`
	if err != nil || text.String() != want {
		t.Errorf("got\n%sand the error %v", &text, err)
	}
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2": "'-2", "@SUM(1)": "'@SUM(1)", "\x01=1": "' =1", "a;=1": "a;'=1", `near, "far"`: `near, "far"`, "a-b": "a-b",
	} {
		list := someBands(2)
		list[0].Name = name
		lines, err := csv.NewReader(strings.NewReader(written(t, fitted(t, list, diagonal(2, 1)), CSV))).ReadAll()
		if err != nil || lines[1][2] != want || lines[3][3] != want {
			t.Errorf("%q: got %q as a row and %q as a column, want %q; %v", name, lines[1][2], lines[3][3], want, err)
		}
	}
}

func TestAShellReadsTheCommandBack(t *testing.T) {
	words := []string{"--components", "99%", "two words.tif", "it's", "$HOME", "*", "", "a\"b\\", "~", "é;#"}
	got, err := exec.Command("sh", "-c", `printf '%s\n' `+strings.Join(lists.Map(words, shellWord), " ")).Output()
	if want := strings.Join(words, "\n") + "\n"; err != nil || string(got) != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestCurvesBreakWhereBandsAreMissing(t *testing.T) {
	for name, c := range map[string]struct {
		numbers     []int
		wavelengths []float64
		want        [][]int
	}{
		"dropped":        {[]int{1, 2, 3, 5, 6}, nil, [][]int{{0, 1, 2}, {3, 4}}},
		"every other":    {[]int{1, 3, 5, 7}, nil, [][]int{{0, 1, 2, 3}}},
		"reordered":      {[]int{3, 1, 2}, nil, [][]int{{1, 2, 0}}},
		"never recorded": {[]int{1, 2, 3, 4, 5}, []float64{400, 410, 420, 600, 610}, [][]int{{0, 1, 2}, {3, 4}}},
		"two detectors":  {[]int{1, 2, 3, 4, 5}, []float64{400, 410, 420, 415, 425}, [][]int{{0, 1, 2}, {3, 4}}},
		"descending":     {[]int{1, 2, 3}, []float64{420, 410, 400}, [][]int{{0, 1, 2}}},
	} {
		list := someBands(len(c.numbers))
		for i := range list {
			if list[i].Number = c.numbers[i]; c.wavelengths != nil {
				list[i].Wavelength = bands.Some(c.wavelengths[i])
			}
		}
		if diff := cmp.Diff(c.want, newBandAxis(list).runs); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestReadingNamesTheContrast(t *testing.T) {
	list := someBands(2)
	list[0].Name, list[1].Name = "LC08_L2SP_008059_SR_B4", "LC08_L2SP_008059_SR_B5"
	cards := fitted(t, list, [][]float64{{5, 2}, {2, 2}}).layOut().Cards
	for i, want := range []string{
		"High where all bands are high. Its strongest correlation is with B4 (0.98).",
		"High where B5 is high, and where B4 is low. Its strongest correlation is with B5 (0.63).",
	} {
		if cards[i].Reading != want {
			t.Errorf("got %q, want %q", cards[i].Reading, want)
		}
	}
}

var notANumber = regexp.MustCompile(`[ ",>](NaN|[+-]Inf)|ZgotmplZ`)

func TestOddInputsStillDraw(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	hostile := someBands(2)
	hostile[0].Name, hostile[1].Name, hostile[1].Source = "</text>&\x00\xff\ufffe", "", "\x01<"
	for name, r := range map[string]*Report{
		"one band":         fitted(t, someBands(1), diagonal(3)).withPictures(1, rng.Float32),
		"constant":         fitted(t, someBands(3), diagonal(0, 0, 0)).withPictures(9, func() float32 { return 0 }),
		"constant of many": fitted(t, someBands(17), diagonal(make([]float64, 17)...)),
		"no valid pixel":   fitted(t, someBands(2), diagonal(2, 1)).withPictures(9, func() float32 { return float32(math.NaN()) }),
		"huge":             fitted(t, someBands(2), diagonal(1e300, 1e-300)).withPictures(9, func() float32 { return float32(rng.NormFloat64() * 3e38) }),
		"tiny":             fitted(t, someBands(2), diagonal(1e-80, 1e-90)).withPictures(9, func() float32 { return rng.Float32() * 1e-40 }),
		"odd names":        fitted(t, hostile, diagonal(2, 1)),
		"one class":        {Classes: someClasses(1, 1)},
		"30 classes":       {Classes: someClasses(30, 20)},
		"300 classes":      {Classes: someClasses(300, 2)},
	} {
		for _, f := range []Format{HTML, SVG, Text, CSV} {
			text := written(t, r, f)
			if found := notANumber.FindString(text); found != "" {
				t.Errorf("%s: the %s holds %s", name, f, found)
			}
			for decoder := xml.NewDecoder(strings.NewReader(text)); f == SVG; {
				if _, err := decoder.Token(); errors.Is(err, io.EOF) {
					break
				} else if err != nil {
					t.Fatalf("%s: %v", name, err)
				}
			}
		}
	}
}

func TestPreviewOfClasses(t *testing.T) {
	for _, n := range []int{3, 300} { // with and without a palette
		var data bytes.Buffer
		c := someClasses(n, 1)
		if err := (&Report{Classes: c}).WritePreview(&data); err != nil {
			t.Fatal(err)
		}
		img, err := png.Decode(&data)
		if err != nil {
			t.Fatal(err)
		}
		red, green, blue, _ := img.At(0, 0).RGBA()
		if _, _, _, alpha := img.At(1, 0).RGBA(); alpha != 0 || fmt.Sprintf("#%02x%02x%02x", red>>8, green>>8, blue>>8) != c.Signatures.Classes[n-1].Colour.String() {
			t.Errorf("%d classes: got %v and %v", n, img.At(0, 0), img.At(1, 0))
		}
	}
}

// Even noise compresses least.
func TestPageOf425BandsStaysUnder5MB(t *testing.T) {
	const n = 425
	rng := rand.New(rand.NewPCG(1, 2))
	r := fitted(t, someBands(n), diagonal(slices.Repeat([]float64{1}, n)...))
	for i := range n {
		for j := range n {
			r.Model.Eigenvectors[i][j] = rng.NormFloat64() / 20
			if i != j {
				r.Model.Covariance[i][j] = 2*rng.Float64() - 1
			}
		}
	}
	page := written(t, r.withPictures(math.MaxInt, rng.Float32), HTML)
	if pictures := strings.Count(page, "<img "); len(page) >= 5e6 || pictures != n+1 {
		t.Errorf("%d bytes and %d pictures", len(page), pictures)
	}
}
