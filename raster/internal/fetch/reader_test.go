package fetch

import (
	"image"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/kernel"
	"pcraster/internal/synthetic"
	"pcraster/raster/grid"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// Every value tells its band and place, so the expected ones follow from the placement by hand.
func TestReadersFindEachValueHoweverItIsStored(t *testing.T) {
	value := func(band, x, y int) float64 { return float64(band*20000 + y*128 + x) }
	scene := synthetic.New(120, 100, 3, pixel.Uint16, value)
	for _, options := range []string{
		"ENVI INTERLEAVE=BIP", "ENVI INTERLEAVE=BIL", "GTiff COMPRESS=PACKBITS INTERLEAVE=BAND",
		"GTiff COMPRESS=LZW TILED=YES BLOCKXSIZE=32 BLOCKYSIZE=48",
	} {
		name, words := filepath.Join(t.TempDir(), "in.img"), strings.Fields(options)
		var set source.Set
		defer set.Close()
		check(t, scene.Write(name, words[0], words[1:]...))
		file, err := set.Open(name, options)
		check(t, err)
		for _, at := range []grid.Placement{{Zoom: 1, Shift: image.Pt(7, 9)}, {Zoom: 3, Shift: image.Pt(4, 2)}} {
			for _, staged := range []bool{false, true} {
				p := NewPlan(grid.Grid{Size: scene.Size.Mul(at.Zoom).Sub(at.Shift)})
				layer := p.AddRead(source.Band{Source: file, Number: 3}, pixel.Uint16, at).Add(3)
				check(t, p.Finish(1, 4096)) // so large an output makes windows small
				if staged {
					p.Store.Allocate(1<<30, "", 0)
					check(t, p.Stage(t.Context(), Staging{Decoders: 2, Counter: func(int) func() { return func() {} }}))
				}
				visit(t, p, layer, func(x, y int, got float64) {
					if want := value(2, (x+at.Shift.X)/at.Zoom, (y+at.Shift.Y)/at.Zoom); got != want {
						t.Fatalf("%s at %+v, staged %v: pixel %d, %d is %v, want %v", options, at, staged, x, y, got, want)
					}
				})
				p.Close()
			}
		}
	}
}

// visit reads a layer row by row.
func visit(t *testing.T, p *Plan, l *Layer, found func(x, y int, value float64)) {
	if p.Count() < 2 {
		t.Fatalf("the layout is %+v", p.Layout)
	}
	r, values := p.Reader(0), kernel.Aligned[float64](p.Chunk)
	for index := range p.Count() {
		window := p.Bounds(index)
		_, _, err := r.Decode(index, func(image.Rectangle) bool { return false })
		check(t, err)
		for y := window.Min.Y; y < window.Max.Y; y++ {
			check(t, r.Slice(image.Rect(window.Min.X, y, window.Max.X, y+1)))
			r.Seek((y-window.Min.Y)*window.Dx(), window.Dx())
			r.Unpack(values, l)
			for i, v := range values[:window.Dx()] {
				found(window.Min.X+i, y, v)
			}
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
