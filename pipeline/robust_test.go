package pipeline_test

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

var (
	robustly = pipeline.RotateJob{Rotation: pipeline.Rotation{Robust: true}}
	trueAxis = []float64{0.7, 0.1, -0.5, 0.5}
)

// cloudy is a normal scene along trueAxis with noise of variance 1, whose first columns are a distant cluster.
func cloudy(columns int) *synthetic.Raster {
	rng := rand.New(rand.NewPCG(1, 0))
	along := synthetic.New(width, height, 1, pixel.Float32, func(_, _, _ int) float64 { return 6 * rng.NormFloat64() })
	return synthetic.New(width, height, 4, pixel.Float32, func(b, x, y int) float64 {
		if x < columns {
			return float64(float32(160 + 9*rng.NormFloat64()))
		}
		return float64(float32(50 + along.Bands[0].Values[y*width+x]*trueAxis[b] + rng.NormFloat64()))
	})
}

func degreesOff(m *transform.Model) float64 {
	return math.Acos(math.Abs(floats.Dot(m.Eigenvectors[0], trueAxis))) * 180 / math.Pi
}

func TestRobustComponentsIgnoreADistantFifth(t *testing.T) {
	const columns = 17
	r, job := cloudy(columns), robustly
	file, page := save(t, r), temp(t, "r.html")
	job.Output, job.Reporting.Files = precisely.Output, []string{page}
	result := rotate(t, job, file)
	m := result.Model
	if robust, plain := degreesOff(m), degreesOff(fit(t, file).Model); robust > 2 || plain < 30 {
		t.Errorf("PC1 is %.1f degrees off, and %.1f without --robust", robust, plain)
	}
	near(t, "pixels set aside", []float64{float64(m.Robust.SetAside)}, []float64{columns * height}, 10)
	if m.FormatVersion != 1 || m.Count+m.Robust.SetAside != m.Population || m.Bands[0].Maximum < 160 {
		t.Errorf("version %d, %d of %d pixels, and a maximum of %v", m.FormatVersion, m.Count, m.Population, m.Bands[0].Maximum)
	}
	checkScores(t, result, r, nil)
	wantSchema(t, result.Stats)
	wantNote(t, result.Notes, "robust", "of 4,731 pixels (20.")
	if !strings.Contains(string(must(os.ReadFile(page))(t)), "Set aside as outliers: 20.") {
		t.Error("the report does not show the outliers")
	}
	if rx := anomalies(t, pipeline.AnomalyJob{Rotation: job.Rotation}, file); rx[0] < 1e4 || rx[width-1] > 25 {
		t.Errorf("RX is %v in the cluster and %v outside", rx[0], rx[width-1])
	}
}

// The clear pixels are independent, so half their differences' covariance is their own.
func TestRobustNoiseIsThatOfTheKeptNeighbours(t *testing.T) {
	job := pipeline.RotateJob{Rotation: pipeline.Rotation{Method: transform.MNF, Robust: true}}
	noise := rotate(t, job, save(t, cloudy(17))).Model.Noise
	near(t, "the noise of band 2", noise.Covariance[1][1:2], []float64{1 + 0.36}, 0.1)
}

func TestRobustPartsMergeWithoutTheirOutliers(t *testing.T) {
	var plain, parts []string
	for _, rows := range [][2]int{{0, 30}, {30, height}} {
		file := save(t, cloudy(17).Crop(image.Rect(0, rows[0], width, rows[1])))
		plain, parts = append(plain, fit(t, file).Stats), append(parts, rotate(t, robustly, file).Stats)
	}
	merged := must(pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: parts, Stats: temp(t, "all.json")}))(t)
	if m := must(pipeline.ReadStats(merged.Stats))(t); degreesOff(m) > 2 || m.Robust.Sample != width*height {
		t.Errorf("PC1 is %.1f degrees off, with %+v", degreesOff(m), m.Robust)
	}
	_, err := pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: plain, Rotation: robustly.Rotation})
	wantError(t, err, "--robust needs pixels")
	_, err = pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: []string{plain[0], parts[1]}})
	wantError(t, err, "differ in --robust")
}

func TestRobustFitSaysWhatItCannotBear(t *testing.T) {
	wantNote(t, rotate(t, robustly, save(t, cloudy(38))).Notes, "many-outliers", "46%")
	_, err := tryRotate(t, robustly, save(t, cloudy(0).Crop(image.Rect(0, 0, 6, 6))))
	wantError(t, err, "needs 50 pixels")
	mostlyDry := cloudy(0).Map(func(b, x, _ int, v float64) float64 {
		if b == 2 && x < 55 {
			return 50
		}
		return v
	})
	mostlyDry.Bands[2].Description = "rain"
	_, err = tryRotate(t, robustly, save(t, mostlyDry))
	wantError(t, err, "rain", "is not 50")
}
