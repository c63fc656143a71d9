package pipeline_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/bands/index"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform/change"
)

// The expected values of these tests are what was planted: a patch of change, and each band's gain and offset.
var patch = image.Rect(30, 20, 50, 35)

func laterGain(b int) float64 { return 0.7 + 0.2*float64(b) }

// laterDate has another calibration and some noise, and in that area other ground.
func laterDate(before *synthetic.Raster, changed image.Rectangle) *synthetic.Raster {
	rng := rand.New(rand.NewPCG(5, 0))
	later := before.Crop(image.Rectangle{Max: before.Size})
	later.Location = before.Location
	return later.Map(func(b, x, y int, v float64) float64 {
		if image.Pt(x, y).In(changed) {
			v += 300 * float64(1-2*(b%2))
		}
		return math.Round(laterGain(b)*v + 150 + 8*rng.NormFloat64())
	})
}

func tryChange(t *testing.T, job pipeline.ChangeJob, files ...string) (*pipeline.ChangeResult, error) {
	job.Input.Files, job.Output.File = files, temp(t, "change.tif")
	return pipeline.Change(t.Context(), job)
}

func TestChangeFindsThePatchAndTheCalibration(t *testing.T) {
	before := reflectance(4, pixel.Uint16, 1)
	after := laterDate(before, patch)
	job := pipeline.ChangeJob{Magnitude: temp(t, "m.tif"), Variates: temp(t, "v.tif"), Matched: temp(t, "as.tif")}
	job.Reporting.Files = []string{temp(t, "r.html"), temp(t, "r.png"), temp(t, "r.csv")}
	cloudy := punch(reflectance(4, pixel.Uint16, 1), -1, 0, left).WithNoData(0)
	result := must(tryChange(t, job, save(t, cloudy), save(t, after)))(t)

	labels, magnitude := load(t, result.Raster).Bands[0].Values, load(t, job.Magnitude).Bands[0].Values
	variates, matched := load(t, job.Variates), load(t, job.Matched)
	falseAlarms := 0
	for i, label := range labels {
		at := image.Pt(i%width, i/width)
		var own []float64
		for b, band := range matched.Bands {
			own = append(own, variates.Bands[b].Values[i])
			if !at.In(patch) && math.Abs(band.Values[i]-before.Bands[b].Values[i]) > 60 { // five times the noise
				t.Fatalf("band %d at %v is matched to %v, and was %v", b+1, at, band.Values[i], before.Bands[b].Values[i])
			}
		}
		switch {
		case left(at.X, at.Y):
			if label != 0 || !math.IsNaN(magnitude[i]) || !math.IsNaN(own[0]) {
				t.Fatalf("the cloud at %v is class %v, of magnitude %v", at, label, magnitude[i])
			}
			continue
		case at.In(patch) && label != change.Changed:
			t.Fatalf("the change at %v was missed", at)
		case !at.In(patch) && label == change.Changed:
			falseAlarms++
		}
		near(t, "magnitude", magnitude[i:i+1], []float64{floats.Norm(own, 2)}, 1e-4)
	}
	if falseAlarms > len(labels)/100 || result.Pixels.NoData != 9*height {
		t.Errorf("%d false alarms among %+v", falseAlarms, result.Pixels)
	}
	for b, gain := range result.Model.Gain {
		near(t, "gain", []float64{gain * laterGain(b)}, []float64{1}, 0.01)
	}
	if page := string(must(os.ReadFile(job.Reporting.Files[0]))(t)); strings.Count(page, "<img") != 4 {
		t.Error("the page does not show both dates, the magnitude and the map")
	}
}

func TestAPairWithoutChangeShowsUnderOnePercent(t *testing.T) {
	for bands := 2; bands <= 8; bands += 3 {
		before := reflectance(bands, pixel.Uint16, uint64(bands))
		table := must(tryChange(t, pipeline.ChangeJob{}, save(t, before), save(t, laterDate(before, image.Rectangle{}))))(t).Table
		if table[1].Count*100 >= width*height {
			t.Errorf("%d bands show %d changed pixels", bands, table[1].Count)
		}
	}
}

func TestChangeMatchesBandsByName(t *testing.T) {
	before := reflectance(3, pixel.Uint16, 1)
	for b, name := range []string{"green", "red", "nir"} {
		before.Bands[b].Description = name
	}
	result := must(tryChange(t, pipeline.ChangeJob{}, save(t, before), save(t, laterDate(before, patch).Pick(2, 0, 1))))(t)
	near(t, "gains", result.Model.Gain, []float64{1 / laterGain(0), 1 / laterGain(1), 1 / laterGain(2)}, 0.02)
}

// The expected model is that of the same formulas, computed here and saved as bands.
func TestChangeComputesIndicesOnEachDate(t *testing.T) {
	before := reflectance(3, pixel.Uint16, 1)
	for b, name := range []string{"green", "red", "nir"} {
		before.Bands[b].Description = name
	}
	after := laterDate(before, patch)
	byHand := func(date *synthetic.Raster) string {
		r := reflectance(2, pixel.Float64, 1).Map(func(b, x, y int, _ float64) float64 {
			green, red, nir := date.Bands[0].Values[y*width+x], date.Bands[1].Values[y*width+x], date.Bands[2].Values[y*width+x]
			return []float64{(nir - red) / (nir + red), green * 1.5}[b]
		})
		return save(t, r)
	}
	want := must(tryChange(t, pipeline.ChangeJob{}, byHand(before), byHand(after)))(t)

	job := pipeline.ChangeJob{Matched: temp(t, "as.tif")}
	job.Input.Bands = must(bands.Parse("ndvi,more"))(t)
	job.Input.Indices = []index.Index{{Name: "more", Formula: "green * 1.5"}}
	got := must(tryChange(t, job, save(t, before), save(t, after.Pick(2, 0, 1))))(t)
	near(t, "gains", got.Model.Gain, want.Model.Gain, 1e-6)
	near(t, "labels", load(t, got.Raster).Bands[0].Values, load(t, want.Raster).Bands[0].Values, 0)

	job.Input.Mosaic = raster.First
	_, err := tryChange(t, job, save(t, before), save(t, after))
	wantError(t, err, "--mosaic")
}

func TestDatesThatCannotBeCompared(t *testing.T) {
	before := reflectance(3, pixel.Uint16, 1)
	before.Location = synthetic.UTM33
	file := save(t, before)
	if _, err := tryChange(t, pipeline.ChangeJob{}, file, save(t, before)); !errors.Is(err, change.ErrSameDate) {
		t.Errorf("identical dates gave %v", err)
	}
	elsewhere := laterDate(before, patch)
	moved := *before.Location.Transform
	moved[0] += 1e5
	elsewhere.Location.Transform = &moved
	for phrase, files := range map[string][]string{
		"overlap":    {file, save(t, elsewhere)},
		"two inputs": {file},
		"two bands":  {save(t, before.Pick(0)), save(t, before.Pick(1))},
		"--bands":    {file, save(t, laterDate(before, patch).Pick(0, 1))},
	} {
		_, err := tryChange(t, pipeline.ChangeJob{}, files...)
		wantError(t, err, phrase)
	}
	unrelated := reflectance(3, pixel.Uint16, 2)
	unrelated.Location = before.Location
	wantNote(t, must(tryChange(t, pipeline.ChangeJob{}, file, save(t, unrelated)))(t).Notes, "unrelated-dates", "registered")
}
