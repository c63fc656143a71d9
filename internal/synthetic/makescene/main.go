// Command makescene writes a synthetic landscape as a GeoTIFF.
package main

import (
	"flag"
	"log"

	"pcraster/internal/synthetic"
)

func main() {
	width, height := flag.Int("width", 720, "in pixels"), flag.Int("height", 480, "in pixels")
	bands := flag.Int("bands", 6, "other than 6, they run from 400 to 2450 nm")
	seed := flag.Uint64("seed", 3, "another gives another landscape")
	flag.Parse()
	if flag.NArg() != 1 || *bands < 2 || *width < 1 || *height < 1 {
		log.Fatal("usage: makescene [flags] OUT.tif, with at least 2 bands and 1 pixel")
	}
	wavelengths := synthetic.Multispectral
	if *bands != len(wavelengths) {
		wavelengths = make([]float64, *bands)
		for b := range wavelengths {
			wavelengths[b] = 400 + 2050*float64(b)/float64(*bands-1)
		}
	}
	scene := synthetic.Landscape(*width, *height, wavelengths, *seed)
	if err := scene.Write(flag.Arg(0), "GTiff", "COMPRESS=DEFLATE", "PREDICTOR=2"); err != nil {
		log.Fatal(err)
	}
}
