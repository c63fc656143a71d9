package main

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// asTheReader does what a page leaves to the shell, or to the reader, who fills in the survey.
var asTheReader = strings.NewReplacer("scenes/*.tif", "2024.tif", "--field reference", "--field name")

func TestTheCommandsOfEachPageRun(t *testing.T) {
	root, err := filepath.Abs("../..")
	stopOn(t, err)
	cube := smoothBands(60, 10)
	rng := rand.New(rand.NewPCG(1, 0))
	copyOf := func(r *synthetic.Raster) *synthetic.Raster {
		copied := r.Crop(image.Rectangle{Max: r.Size})
		copied.Location = r.Location
		return copied
	}
	noisy := copyOf(cube).Map(func(b, _, _ int, v float64) float64 { return v + float64(1+b%3/2*400)*rng.NormFloat64() })
	series := smoothBands(6, 3)
	cloudy := copyOf(series).Map(func(b, x, y int, v float64) float64 {
		if (x/5+y/4)%6 == b {
			return math.NaN()
		}
		return v
	})
	scene := synthetic.Landscape(side, side, synthetic.Multispectral, 1)
	later := copyOf(scene).Map(func(_, x, y int, v float64) float64 {
		if x > 50 && y > 50 {
			return v + float64(rng.IntN(2000))
		}
		return v + float64(rng.IntN(20))
	})

	for _, page := range []string{"classification", "training", "maps", "change", "methods", "reports"} {
		t.Run(page, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for name, r := range map[string]*synthetic.Raster{
				"scene": scene, "2020": scene, "2024": later, "2025": scene, "cube": noisy, "series": series, "cloudy": cloudy,
			} {
				put(t, name+".tif", r)
			}
			switch page {
			case "training":
				putFields(t, "fields.gpkg")
			case "maps":
				putFields(t, "district.gpkg")
				command(t, 0, "cluster --classes 3 2024.tif later-cover.tif")
			case "methods":
				putSpectrum(t, "tree.csv", cube, 100)
				putSpectrum(t, "soil.csv", cube, 900)
			}
			runRecipes(t, asTheReader.Replace(readPage(t, root, "docs/"+page+".md")))
			if page != "methods" {
				return
			}
			if after, before := distance(reopen(t, "denoised.tif"), cube), distance(noisy, cube); after > before/4 {
				t.Errorf("denoising took the error from %v to %v", before, after)
			}
			if miss := distance(reopen(t, "filled.tif"), series) / side; !(miss < 1) {
				t.Errorf("the filled values miss by %v", miss)
			}
		})
	}
}

// smoothBands mixes so many patterns.
func smoothBands(bands, patterns int) *synthetic.Raster {
	r := synthetic.New(side, side, bands, pixel.Float32, func(b, x, y int) float64 {
		sum := 2000.0
		for k := range patterns {
			weight := 300 * math.Cos(float64(k)*math.Pi*(float64(b)+0.5)/float64(bands))
			sum += weight * math.Sin(float64(x*(k+1))/9) * math.Cos(float64(y)/float64(k+3))
		}
		return sum
	})
	r.Location = synthetic.UTM33
	return r
}

func putSpectrum(t *testing.T, name string, r *synthetic.Raster, at int) {
	var text []byte
	for _, band := range r.Bands {
		text = fmt.Appendln(text, band.Values[at])
	}
	stopOn(t, os.WriteFile(name, text, 0o644))
}

// putFields writes six squares of 8 x 8 pixels, of two crops.
func putFields(t *testing.T, name string) {
	driver, _ := gdal.DriverNamed("GPKG")
	crop := gdal.Field{Name: "crop", Kind: gdal.TextField}
	spec := gdal.LayerSpec{Name: "fields", CRS: synthetic.UTM33.CRS, Fields: []gdal.Field{crop}}
	layer, err := driver.CreateLayer(name, spec, nil)
	stopOn(t, err)
	for i := range 6 {
		west, north := synthetic.UTM33.Transform[0]+float64(300*i), synthetic.UTM33.Transform[3]-1200
		east, south := west+240, north-240
		ring := []gdal.Point{{X: west, Y: north}, {X: west, Y: south}, {X: east, Y: south}, {X: east, Y: north}}
		ring = append(ring, ring[0])
		stopOn(t, layer.Add([]gdal.Feature{{Rings: [][]gdal.Point{ring}, Values: []string{[]string{"rye", "oats"}[i%2]}}}))
	}
	stopOn(t, layer.Close())
}
