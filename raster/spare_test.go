package raster

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

func blankLike(r *synthetic.Raster) canvas {
	return canvas{synthetic.New(r.Size.X, r.Size.Y, len(r.Bands), r.Type, func(int, int, int) float64 { return -1 })}
}

// The last tile of each file is damaged, so a scan succeeds only if that is never decoded.
func TestHiddenBlocksAreNeverDecoded(t *testing.T) {
	const side = 512
	want, folder := synthetic.Correlated(2*side, side, 2, pixel.Float64, 1), t.TempDir()
	save := func(r *synthetic.Raster, name string, options ...string) string {
		name = filepath.Join(folder, name)
		check(t, r.Write(name, "GTiff", options...))
		return name
	}
	damaged := func(band int) string {
		name := save(want.Pick(band), fmt.Sprint(band, ".tif"), "COMPRESS=DEFLATE", "ZLEVEL=1",
			"TILED=YES", fmt.Sprint("BLOCKXSIZE=", side), fmt.Sprint("BLOCKYSIZE=", side))
		dataset, err := gdal.Open(name, nil)
		check(t, err)
		offset, _ := dataset.Band(1).BlockPlace(image.Pt(1, 0))
		check(t, dataset.Close())
		content, err := os.ReadFile(name)
		check(t, err)
		clear(content[offset:][:64])
		check(t, os.WriteFile(name, content, 0o600))
		return name
	}
	left := synthetic.New(2*side, side, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(1 - x/side) })
	masks := []string{save(left, "flat.tif"), save(left, "compressed.tif", "COMPRESS=LZW")}
	files := []string{damaged(0), damaged(1)}
	for _, isStaged := range []bool{false, true} {
		for _, mask := range masks {
			s := stackIn(t, View{Masks: []Mask{{Overlay: Overlay{File: mask}}}}, files)
			s.plan.Staged = isStaged
			e, got := &Engine{Threads: 2, Scratch: t.TempDir()}, blankLike(want)
			check(t, e.Prepare(t.Context(), s, Needs{}))
			check(t, e.Scan(t.Context(), s, "", got))
			shown := image.Rect(0, 0, side, side)
			if !slices.Equal(got.Crop(shown).Bands[1].Values, want.Crop(shown).Bands[1].Values) {
				t.Errorf("staged %v, %s: other values are shown", isStaged, mask)
			}
			if c := s.Census(); c.Masked != side*side || c.Valid != side*side || s.Masks()[0].Hidden != side*side {
				t.Errorf("staged %v, %s: the census is %+v", isStaged, mask, c)
			}
		}
	}
	s, e := stackOf(t, files), &Engine{Threads: 1}
	if err := e.Prepare(t.Context(), s, Needs{}); err == nil && e.Scan(t.Context(), s, "", blankLike(want)) == nil {
		t.Error("without a mask, the damage went unnoticed")
	}
}

func TestAPackedFileIsReadInPlaceWhenTheScratchHasNoRoom(t *testing.T) {
	want, name := synthetic.Correlated(300, 200, 3, pixel.Float64, 1), filepath.Join(t.TempDir(), "in.tif.gz")
	check(t, want.Write(name, "GTiff"))
	plain, err := os.ReadFile(name)
	check(t, err)
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = zipper.Write(plain) // a buffer cannot fail
	check(t, zipper.Close())
	check(t, os.WriteFile(name, packed.Bytes(), 0o600))
	for _, room := range []string{"enough", "none at the start", "none later"} {
		t.Run(room, func(t *testing.T) {
			s, e, needs := stackOf(t, []string{name}), &Engine{Threads: 2, Scratch: t.TempDir()}, Needs{}
			switch room {
			case "none at the start":
				needs.Disk = 1 << 62
			case "none later":
				fillDisk(t)
			}
			got := blankLike(want)
			check(t, e.Prepare(t.Context(), s, needs))
			check(t, e.Scan(t.Context(), s, "", got))
			if source := s.members[0].source; (source.ReadName() != source.Name) != (room == "enough") {
				t.Errorf("it is read as %s", source.ReadName())
			}
			if !slices.Equal(got.Bands[2].Values, want.Bands[2].Values) {
				t.Error("the values differ")
			}
			if left, _ := os.ReadDir(e.Scratch); len(left) > 0 {
				t.Errorf("the scratch folder shows %v", left)
			}
		})
	}
}
