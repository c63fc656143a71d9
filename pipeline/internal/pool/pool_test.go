package pool

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// part saves statistics of 10 pixels in so many bands.
func part(t *testing.T, id string, n int) string {
	used, mean, covariance := make([]bands.Band, n), make([]float64, n), make([][]float64, n)
	for i := range n {
		used[i] = bands.Band{Number: i + 1, Type: pixel.Int16, Scale: 1}
		covariance[i] = make([]float64, n)
		covariance[i][i] = 1
	}
	model, err := transform.Fit(t.Context(), used, stats.FromCovariance(10, mean, mean, mean, covariance), transform.Options{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	model.Parts = []string{id}
	var text bytes.Buffer
	name := filepath.Join(t.TempDir(), id+".json")
	if err = cmp.Or(model.Write(t.Context(), &text, 1), os.WriteFile(name, text.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestTheCommonestBandsDecideWhichPartsAreMisfits(t *testing.T) {
	parts := []string{part(t, "odd", 2), part(t, "a", 3), part(t, "b", 3)}
	if _, _, err := Read(t.Context(), parts, Options{}); err == nil || !strings.Contains(err.Error(), "does not fit") {
		t.Errorf("got %v", err)
	}
	got, _, err := Read(t.Context(), parts, Options{SkipMisfits: true})
	if err != nil || !slices.Equal(got.Parts, []string{"a", "b"}) || got.Count != 20 {
		t.Errorf("got %+v, %v", got, err)
	}
}
