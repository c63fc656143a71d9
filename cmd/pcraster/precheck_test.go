package main

import (
	"math"
	"os"
	"strings"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

func TestBatchRefusesOnceWhatWouldFailEveryScene(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	command(t, 0, "--components 2 --classes 3 a.tif pc.tif")
	command(t, 0, "cluster --classes 3 a.tif bands.tif")
	for name, text := range map[string]string{"words.txt": "1 x\n", "ninth.txt": "9 0.5\n", "short.csv": "5\n7\n"} {
		noError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	const stats, signatures = "--stats pc.stats.json ", "--signatures bands.signatures.json "
	for code, cases := range map[int]map[string]string{1: {
		"--mask gone.tif": "cannot open gone.tif",
		"--fit-only --fit-mask a.tif --mask-band 9":            "no band 9",
		"--mask a.tif --mask-bits 40":                          "last bit is 15",
		"--method mnf --noise-mask gone.tif":                   "cannot open gone.tif",
		"--bands 1,1":                                          "listed twice",
		"--bands 1 --exclude-bands 1":                          "leaves no band",
		"--bands 1-3 --orient 4":                               "not among the used bands",
		"--orient 1-2":                                         "not one",
		"--bands 1-3 --components 4":                           "cannot come from 3",
		"--classes 3 --priors words.txt":                       "is not like",
		"--basis shared --classes 3 --priors ninth.txt":        "no class 9",
		stats + "--pick 5":                                     "out of range",
		stats + "--orient 5":                                   "out of range",
		stats + "--gaps fill":                                  "were fitted with",
		stats + signatures + "--priors ninth.txt":              "no class 9",
		signatures + "--gaps fill":                             "were fitted with",
		signatures + "--raw":                                   "records its bands",
		signatures + "--mask gone.tif":                         "cannot open gone.tif",
		"stretch --bands 1,2":                                  "three or more",
		"stretch --type float32 --clip 3":                      "--clip applies only",
		"stretch " + stats + "--clip 3":                        "--clip applies only",
		"anomaly " + stats + "--gaps fill":                     "were fitted with",
		"anomaly " + stats + "--target short.csv":              "it has 2 values",
		"anomaly " + stats + "--score residual --components 4": "leave no error",
	}, 2: {
		"--basis shared --format PNG":               "cannot hold float32",
		"--format JPEG --type uint8 --components 2": "cannot write NAME.jpg",
		"--co BLOCKXSIZE=7":                         "cannot write NAME.tif",
		"--classes 3 --probability .png":            "cannot hold float32",
	}} {
		for flags, hint := range cases {
			_, stderr := command(t, code, "batch "+flags+" --out-dir out a.tif b.tif")
			if _, err := os.Stat("out"); err == nil || strings.Count(stderr, hint) != 1 {
				t.Errorf("%s: work began, or %q is not said once: %s", flags, hint, stderr)
			}
			noError(t, os.RemoveAll("out"))
		}
	}
}

func TestBatchLeavesToEachSceneWhatDependsOnIt(t *testing.T) {
	withChips(t)
	years := chip(0)
	for b, name := range []string{"2020", "2021", "2022", "2023"} {
		years.Bands[b].Description = name
	}
	put(t, "years.tif", years)
	for _, flags := range []string{
		"--bands 2020,2021 --orient 1",
		"--bands 1-3 --exclude-bands 2021 --components 2",
		"--pick 2- --type uint8 --format PNG",
		"stretch --bands 1-3 --co COMPRESS=JPEG --co PHOTOMETRIC=YCBCR --type uint8",
		"stretch --bands 1-3 --co COMPRESS=WEBP --type uint8",
	} {
		command(t, 0, "batch "+flags+" --out-dir "+t.TempDir()+" years.tif")
	}
}

// Europe lies outside the tiling scheme, and out of sight from over the Pacific.
func TestBatchReprojectsCOGsAnywhere(t *testing.T) {
	withChips(t)
	wellington := chip(0)
	wellington.Location = gdal.Location{CRS: need(gdal.ParseCRS("EPSG:2193"))(t), Transform: &[6]float64{1750000, 30, 0, 5430000, 0, -30}}
	put(t, "a.tif", wellington)
	for _, option := range []string{"TILING_SCHEME=NZTM2000", "TARGET_SRS=AUTO:42003,9001,175,-41"} {
		command(t, 0, "batch --format COG --co "+option+" --out-dir "+t.TempDir()+" a.tif")
	}
}

// The bands follow two factors exactly, so the expected scores are those of the same scene with no band missing.
func TestSharedBasisFillsASceneWithAnEmptyBand(t *testing.T) {
	withChips(t)
	scene := func(shift int) *synthetic.Raster {
		return synthetic.New(48, 48, 6, pixel.Float32, func(b, x, y int) float64 {
			return 500 + float64(10+b)*math.Sin(float64(x+shift)/3) + float64(9-4*b)*math.Cos(float64(y*y+shift))
		})
	}
	put(t, "a.tif", scene(0))
	put(t, "b.tif", scene(1))
	put(t, "whole.tif", scene(2))
	put(t, "c.tif", scene(2).Map(func(b, _, _ int, v float64) float64 { return v * float64(min(1, b)) }).WithNoData(0))
	wantBatch(t, [4]int{3, 0, 0, 0}, "--basis shared --gaps fill --components 2 --out-dir out a.tif b.tif c.tif")
	command(t, 0, "apply --components 2 --stats out/shared.stats.json whole.tif want.tif")
	wantSamePixels(t, "out/c.tif", reopen(t, "want.tif"), 0.05) // of scores that reach 40
}
