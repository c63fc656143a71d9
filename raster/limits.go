package raster

import (
	"fmt"
	"image"
	"math"
	"slices"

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
	// maxRefinement is how many times finer than the finest input a resolution can be. More is a mistake of units.
	maxRefinement  = 1000
	maxVectorBytes = 4 << 30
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
	block := r.source.blockOf(r.bands[0]) // a tile may be larger than its raster
	bytes := float64(block.X) * float64(block.Y) * float64(r.blockPixelBytes())
	if bytes > largeBlock && r.source.overstates(r.bands[0], bytes) {
		return fmt.Errorf("%s is truncated or corrupt: it has too few bytes for a block of %d x %d pixels", r.source.label, block.X, block.Y)
	}
	if err := checkBlock(bytes); err != nil {
		return fmt.Errorf("cannot decode a block of %s, of %d x %d pixels: %w; rewrite the file with gdal_translate -co TILED=YES", r.source.label, block.X, block.Y, err)
	}
	if !r.warped {
		return nil
	}
	size := r.source.grid.Size
	x, y := math.Min(1/r.sides.X, float64(size.X)), math.Min(1/r.sides.Y, float64(size.Y))
	if err := checkBlock(x * y * float64(r.pixelBytes())); err != nil {
		return fmt.Errorf("cannot resample %.0f x %.0f pixels of %s into one: %w; choose a finer --resolution", x, y, r.source.label, err)
	}
	return nil
}

// largeBlock is the size up to which a block is not worth a check.
const largeBlock = 64 * mebibyte

// overstates reports whether a TIFF's first block cannot hold so many bytes. GDAL would allocate and clear them before it found out.
func (s *source) overstates(band int, bytes float64) bool {
	if s.driver != "GTiff" {
		return false
	}
	offset, stored := s.dataset.Band(band).BlockPlace(image.Point{})
	if size, _, exists := readConfig().Stat(s.name); exists && offset+stored > size {
		return true
	}
	// Of these codecs ZSTD packs best, 2^15 to 1, and GDAL may show a bit as a byte. Others have no such bound.
	const mostRatio = 1 << 18
	codec := s.dataset.Metadata("IMAGE_STRUCTURE").Get("COMPRESSION")
	return offset > 0 && bytes > mostRatio*float64(stored) && slices.Contains([]string{"", "PACKBITS", "LZW", "DEFLATE", "LZMA", "ZSTD"}, codec)
}

func checkBlock(bytes float64) error {
	switch {
	case bytes > maxBlockBytes:
		return fmt.Errorf("it takes %.0f GiB, more than the limit of %d GiB", math.Ceil(bytes/(1<<30)), maxBlockBytes>>30)
	case bytes > largeBlock:
		return system.CheckMemory(int64(bytes))
	}
	return nil
}
