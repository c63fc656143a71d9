package main

import (
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// The tests of package pipeline hold each method to an independent calculation.
// These hold every other way of running it to the plain command's result.

// family is each method as its command and flags, as the command that uses its saved statistics, and as the flags of their fit.
var family = []struct{ name, own, saved, fit, ending, title string }{
	{"mnf", "--method mnf --components 2", "apply --components 2", "--method mnf", "", "Minimum noise fraction"},
	{"ica", "--method ica --components 2", "apply --components 2", "--method ica --components 2", "", "Independent components"},
	{"robust", "--robust --components 2", "apply --components 2", "--robust", "", "Principal components"},
	{"eof", "--method eof --gaps fill --components 2", "apply --components 2", "--method eof --gaps fill", "", "Empirical orthogonal"},
	{"kernel", "--method kernel --gamma 1e-4 --pick 1-2", "apply --pick 1-2", "--method kernel --gamma 1e-4", "", "Kernel principal"},
	{"gaps", "--gaps fill --components 2", "apply --components 2", "--gaps fill", "", "Principal components"},
	{"stretch", "stretch", "stretch", "", ".stretch", "Decorrelation stretch"},
	{"rx", "anomaly --gaps fill", "anomaly", "--gaps fill", ".anomaly", "Anomalies"},
	{"residual", "anomaly --score residual --method mnf --components 2", "anomaly --score residual", "--method mnf --components 2", ".anomaly", "Anomalies"},
	{"targets", "anomaly --target t.csv --target t.csv --pick 1-2", "anomaly --target t.csv --target t.csv --pick 1-2", "", ".anomaly", "Target scores"},
	{"target", "anomaly --target t.csv --uncentered", "anomaly --target t.csv --uncentered", "", ".anomaly", "Target scores"},
}

// holed makes one band nodata in about a third of the pixels.
func holed(r *synthetic.Raster) *synthetic.Raster {
	return r.Map(func(b, x, y int, v float64) float64 {
		if (x/5+y/4)%13 == b {
			return 0
		}
		return v
	}).WithNoData(0)
}

// withFamilyInputs moves to a folder with a.tif and b.tif, which have gaps, a target, and a mask that hides the first five columns.
func withFamilyInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "a.tif", holed(chip(1)))
	put(t, "b.tif", holed(chip(2)))
	put(t, "mask.tif", synthetic.New(45, 31, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(min(1, x/5)) }))
	noError(t, os.WriteFile("t.csv", []byte("30\n60\n45\n50\n"), 0o666))
}

func readPNG(t *testing.T, name string) image.Image {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(string(bytesOf(t, name))))
	noError(t, err)
	return picture
}

func TestEveryMethodWithMasksSavedStatisticsAndReports(t *testing.T) {
	withFamilyInputs(t)
	for _, m := range family {
		t.Run(m.name, func(t *testing.T) {
			const shown = " --overwrite --mask mask.tif --report r.csv --preview r.png a.tif "
			command(t, 0, "fit --overwrite --mask mask.tif a.tif fit.json "+m.fit)
			var tables []string
			for _, line := range []string{m.own + shown + "own.tif", m.saved + " --stats fit.json --report r.html" + shown + "saved.tif"} {
				command(t, 0, line)
				tables = append(tables, strings.SplitN(string(bytesOf(t, "r.csv")), "\n", 3)[1])
				preview := readPNG(t, "r.png")
				for i, v := range reopen(t, line[strings.LastIndex(line, " ")+1:]).Bands[0].Values {
					x, y := i%45, i/45
					hidden := x < 5 || (x/5+y/4)%13 < 4 && !strings.Contains(m.fit, "fill")
					if _, _, _, alpha := preview.At(x, y).RGBA(); math.IsNaN(v) != hidden || (alpha == 0) != hidden {
						t.Fatalf("%s: the pixel at %d, %d is %v, with an alpha of %d", line, x, y, v, alpha)
					}
				}
			}
			if page := string(bytesOf(t, "r.html")); !strings.Contains(page, "<h1>"+m.title) || !strings.Contains(page, "<img") {
				t.Error("the page lacks its title or its pictures")
			}
			if wantSamePixels(t, "saved.tif", reopen(t, "own.tif"), 1e-4); tables[0] != tables[1] {
				t.Errorf("the reports differ: %q", tables)
			}
			// A fit mask gives the same statistics, and hides nothing.
			command(t, 0, m.own+" --overwrite --fit-mask mask.tif a.tif own.tif")
			command(t, 0, m.saved+" --overwrite --stats fit.json a.tif saved.tif")
			wantSamePixels(t, "saved.tif", reopen(t, "own.tif"), 1e-4)
		})
	}
}

func TestEveryMethodInEveryKindOfBatch(t *testing.T) {
	withFamilyInputs(t)
	for _, m := range family {
		t.Run(m.name, func(t *testing.T) {
			const masked = " --mask mask.tif "
			run := func(kind, flags string, want [4]int) (output string) {
				wantBatch(t, want, fmt.Sprint(strings.TrimPrefix(flags, "apply"), " --out-dir ", m.name, kind, masked, "--report .txt --preview .png a.tif b.tif"))
				return m.name + kind + "/b" + m.ending + ".tif"
			}
			wantAsAlone(t, run("each", m.own, [4]int{2, 0, 0, 0}), m.own+masked+"b.tif")
			run("each", m.own, [4]int{0, 2, 0, 0})

			shared, basis := run("shared", m.own+" --basis shared", [4]int{2, 0, 0, 0}), " --stats "+m.name+"shared/shared.stats.json"
			wantAsAlone(t, shared, m.saved+basis+masked+"--preview alone.png b.tif")
			run("shared", m.own+" --basis shared", [4]int{0, 2, 0, 0})

			run("saved", m.saved+basis+" --shard 1/2", [4]int{1, 0, 0, 0})
			wantSamePixels(t, run("saved", m.saved+basis+" --shard 2/2", [4]int{1, 0, 0, 0}), reopen(t, shared), 0)
			run("saved", m.saved+basis, [4]int{0, 2, 0, 0})
			for _, kind := range []string{"shared", "saved"} {
				if !slices.Equal(bytesOf(t, m.name+kind+"/b.png"), bytesOf(t, "alone.png")) || !slices.Equal(bytesOf(t, m.name+kind+"/b.txt"), bytesOf(t, m.name+"shared/shared.txt")) {
					t.Errorf("the %s batch's preview is not the scene's, or its tables are not the basis's", kind)
				}
			}
		})
	}
}

