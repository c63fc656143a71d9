package focal

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pcraster/raster/pixel/pixeltest"
)

// shift gives each pixel the last band of the pixel so far away.
type shift[T Value] struct{ by image.Point }

func (s shift[T]) Margin() int  { return max(s.by.X, -s.by.X, s.by.Y, -s.by.Y) }
func (shift[T]) Outputs() int   { return 1 }
func (shift[T]) WorkBytes() int { return 0 }

func (s shift[T]) NewWorker() func(dst, src *Block[T]) {
	return func(dst, src *Block[T]) {
		for y := range dst.Window.Dy() {
			copy(dst.Row(0, y), src.Plane(src.Bands - 1)[src.Index(s.by.X, y+s.by.Y):])
		}
	}
}

// scene has scattered invalid pixels, and rows of them that fill whole windows.
func scene(size image.Point, bands int) *pixeltest.Image {
	rng, m := rand.New(rand.NewPCG(1, 2)), pixeltest.New(size, bands)
	for i := range m.Planes[0] {
		if y := i / size.X; rng.IntN(10) > 0 && (y < 16 || y >= 32) {
			for _, plane := range m.Planes {
				plane[i] = float64(1 + rng.IntN(255))
			}
		}
	}
	return m
}

func checkShifts[T Value](t *testing.T, size, window image.Point, bands int) {
	in := scene(size, bands)
	spool := NewSpool[T](pixeltest.Scratch(t), size, window, bands)
	pixeltest.Drain(t, in.Source(window), spool)
	for _, by := range []image.Point{{3, -2}, {-20, 20}} {
		for i, got := range pixeltest.Collect(t, spool.Through(shift[T]{by}), 1).Planes[0] {
			if want := in.At(bands-1, i%size.X+by.X, i/size.X+by.Y); !pixeltest.Same(got, want) {
				t.Fatalf("%v in windows of %v, shifted by %v: pixel %d is %v, want %v", size, window, by, i, got, want)
			}
		}
	}
	for b, plane := range pixeltest.Collect(t, spool.Strips(6), bands).Planes {
		if !slices.EqualFunc(plane, in.Planes[b], pixeltest.Same) {
			t.Fatalf("%v in windows of %v: the strips of band %d differ from the input", size, window, b)
		}
	}
}

func TestAnOperationSeesTheSameNeighboursInAnyWindows(t *testing.T) {
	checkShifts[uint8](t, image.Pt(530, 70), image.Pt(530, 7), 1)
	checkShifts[uint16](t, image.Pt(40, 530), image.Pt(16, 16), 2)
	checkShifts[float32](t, image.Pt(530, 50), image.Pt(48, 16), 3)
	checkShifts[float32](t, image.Pt(270, 40), image.Pt(270, 1), 40)
	checkShifts[float32](t, image.Pt(1, 1), image.Pt(1, 1), 1)
}

func TestInfinitiesAndZeroAreValidFloats(t *testing.T) {
	in := &pixeltest.Image{Size: image.Pt(3, 1), Planes: [][]float64{{math.Inf(-1), 0, math.Inf(1)}}}
	spool := NewSpool[float32](pixeltest.Scratch(t), in.Size, in.Size, 1)
	pixeltest.Drain(t, in.Source(in.Size), spool)
	if got := pixeltest.Collect(t, spool.Strips(1), 1).Planes[0]; !slices.Equal(got, in.Planes[0]) {
		t.Errorf("got %v", got)
	}
}

func TestAFailedScratchFileFailsTheScan(t *testing.T) {
	in, file := scene(image.Pt(8, 8), 1), pixeltest.Scratch(t)
	spool := NewSpool[uint8](file, in.Size, in.Size, 1)
	if err := spool.Strips(2).Drain(in); err == nil || !strings.Contains(err.Error(), "cannot read a scratch file") {
		t.Errorf("reading an empty file gave %v", err)
	}
	_ = file.Close()
	if err := in.Source(in.Size).Drain(spool); err == nil || !strings.Contains(err.Error(), "cannot write a scratch file") {
		t.Errorf("writing a closed file gave %v", err)
	}
}
