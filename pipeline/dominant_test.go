package pipeline_test

import (
	"image"
	"slices"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// burning is the usual scene with a fire in two bands of each of those pixels, the first the hottest.
func burning(places ...image.Point) *synthetic.Raster {
	return scene(6, pixel.Float32).Map(func(b, x, y int, v float64) float64 {
		if i := slices.Index(places, image.Pt(x, y)); i >= 0 && b >= 4 {
			return v + float64(2e6-1e4*i)
		}
		return v
	})
}

func isDominated(notes []note.Note) bool {
	return slices.ContainsFunc(notes, func(n note.Note) bool { return n.Kind == transform.DominantPixels && n.Warning })
}

// The coordinates are those of the pixels' centres, worked out by hand.
func TestPixelsThatRuleAComponentAreLocated(t *testing.T) {
	r := burning(image.Pt(70, 40), image.Pt(3, 5))
	r.Location.Transform = &[6]float64{500000, 30, 0, 4000000, 0, -30}
	file := save(t, r, tiled("16")...)
	const places = "at column 70, row 40 (x 502115, y 3998785); column 3, row 5 (x 500105, y 3999835)."
	for _, result := range []*pipeline.Result{fit(t, file), rotate(t, defaults, file), rotate(t, correlation, file)} {
		wantNote(t, result.Notes, transform.DominantPixels, "2 pixels hold")
		wantNote(t, result.Model.Notes, transform.DominantPixels, places)
	}
	wantNote(t, fit(t, file).Notes, transform.DominantPixels, "100% of the variance of PC1")
	sampled := rotate(t, pipeline.RotateJob{Sampling: pipeline.Sampling{Size: width*height - 1}}, file)
	wantNote(t, sampled.Notes, transform.DominantPixels, places)
}

func TestOnlyAFewPixelsAreSaidToRuleAComponent(t *testing.T) {
	var line []image.Point
	for x := range 40 {
		line = append(line, image.Pt(10+x, 20))
	}
	wantNote(t, fit(t, save(t, burning(line[:8]...))).Notes, transform.DominantPixels, "within columns 10-17 and rows 20-20")
	if notes := fit(t, save(t, burning(line...))).Notes; isDominated(notes) {
		t.Errorf("40 pixels of %d are not few: %v", width*height, notes)
	}
}

func TestCleanSceneIsNotScannedForOutliers(t *testing.T) {
	job := pipeline.FitJob{Input: pipeline.Input{Files: []string{save(t, land(150, 100))}}}
	job.Progress = func(stage string, _, _ int) {
		if stage != "Statistics" {
			t.Errorf("there is a stage %q", stage)
		}
	}
	if notes := must(pipeline.Fit(t.Context(), job))(t).Notes; isDominated(notes) {
		t.Errorf("got %v", notes)
	}
}

func TestMergeTellsOfPixelsThatRuleTheWhole(t *testing.T) {
	clean, hot := fit(t, save(t, scene(6, pixel.Float32))).Stats, fit(t, save(t, burning(image.Pt(3, 5)))).Stats
	notes := must(tryMerge(t, clean, hot))(t).Notes
	wantNote(t, notes, transform.DominantPixels, hot+" holds most of the variance of PC1")
	wantNote(t, notes, transform.DominantPixels, "column 3, row 5")

	loud := scene(6, pixel.Float32).Map(func(_, _, _ int, v float64) float64 { return 1e6 * v })
	if notes = must(tryMerge(t, fit(t, save(t, loud)).Stats, hot))(t).Notes; isDominated(notes) {
		t.Errorf("beside a part that varies far more, got %v", notes)
	}
}
