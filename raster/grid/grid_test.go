package grid

import (
	"image"
	"math"
	"strings"
	"testing"

	"pcraster/internal/gdal"
)

// All expected values are worked out by hand, unless a test says otherwise.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// northUp returns a grid of square pixels with its top left corner at west, north.
func northUp(crs string, west, north, pixel float64, width, height int) Grid {
	g := Grid{Size: image.Pt(width, height)}
	g.CRS, g.Transform = must(gdal.ParseCRS(crs)), &[6]float64{west, pixel, 0, north, 0, -pixel}
	return g
}

// utm returns a grid whose corner lies so many metres east and south of a fixed place.
func utm(east, south, pixel float64, width, height int) Grid {
	return northUp("EPSG:32633", 500000+east, 4000000-south, pixel, width, height)
}

func world(west float64) Grid { return northUp("EPSG:4326", west, 90, 1, 360, 180) }

func TestCropMovesAllGeoreferencing(t *testing.T) {
	g := utm(0, 0, 10, 100, 100)
	g.GCPs, g.RPC = []gdal.GCP{{Column: 5, Row: 50}}, gdal.Metadata{"SAMP_OFF=50 pixels", "LINE_OFF=50", "LAT_OFF=50"}
	got := g.Crop(image.Rect(3, 7, 13, 27))
	if got.Size != image.Pt(10, 20) || *got.Transform != *utm(30, 70, 10, 0, 0).Transform {
		t.Errorf("the crop has %v pixels at %v", got.Size, *got.Transform)
	}
	if got.GCPs[0] != (gdal.GCP{Column: 2, Row: 43}) || strings.Join(got.RPC, " ") != "SAMP_OFF=47 LINE_OFF=43 LAT_OFF=50" {
		t.Errorf("the crop has %v and %v", got.GCPs, got.RPC)
	}
	if g.GCPs[0].Row != 50 || g.RPC[1] != "LINE_OFF=50" {
		t.Errorf("the original now has %v and %v", g.GCPs, g.RPC)
	}
}

// The WGS 84 ellipsoid has a surface of 5.10065621724e14 square metres, by the formula for an oblate spheroid.
// The same ground in degrees is the independent figure. Mercator's y is a·ln(tan(45° + latitude/2)).
func TestWebMercatorHasAreasOnTheGround(t *testing.T) {
	const a = 6378137
	y := func(degrees float64) float64 { return a * math.Log(math.Tan(math.Pi/4+degrees*math.Pi/360)) }
	for _, name := range []string{"EPSG:3857", "ESRI:102100"} {
		g := Grid{Location: gdal.Location{CRS: must(gdal.ParseCRS(name)), Transform: &[6]float64{0, a * math.Pi / 180, 0, y(62), 0, y(61) - y(62)}}}
		if got, want := g.PixelArea()(0), world(-180).PixelArea()(90-62); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("%s: a square degree below 62 N has %g square metres, want %g", name, got, want)
		}
	}
}

func TestPixelAreasAddUpToTheEarth(t *testing.T) {
	area, total := world(-180).PixelArea(), 0.0
	for row := range 180 {
		total += 360 * area(row)
	}
	if math.Abs(total/5.10065621724e14-1) > 1e-9 {
		t.Errorf("the Earth has %g square metres", total)
	}
	if got := utm(0, 0, 30, 1, 1).PixelArea()(0); got != 900 {
		t.Errorf("a pixel of 30 m has %g square metres", got)
	}
}