func TestBatchRedoesAStretchOrAnomalyThatChanged(t *testing.T) {
	withFamilyInputs(t)
	done, skipped := [4]int{1, 0, 0, 0}, [4]int{0, 1, 0, 0}
	const line, target = " --out-dir out a.tif", "anomaly --target t.csv"
	for _, flags := range []string{"", "stretch --bands 1-3", "stretch --bands 1-3 --clip 0", "stretch --bands 1-3 --clip 5", "anomaly", target} {
		wantBatch(t, done, flags+line)
		wantBatch(t, skipped, flags+line)
	}
	wantAsAlone(t, "out/a.tif", "a.tif")
	wantAsAlone(t, "out/a.stretch.tif", "stretch --bands 1-3 --clip 5 a.tif")
	noError(t, os.WriteFile("t.csv", []byte("30\n60\n45\n51\n"), 0o666))
	wantBatch(t, done, target+line)
	wantAsAlone(t, "out/a.anomaly.tif", target+" a.tif")

	for flags, code := range map[string]int{"anomaly --target gone.csv": 1, "anomaly --score residual": 2, "anomaly --components 2": 2, "stretch --clip 70": 2, "stretch --classes 3": 2} {
		command(t, code, "batch "+flags+" --basis shared --out-dir never a.tif b.tif")
	}
	command(t, 2, "batch stretch --stats s.json --bands 1-3 --out-dir never a.tif")
	if _, err := os.Stat("never"); err == nil {
		t.Error("a batch started that could not work")
	}
	noError(t, os.Rename("b.tif", "stretch"))
	wantBatch(t, done, "--out-dir named -- stretch")
	reopen(t, "named/stretch.tif")
}

func TestThePreviewOfAStretchIsItsPicture(t *testing.T) {
	withChips(t, "a.tif")
	command(t, 0, "stretch --bands 3,2,1 --clip 0 --preview p.png a.tif s.tif")
	preview, bands := readPNG(t, "p.png"), reopen(t, "s.tif").Bands
	for i := range bands[0].Values {
		r, g, b, _ := preview.At(i%45, i/45).RGBA()
		if got := []float64{float64(r >> 8), float64(g >> 8), float64(b >> 8)}; !slices.Equal(got, []float64{bands[0].Values[i], bands[1].Values[i], bands[2].Values[i]}) {
			t.Fatalf("pixel %d is %v in the preview", i, got)
		}
	}
}

func TestClassesFillGapsAsTheirSignaturesDid(t *testing.T) {
	withFamilyInputs(t)
	command(t, 0, "--gaps fill --components 2 --type float64 --classes 3 a.tif pc.tif")
	command(t, 0, "cluster --classes 3 pc.tif later.tif")
	command(t, 0, "cluster --gaps fill --classes 3 a.tif bands.tif")
	command(t, 0, "cluster --signatures bands.signatures.json a.tif again.tif")
	command(t, 0, "signatures create --gaps fill --training bands.tif a.tif trained.signatures.json")
	command(t, 0, "classify --signatures trained.signatures.json a.tif trained.tif")
	for stem, classes := range map[string]string{"pc": "pc.classes.tif", "later": "later.tif", "bands": "bands.tif", "again": "again.tif", "trained": "trained.tif"} {
		want, flags := reopen(t, classes), " --overwrite --signatures "+stem+".signatures.json a.tif "
		if slices.Contains(want.Bands[0].Values, 0) {
			t.Fatalf("%s has pixels without a class", classes)
		}
		command(t, 0, "classify"+flags+"c.tif")
		wantSamePixels(t, "c.tif", want, 0)
		wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir out --preview .png"+flags)
		wantSamePixels(t, "out/a.classes.tif", want, 0)
		readPNG(t, "out/a.png")
		command(t, 0, "classify --gaps drop"+flags+"c.tif")
		wantSamePixels(t, "c.tif", want.Map(func(_, x, y int, class float64) float64 { return class * float64(min(1, (x/5+y/4)%13/4)) }), 0)
	}
	command(t, 0, "cluster --classes 3 a.tif dropped.tif")
	command(t, 0, "signatures edit bands.signatures.json bands.gsg")
	if _, stderr := command(t, 1, "cluster --gaps fill --window 0,0,5,4 --signatures bands.gsg a.tif never.tif"); !strings.Contains(stderr, "band 1 has no valid pixel") {
		t.Error(stderr)
	}
	for _, name := range []string{"dropped.signatures.json", "bands.gsg"} {
		if _, stderr := command(t, 1, "classify --gaps fill --signatures "+name+" a.tif never.tif"); !strings.Contains(stderr, "fitted with --gaps fill") {
			t.Error(stderr)
		}
	}
}
