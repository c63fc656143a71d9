package fetch

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"pcraster/internal/cf"
	"pcraster/internal/synthetic"
	"pcraster/raster/grid"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// The cube is stored from the south, so its chunks start above the map, and the windows cut them both ways.
func TestAStagedCubeIsReadOnlyOnce(t *testing.T) {
	const width, height = 150, 110
	value := func(band, x, y int) float64 { return float64(band*20000 + y*width + x) }
	file := synthetic.NewArrays()
	axes := []cf.Dimension{{Name: "band", Size: 5}, file.AddAxis("y", height, 1000, 30), file.AddAxis("x", width, 1000, 30)}
	v := file.Add("v", pixel.Float64, axes, func(i []int) float64 { return value(i[0], i[2], height-1-i[1]) })
	v.Chunk = []int{3, 50, 70}
	for _, at := range []grid.Placement{{Zoom: 1, Shift: image.Pt(7, 9)}, {Zoom: 2, Shift: image.Pt(3, 1)}} {
		name := filepath.Join(t.TempDir(), "in.nc")
		check(t, file.Write(name, "netCDF", nil, "COMPRESS=DEFLATE"))
		var set source.Set
		cube, err := set.Open(name, name)
		check(t, err)
		p := NewPlan(grid.Grid{Size: image.Pt(width, height).Mul(at.Zoom).Sub(at.Shift)})
		read := p.AddRead(source.Band{Source: cube, Number: 2}, pixel.Float64, at)
		layers := map[int]*Layer{1: read.Add(2), 2: read.Add(3), 4: read.Add(5)}
		check(t, p.Finish(3, 16384)) // so large an output makes windows small
		p.Store.Allocate(int64(2*p.Store.WindowBytes), t.TempDir(), 0)
		if !p.Staged {
			t.Fatalf("the layout is %+v", p.Layout)
		}
		check(t, p.Stage(t.Context(), Staging{Decoders: 2, Counter: func(int) func() { return func() {} }}))
		check(t, os.Remove(name))
		for band, layer := range layers {
			visit(t, p, layer, func(x, y int, got float64) {
				if want := value(band, (x+at.Shift.X)/at.Zoom, (y+at.Shift.Y)/at.Zoom); got != want {
					t.Fatalf("at %+v, pixel %d, %d of band %d is %v, want %v", at, x, y, band+1, got, want)
				}
			})
		}
		p.Close()
	}
}
