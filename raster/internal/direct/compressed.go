package direct

import (
	"image"
	"sync"

	"github.com/klauspost/compress/zstd"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/lzw"
	"pcraster/internal/vfs"
)

// Compressed is a GeoTIFF under LZW, DEFLATE or ZSTD: nearly all that users have. GDAL finds its blocks. We decode
// them, undo the predictor and separate the bands, the last two of which libtiff and GDAL do a value at a time.
type Compressed struct {
	Name      string // for GDAL
	block     image.Point
	valueSize int
	perPixel  int // values that a block has for each pixel
	codec     uint32
	predictor predictor
}

func (c *Compressed) rowBytes() int { return c.block.X * c.perPixel * c.valueSize }

// Close closes the compressed file of that name, if the reader has it open.
func (r *Reader) Close(name string) {
	if file := r.files[name]; file != nil {
		file.Close()
	}
	delete(r.files, name)
}

// blocksOver returns the blocks that bounds touch, as pixels.
func (c *Compressed) blocksOver(bounds image.Rectangle) image.Rectangle {
	return image.Rect(bounds.Min.X/c.block.X*c.block.X, bounds.Min.Y/c.block.Y*c.block.Y,
		ints.RoundUp(bounds.Max.X, c.block.X), ints.RoundUp(bounds.Max.Y, c.block.Y))
}

// IsRowsOfOneBlock reports whether bounds are whole rows of a single block, in a raster of that size.
func (c *Compressed) IsRowsOfOneBlock(bounds image.Rectangle, size image.Point) bool {
	blocks := c.blocksOver(bounds)
	return blocks.Size() == c.block && bounds.Min.X == blocks.Min.X && bounds.Max.X == min(blocks.Max.X, size.X)
}

// ReadCompressed fills buffer with bands, one after another. It returns false, and GDAL has to do it, unless all goes
// well and bounds are whole blocks, or rows of one that the reader [Reader.HoldsBlock].
func (r *Reader) ReadCompressed(buffer []byte, c *Compressed, d *gdal.Dataset, bands []int, bounds image.Rectangle) bool {
	isWhole := bounds == c.blocksOver(bounds).Intersect(image.Rectangle{Max: d.Size()})
	isHeld := r.HoldsBlock && c.IsRowsOfOneBlock(bounds, d.Size())
	if !isWhole && !isHeld {
		return false
	}
	for top, bottom := range ints.Pieces(bounds.Min.Y, bounds.Max.Y, c.block.Y) {
		for left, right := range ints.Pieces(bounds.Min.X, bounds.Max.X, c.block.X) {
			planes := buffer[((top-bounds.Min.Y)*bounds.Dx()+left-bounds.Min.X)*c.valueSize:]
			if !r.readBlock(planes, c, d, bands, image.Rect(left, top, right, bottom), bounds.Size()) {
				return false
			}
		}
	}
	return true
}

// readBlock writes the part of a block that lies on the raster into planes of that size.
func (r *Reader) readBlock(planes []byte, c *Compressed, d *gdal.Dataset, bands []int,
	part image.Rectangle, size image.Point) bool {
	row := func(plane, y int) []byte { return planes[(plane*size.Y+y)*size.X*c.valueSize:][:part.Dx()*c.valueSize] }
	if c.perPixel == 1 {
		for i, band := range bands {
			block := r.rowsOf(c, d, band, part)
			if block == nil {
				return false
			}
			for y := range part.Dy() {
				r.restore(row(i, y), block[y*c.rowBytes():], c)
			}
		}
		return true
	}
	unit, length := c.differenceSize(), c.block.X*c.valueSize
	group := kernel.Group(unit)
	block, split := r.rowsOf(c, d, 1, part), r.split.AtLeast(group*length)
	for y := 0; y < part.Dy() && block != nil; y++ {
		held := -1 // the first band of the group in split
		for i, band := range bands {
			if from := (band - 1) &^ (group - 1); from != held {
				held = from
				kernel.Deinterleave(split, length, block[y*c.rowBytes()+from*unit:],
					c.perPixel*unit, unit, min(group, c.perPixel-from), length/unit)
			}
			r.restore(row(i, y), split[(band-1-held)*length:], c)
		}
	}
	return block != nil
}

// rowsOf returns the block that holds part, from its first row on, until the next call; or nil.
func (r *Reader) rowsOf(c *Compressed, d *gdal.Dataset, band int, part image.Rectangle) []byte {
	wanted := blockName{c, band, image.Pt(part.Min.X/c.block.X, part.Min.Y/c.block.Y)}
	if !r.HoldsBlock || wanted != r.heldName {
		r.heldName, r.held = wanted, r.decode(c, d.Band(band), wanted.place)
	}
	top := part.Min.Y % c.block.Y
	if len(r.held) < (top+part.Dy())*c.rowBytes() {
		return nil
	}
	return r.held[top*c.rowBytes():]
}

type blockName struct {
	file  *Compressed
	band  int
	place image.Point // its column and row
}

// decode returns as much of a block as is there.
func (r *Reader) decode(c *Compressed, band gdal.Band, place image.Point) []byte {
	if r.files == nil {
		r.files = map[string]*gdal.File{}
	}
	if r.files[c.Name] == nil {
		r.files[c.Name], _ = vfs.Config().OpenUnsized(c.Name) // if it fails, GDAL's own read will say why
	}
	file, blockBytes := r.files[c.Name], c.rowBytes()*c.block.Y
	offset, size := band.BlockPlace(place)
	if file == nil || offset <= 0 || size <= 0 || size > int64(2*blockBytes+1024) {
		return nil
	}
	stored := r.stored.AtLeast(ints.RoundUp(int(size)+lzw.Slack, 1<<18))[:size]
	if _, err := file.ReadAt(stored, offset); err != nil {
		return nil
	}
	buffer := r.decoded.AtLeast(lzw.Lead + blockBytes + lzw.Slack)[:lzw.Lead+blockBytes+lzw.Slack]
	block := buffer[lzw.Lead:][:blockBytes]
	var length int
	switch c.codec {
	case codecLZW:
		length = lzw.Decode(buffer, stored[:size+lzw.Slack])
	case codecZstd:
		length = decodeZstd(block, stored)
	default:
		length = gdal.Inflate(block, stored)
	}
	return block[:length]
}

// zstdDecoder serves all goroutines at once. It fails only for options that are out of range.
var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
	return decoder
})

// decodeZstd returns the length of what it wrote to block, or 0 if the stream is damaged or does not fit.
func decodeZstd(block, stored []byte) int {
	decoded, err := zstdDecoder().DecodeAll(stored, block[:0:len(block)])
	if err != nil {
		return 0
	}
	return copy(block, decoded) // nothing moves, unless the library needed more room
}

// SwapBuffers exchanges the memory of two readers, but not their files.
func (r *Reader) SwapBuffers(other *Reader) {
	r.stored, other.stored = other.stored, r.stored
	r.decoded, other.decoded = other.decoded, r.decoded
	r.split, other.split = other.split, r.split
}
