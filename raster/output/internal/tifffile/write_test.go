package tifffile

import (
	"bytes"
	"context"
	"image"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/tiff"

	"pcraster/raster/output/internal/tiles"
	"pcraster/raster/pixel"
)

// The files here are read by golang.org/x/image/tiff. Package output reads every kind back through GDAL.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// greyJob returns a job for a grey picture, and that picture.
func greyJob(t *testing.T) (Job, *image.Gray) {
	picture := image.NewGray(image.Rect(0, 0, 48, 37)) // that reader cannot skip a margin on the right
	for i := range picture.Pix {
		picture.Pix[i] = byte(i * i)
	}
	layout := tiles.Layout{
		Size: picture.Rect.Max, Tile: image.Pt(16, 16), Type: pixel.Uint8, Bands: 1, Overviews: 2,
		Encoding: tiles.Encoding{Codec: tiles.Deflate, Level: 1},
	}
	pyramid := tiles.New(layout, tiles.Resources{Workers: 1}, t.TempDir())
	t.Cleanup(pyramid.Close)
	check(t, pyramid.Put(picture.Rect, []tiles.Plane{{Values: picture.Pix, Stride: picture.Stride}}, tiles.Plane{}))
	check(t, pyramid.Finish(context.Background()))
	const deflate, blackIsZero = 8, 1
	tags := directory{
		tagWidth: short(48), tagLength: short(37), tagTileWidth: short(16), tagTileLength: short(16),
		tagBitsPerSample: short(8), tagCompression: short(deflate), tagPhotometric: short(blackIsZero),
		tagNoData: {2, []byte("0.00000000\x00")},
	}
	return Job{Tags: bigTIFF.header("", []directory{tags}), Tiles: pyramid, Threads: 2, Progress: func(int) {}}, picture
}

func TestAnotherReaderFindsThePixels(t *testing.T) {
	for _, isCOG := range []bool{false, true} {
		job, want := greyJob(t)
		job.COG = isCOG
		name := filepath.Join(t.TempDir(), "a.tif")
		check(t, job.Write(context.Background(), name))
		file, err := os.ReadFile(name)
		check(t, err)
		got, err := tiff.Decode(bytes.NewReader(file))
		check(t, err)
		if !bytes.Equal(got.(*image.Gray).Pix, want.Pix) {
			t.Errorf("the pixels differ (COG: %v)", isCOG)
		}
	}
}

func TestACOGHasItsSmallestOverviewFirstAndEachTileFramed(t *testing.T) {
	job, _ := greyJob(t)
	job.COG = true
	name := filepath.Join(t.TempDir(), "a.tif")
	check(t, job.Write(context.Background(), name))
	file, err := os.ReadFile(name)
	check(t, err)
	for level, count := range []int{3 * 3, 2 * 2, 1} { // from the file's end
		for index := count - 1; index >= 0; index-- {
			k := tiles.Key{Level: level, Index: index}
			tile := make([]byte, job.Tiles.Length(k))
			check(t, job.Tiles.Read(tile, k))
			framed := append(append(order.AppendUint32(nil, uint32(len(tile))), tile...), tile[len(tile)-4:]...)
			var isThere bool
			if file, isThere = bytes.CutSuffix(file, framed); !isThere {
				t.Fatalf("tile %v is not in its place", k)
			}
		}
	}
}

func TestAFileOfOver4GiBIsABigTIFF(t *testing.T) {
	layout := tiles.Layout{Size: image.Pt(1<<16, 1<<16), Tile: image.Pt(1024, 1024), Type: pixel.Uint8, Bands: 1}
	pyramid := tiles.New(layout, tiles.Resources{Workers: 1}, t.TempDir())
	defer pyramid.Close()
	blank := []tiles.Plane{{Values: make([]byte, layout.Size.X)}}
	check(t, pyramid.Put(image.Rectangle{Max: layout.Size}, blank, tiles.Plane{}))
	tags := directory{tagTileWidth: short(1024)}
	plan, err := newPlan(tags, pyramid, Options{})
	check(t, err)
	written, err := parse(plan.header)
	check(t, err)
	offsets := written[tagTileOffsets].values
	if last := order.Uint64(offsets[len(offsets)-8:]); last != uint64(len(plan.header))+1<<32-1<<20 {
		t.Errorf("the last tile is at %d, after a header of %d", last, len(plan.header))
	}
	if _, err := newPlan(tags, pyramid, Options{Classic: true}); err == nil {
		t.Error("a classic TIFF was planned")
	}
}

func TestTagsThatAreCutShortAreRefused(t *testing.T) {
	job, _ := greyJob(t)
	for length := range len(job.Tags) {
		if _, err := parse(job.Tags[:length]); err == nil {
			t.Fatalf("%d of %d bytes were accepted", length, len(job.Tags))
		}
	}
}
