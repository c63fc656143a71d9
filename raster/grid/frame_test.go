package grid

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/note"
	"pcraster/raster/pixel"
)

func frameOf(request Request, grids ...Grid) (*Frame, error) {
	var inputs []*Input
	for i, g := range grids {
		inputs = append(inputs, &Input{fmt.Sprint("input ", i+1), g})
	}
	return NewFrame(inputs, request, new(note.List))
}

func TestFramesTakeTheCommonExtent(t *testing.T) {
	fine, coarse := utm(0, 0, 10, 60, 60), utm(100, 200, 20, 30, 30)
	box := &Box{West: 500015, South: 3999900, East: 500050, North: 3999975}
	for name, c := range map[string]struct {
		request Request
		inputs  []Grid
		want    Grid
	}{
		"the finest":                {Request{}, []Grid{coarse, fine}, utm(100, 200, 10, 50, 40)},
		"the coarsest":              {Request{Resolution: Resolution{Coarsest: true}}, []Grid{fine, coarse}, utm(100, 200, 20, 25, 20)},
		"a size":                    {Request{Resolution: Resolution{Size: 50}}, []Grid{fine}, utm(0, 0, 50, 12, 12)},
		"a clipped window":          {Request{Window: image.Rect(50, 5, 70, 15)}, []Grid{fine}, utm(500, 50, 10, 10, 10)},
		"all that a box touches":    {Request{Box: box}, []Grid{fine}, utm(10, 20, 10, 4, 8)},
		"lost georeferencing":       {Request{}, []Grid{{Size: fine.Size}, fine}, fine},
		"digits lost in a header":   {Request{}, []Grid{fine, utm(0.05, 0, 10, 60, 60)}, fine},
		"a box in other longitudes": {Request{Box: &Box{West: -20, South: 0, East: -10, North: 5}}, []Grid{world(0)}, northUp("EPSG:4326", 340, 5, 1, 10, 5)},
	} {
		f, err := frameOf(c.request, c.inputs...)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if f.Grid.Size != c.want.Size || *f.Grid.Transform != *c.want.Transform {
			t.Errorf("%s: %v pixels at %v, want %v at %v", name, f.Grid.Size, *f.Grid.Transform, c.want.Size, *c.want.Transform)
		}
	}
}

func TestFramesThatCannotBeMade(t *testing.T) {
	scene := utm(0, 0, 10, 60, 60)
	for want, c := range map[string]struct {
		request Request
		inputs  []Grid
	}{
		"do not overlap":              {Request{}, []Grid{scene, utm(600, 0, 10, 60, 60)}},
		"share 10%":                   {Request{}, []Grid{scene, utm(540, 0, 10, 60, 60)}},
		"input 2 has no geotransform": {Request{}, []Grid{scene, {Size: image.Pt(9, 9)}}},
		"--window lies outside":       {Request{Window: image.Rect(60, 0, 70, 10)}, []Grid{scene}},
		"1000 times finer":            {Request{Resolution: Resolution{Size: 0.0001}}, []Grid{scene}},
		"both ends of the grid":       {Request{Box: &Box{West: -10, South: 0, East: 10, North: 5}}, []Grid{world(0)}},
	} {
		if _, err := frameOf(c.request, c.inputs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
}

func TestSourcesAreCopiedRepeatedOrWarped(t *testing.T) {
	f := must(frameOf(Request{Window: image.Rect(3, 5, 33, 35)}, utm(0, 0, 10, 60, 60)))
	for name, c := range map[string]struct {
		source Grid
		method gdal.Resampling
		want   Placement
	}{
		"the same lattice":      {utm(-20, 0, 10, 70, 70), gdal.Average, Placement{Shift: image.Pt(5, 5), Zoom: 1}},
		"twice as coarse":       {utm(0, 0, 20, 30, 30), "", Placement{Shift: image.Pt(3, 5), Zoom: 2}},
		"coarse, with a method": {utm(0, 0, 20, 30, 30), gdal.Average, Placement{Warped: true, Method: gdal.Average}},
		"half a pixel off":      {utm(5, 0, 10, 60, 60), "", Placement{Warped: true, Method: gdal.Nearest}},
		"finer":                 {utm(0, 0, 5, 120, 120), "", Placement{Warped: true, Method: gdal.Average}},
		"too small to cover":    {utm(0, 0, 10, 20, 20), "", Placement{Warped: true, Method: gdal.Nearest}},
	} {
		got := must(f.Place(&Input{Grid: c.source}, c.method))
		if got.Shift != c.want.Shift || got.Zoom != c.want.Zoom || got.Warped != c.want.Warped || got.Method != c.want.Method {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
	if _, err := f.Place(&Input{Grid: utm(9000, 0, 10, 60, 60)}, ""); !errors.Is(err, ErrNoOverlap) {
		t.Errorf("a distant source gives %v", err)
	}
}

func TestAGridAcrossTheSeamIsWarpedFromBothEnds(t *testing.T) {
	f := must(frameOf(Request{}, northUp("EPSG:4326", -10, 10, 1, 20, 20)))
	if got := must(f.Place(&Input{Grid: world(0)}, "")); len(got.From) != 2 || got.From[1].Transform[0] != -360 {
		t.Errorf("it is warped from %+v", got.From)
	}
}

func TestPolygonsHoldThePixelsWhoseCentresTheyCover(t *testing.T) {
	box := func(west, south, east, north float64) []gdal.Point {
		return []gdal.Point{pt(west, south), pt(east, south), pt(east, north), pt(west, north), pt(west, south)}
	}
	// Longitudes run from 0 to 360, and the polygon, which has a hole, lies at 5 to 1 degrees west.
	f := must(frameOf(Request{Window: image.Rect(354, 86, 360, 90)}, world(0)))
	polygon := gdal.Polygon{Rings: [][]gdal.Point{box(-5.2, 0.8, -1.3, 3.9), box(-4, 2, -3, 3)}}
	layer := &gdal.VectorLayer{CRS: f.Grid.CRS, Polygons: []gdal.Polygon{polygon}}
	shapes := must(f.Shapes(layer, func(int) float64 { return 7 }))
	want := []byte{
		0, 7, 7, 7, 7, 0,
		0, 7, 0, 7, 7, 0,
		0, 7, 7, 7, 7, 0,
		0, 0, 0, 0, 0, 0,
	}
	got := make([]byte, len(want))
	if err := shapes.Burn(got, f.Grid.Bounds(), pixel.Uint8); err != nil || !bytes.Equal(got, want) {
		t.Errorf("burned %v, want %v; the error is %v", got, want, err)
	}
}
