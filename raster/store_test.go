package raster

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"pcraster/bands"
	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// canvas is a sink that puts the pixels of a scan where they belong.
type canvas struct{ *synthetic.Raster }

func (c canvas) NewPart() pixel.Part          { return c }
func (c canvas) PartBytes(int, int) int       { return 0 }
func (c canvas) Commit(image.Rectangle) error { return nil }

func (c canvas) Add(chunk *pixel.Chunk) {
	for row := range chunk.Rows() {
		for b, band := range c.Bands {
			copy(band.Values[row.At.Y*c.Size.X+row.At.X:], chunk.Plane(b)[row.Start:][:row.Len])
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stackOf(t *testing.T, files []string) *Stack { return stackIn(t, View{}, files) }

func stackIn(t *testing.T, view View, files []string) *Stack {
	in, err := Open(view, files...)
	check(t, err)
	t.Cleanup(in.Close)
	all, err := bands.Choose(in.Bands, bands.Selection{}, bands.Selection{})
	check(t, err)
	s, err := in.Select(Selection{Bands: all})
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

// fillDisk makes writes fail beyond the first 256 KiB of any file, which is less than a window, until the test ends.
func fillDisk(t *testing.T) {
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 256 << 10, Max: limit.Max}))
	t.Cleanup(func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) })
}

// The expected pixels are those that GDAL compressed. No memory is left for the store, so it has only its files.
func TestSourcesAreReadAgainWhenTheScratchHasNoRoom(t *testing.T) {
	want, folder := synthetic.Correlated(500, 400, 5, pixel.Float64, 1), t.TempDir()
	save := func(r *synthetic.Raster, name, driver string, options ...string) string {
		name = filepath.Join(folder, name)
		check(t, r.Write(name, driver, options...))
		return name
	}
	layouts := map[string][]string{"tiles": {save(want, "tiles.tif", "GTiff", "COMPRESS=LZW", "TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64")}}
	for b := range want.Bands {
		layouts["staged"] = append(layouts["staged"], save(want.Pick(b), fmt.Sprint(b, ".nc"), "netCDF", "FORMAT=NC4"))
	}
	for layout, files := range layouts {
		for _, room := range []string{"enough", "none at the start", "none later"} {
			t.Run(layout+", "+room, func(t *testing.T) {
				s, e := stackOf(t, files), &Engine{Threads: 1, Memory: 1, Scratch: t.TempDir()}
				if s.plan.Staged != (layout == "staged") || s.plan.Count() < 4 {
					t.Fatalf("the layout is %+v", s.plan.Layout)
				}
				needs := Needs{Rescans: true}
				switch room {
				case "none at the start":
					needs.Disk = 1 << 62
				case "none later":
					e.Progress = func(_ string, done, _ int) {
						if done == 1 {
							fillDisk(t)
						}
					}
				}
				check(t, e.Prepare(t.Context(), s, needs))
				for pass, scan := range []func(sink pixel.Sink) error{
					func(sink pixel.Sink) error { return e.Scan(t.Context(), s, "", sink) },
					func(sink pixel.Sink) error { return e.ScanLast(t.Context(), s, "", sink) },
				} {
					got := canvas{synthetic.New(want.Size.X, want.Size.Y, len(want.Bands), want.Type, func(int, int, int) float64 { return -1 })}
					check(t, scan(got))
					isKept := s.plan.Store.Get(s.plan.Count()-1, make([]byte, s.plan.Store.WindowBytes)) != nil
					if pass == 0 && (isKept != (room == "enough") || s.plan.Store.HoldsAll() == (room == "none at the start")) {
						t.Errorf("the store has files: %v; it kept the last window: %v", s.plan.Store.HoldsAll(), isKept)
					}
					for b, band := range got.Bands {
						if !slices.Equal(band.Values, want.Bands[b].Values) {
							t.Fatalf("scan %d has other values in band %d", pass+1, b+1)
						}
					}
				}
			})
		}
	}
}

// The expected pixels are those that GDAL compressed.
func TestBlocksLargerThanAWindowAreStagedWhole(t *testing.T) {
	want := synthetic.New(1100, 700, 5, pixel.Float64, func(band, x, y int) float64 { return float64(1 + band + 7*x + y*y) })
	for _, layout := range [][]string{
		{"BLOCKYSIZE=700", "PREDICTOR=3"},
		{"TILED=YES", "BLOCKXSIZE=1024", "BLOCKYSIZE=1024"},
		{"BLOCKYSIZE=690", "INTERLEAVE=BAND"},
	} {
		name := filepath.Join(t.TempDir(), "in.tif")
		check(t, want.Write(name, "GTiff", append(layout, "COMPRESS=ZSTD", "ZSTD_LEVEL=1")...))
		s, e := stackOf(t, []string{name}), &Engine{Threads: 2, Scratch: t.TempDir()}
		check(t, e.Prepare(t.Context(), s, Needs{}))
		got := canvas{synthetic.New(want.Size.X, want.Size.Y, len(want.Bands), want.Type, func(int, int, int) float64 { return -1 })}
		check(t, e.ScanLast(t.Context(), s, "", got))
		for b, band := range got.Bands {
			if !s.plan.Staged || !slices.Equal(band.Values, want.Bands[b].Values) {
				t.Errorf("%v, staged %v: band %d has other values", layout, s.plan.Staged, b+1)
			}
		}
	}
}
