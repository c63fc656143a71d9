package main

import (
	"image"
	"math"
	"os"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

func TestSceneFlagsInEveryCommand(t *testing.T) {
	inFolder(t)
	put(t, "codes.tif", synthetic.New(90, 70, 2, pixel.Uint8, func(b, x, y int) float64 { return float64([]int{x, y}[b]) }))
	// Odd columns go by the first mask, and rows 10 to 14 by the second.
	const scene = " --mask codes.tif --mask-bits 0 --window 4,6,40,30 --mask=codes.tif --mask-values=10-14 --mask-band 2 "
	command(t, 0, "in.tif whole.tif")
	whole := reopen(t, "whole.tif").Bands[0].Values // the landscape has holes of its own
	for _, line := range []string{
		"in.tif out.tif", "apply --stats whole.stats.json in.tif out.tif", "inverse --type float32 whole.tif out.tif",
		"cluster --classes 3 in.tif out.tif", "classify --signatures out.signatures.json in.tif out.tif",
	} {
		command(t, 0, line+scene+"--overwrite")
		got := reopen(t, "out.tif")
		noError(t, os.Remove("out.tif")) // inverse would take components for one more input
		if got.Size != image.Pt(40, 30) {
			t.Fatalf("%s: the size is %v", line, got.Size)
		}
		for i, v := range got.Bands[0].Values {
			x, y := 4+i%40, 6+i/40
			if hidden := x%2 == 1 || 10 <= y && y <= 14 || math.IsNaN(whole[90*y+x]); hidden != (math.IsNaN(v) || v == *got.Bands[0].NoData) {
				t.Fatalf("%s: column %d, row %d is %v", line, x, y, v)
			}
		}
	}
	stdout, _ := command(t, 0, "info in.tif --fit-mask codes.tif"+scene)
	for _, phrase := range []string{"Size: 40 x 30", "Fit mask: codes.tif drops 0 and nodata", "Mask: codes.tif drops bits 0", "drops values 10-14"} {
		if !strings.Contains(stdout, phrase) {
			t.Errorf("no %q in\n%s", phrase, stdout)
		}
	}
	command(t, 0, "fit --fit-mask codes.tif --mask-values 0-39,50-255 --sample 100 in.tif fit.json")
	if model, err := pipeline.ReadStats("fit.json"); err != nil || model.Count != 100 || model.Population != 700 {
		t.Fatalf("got %+v, %v", model, err)
	}
}

func TestWrongSceneFlags(t *testing.T) {
	inFolder(t)
	for flags, phrase := range map[string]string{
		"--mask-bits 1 --mask in.tif": "must follow", "--mask in.tif --mask-bits 64": "0 to 63", "--mask in.tif --mask-values a": "not a whole number",
		"--mask in.tif --mask-band 0": "from 1", "--window 1,2,3": "COL,ROW", "--window 0,0,0,5": "COL,ROW", "--bbox 3,2,1,4": "west below east",
		"--bbox 1,2,3,4 --window 0,0,5,5": "not both", "--bbox-crs EPSG:4326": "needs --bbox", "--bbox 1,2,3,4 --bbox-crs nowhere": "not a CRS",
		"--resolution -3": "finest", "--resampling best": "lanczos", "--clouds drop": "neither mask nor keep", "apply --stats a.json --fit-mask in.tif": "does not apply",
	} {
		if _, stderr := command(t, 2, flags+" in.tif out.tif"); !strings.Contains(stderr, phrase) {
			t.Errorf("%s: no %q in %s", flags, phrase, stderr)
		}
	}
}
