package pipeline_test

import (
	"image"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Package nystroem's tests compare with exact kernel PCA. Here the scores follow from the saved file, by the formula in the docs.
func TestKernelScoresFollowFromTheStatisticsAndFeedClasses(t *testing.T) {
	r := scene(3, pixel.Uint8).Crop(image.Rect(0, 0, 40, 30))
	r.Bands[1].Scale, r.Bands[1].Offset = 0.1, 4
	job, file := precisely, save(t, r)
	job.Rotation = pipeline.Rotation{Method: transform.Kernel, Matrix: transform.Correlation, Keep: transform.First(5), Gamma: 0.3}
	job.Clustering.Classes = 3
	result := rotate(t, job, file)
	wantSchema(t, result.Stats)
	m, scores, x := must(pipeline.ReadStats(result.Stats))(t), load(t, result.Raster), observations(r, nil)
	for _, i := range []int{0, 77, 1199} {
		likenesses := make([]float64, len(m.Kernel.Landmarks))
		for j, landmark := range m.Kernel.Landmarks {
			square := 0.0
			for b, v := range landmark {
				square += math.Pow(x.At(i, b)-v, 2) / m.Covariance[b][b]
			}
			likenesses[j] = math.Exp(-0.3*square) - m.Kernel.Mean[j]
		}
		for k := range 5 {
			near(t, "score", scores.Bands[k].Values[i:i+1], []float64{floats.Dot(m.Eigenvectors[k], likenesses)}, 1e-9)
		}
	}
	for _, input := range []string{file, result.Raster} {
		again := must(tryClassify(t, result.Classes.SignatureFile, pipeline.Labelling{}, input))(t)
		samePixels(t, load(t, again.Raster), load(t, result.Classes.Raster), 0)
	}
	if got := len(load(t, must(tryApply(t, result.Stats, file))(t).Raster).Bands); got != 3 {
		t.Errorf("apply keeps %d components by default, and there are 3 bands", got)
	}

	_, err := tryInvert(t, pipeline.InverseJob{}, result.Raster)
	wantError(t, err, "no inverse")
	_, err = tryAnomaly(t, pipeline.AnomalyJob{Score: pipeline.Residual, Stats: result.Stats}, file)
	wantError(t, err, "not linear")
	text := string(must(os.ReadFile(result.Stats))(t))
	for _, edit := range [][2]string{{`"divisors":`, `"other":`}, {`"kernel":{`, `"other":{`}, {`"gamma":`, `"gamma":-`}} {
		_, err = pipeline.ReadStats(write(t, temp(t, "damaged.json"), strings.Replace(text, edit[0], edit[1], 1)))
		wantError(t, err, "its kernel")
	}
}

func TestOptionsThatDoNotSuitAMethodAreRefused(t *testing.T) {
	for phrase, rotation := range map[string]pipeline.Rotation{
		"--gamma applies only":                           {Gamma: 1},
		"--gamma must be":                                {Method: transform.Kernel, Gamma: -1},
		"--orient does not apply to --method kernel":     {Method: transform.Kernel, Orient: selection(t, "1")},
		"--uncentered does not apply to --method kernel": {Method: transform.Kernel, Uncentered: true},
		"at most 64":                                     {Method: transform.Kernel, Keep: transform.First(65)},
		"--matrix does not apply to --method eof":        {Method: transform.EOF, Matrix: transform.Correlation},
		"--robust does not apply to --method eof":        {Method: transform.EOF, Robust: true},
	} {
		wantError(t, pipeline.FitJob{Rotation: rotation}.Precheck(t.Context()), phrase)
	}
}
