package raster

import (
	"fmt"
	"math"

	"pcraster/internal/system"
)

// Limits on input, checked before anything is allocated for it. docs/limits.md states them.
const (
	MaxBands     = 4096    // used at once
	maxOpenBands = 1 << 16 // in all inputs
	maxInputs    = 1 << 14 // rasters and products
	maxValues    = 1 << 40 // pixels times the bands read
	// maxBlockBytes bounds what GDAL must hold at once: a decoded strip or tile, or the source under one resampled pixel.
	maxBlockBytes = 8 << 30
)

// checkLimits needs the reads planned.
func (s *Stack) checkLimits() error {
	if size := s.Grid().Size; float64(s.Grid().Pixels())*float64(s.layersRead()) > maxValues {
		return fmt.Errorf("%d x %d pixels of %d bands are more than the limit of 2^40 values", size.X, size.Y, s.layersRead())
	}
	for _, r := range s.reads {
		if r.source == nil || r.isFlat() {
			continue
		}
		if err := r.checkBlocks(); err != nil {
			return err
		}
	}
	return nil
}

// checkBlocks refuses a read for which GDAL would have to hold too much at once.
func (r *read) checkBlocks() error {
	block := r.source.BlockOf(r.bands[0]) // a tile may be larger than its raster
	bytes := float64(block.X) * float64(block.Y) * float64(r.blockPixelBytes())
	if bytes > largeBlock && r.source.Overstates(r.bands[0], bytes) {
		return fmt.Errorf("%s is truncated or corrupt: it has too few bytes for a block of %d x %d pixels", r.source.Label, block.X, block.Y)
	}
	if err := checkBlock(bytes); err != nil {
		return fmt.Errorf("cannot decode a block of %s, of %d x %d pixels: %w; rewrite the file with gdal_translate -co TILED=YES", r.source.Label, block.X, block.Y, err)
	}
	if !r.Warped {
		return nil
	}
	size := r.source.Grid.Size
	x, y := math.Min(1/r.Sides.X, float64(size.X)), math.Min(1/r.Sides.Y, float64(size.Y))
	if err := checkBlock(x * y * float64(r.pixelBytes())); err != nil {
		return fmt.Errorf("cannot resample %.0f x %.0f pixels of %s into one: %w; choose a finer --resolution", x, y, r.source.Label, err)
	}
	return nil
}

// largeBlock is the size up to which a block is not worth a check.
const largeBlock = 64 * mebibyte

func checkBlock(bytes float64) error {
	switch {
	case bytes > maxBlockBytes:
		return fmt.Errorf("it takes %.0f GiB, more than the limit of %d GiB", math.Ceil(bytes/(1<<30)), maxBlockBytes>>30)
	case bytes > largeBlock:
		return system.CheckMemory(int64(bytes))
	}
	return nil
}
