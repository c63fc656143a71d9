package pipeline_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"pcraster/cluster"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func tryProfile(t *testing.T, job pipeline.ProfileJob, files ...string) (*pipeline.ProfileResult, error) {
	job.Input.Files, job.Output.File = files, temp(t, "profile.tif")
	return pipeline.Profile(t.Context(), job)
}

// Squares of 3 x 3 and 5 x 5 lie across the edges of windows. A disc of radius 2 fits only the larger,
// which two steps then restore; so an opening removes the small bright squares, and a closing the small dark ones.
func TestProfileRemovesWhatItsDiscDoesNotFit(t *testing.T) {
	square := func(x, y int) (value float64, isSmall bool) {
		side := 3 + 2*(x/11%2)
		if x%11 < 3 || y%11 < 3 || x%11 >= 3+side || y%11 >= 3+side {
			return 0, false
		}
		return float64(1 - 2*(y/11%2)), side == 3
	}
	isNoData := func(x, y int) bool { return x%11 == 10 && y%11 == 10 }
	r := synthetic.New(1100, 275, 1, pixel.Float64, func(_, x, y int) float64 {
		if isNoData(x, y) {
			return -999
		}
		value, _ := square(x, y)
		return 10 + value
	}).WithNoData(-999)
	r.Bands[0].Scale, r.Bands[0].Offset, r.Bands[0].Description = 2, -20, "nir"
	want := synthetic.New(1100, 275, 3, pixel.Float32, func(b, x, y int) float64 {
		switch value, isSmall := square(x, y); {
		case isNoData(x, y):
			return math.NaN()
		case isSmall && (b == 1 && value > 0 || b == 2 && value < 0):
			return 0
		default:
			return 2 * value
		}
	})
	for _, layout := range layouts {
		job := pipeline.ProfileJob{Radii: []int{2}, Settings: layout.settings}
		result := must(tryProfile(t, job, save(t, r, layout.options...)))(t)
		got := load(t, result.Raster)
		samePixels(t, got, want, 0)
		if !slices.Equal(result.Names, []string{"nir", "nir_open2", "nir_close2"}) || got.Bands[2].Description != "nir_close2" {
			t.Errorf("the bands are %q", result.Names)
		}
		if left := contents(t, filepath.Dir(result.Raster)); len(left) != 1 {
			t.Errorf("the folder holds %d files", len(left))
		}
	}
}

func TestAModelOfProfilesRefusesThoseOfAnotherBasis(t *testing.T) {
	profileOf := func(matrix transform.Matrix) *pipeline.ProfileResult {
		job := pipeline.RotateJob{Rotation: pipeline.Rotation{Keep: transform.First(2), Matrix: matrix}}
		return must(tryProfile(t, pipeline.ProfileJob{Radii: []int{1}}, rotate(t, job, save(t, belts())).Raster))(t)
	}
	own := profileOf(transform.Covariance)
	if own.Names[4] != "PC2_open1" {
		t.Errorf("the bands are %q", own.Names)
	}
	model := beltModel(t, cluster.SVM, own.Raster)
	wantBelts(t, must(tryClassify(t, model, pipeline.Labelling{}, own.Raster))(t).Raster)
	_, err := tryClassify(t, model, pipeline.Labelling{}, profileOf(transform.Correlation).Raster)
	wantError(t, err, "a basis that they were not measured in")
}

func TestProfilesBeyondTheLimits(t *testing.T) {
	_, err := tryProfile(t, pipeline.ProfileJob{Radii: []int{65}}, "absent.tif")
	wantError(t, err, "--radii", "from 1 to 64")
	_, err = tryProfile(t, pipeline.ProfileJob{}, save(t, synthetic.Correlated(4, 4, 456, pixel.Uint8, 1)))
	wantError(t, err, "would have 4104, and the limit is 4096")
}
