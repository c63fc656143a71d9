// Package tifffile writes a tiled TIFF or a COG from tiles that are already compressed. GDAL lays out the raster's
// tags in a file without pixels. This package adds where the tiles are, and the directories of overviews and masks.
package tifffile

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

var order = binary.LittleEndian

// Tags, from TIFF 6.0 and GDAL.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagLength          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagSamplesPerPixel = 277
	tagPlanar          = 284
	tagPredictor       = 317
	tagColourMap       = 320
	tagTileWidth       = 322
	tagTileLength      = 323
	tagTileOffsets     = 324
	tagTileByteCounts  = 325
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagMetadata        = 42112
	tagNoData          = 42113
)

// Types of fields.
const (
	typeShort = 3
	typeLong  = 4
	typeLong8 = 16
)

// typeBytes is the size of a value of each type that a classic TIFF has, and of BigTIFF's integer.
var typeBytes = map[uint16]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 16: 8}

type field struct {
	kind   uint16
	values []byte
}

func short(v uint16) field { return field{typeShort, order.AppendUint16(nil, v)} }

func long(v int) field { return field{typeLong, order.AppendUint32(nil, uint32(v))} }

// directory holds the fields of one image, by tag.
type directory map[uint16]field

func (d directory) tags() []uint16 { return slices.Sorted(maps.Keys(d)) }

// only returns a directory with those of the tags that d has.
func (d directory) only(tags ...uint16) directory {
	kept := maps.Clone(d)
	maps.DeleteFunc(kept, func(tag uint16, _ field) bool { return !slices.Contains(tags, tag) })
	return kept
}

var errDamaged = errors.New("GDAL did not write its tags whole")

// parse returns the first directory of a little-endian BigTIFF.
func parse(file []byte) (directory, error) {
	const entryBytes = 20
	isCut := false
	at := func(offset, length uint64) []byte {
		if size := uint64(len(file)); offset > size || length > size-offset {
			isCut = true
			return make([]byte, entryBytes)
		}
		return file[offset:][:length]
	}
	first := order.Uint64(at(8, 8))
	if string(at(0, 8)) != bigTIFF.signature || first == 0 {
		return nil, errDamaged
	}
	d := directory{}
	for i := range order.Uint64(at(first, 8)) {
		entry := at(first+8+i*entryBytes, entryBytes)
		f := field{kind: order.Uint16(entry[2:]), values: entry[12:]}
		length := order.Uint64(entry[4:]) * uint64(typeBytes[f.kind])
		if length <= 8 {
			f.values = f.values[:length]
		} else {
			f.values = at(order.Uint64(f.values), length)
		}
		if isCut || typeBytes[f.kind] == 0 {
			return nil, errDamaged
		}
		d[order.Uint16(entry)] = f
	}
	if isCut || d[tagTileWidth].values == nil {
		return nil, errDamaged
	}
	return d, nil
}

// flavour is classic TIFF or BigTIFF.
type flavour struct {
	signature   string
	countBytes  int // of a directory's number of entries
	offsetBytes int
	offsetType  uint16
}

var (
	classic = flavour{"II*\x00", 2, 4, typeLong}
	bigTIFF = flavour{"II+\x00\x08\x00\x00\x00", 8, 8, typeLong8}
)

func putNumber(dst []byte, size int, n int64) { copy(dst, order.AppendUint64(nil, uint64(n))[:size]) }

// header returns the start of a file: the signature, a preamble, and the directories. The lists of tiles come after
// all else, so that a reader over a network finds the rest in its first request.
func (f flavour) header(preamble string, directories []directory) []byte {
	file := []byte(f.signature)
	grow := func(n int) (start int) {
		start = len(file) + len(file)%2 // offsets are even
		file = append(file, make([]byte, start+n-len(file))...)
		return start
	}
	link := grow(f.offsetBytes)
	file = append(file, preamble...)
	point := func(from, to int) { putNumber(file[from:], f.offsetBytes, int64(to)) }
	place := func(slot int, values []byte) {
		if len(values) > f.offsetBytes {
			start := grow(len(values))
			point(slot, start)
			slot = start
		}
		copy(file[slot:], values)
	}
	var placeLast []func()
	for _, d := range directories {
		entryBytes := 4 + 2*f.offsetBytes
		start := grow(f.countBytes + len(d)*entryBytes + f.offsetBytes)
		point(link, start)
		link = len(file) - f.offsetBytes
		putNumber(file[start:], f.countBytes, int64(len(d)))
		for i, tag := range d.tags() {
			entry, field := start+f.countBytes+i*entryBytes, d[tag]
			order.PutUint16(file[entry:], tag)
			order.PutUint16(file[entry+2:], field.kind)
			putNumber(file[entry+4:], f.offsetBytes, int64(len(field.values)/typeBytes[field.kind]))
			slot := entry + 4 + f.offsetBytes
			if tag == tagTileOffsets || tag == tagTileByteCounts {
				placeLast = append(placeLast, func() { place(slot, field.values) })
			} else {
				place(slot, field.values)
			}
		}
	}
	for _, placeList := range placeLast {
		placeList()
	}
	return file
}
