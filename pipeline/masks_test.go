package pipeline_test

import (
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func maskOf(file string) raster.Mask { return raster.Mask{Overlay: raster.Overlay{File: file}} }

func masking(masks ...raster.Mask) pipeline.RotateJob { return viewing(raster.View{Masks: masks}) }

// ring gives a rectangle of 10 m pixels as GeoJSON in UTM zone 33 south.
func ring(r image.Rectangle) string {
	var points []string
	for _, p := range []image.Point{r.Min, {r.Max.X, r.Min.Y}, r.Max, {r.Min.X, r.Max.Y}, r.Min} {
		points = append(points, fmt.Sprintf("[%d,%d]", west+10*p.X, 1e7+north-10*p.Y))
	}
	return "[" + strings.Join(points, ",") + "]"
}

func feature(properties string, rings ...string) string {
	return `{"type":"Feature","properties":{` + properties + `},"geometry":{"type":"Polygon","coordinates":[` + strings.Join(rings, ",") + `]}}`
}

func savePolygons(t testing.TB, features ...string) string {
	name := temp(t, "areas.geojson")
	check(t, os.WriteFile(name, []byte(`{"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"EPSG:32733"}},"features":[`+strings.Join(features, ",")+`]}`), 0o600))
	return name
}

func TestMasks(t *testing.T) {
	r := at(t, synthetic.Correlated(620, 530, 4, pixel.Uint16, 1), 10, 0, 0)
	code := func(x, y int) int { return (x/3 + 5*(y/2)) % 12 }
	codes := func(w, h int, typ pixel.Type, gain int) *synthetic.Raster {
		return synthetic.New(w, h, 2, typ, func(b, x, y int) float64 { return float64(b * gain * code(x, y)) })
	}
	second := func(r *synthetic.Raster, m raster.Mask, options ...string) raster.Mask {
		m.File, m.Band = save(t, r, options...), 2
		return m
	}
	outer, inner := image.Rect(30, -900, 600, 520), image.Rect(200, 100, 530, 300)
	polygons := maskOf(savePolygons(t, feature("", ring(outer), ring(inner))))
	inPolygon := func(x, y int) bool { return image.Pt(x, y).In(outer) && !image.Pt(x, y).In(inner) }
	values := raster.Mask{Values: must(raster.ParseValues("3,8-10"))(t)}
	passes := func(c int) bool { return c != 3 && (c < 8 || c > 10) }
	files := []string{save(t, r), save(t, r, tiled("256")...)}
	for name, c := range map[string]struct {
		masks []raster.Mask
		valid func(x, y int) bool
	}{
		"nonzero, without georeferencing": {[]raster.Mask{second(codes(620, 530, pixel.Uint8, 1).WithNoData(5), raster.Mask{}, "COMPRESS=LZW")},
			func(x, y int) bool { return code(x, y) != 0 && code(x, y) != 5 }},
		"bits": {[]raster.Mask{second(at(t, codes(620, 530, pixel.Uint16, 256).WithNoData(0), 10, 0, 0), raster.Mask{Bits: must(raster.ParseBits("0,8,11"))(t)})},
			func(x, y int) bool { return code(x, y)&9 == 0 }},
		"values, coarser": {[]raster.Mask{second(at(t, codes(310, 265, pixel.Uint8, 1), 20, 0, 0), values, tiled("48")...)},
			func(x, y int) bool { return passes(code(x/2, y/2)) }},
		"values, finer and smaller": {[]raster.Mask{second(at(t, codes(900, 600, pixel.Float32, 1), 10.0/3, 100, 0), values)},
			func(x, y int) bool { return x >= 10 && x < 310 && y < 200 && passes(code(3*(x-10)+1, 3*y+1)) }},
		"polygons and a raster": {[]raster.Mask{polygons, second(codes(620, 530, pixel.Int16, 1), values)},
			func(x, y int) bool { return inPolygon(x, y) && passes(code(x, y)) }},
	} {
		t.Run(name, func(t *testing.T) {
			checkFit(t, rotate(t, masking(c.masks...), files[0]).Model, r, c.valid)
			job := masking(c.masks...)
			job.Rotation.Keep = transform.First(1)
			checkScores(t, rotate(t, job, files[1]), r, c.valid)
		})
	}
	t.Run("whole windows", func(t *testing.T) {
		corner := image.Rect(0, 0, 70, 90)
		result := rotate(t, masking(maskOf(savePolygons(t, feature("", ring(corner))))), files[1])
		checkScores(t, result, r, func(x, y int) bool { return image.Pt(x, y).In(corner) })
		if wantNote(t, result.Notes, "mask", "hides 322,300 pixels"); result.Pixels != (pixel.Census{Total: 328600, Valid: 6300, Masked: 322300}) {
			t.Fatalf("got %+v", result.Pixels)
		}
	})
	t.Run("for the fit only", func(t *testing.T) {
		polygons.FitOnly = true
		result := rotate(t, masking(polygons), files[1])
		checkFit(t, result.Model, r, inPolygon)
		checkScores(t, result, r, nil)
		wantNote(t, result.Notes, "fit-mask", "230,400 of 328,600")
	})
}

func TestMasksThatLeaveLittle(t *testing.T) {
	file := save(t, at(t, scene(3, pixel.Uint8), 10, 0, 0))
	zeros := func(east float64) raster.Mask {
		return maskOf(save(t, at(t, synthetic.New(width, height, 1, pixel.Uint8, func(_, _, _ int) float64 { return 0 }), 10, east, 0)))
	}
	fitOnly, highBit := zeros(0), zeros(0)
	fitOnly.FitOnly, highBit.Bits = true, 1<<8
	for phrase, m := range map[string]raster.Mask{
		"in.tif: it does not overlap the scene": zeros(5000), "hides all 4,731 pixels": zeros(0), "--fit-mask": fitOnly, "last bit is 7": highBit,
		"areas.geojson: it does not overlap": maskOf(savePolygons(t, feature("", ring(image.Rect(100, 0, 120, 9))))),
		"has no polygons":                    maskOf(savePolygons(t)), "does not exist": maskOf("absent.gpkg"),
	} {
		_, err := tryRotate(t, masking(m), file)
		wantError(t, err, phrase)
	}
	small := maskOf(savePolygons(t, feature("", ring(image.Rect(0, 0, 10, 10)))))
	wantNote(t, rotate(t, masking(small), file).Notes, "few-pixels", "areas.geojson hides 97.9%")

	job := masking(zeros(0))
	job.Output.File, job.Overwrite = job.Input.Masks[0].File, true
	_, err := tryRotate(t, job, file)
	wantError(t, err, "this run reads it")
}

// planeCopy is a sink for one thread that keeps the extra planes.
type planeCopy struct{ *synthetic.Raster }

func (p planeCopy) NewPart() pixel.Part          { return p }
func (p planeCopy) PartBytes(int, int) int       { return 0 }
func (p planeCopy) Commit(image.Rectangle) error { return nil }
func (p planeCopy) Add(c *pixel.Chunk) {
	for b, plane := range c.Extra {
		for i, v := range plane[:c.Len] {
			x, y := c.Window.Min.X+(c.Offset+i)%c.Window.Dx(), c.Window.Min.Y+(c.Offset+i)/c.Window.Dx()
			p.Bands[b].Values[y*p.Size.X+x] = v
		}
	}
}

func TestExtraPlanes(t *testing.T) {
	in := must(raster.Open(raster.View{}, save(t, at(t, scene(2, pixel.Uint8), 10, 0, 0))))(t)
	defer in.Close()
	water, crop := image.Rect(2, 3, 20, 30), image.Rect(15, 25, 70, 50)
	areas := savePolygons(t, feature(`"class":"water","id":0`, ring(water)), feature(`"class":"crop","id":7`, ring(crop)), feature(`"class":null`, ring(image.Rect(0, 0, 90, 90))))
	classes := at(t, synthetic.New(20, 40, 1, pixel.Uint8, func(_, x, y int) float64 { return float64((x + y) % 4) }).WithNoData(3), 20, 0, 0)
	for _, o := range []raster.Overlay{{File: areas, Attribute: "CLASS"}, {File: areas, Attribute: "id"}, {File: save(t, classes)}} {
		check(t, in.AddPlane(o))
	}
	wantError(t, in.AddPlane(raster.Overlay{File: areas, Attribute: "kind"}), `no attribute "kind"`, "class, id")
	if texts, numbers := in.LabelsOf(0).Names[1:], in.LabelsOf(1).Names[1:]; !slices.Equal(texts, []string{"crop", "water"}) || numbers[6] != "crop" {
		t.Fatalf("labels %v and %v", texts, numbers)
	}
	stack := must(in.Select(raster.Selection{Bands: []bands.Choice{{Index: 0}}}))(t)
	defer stack.Close()
	engine, got := &raster.Engine{Threads: 1}, scene(3, pixel.Float64)
	check(t, engine.Prepare(t.Context(), stack, raster.Needs{}))
	check(t, engine.Scan(t.Context(), stack, "", planeCopy{got}))
	samePixels(t, got, synthetic.New(width, height, 3, pixel.Float64, func(b, x, y int) float64 {
		switch p := image.Pt(x, y); {
		case b == 2 && x < 40 && (x/2+y/2)%4 != 3:
			return float64((x/2 + y/2) % 4)
		case b < 2 && p.In(crop):
			return []float64{1, 7}[b]
		case b < 2 && p.In(water):
			return []float64{2, 0}[b]
		}
		return math.NaN()
	}), 0)
}
