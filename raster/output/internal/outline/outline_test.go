package outline

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

func trace(rows [][]uint16) (patches []Patch) {
	t := Tracer{NoData: 0}
	for _, row := range rows {
		patches = append(patches, t.Add(row)...)
	}
	return append(patches, t.Finish()...)
}

// The expected rings are drawn by hand.
func TestAHoleThatTouchesTheOutsideIsARingOfItsOwn(t *testing.T) {
	got := trace([][]uint16{{1, 1, 1}, {1, 0, 1}, {1, 1, 0}})[0].Rings
	want := [][]image.Point{
		{{3, 0}, {0, 0}, {0, 3}, {2, 3}, {2, 2}, {3, 2}, {3, 0}},
		{{1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}},
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// holds counts the ring's vertical edges to the left of a pixel.
func holds(ring []image.Point, p image.Point) (isInside bool) {
	for i, a := range ring[1:] {
		if b := ring[i]; a.X <= p.X && min(a.Y, b.Y) <= p.Y && p.Y < max(a.Y, b.Y) {
			isInside = !isInside
		}
	}
	return isInside
}

func flood(rows [][]uint16, p image.Point, value uint16, found map[image.Point]bool) map[image.Point]bool {
	if p.In(image.Rect(0, 0, len(rows[0]), len(rows))) && rows[p.Y][p.X] == value && !found[p] {
		found[p] = true
		for _, step := range []image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			flood(rows, p.Add(step), value, found)
		}
	}
	return found
}

// The expected patches are those of a flood fill.
func TestRingsEncloseJustTheirPatches(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rows, width, left := make([][]uint16, 1+rng.IntN(14)), 1+rng.IntN(14), 0
		for y := range rows {
			for range width {
				value := []uint16{0, 1, 1, 1, 1, 2}[rng.IntN(6)]
				rows[y], left = append(rows[y], value), left+int(min(value, 1))
			}
		}
		for _, patch := range trace(rows) {
			want := flood(rows, patch.Rings[0][1], patch.Value, map[image.Point]bool{})
			left -= len(want)
			for i := range width * len(rows) {
				p := image.Pt(i%width, i/width)
				inHole := slices.ContainsFunc(patch.Rings[1:], func(ring []image.Point) bool { return holds(ring, p) })
				if (holds(patch.Rings[0], p) && !inHole) != want[p] {
					t.Fatalf("in %v, %v is wrong about %v", rows, patch, p)
				}
			}
			for _, ring := range patch.Rings {
				for i, p := range ring[1:] {
					if slices.Contains(ring[i+2:], p) {
						t.Fatalf("in %v, the ring %v touches itself", rows, ring)
					}
				}
			}
		}
		if left != 0 {
			t.Fatalf("the patches of %v are %d pixels short", rows, left)
		}
	}
}
