package stats

import (
	"image"
	"math"
	"testing"

	"pgregory.net/rapid"

	"pcraster/raster/pixel"
)

// placeCode maps a column and a row to one number.
type placeCode struct{}

func (placeCode) Outputs() int { return 1 }

func (placeCode) Apply(dst, src *pixel.Chunk) {
	for i, x := range src.Plane(0) {
		dst.Values[i] = 1000*src.Plane(1)[i] + x
	}
}

func TestThumbnailKeepsThePixelsUnderItsCentres(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.IntRange(1, 90)
		grid, window := image.Pt(side.Draw(t, "width"), side.Draw(t, "height")), image.Pt(side.Draw(t, "columns"), side.Draw(t, "rows"))
		pixels, valid := rapid.IntRange(100, 9000).Draw(t, "pixels"), func(p image.Point) bool { return (p.X+2*p.Y)%7 != 0 }
		direct, source := NewMappedThumbnail(grid, pixels, placeCode{}), NewThumbnail(grid, pixels, 2, pixel.Uint8)
		scanPlaces(pixel.Tee{direct, source}, grid, window, valid)
		later := NewMappedThumbnail(source.Size(), 1<<20, placeCode{})
		source.Scan(later)

		for _, p := range []Picture{direct.Pictures()[0], later.Pictures()[0]} {
			if len(p.Values) != max(1, p.Size.X*p.Size.Y) || len(p.Values) > pixels || p.Size.X > grid.X || p.Size.Y > grid.Y || pixels >= 8100 && p.Size != grid {
				t.Fatalf("%v pixels of %v, for at most %d", p.Size, grid, pixels)
			}
			for i, got := range p.Values {
				x := int((float64(i%p.Size.X)+0.5)*float64(grid.X)/float64(p.Size.X) + 1e-9)
				y := int((float64(i/p.Size.X)+0.5)*float64(grid.Y)/float64(p.Size.Y) + 1e-9)
				if isValid := valid(image.Pt(x, y)); isValid && got != float32(1000*y+x) || !isValid && !math.IsNaN(float64(got)) {
					t.Fatalf("pixel %d is %v, want that of column %d, row %d", i, got, x, y)
				}
			}
		}
	})
}
