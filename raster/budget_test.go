package raster

import (
	"image"
	"testing"

	"pcraster/raster/internal/fetch"
	"pcraster/raster/pixel"
)

// plain is a job of 2 threads in 256 MiB, on a flat file with 100 windows of 256 x 256 pixels.
func plain(bands int) demand {
	layout := fetch.Layout{Windows: pixel.Windows{Size: image.Pt(2560, 2560), Window: image.Pt(256, 256)}, Chunk: 1024}
	return demand{
		Layout: layout, Cost: fetch.Cost{Buffers: mebibyte},
		budget: 256 * mebibyte, threads: 2, bands: bands, outputBytes: 4 * bands,
	}
}

// By hand, in KiB, for 16 bands: a matrix is 2, a chunk 128, a reader 1,024 + 128 and a part 4,096 + 3 x 128.
// The process and GDAL's cache take 90 MiB, and each of the two workers gets three parts.
func TestTheStoreGetsWhatTheScansLeave(t *testing.T) {
	const working, fixed = 2*1152 + 6*4480, 90*1024 + 2
	for _, held := range []int64{0, 50 * 1024} {
		d := plain(16)
		d.Held = held << 10
		v := d.divide(2)
		if v.working>>10 != working || v.peak>>10 != fixed+held+working || v.store>>10 != 256*1024-fixed-held-working-5*2 {
			t.Errorf("with %d KiB held, the division is %+v", held, v)
		}
	}
}

// By hand: a matrix of 2,100 bands is 34 MiB. The decomposition takes five, more than
// the default budget leaves, and each worker takes one.
func TestWorkersMayUseWhatTheDecompositionWillTake(t *testing.T) {
	d := plain(2100)
	d.Window, d.Chunk = image.Pt(64, 8), 512
	v := d.divide(2)
	if workers, _ := share(v.working, v.reader, d.matrixBytes(), 2, d.Count()); workers != 2 || v.peak <= d.budget {
		t.Errorf("there are %d workers, want 2, and the peak is %d MiB", workers, v.peak/mebibyte)
	}
}

func TestMoreThreadsNeverPassABudgetThatOneKeeps(t *testing.T) {
	for _, bands := range []int{1, 6, 200, 500} {
		for _, handles := range []int64{0, 8 * mebibyte, 70 * mebibyte} {
			for _, staged := range []bool{false, true} {
				d := plain(bands)
				d.Window, d.Handles, d.Staged, d.threads = image.Pt(64, 64), handles, staged, 64
				if v := d.divide(64); v.peak+v.store > d.budget {
					t.Errorf("%d bands, %d bytes of handles, staged %v: %+v", bands, handles, staged, v)
				}
			}
		}
	}
}
