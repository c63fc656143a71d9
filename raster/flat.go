package raster

import (
	"encoding/binary"
	"image"
	"os"
	"sync"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
)

// order is how a file arranges the values of its bands.
type order uint8

const (
	byBand  order = iota // BSQ
	byLine               // BIL
	byPixel              // BIP
)

// flatFile is a local file whose pixels lie in it as they would in memory: an
// uncompressed GeoTIFF or ENVI file. GDAL says where they are, and we copy them
// out ourselves, in pieces that stay in the cache. GDAL's own shortcuts copy
// twice, and in 3.6 the one for ENVI misreads BIL.
type flatFile struct {
	file *os.File
	// released is true once the file is closed. Each read then opens it for itself.
	released bool
	block    image.Point // as stored; for ENVI the whole raster
	bands    int
	order    order
	swapped  bool
	locate   locator
}

// locator returns the offset of a block's first value of that band, or false if fewer bytes of the block are stored.
type locator func(dataset *gdal.Dataset, band int, place image.Point, bytes int64) (int64, bool)

func (f *flatFile) release() { f.released, _ = true, f.file.Close() }

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func orderOf(dataset *gdal.Dataset) order {
	return map[string]order{"LINE": byLine, "PIXEL": byPixel}[dataset.Metadata("IMAGE_STRUCTURE").Get("INTERLEAVE")]
}

// asFlatTIFF keeps the file.
func (s *source) asFlatTIFF(file *os.File, storage tiffStorage) *flatFile {
	f := &flatFile{file: file, block: s.dataset.Band(1).BlockSize(), bands: s.bands, swapped: storage.bigEndian != hostIsBigEndian}
	planes := s.bands
	if s.interleaved {
		f.order, planes = byPixel, 1
	}
	f.locate = tiffLocator(s.grid.Size, f.block, planes)
	return f
}

// fewBlocks is the most whose places are kept. A small file of thin strips would spend more on asking in every scan than on reading.
const fewBlocks = 4096

func tiffLocator(size, block image.Point, planes int) locator {
	blocks := image.Rect(0, 0, ints.CeilDiv(size.X, block.X), ints.CeilDiv(size.Y, block.Y))
	if blocks.Dx()*blocks.Dy() > fewBlocks/planes {
		return locateInTIFF
	}
	tables := make([]struct {
		sync.Once
		places []gdal.Place
	}, planes)
	return func(dataset *gdal.Dataset, band int, place image.Point, bytes int64) (int64, bool) {
		table := &tables[(band-1)%planes]
		table.Do(func() { table.places = dataset.Band(band).BlockPlaces(blocks) })
		found := table.places[place.Y*blocks.Dx()+place.X]
		return found.Offset, found.Offset > 0 && found.Size >= bytes
	}
}

func locateInTIFF(dataset *gdal.Dataset, band int, place image.Point, bytes int64) (int64, bool) {
	offset, size := dataset.Band(band).BlockPlace(place)
	return offset, offset > 0 && size >= bytes
}

// read copies a window of bands to buffer: pixel by pixel if the file is, and
// then all its bands, else band after band. It returns false, without an error,
// if GDAL has to do it, as for the absent blocks of a sparse file.
func (f *flatFile) read(v *scatter, dataset *gdal.Dataset, buffer []byte, bands []int, valueSize int, bounds image.Rectangle) (bool, error) {
	size := valueSize
	if f.order == byPixel {
		size, bands = size*f.bands, bands[:1]
	}
	rowStride, planeBytes := int64(f.block.X*size), bounds.Dx()*bounds.Dy()*size
	if f.order == byLine {
		rowStride *= int64(f.bands)
	}
	// Pieces go in the order of the file, so that one call takes many.
	rowsAtOnce := f.block.Y
	if f.order == byLine {
		rowsAtOnce = 1
	}
	file := f.file
	if f.released {
		var err error
		if file, err = os.Open(file.Name()); err != nil {
			return true, err
		}
		defer func() { _ = file.Close() }()
	}
	v.reset(file)
	for top := bounds.Min.Y; top < bounds.Max.Y; top = (top/rowsAtOnce + 1) * rowsAtOnce {
		bottom := min(bounds.Max.Y, (top/rowsAtOnce+1)*rowsAtOnce)
		for i, band := range bands {
			for left := bounds.Min.X; left < bounds.Max.X; left = (left/f.block.X + 1) * f.block.X {
				length := (min(bounds.Max.X, (left/f.block.X+1)*f.block.X) - left) * size
				within := int64(top%f.block.Y)*rowStride + int64(left%f.block.X*size)
				start, stored := f.locate(dataset, band, image.Pt(left/f.block.X, top/f.block.Y), within+int64(bottom-1-top)*rowStride+int64(length))
				if !stored {
					return false, nil
				}
				for y := top; y < bottom; y++ {
					to := i*planeBytes + ((y-bounds.Min.Y)*bounds.Dx()+left-bounds.Min.X)*size
					v.add(buffer[to:to+length], start+within+int64(y-top)*rowStride)
				}
			}
		}
	}
	if v.flush(); f.swapped && valueSize > 1 {
		gdal.SwapBytes(buffer[:len(bands)*planeBytes], valueSize)
	}
	return true, v.err
}
