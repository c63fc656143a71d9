package raster

import (
	"image"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/lzw"
	"pcraster/raster/pixel"
)

// compressedFile is a GeoTIFF under plain LZW, or of 16-bit values under LZW or DEFLATE with predictor 2: most that users have.
// GDAL finds its blocks and inflates them. We decode LZW, undo the predictor and separate the bands, all
// of which libtiff and GDAL do a value at a time. Whatever is odd or damaged is left to GDAL.
type compressedFile struct {
	block     image.Point
	valueSize int
	perPixel  int // values that a block has for each pixel
	isLZW     bool
	predicted bool
}

// asCompressed returns nil for any other file.
func (s *source) asCompressed(storage tiffStorage, t pixel.Type) *compressedFile {
	isLZW, isDeflate := storage.codec == codecLZW, storage.codec == codecDeflate || storage.codec == codecOldDeflate
	predicted := storage.predictor == predictorHorizontal && t.Size() == 2
	known := isLZW && (predicted || storage.predictor == predictorNone) || isDeflate && predicted
	if !known || storage.bigEndian || hostIsBigEndian {
		return nil
	}
	c := &compressedFile{block: s.dataset.Band(1).BlockSize(), valueSize: t.Size(), perPixel: 1, isLZW: isLZW, predicted: predicted}
	if s.interleaved {
		c.perPixel = s.bands
	}
	return c
}

func (c *compressedFile) rowBytes() int { return c.block.X * c.perPixel * c.valueSize }

// restore writes a row of one band as values.
func (c *compressedFile) restore(row, decoded []byte) {
	if c.predicted {
		kernel.RunningSum(kernel.View[uint16](row), kernel.View[uint16](decoded))
	} else {
		copy(row, decoded)
	}
}

// decompressor is a reader's files and buffers for compressed files.
type decompressor struct {
	files                  map[*source]*gdal.File
	stored, decoded, split []byte
}

func (d *decompressor) close(s *source) {
	if file := d.files[s]; file != nil {
		file.Close()
	}
	delete(d.files, s)
}

// read fills buffer with bands, one after another. It returns false unless bounds are whole blocks and all goes well.
func (d *decompressor) read(buffer []byte, s *source, dataset *gdal.Dataset, bands []int, bounds image.Rectangle) bool {
	block, whole := s.compressed.block, image.Rectangle{Max: dataset.Size()}
	if bounds.Min.X%block.X != 0 || bounds.Min.Y%block.Y != 0 ||
		bounds != (image.Rectangle{bounds.Min, image.Pt(ints.RoundUp(bounds.Max.X, block.X), ints.RoundUp(bounds.Max.Y, block.Y))}).Intersect(whole) {
		return false
	}
	for y := bounds.Min.Y; y < bounds.Max.Y; y += block.Y {
		for x := bounds.Min.X; x < bounds.Max.X; x += block.X {
			part := image.Rect(x, y, x+block.X, y+block.Y).Intersect(bounds)
			first := (y-bounds.Min.Y)*bounds.Dx() + x - bounds.Min.X
			if !d.readBlock(buffer[first*s.compressed.valueSize:], s, dataset, bands, part, bounds.Size()) {
				return false
			}
		}
	}
	return true
}

// readBlock writes the part of a block that lies on the raster into planes of that size.
func (d *decompressor) readBlock(planes []byte, s *source, dataset *gdal.Dataset, bands []int, part image.Rectangle, size image.Point) bool {
	c := s.compressed
	length, group := part.Dx()*c.valueSize, kernel.Group(c.valueSize)
	row := func(plane, y int) []byte { return planes[(plane*size.Y+y)*size.X*c.valueSize:][:length] }
	if c.perPixel == 1 {
		for i, band := range bands {
			block := d.decode(s, dataset, band, part)
			if block == nil {
				return false
			}
			for y := range part.Dy() {
				c.restore(row(i, y), block[y*c.rowBytes():])
			}
		}
		return true
	}
	block, split := d.decode(s, dataset, 1, part), sized(&d.split, group*length)
	for y := 0; y < part.Dy() && block != nil; y++ {
		held := -1 // the first band of the group in split
		for i, band := range bands {
			if from := (band - 1) &^ (group - 1); from != held {
				held = from
				kernel.Deinterleave(split, length, block[y*c.rowBytes()+from*c.valueSize:], c.perPixel*c.valueSize, c.valueSize, min(group, c.perPixel-from), part.Dx())
			}
			c.restore(row(i, y), split[(band-1-held)*length:])
		}
	}
	return block != nil
}

// decode returns the block that holds part, until the next call, or nil.
func (d *decompressor) decode(s *source, dataset *gdal.Dataset, band int, part image.Rectangle) []byte {
	if d.files[s] == nil {
		file, err := readConfig().OpenFile(s.name)
		if err != nil {
			return nil
		}
		d.files[s] = file
	}
	c := s.compressed
	blockBytes := c.rowBytes() * c.block.Y
	offset, size := dataset.Band(band).BlockPlace(image.Pt(part.Min.X/c.block.X, part.Min.Y/c.block.Y))
	if offset <= 0 || size <= 0 || size > int64(2*blockBytes+1024) {
		return nil
	}
	stored := sized(&d.stored, ints.RoundUp(int(size)+lzw.Slack, 1<<18))[:size]
	if _, err := d.files[s].ReadAt(stored, offset); err != nil {
		return nil
	}
	buffer := sized(&d.decoded, lzw.Lead+blockBytes+lzw.Slack)[:lzw.Lead+blockBytes+lzw.Slack]
	block := buffer[lzw.Lead:][:blockBytes]
	var length int
	if c.isLZW {
		length = lzw.Decode(buffer, stored[:size+lzw.Slack])
	} else {
		length = gdal.Inflate(block, stored)
	}
	if length < c.rowBytes()*part.Dy() {
		return nil
	}
	return block
}
