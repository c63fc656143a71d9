package classmap

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"pcraster/raster/pixel/pixeltest"
)

func ofPixels(least float64) Cleaning { return Cleaning{Sieve: Size{least, true}.Sieve(nil, 0)} }

func TestSieveByHand(t *testing.T) {
	got := cleaned(t, drawn("11132222", "11452222", "........", "6.78.999"), ofPixels(3))
	// The 4 joins the five 1s, and the 3 and 5 the eight 2s. The 6 has no neighbour, and the 8 joins the earlier 7.
	wantSame(t, got, drawn("11122222", "11122222", "........", "6.77.999"))
}

func TestSieveWeighsRowsByTheirArea(t *testing.T) {
	area := func(row int) float64 { return []float64{100, 100, 250}[row] }
	got := cleaned(t, drawn("1122111", "1111111", "1133111"), Cleaning{Sieve: Size{Value: 500}.Sieve(area, 3)})
	wantSame(t, got, drawn("1111111", "1111111", "1133111"))
}

// sievedInMemory is the definition, by flood fill over the whole map.
func sievedInMemory(m *pixeltest.Image, least int) *pixeltest.Image {
	values, width := slices.Clone(m.Planes[0]), m.Size.X
	around := func(i int, visit func(j int)) {
		for _, j := range [...]int{i - width, i - 1, i + 1, i + width} {
			if j >= 0 && j < len(values) && (j/width == i/width || j%width == i%width) && !math.IsNaN(values[j]) {
				visit(j)
			}
		}
	}
	for changed := true; changed; {
		var members [][]int // patches are numbered in the order of their first pixels
		patchOf := slices.Repeat([]int{-1}, len(values))
		for start, v := range values {
			if patchOf[start] >= 0 || math.IsNaN(v) {
				continue
			}
			found := []int{start}
			patchOf[start] = len(members)
			for k := 0; k < len(found); k++ {
				around(found[k], func(j int) {
					if patchOf[j] < 0 && values[j] == v {
						patchOf[j], found = len(members), append(found, j)
					}
				})
			}
			members = append(members, found)
		}
		largest := make([]int, len(members))
		for p, own := range members {
			largest[p] = p
			for k := 0; k < len(own) && len(own) < least; k++ {
				around(own[k], func(j int) {
					q, best := patchOf[j], largest[p]
					if len(members[q]) > len(members[best]) || len(members[q]) == len(members[best]) && q < best {
						largest[p] = q
					}
				})
			}
		}
		changed = false
		for p, own := range members {
			for largest[p] != p {
				p, changed = largest[p], true
			}
			for _, i := range own {
				values[i] = values[members[p][0]]
			}
		}
	}
	return &pixeltest.Image{Size: m.Size, Planes: [][]float64{values}}
}

func TestSieveIsItsDefinitionAcrossTiles(t *testing.T) {
	for size, least := range map[image.Point]int{{1040, 24}: 40, {24, 1025}: 7, {520, 518}: 12} {
		m := speckled(size, 3, 2)
		wantSame(t, cleaned(t, m, ofPixels(float64(least))), sievedInMemory(m, least))
	}
}

func TestTheSieveFollowsTheMajority(t *testing.T) {
	m, both := speckled(image.Pt(60, 50), 5, 3), ofPixels(9)
	both.Majority = Majority{3, 5}
	wantSame(t, cleaned(t, m, both), sievedInMemory(commonest(m, 3, 5), 9))
}

// By hand: every pixel of a chessboard is a patch, and a tile of 40 x 30 has 40 + 29 of them on its top and left.
// Its other two borders lie beyond the grid. One class alone is a single patch.
func TestSieveSaysWhatItsPatchesWillTake(t *testing.T) {
	expected := func(rows ...string) (calls []int64) {
		c := ofPixels(3)
		c.Sieve.Expect = func(bytes int64) error {
			calls = append(calls, bytes)
			return nil
		}
		cleaned(t, drawn(slices.Repeat(rows, 15)...), c)
		return calls
	}
	plain := expected(strings.Repeat("11", 20), strings.Repeat("11", 20))
	speckled := expected(strings.Repeat("12", 20), strings.Repeat("21", 20))
	if len(plain) != 1 || len(speckled) != 1 || speckled[0]-plain[0] != (69-1)*nodeBytes {
		t.Errorf("it expects %v bytes for a chessboard, and %v for one class", speckled, plain)
	}
}
