// Package tiles cuts the windows of a scan into a TIFF's tiles, compresses them and makes their overviews,
// all on the goroutines that bring the windows. It needs no GDAL.
//
// A tile that no window covers alone waits as pieces until it is whole. Each finished tile is also halved into
// a piece of the tile above it. Compressed tiles go to a scratch file in any order, and are read back in the
// TIFF's. Their bytes depend on the pixels alone, not on the windows or their order.
package tiles

import (
	"image"

	"pcraster/internal/ints"
	"pcraster/raster/pixel"
)

// Layout describes a tiled raster.
type Layout struct {
	Size, Tile image.Point // a tile's sides are multiples of 16
	Type       pixel.Type
	Bands      int
	// Interleaved tiles hold all bands, pixel after pixel. Otherwise each band has tiles of its own.
	Interleaved bool
	// Overviews is the number of smaller copies, each half the size of the one before.
	Overviews int
	// Nearest makes overviews of the first of each four pixels, as classes need, and not of the mean of the valid ones.
	Nearest bool

	// NoData is the value of invalid pixels. If Masked, they are told by a mask instead.
	NoData float64
	Masked bool
	// Mend, if set, moves valid means off the nodata value. It may overwrite spare.
	Mend func(means []float64, valid, spare pixel.Mask)

	Encoding
}

// LevelSize is the size of the raster at level 0, and of its overviews at the levels above.
func (l *Layout) LevelSize(level int) image.Point {
	return divideUp(l.Size, image.Pt(1<<level, 1<<level))
}

// Groups is the number of tiles at each place: one for each band, or one for all.
func (l *Layout) Groups() int { return l.Bands / l.groupBands() }

// Count is the number of tiles of one group at a level.
func (l *Layout) Count(level int) int { return area(l.across(level)) }

func (l *Layout) across(level int) image.Point { return divideUp(l.LevelSize(level), l.Tile) }

func (l *Layout) groupBands() int {
	if l.Interleaved {
		return l.Bands
	}
	return 1
}

// valueSizes returns the bytes of a value in each plane of a group. A mask, a byte a pixel, travels with every group.
func (l *Layout) valueSizes() (sizes []int) {
	for range l.groupBands() {
		sizes = append(sizes, l.Type.Size())
	}
	if l.Masked {
		sizes = append(sizes, 1)
	}
	return sizes
}

// pixelBytes is the sum of valueSizes.
func (l *Layout) pixelBytes() (bytes int) {
	for _, size := range l.valueSizes() {
		bytes += size
	}
	return bytes
}

// Key names a tile. Index counts the tiles of its level and group in row order.
type Key struct{ Level, Group, Index int }

// bounds returns the whole tile, and the part of it that lies within the raster.
func (l *Layout) bounds(k Key) (whole, within image.Rectangle) {
	columns := l.across(k.Level).X
	corner := image.Pt(k.Index%columns*l.Tile.X, k.Index/columns*l.Tile.Y)
	whole = image.Rectangle{corner, corner.Add(l.Tile)}
	return whole, whole.Intersect(image.Rectangle{Max: l.LevelSize(k.Level)})
}

func divideUp(p, by image.Point) image.Point {
	return image.Pt(ints.CeilDiv(p.X, by.X), ints.CeilDiv(p.Y, by.Y))
}

func area(size image.Point) int { return size.X * size.Y }
