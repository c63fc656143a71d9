package fetch

import (
	"errors"
	"flag"
	"image"
	"testing"

	"pgregory.net/rapid"
)

// The writer and the exact sums rely on these bounds, whatever the blocks are.
func TestWindowsFitAndCanBeWrittenAsBlocks(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "5000")); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		size := image.Pt(rapid.IntRange(1, 300000).Draw(t, "width"), rapid.IntRange(1, 300000).Draw(t, "height"))
		block := image.Pt(min(size.X, rapid.IntRange(1, 2*size.X).Draw(t, "block width")), rapid.IntRange(1, size.Y).Draw(t, "block height"))
		most := rapid.IntRange(tileStep*tileStep, maxWindowPixels).Draw(t, "most")
		w := chooseWindow(size, block, rapid.IntRange(1, most).Draw(t, "preferred"), most)
		tiled := (w.X%tileStep == 0 || w.X == size.X) && (w.Y%tileStep == 0 || w.Y == size.Y)
		if w.X < 1 || w.Y < 1 || w.X > size.X || w.Y > size.Y || w.X*w.Y > most || !tiled && w.X != size.X {
			t.Fatalf("the window is %v", w)
		}
	})
}
