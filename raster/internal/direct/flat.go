// Package direct reads the pixels of the commonest files without GDAL's pixel path, which copies them
// several times. GDAL still says where they are, and reads whatever is odd or damaged.
package direct

import (
	"cmp"
	"encoding/binary"
	"image"
	"io"
	"math"
	"os"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/system"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/envi"
	"pcraster/raster/pixel"
)

// Access is how the pixels of a file can be read. Where Flat and Compressed are nil, only GDAL can.
type Access struct {
	Flat       *Flat
	Compressed *Compressed
	// Interleaved is true where a block holds all bands.
	Interleaved bool
	// Sequential is true where rows can only be had in order: a step back decodes the band from its start.
	Sequential bool
}

// Reader is one goroutine's buffers and open files. The zero value is ready.
type Reader struct {
	// HoldsBlock is for a caller that takes a block too large for it in several reads, one after another.
	HoldsBlock bool
	heldName   blockName
	held       []byte

	scatter                        scatter
	files                          map[string]*gdal.File // of compressed files, by name
	stored, decoded, split, joined pixel.Buffer
}

// Flat is a local or packed file whose pixels lie in it as they would in memory: an uncompressed GeoTIFF or ENVI file.
// Reading them again costs less than keeping them. GDAL's own shortcuts copy twice, and in 3.6 misread BIL.
type Flat struct {
	Interleave string // as [gdal.Dataset.Interleave] gives it
	// Packed is GDAL's name for a packed file, or "". GDAL has to read it until [Flat.UseCopy].
	Packed string

	file             *os.File
	start, length    int64 // of a copy, in file
	released         bool
	block            image.Point // as stored; for ENVI the whole raster
	bands, valueSize int
	swapped          bool
	isRaw            bool // locate needs no dataset
	// locate returns where a band starts in the block of that column and row, and how many bytes are stored from there.
	locate func(dataset *gdal.Dataset, band int, block image.Point) (offset, bytes int64)
}

// Release closes the file. Each later read opens it for itself.
func (f *Flat) Release() {
	if f.Packed == "" { // a copy is its owner's to close
		f.released, _ = true, f.file.Close()
	}
}

// UseCopy gives a packed file its unpacked bytes.
func (f *Flat) UseCopy(c gdal.Copy) { f.file, f.start, f.length = c.File, c.Offset, c.Size }

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// OpenENVI leaves a file to GDAL if it is neither local nor packed, is not just an array, or has an odd header.
func OpenENVI(name string, dataset *gdal.Dataset, h envi.Header, isPacked bool) Access {
	access := Access{Interleaved: h.Interleave == gdal.ByPixel}
	offset, offsetErr := h.Number("header_offset")
	byteOrder, orderErr := h.Number("byte_order")
	isOdd := cmp.Or(offsetErr, orderErr) != nil || offset < 0 || h.Get("major_frame_offsets") != ""
	t, err := dataset.Band(1).Type()
	if isOdd || err != nil || !isPacked && !vfs.IsLocal(name) {
		return access
	}
	f := &Flat{Interleave: h.Interleave, block: dataset.Size(), bands: dataset.BandCount(), valueSize: t.Size()}
	switch data := dataset.Files()[0]; {
	case h.IsGzipped():
		f.Packed = vfs.Gzip + data
	case isPacked:
		f.Packed = data
	default:
		if f.file, err = os.Open(data); err != nil {
			return access
		}
	}
	f.isRaw = true
	f.swapped = h.Get("byte_order") != "" && (byteOrder != 0) != hostIsBigEndian
	bandStride := int64(f.block.X * t.Size())
	if f.IsByBand() {
		bandStride *= int64(f.block.Y)
	}
	f.locate = func(_ *gdal.Dataset, band int, _ image.Point) (int64, int64) {
		return offset + int64(band-1)*bandStride, math.MaxInt64
	}
	access.Flat = f
	return access
}

// NeedsDataset reports whether [Reader.ReadFlat] may use one, or leave a read to it. An ENVI file takes 10 ms to open.
func (f *Flat) NeedsDataset() bool { return !f.isRaw || f.file == nil }

// IsByBand reports whether each band lies in one piece in a block.
func (f *Flat) IsByBand() bool { return f.Interleave != gdal.ByLine && f.Interleave != gdal.ByPixel }

// ReadFlat copies a window of bands to buffer, band after band; or of all bands, pixel by pixel, if the file
// has them so. It returns false, without an error, if GDAL has to do it, as for the absent blocks of a sparse file.
func (r *Reader) ReadFlat(buffer []byte, f *Flat, d *gdal.Dataset, bands []int, bounds image.Rectangle) (bool, error) {
	if f.file == nil {
		return false, nil
	}
	size := f.valueSize
	if f.Interleave == gdal.ByPixel {
		size, bands = size*f.bands, bands[:1]
	}
	// Pieces go in the order of the file, so that one call takes many.
	rowStride, rowsAtOnce := int64(f.block.X*size), f.block.Y
	if f.Interleave == gdal.ByLine {
		rowStride, rowsAtOnce = rowStride*int64(f.bands), 1
	}
	file := f.file
	if f.released {
		var err error
		if file, err = os.Open(file.Name()); err != nil {
			return true, err
		}
		defer func() { _ = file.Close() }()
	}
	r.scatter.reset(file)
	planeBytes := bounds.Dx() * bounds.Dy() * size
	for top, bottom := range ints.Pieces(bounds.Min.Y, bounds.Max.Y, rowsAtOnce) {
		for i, band := range bands {
			for left, right := range ints.Pieces(bounds.Min.X, bounds.Max.X, f.block.X) {
				length := (right - left) * size
				within := int64(top%f.block.Y)*rowStride + int64(left%f.block.X*size)
				start, stored := f.locate(d, band, image.Pt(left/f.block.X, top/f.block.Y))
				end := within + int64(bottom-1-top)*rowStride + int64(length)
				if stored < end {
					return false, nil
				} else if f.Packed != "" && start+end > f.length { // another file's copy follows
					return true, io.EOF
				}
				for y := top; y < bottom; y++ {
					to := i*planeBytes + ((y-bounds.Min.Y)*bounds.Dx()+left-bounds.Min.X)*size
					r.scatter.add(buffer[to:to+length], f.start+start+within+int64(y-top)*rowStride)
				}
			}
		}
	}
	r.scatter.flush()
	if f.swapped && f.valueSize > 1 {
		gdal.SwapBytes(buffer[:len(bands)*planeBytes], f.valueSize)
	}
	return true, r.scatter.err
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
