package raster

import (
	"encoding/binary"
	"image"
	"io"
	"os"
	"sync"

	"pcraster/internal/gdal"
	"pcraster/internal/system"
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
	// locate returns the offset of a block's first value of that band, or false if the block is not stored whole.
	locate func(dataset *gdal.Dataset, band int, place image.Point, bytes int64) (int64, bool)
}

func (f *flatFile) release() { f.released, _ = true, f.file.Close() }

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func orderOf(dataset *gdal.Dataset) order {
	return map[string]order{"LINE": byLine, "PIXEL": byPixel}[dataset.Metadata("IMAGE_STRUCTURE").Get("INTERLEAVE")]
}

// openFlatTIFF returns nil where GDAL would not give the values as they are stored.
func openFlatTIFF(name string, dataset *gdal.Dataset) *flatFile {
	structure, first := dataset.Metadata("IMAGE_STRUCTURE"), dataset.Band(1)
	t, err := first.Type()
	if err != nil || !first.IsStoredAs(t) || first.Metadata("IMAGE_STRUCTURE").Get("NBITS") != "" ||
		structure.Get("COMPRESSION") != "" || structure.Get("SOURCE_COLOR_SPACE") != "" {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	var magic [2]byte
	_, _ = file.ReadAt(magic[:], 0) // GDAL has just read it
	return &flatFile{
		file: file, block: first.BlockSize(), bands: dataset.BandCount(), order: orderOf(dataset),
		swapped: (magic[0] == 'M') != hostIsBigEndian, locate: tiffLocator(dataset),
	}
}

// fewBlocks is the most whose places are kept. A small file of thin strips would spend more on asking in every scan than on reading.
const fewBlocks = 4096

func tiffLocator(dataset *gdal.Dataset) func(*gdal.Dataset, int, image.Point, int64) (int64, bool) {
	size, block, planes := dataset.Size(), dataset.Band(1).BlockSize(), dataset.BandCount()
	blocks := image.Rect(0, 0, (size.X-1)/block.X+1, (size.Y-1)/block.Y+1)
	if orderOf(dataset) == byPixel {
		planes = 1
	}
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

// scatter gathers pieces that lie together in a file, and reads them with one call.
type scatter struct {
	file       *os.File
	pieces     [][]byte
	start, end int64
	gap        [4096]byte // takes the padding of a tile at the edge
	err        error
}

func (v *scatter) reset(file *os.File) { v.file, v.pieces, v.err = file, v.pieces[:0], nil }

func (v *scatter) add(piece []byte, offset int64) {
	skipped := offset - v.end
	if len(v.pieces) == 0 || skipped < 0 || skipped > int64(len(v.gap)) || len(v.pieces) > system.MaxPieces-2 {
		v.flush()
		v.start, v.end = offset, offset+int64(len(piece))
		v.pieces = append(v.pieces, piece)
		return
	}
	v.end = offset + int64(len(piece))
	last := &v.pieces[len(v.pieces)-1]
	switch n := len(*last); {
	case skipped > 0:
		v.pieces = append(v.pieces, v.gap[:skipped], piece)
	case cap(*last) > n && &(*last)[:n+1][n] == &piece[0]:
		*last = (*last)[:n+len(piece)]
	default:
		v.pieces = append(v.pieces, piece)
	}
}

func (v *scatter) flush() {
	if len(v.pieces) > 0 && v.err == nil {
		var n int
		if n, v.err = system.ReadPieces(v.file, v.pieces, v.start); v.err == nil && int64(n) < v.end-v.start {
			v.err = io.EOF
		}
	}
	v.pieces = v.pieces[:0]
}
