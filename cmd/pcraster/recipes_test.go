package main

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

const side = 64

var plot = image.Rect(20, 20, 26, 26)

// derived makes a georeferenced raster of 30 m pixels, or as many times finer, with a product's band names.
func derived(fineness, bands int, value func(b, x, y int) float64) *synthetic.Raster {
	r, size := synthetic.New(side*fineness, side*fineness, bands, pixel.Float32, value), 30/float64(fineness)
	r.Location = synthetic.UTM33
	r.Location.Transform = &[6]float64{500000, size, 0, 4000000, 0, -size}
	for b := 0; b < bands && bands == 6; b++ {
		r.Bands[b].Description = []string{"blue", "green", "red", "nir", "swir1", "swir2"}[b]
	}
	return r
}

func distance(a, b *synthetic.Raster) (sum float64) {
	for i, band := range a.Bands {
		sum = math.Hypot(sum, floats.Distance(band.Values, b.Bands[i].Values, 2))
	}
	return sum
}

// runRecipes runs the sh blocks of a page: pcraster in this process, and other programs as they are.
func runRecipes(t *testing.T, page string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(page, -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			line, _, _ = strings.Cut(line, "#")
			if arguments, ours := strings.CutPrefix(line, "pcraster "); ours {
				command(t, 0, arguments)
			} else if line == "" {
				continue
			} else if out, err := exec.Command("sh", "-c", line).CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", line, err, out)
			}
		}
	}
}

// Each recipe must find what was planted in its scene, or come closer to the truth that the scene was made from.
func TestRecipes(t *testing.T) {
	if _, err := exec.LookPath("gdal_translate"); err != nil {
		t.Skip("a recipe needs gdal_translate, from Debian's gdal-bin")
	}
	page, err := os.ReadFile("../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	rng := rand.New(rand.NewPCG(1, 0))
	fine := derived(2, 6, func(b, x, y int) float64 {
		u, v, band := float64(x), float64(y), float64(b)
		return 2000 + (500+30*band)*(math.Sin(u/9)*math.Cos(v/7)+0.2*math.Sin(1.3*u+v)) + 60*(band-2)*math.Sin(v/23) + 15*(band-3)*(band-3)*math.Cos(u/31)
	})
	clean := derived(1, 6, func(b, x, y int) float64 {
		at := fine.Bands[b].Values[4*side*y+2*x:]
		return (at[0] + at[1] + at[2*side] + at[2*side+1]) / 4
	})
	value := func(b, x, y int) float64 { return clean.Bands[b].Values[y*side+x] }
	planted := func(area image.Rectangle, shifts ...float64) *synthetic.Raster {
		return derived(1, 6, func(b, x, y int) float64 {
			if image.Pt(x, y).In(area) {
				return value(b, x, y) + shifts[b]
			}
			return value(b, x, y) + rng.NormFloat64()
		})
	}
	altered := plot.Add(image.Pt(25, 10))
	put(t, "scene.tif", planted(altered, -20, 0, 20, 0, 20, -20))
	put(t, "later.tif", planted(plot, 0, 0, 0, 600, 0, 0))
	put(t, "pan.tif", derived(2, 1, func(_, x, y int) float64 { return fine.Bands[1].Values[2*side*y+x] / 7 }))
	for _, folder := range []string{"today", "2070"} {
		if err = os.Mkdir(folder, 0o755); err != nil {
			t.Fatal(err)
		}
		for b, name := range []string{"bio1", "bio12", "bio4"} {
			put(t, folder+"/"+name+".tif", derived(1, 1, func(_, x, y int) float64 { return value(2*b, x, y) }))
		}
	}
	runRecipes(t, string(page))
	if moved := distance(reopen(t, "2070-pc.tif"), reopen(t, "today-pc.tif")); moved != 0 {
		t.Errorf("the same climate has scores that differ by %v", moved)
	}

	for name, area := range map[string]image.Rectangle{"hydroxyl.tif": altered, "iron-oxide.tif": altered, "nir-change.tif": plot} {
		values, centre := reopen(t, name).Bands[0].Values, area.Min.Add(area.Max).Div(2)
		if mean, deviation := stat.MeanStdDev(values, nil); values[centre.Y*side+centre.X] < mean+3*deviation {
			t.Errorf("%s does not show the planted area as bright", name)
		}
	}
	blocky := derived(2, 3, func(b, x, y int) float64 { return value(b, x/2, y/2) })
	if after, before := distance(reopen(t, "sharp.tif"), fine), distance(blocky, fine); !(after < before/2) {
		t.Errorf("sharpening took the error from %v to %v", before, after)
	}
}

func TestOptionsThatContradictEachOtherExitWithTwo(t *testing.T) {
	wantUsageErrors(t, map[string]string{
		"--method svd in.tif o.tif":                         "--method",
		"--gaps keep in.tif o.tif":                          "--gaps",
		"--method mnf --matrix correlation in.tif o.tif":    "--matrix",
		"fit --noise-mask in.tif in.tif o.json":             "--method mnf",
		"merge --gaps fill a.json o.json":                   "does not apply",
		"anomaly --score z in.tif o.tif":                    "--score",
		"anomaly --score residual in.tif o.tif":             "--components",
		"anomaly --components 3 in.tif o.tif":               "--score residual",
		"anomaly --score rx --target t.csv in.tif o.tif":    "not both",
		"stretch --clip 50 in.tif o.tif":                    "--clip",
		"stretch --stats s.json --bands 1-3 in.tif out.tif": "the file decides",
	})
}
