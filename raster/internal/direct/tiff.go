package direct

import (
	"encoding/binary"
	"image"
	"io"
	"os"
	"slices"
	"sync"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

// The codecs of TIFF that we can undo ourselves.
const codecNone, codecLZW, codecDeflate, codecOldDeflate, codecZstd = 1, 5, 8, 32946, 50000

// tiffStorage is how a TIFF's first image is stored. It comes from the file's own tags, because
// GDAL does not report the order of bits, and lets a stale .aux.xml override what it does report.
type tiffStorage struct {
	bigEndian, interleaved bool
	codec                  uint32
	predictor              predictor
}

// OpenTIFF finds whether a TIFF's blocks hold the very values that GDAL would give.
// A remote file is best left to GDAL's own requests.
func OpenTIFF(name string, dataset *gdal.Dataset, isPacked bool) Access {
	access := Access{Interleaved: dataset.Interleave() == gdal.ByPixel, Sequential: isSplitStrip(dataset)}
	structure, first := dataset.Metadata("IMAGE_STRUCTURE"), dataset.Band(1)
	t, err := first.Type()
	isConverted := err != nil || !first.IsStoredAs(t) || IsBitPacked(first) || structure.Get("SOURCE_COLOR_SPACE") != ""
	if isConverted || access.Sequential || vfs.IsRemote(name) && !isPacked {
		return access
	}
	var storage tiffStorage
	var known bool
	local, err := os.Open(name)
	if err == nil {
		storage, known = readTIFFStorage(local)
	} else if isPacked || structure.Get("COMPRESSION") != "" { // a member of an archive
		if file, err := vfs.Config().OpenUnsized(name); err == nil {
			storage, known = readTIFFStorage(file)
			file.Close()
		}
	}
	if known {
		access.Interleaved = storage.interleaved && dataset.BandCount() > 1
		access.Compressed = storage.asCompressed(name, dataset, t)
	}
	if known && storage.codec == codecNone && (local != nil || isPacked) {
		access.Flat = storage.asFlat(local, dataset, t)
		if isPacked {
			access.Flat.Packed = name
		}
	} else if local != nil {
		_ = local.Close() // nothing was written
	}
	return access
}

// IsBitPacked reports whether a band's values take fewer bits than its type has.
func IsBitPacked(band gdal.Band) bool { return band.Metadata("IMAGE_STRUCTURE").Get("NBITS") != "" }

// asCompressed returns nil unless we can decode the file.
func (s tiffStorage) asCompressed(name string, dataset *gdal.Dataset, t pixel.Type) *Compressed {
	isKnownCodec := slices.Contains([]uint32{codecLZW, codecDeflate, codecOldDeflate, codecZstd}, s.codec)
	isKnownPredictor := s.predictor == noPredictor || s.predictor == horizontal || s.predictor == floatingPoint && t.IsFloat()
	if !isKnownCodec || !isKnownPredictor || s.bigEndian || hostIsBigEndian {
		return nil
	}
	c := &Compressed{
		Name: name, block: dataset.Band(1).BlockSize(), valueSize: t.Size(), perPixel: 1, codec: s.codec, predictor: s.predictor,
	}
	if s.interleaved {
		c.perPixel = dataset.BandCount()
	}
	return c
}

// fewBlocks is the most whose places are kept. In a small file of thin strips, asking GDAL costs more than reading.
const fewBlocks = 4096

// asFlat keeps the file open.
func (s tiffStorage) asFlat(file *os.File, dataset *gdal.Dataset, t pixel.Type) *Flat {
	f := &Flat{file: file, block: dataset.Band(1).BlockSize(), bands: dataset.BandCount(), valueSize: t.Size()}
	f.swapped = s.bigEndian != hostIsBigEndian
	planes := f.bands
	if s.interleaved && f.bands > 1 {
		f.Interleave, planes = gdal.ByPixel, 1
	}
	blocks := image.Rect(0, 0, ints.CeilDiv(dataset.Size().X, f.block.X), ints.CeilDiv(dataset.Size().Y, f.block.Y))
	tables, once := make([][]gdal.Place, planes), make([]sync.Once, planes)
	f.locate = func(dataset *gdal.Dataset, band int, block image.Point) (offset, bytes int64) {
		if blocks.Dx()*blocks.Dy() <= fewBlocks/planes {
			plane := (band - 1) % planes
			once[plane].Do(func() { tables[plane] = dataset.Band(band).BlockPlaces(blocks) })
			found := tables[plane][block.Y*blocks.Dx()+block.X]
			offset, bytes = found.Offset, found.Size
		} else {
			offset, bytes = dataset.Band(band).BlockPlace(block)
		}
		if offset <= 0 {
			return 0, 0
		}
		return offset, bytes
	}
	return f
}

// readTIFFStorage returns false for reversed bits, and for tags in any but their usual form.
func readTIFFStorage(file io.ReaderAt) (storage tiffStorage, known bool) {
	const compression, fillOrder, planarConfiguration, prediction = 259, 266, 284, 317
	const short, long = 3, 4
	order, entries, wordBytes := readTIFFDirectory(file)
	tags := map[uint16]uint32{compression: codecNone, fillOrder: 1, planarConfiguration: 1, prediction: uint32(noPredictor)}
	entryBytes := 4 + 2*wordBytes
	for at := len(entries) - entryBytes; at >= 0; at -= entryBytes { // the first of a repeated tag counts
		tag, kind := order.Uint16(entries[at:]), order.Uint16(entries[at+2:])
		count, value := entries[at+4:][:wordBytes], entries[at+4+wordBytes:]
		switch _, wanted := tags[tag]; {
		case !wanted:
		case unsigned(order, count) != 1:
			return storage, false
		case kind == short:
			tags[tag] = uint32(order.Uint16(value))
		case kind == long:
			tags[tag] = order.Uint32(value)
		default:
			return storage, false
		}
	}
	storage.bigEndian, storage.interleaved = order == binary.BigEndian, tags[planarConfiguration] == 1
	storage.codec, storage.predictor = tags[compression], predictor(tags[prediction])
	return storage, len(entries) > 0 && tags[fillOrder] == 1
}

// readTIFFDirectory returns the entries of the first directory, or none, and the size of their counts and values.
func readTIFFDirectory(file io.ReaderAt) (order binary.ByteOrder, entries []byte, wordBytes int) {
	const bigTIFF, mostEntries = 43, 4096
	read := func(offset uint64, length int) []byte {
		data := make([]byte, length)
		if n, _ := file.ReadAt(data, int64(offset)); n < length {
			return nil
		}
		return data
	}
	header, countBytes := read(0, 16), 2
	if header == nil {
		return binary.LittleEndian, nil, 0
	}
	order, wordBytes = binary.LittleEndian, 4
	if header[0] == 'M' {
		order = binary.BigEndian
	}
	if order.Uint16(header[2:]) == bigTIFF {
		wordBytes, countBytes = 8, 8
	}
	start := unsigned(order, header[wordBytes:2*wordBytes])
	if count := unsigned(order, read(start, countBytes)); count <= mostEntries {
		entries = read(start+uint64(countBytes), int(count)*(4+2*wordBytes))
	}
	return order, entries, wordBytes
}

// unsigned reads a number of 2, 4 or 8 bytes, and gives 0 for any other length.
func unsigned(order binary.ByteOrder, data []byte) uint64 {
	switch len(data) {
	case 2:
		return uint64(order.Uint16(data))
	case 4:
		return uint64(order.Uint32(data))
	case 8:
		return order.Uint64(data)
	}
	return 0
}

// isSplitStrip reports whether GDAL shows a TIFF's one tall strip of bytes as rows, which the file lacks.
func isSplitStrip(dataset *gdal.Dataset) bool {
	const leastRows = 2001
	first, rows := dataset.Band(1), dataset.Size().Y
	if first.BlockSize().Y != 1 || rows < leastRows {
		return false
	}
	top, _ := first.BlockPlace(image.Point{})
	bottom, _ := first.BlockPlace(image.Pt(0, rows-1))
	return top > 0 && bottom == 0 && (first.IsStoredAs(pixel.Uint8) || first.IsStoredAs(pixel.Int8))
}
