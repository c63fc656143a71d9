package fetch

import (
	"fmt"
	"math"

	"pcraster/internal/system"
	"pcraster/raster/grid"
	"pcraster/raster/internal/source"
)

// docs/limits.md states the first two.
const (
	maxValues = 1 << 40 // pixels times the bands read
	// maxBlockBytes bounds what GDAL must hold at once: a decoded block, or the source under one resampled pixel.
	maxBlockBytes = 8 << 30
	largeBlock    = 64 << 20 // up to which a block is not worth a check
	warperBytes   = 8 << 20
	// MinCache is the least size of GDAL's block cache.
	MinCache = 4 << 20
)

// Cost is the memory that one reader takes.
type Cost struct {
	Buffers int64 // for a window, and the tags of flat files
	Handles int64 // of the sources that it has open at once, and a warper
	Cache   int64 // its share of GDAL's
	Codec   int64 // working copies
	Block   int64 // the largest, decoded; part of Handles
}

// Cost returns what each reader of a finished plan takes.
func (p *Plan) Cost() Cost {
	c := Cost{Buffers: int64(bufferBytes(p.flatBytes+p.decodedBytes, p.Window))}
	if p.supply != nil {
		c = p.supply.Cost
		c.Buffers += int64(bufferBytes(p.flatBytes+p.decodedBytes, p.Window))
	}
	var warper int64 // one runs at a time
	chunkCaches := 0
	for _, r := range p.Reads {
		if r.IsFlat() {
			c.Buffers += r.Source.TagBytes()
		}
		if !r.isDecoded() {
			continue
		}
		held, cached := r.handleBytes(), area(r.storedBlock)*r.Type.Size()
		if !r.Source.BandsApart { // it may decode all bands of a block at once, and count on the cache to keep them
			cached += 2 * area(p.Window) * r.pixelBytes()
		}
		if r.Warped {
			_, bytes := p.warpStrip(r)
			warper, cached = max(warper, warperBytes), max(cached, bytes)
		}
		if r.unmixed != nil && !r.unmixed.isSeparable() {
			warper = warperBytes + mixerBytes
		}
		if r.cube() != nil { // it needs none of GDAL's cache
			held, cached = p.cubeBytes(r), 0
		}
		c.Cache, c.Block = max(c.Cache, int64(cached)), max(c.Block, int64(r.blockBytes()))
		c.Codec = max(c.Codec, r.Source.CodecBytes)
		if r.Source.CachesChunks {
			chunkCaches++
		}
		if p.Staged { // one file at a time
			c.Handles = max(c.Handles, held)
		} else if !r.Source.CachesChunks || chunkCaches <= source.MostChunkCaches {
			c.Handles += held
		}
	}
	c.Handles += warper
	return c
}

func (r *Read) handleBytes() int64 {
	if r.unmixed != nil {
		return r.unmixed.Plan.Cost().Handles
	}
	return r.Source.HandleBytes(r.blockBytes()) + r.Source.TagBytes()
}

// cachedPixelBytes is what GDAL's cache keeps of each source pixel that a read takes.
func (r *Read) cachedPixelBytes() (bytes int) {
	switch {
	case r.unmixed != nil:
		for _, inner := range r.unmixed.Plan.Reads {
			bytes += inner.cachedPixelBytes()
		}
		return bytes
	case r.Source == nil:
		return 0
	}
	return max(r.blockPixelBytes(), len(r.Bands)*r.Type.Size())
}

func (p *Plan) checkLimits() error {
	layers := 0
	for _, r := range p.Reads {
		layers += len(r.Bands)
	}
	if size := p.Size; float64(size.X)*float64(size.Y)*float64(layers) > maxValues {
		return fmt.Errorf("%d x %d pixels of %d bands are more than the limit of 2^40 values", size.X, size.Y, layers)
	}
	for _, r := range p.Reads {
		if err := r.checkBlocks(); err != nil {
			return err
		}
	}
	return nil
}

// checkBlocks refuses a read for which GDAL would have to hold too much at once.
func (r *Read) checkBlocks() error {
	if !r.isDecoded() {
		return nil
	}
	block, label := r.Source.BlockOf(r.Bands[0]), r.Source.Label // a tile may be larger than its raster
	bytes := float64(block.X) * float64(block.Y) * float64(r.blockPixelBytes())
	if c := r.cube(); c != nil {
		if err := checkBlock(c.BrickBytes()); err != nil {
			return fmt.Errorf("cannot decode a chunk of %s: %w; rewrite the file with smaller chunks", label, err)
		}
	}
	if bytes > largeBlock && r.Source.Overstates(r.Bands[0], bytes) {
		return fmt.Errorf("%s is truncated or corrupt: it has too few bytes for a block of %d x %d pixels",
			label, block.X, block.Y)
	}
	if err := checkBlock(bytes); err != nil {
		return fmt.Errorf("cannot decode a block of %s, of %d x %d pixels: %w; "+
			"rewrite the file with gdal_translate -co TILED=YES", label, block.X, block.Y, err)
	}
	if !r.Warped {
		return nil
	}
	return CheckWarp(r.Source, r.Placement, r.pixelBytes())
}

// CheckWarp refuses a warp that would hold too much of a source for one pixel of the grid.
func CheckWarp(s *source.Source, at grid.Placement, pixelBytes int) error {
	x, y := min(1/at.Sides.X, float64(s.Grid.Size.X)), min(1/at.Sides.Y, float64(s.Grid.Size.Y))
	if err := checkBlock(x * y * float64(pixelBytes)); err != nil {
		return fmt.Errorf("cannot resample %.0f x %.0f pixels of %s into one: %w; choose a finer --resolution",
			x, y, s.Label, err)
	}
	return nil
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
