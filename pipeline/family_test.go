package pipeline_test

import (
	"math"
	"slices"
	"testing"

	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/transform"
)

// The product has bands at 10 and 20 m, clouds, and a saturated pixel.
func TestEveryMethodOnAProductAndFromItsSavedStatistics(t *testing.T) {
	product := sentinel2(t, "2A")
	in := pipeline.Input{Files: []string{product.folder}}
	out := func() pipeline.Output { return pipeline.Output{File: temp(t, "out.tif")} }
	for name, rotation := range map[string]pipeline.Rotation{"mnf": {Method: transform.MNF}, "ica": {Method: transform.ICA}, "gaps": {Gaps: pipeline.FillGaps}} {
		t.Run(name, func(t *testing.T) {
			own := rotate(t, pipeline.RotateJob{Rotation: rotation, Clustering: pipeline.Clustering{Classes: 3}}, product.folder)
			want, zoom := load(t, own.Raster), 1
			if rotation.Method == transform.MNF {
				zoom = 2
			}
			if want.Size.X*zoom != 96 {
				t.Fatalf("the grid is %v", want.Size)
			}
			for i, v := range want.Bands[0].Values {
				if x, y := i%want.Size.X*zoom, i/want.Size.X*zoom; math.IsNaN(v) == product.clear(x, y) && (x != 9 || y != 50) {
					t.Fatalf("the pixel at %d, %d is %v", x, y, v)
				}
			}
			applied := must(pipeline.Apply(t.Context(), pipeline.ApplyJob{Stats: own.Stats, Input: in, Output: out()}))(t)
			samePixels(t, load(t, applied.Raster), want, 0)
			classes := must(pipeline.Classify(t.Context(), pipeline.ClassifyJob{Signatures: own.Classes.SignatureFile, Input: in, Output: out()}))(t)
			samePixels(t, load(t, classes.Raster), load(t, own.Classes.Raster), 0)

			// Neither a stretch nor RX depends on the method, but each takes its grid and its filling.
			alike := in
			alike.Resolution = raster.Resolution{Coarsest: zoom == 2}
			for _, pair := range [][2]*pipeline.Result{{
				must(pipeline.Stretch(t.Context(), pipeline.StretchJob{Stats: own.Stats, Input: in, Output: out()}))(t),
				must(pipeline.Stretch(t.Context(), pipeline.StretchJob{Gaps: rotation.Gaps, Input: alike, Output: out()}))(t),
			}, {
				must(pipeline.Anomaly(t.Context(), pipeline.AnomalyJob{Stats: own.Stats, Input: in, Output: out()}))(t),
				must(pipeline.Anomaly(t.Context(), pipeline.AnomalyJob{Rotation: pipeline.Rotation{Gaps: rotation.Gaps}, Input: alike, Output: out()}))(t),
			}} {
				if samePixels(t, load(t, pair[0].Raster), load(t, pair[1].Raster), 1e-4); pair[1].Pixels != own.Pixels {
					t.Errorf("the pixels are %+v, and the main job's %+v", pair[1].Pixels, own.Pixels)
				}
			}
		})
	}
}

func TestSavedMNFOnTheFinestGridIfAsked(t *testing.T) {
	product := sentinel2(t, "2A")
	in := pipeline.Input{Files: []string{product.folder}, View: raster.View{Resolution: raster.Resolution{Finest: true}}}
	stats := rotate(t, by(transform.MNF, transform.First(1)), product.folder).Stats
	result := must(pipeline.Apply(t.Context(), pipeline.ApplyJob{Stats: stats, Input: in, Output: pipeline.Output{File: temp(t, "out.tif")}}))(t)
	if size := load(t, result.Raster).Size; size.X != 96 || slices.ContainsFunc(result.Notes, func(n note.Note) bool { return n.Kind == "noise-grid" }) {
		t.Errorf("the grid is %v, with the notes %v", size, result.Notes)
	}
}

func TestFitsThatAreNoScanShowProgress(t *testing.T) {
	job, stages := pipeline.RotateJob{Rotation: pipeline.Rotation{Method: transform.ICA, Gaps: pipeline.FillGaps}}, map[string]int{}
	job.Progress = func(stage string, _, _ int) { stages[stage]++ }
	if rotate(t, job, sentinel2(t, "2A").folder); stages["Learning gaps"] < 2 || stages["Unmixing"] < 2 {
		t.Errorf("the stages are %v", stages)
	}
}
