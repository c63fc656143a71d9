package gdal

// #include <gdal.h>
import "C"

import (
	"image"
	"unsafe"

	"pcraster/raster/pixel"
)

// Band is a band, or a mask, of an open dataset.
type Band struct{ object }

func (b Band) c() C.GDALRasterBandH { return C.GDALRasterBandH(b.handle) }

// Band returns the band of that number, from 1 to BandCount.
func (d *Dataset) Band(number int) Band {
	return Band{object{unsafe.Pointer(C.GDALGetRasterBand(d.c(), C.int(number))), d.config}}
}

// BlockSize returns the size of the pieces in which the band is stored.
func (b Band) BlockSize() image.Point {
	var w, h C.int
	C.GDALGetBlockSize(b.c(), &w, &h)
	return image.Pt(int(w), int(h))
}

// Properties is what a band declares about its values.
type Properties struct {
	Description   string
	NoData        *float64 // nil if none
	Scale, Offset float64
	Unit          string
	Colour        string // GDAL's name of the interpretation: "Red", "Alpha", "Undefined", ...
}

// Properties returns what the band declares.
func (b Band) Properties() (p Properties) {
	b.config.listen(func() {
		var declared C.int
		noData := float64(C.GDALGetRasterNoDataValue(b.c(), &declared))
		if declared != 0 {
			p.NoData = &noData
		}
		p.Description = b.Description()
		p.Scale, p.Offset = float64(C.GDALGetRasterScale(b.c(), nil)), float64(C.GDALGetRasterOffset(b.c(), nil))
		p.Unit = C.GoString(C.GDALGetRasterUnitType(b.c()))
		p.Colour = C.GoString(C.GDALGetColorInterpretationName(C.GDALGetRasterColorInterpretation(b.c())))
	})
	return p
}

// SetProperties declares those of p that are not the defaults.
func (b Band) SetProperties(p Properties) error {
	return b.config.call(func() bool {
		C.GDALSetDescription(b.major(), cString(p.Description))
		ok := p.NoData == nil || b.setNoData(*p.NoData) == C.CE_None
		if p.Scale != 1 || p.Offset != 0 {
			ok = ok && C.GDALSetRasterScale(b.c(), C.double(p.Scale)) == C.CE_None &&
				C.GDALSetRasterOffset(b.c(), C.double(p.Offset)) == C.CE_None
		}
		if p.Colour != "" {
			ok = ok && C.GDALSetRasterColorInterpretation(b.c(), C.GDALGetColorInterpretationByName(cString(p.Colour))) == C.CE_None
		}
		return ok && (p.Unit == "" || C.GDALSetRasterUnitType(b.c(), cString(p.Unit)) == C.CE_None)
	})
}

func (b Band) setNoData(value float64) C.CPLErr {
	switch {
	case b.IsStoredAs(pixel.Int64):
		return C.GDALSetRasterNoDataValueAsInt64(b.c(), C.int64_t(value))
	case b.IsStoredAs(pixel.Uint64):
		return C.GDALSetRasterNoDataValueAsUInt64(b.c(), C.uint64_t(value))
	}
	return C.GDALSetRasterNoDataValue(b.c(), C.double(value))
}

// MaskKind says whether a band has a stored mask. GDAL's masks that only
// restate nodata or alpha do not count.
type MaskKind int

// The kinds of mask.
const (
	NoMask     MaskKind = iota
	SharedMask          // one for the whole dataset
	OwnMask             // one for this band
)

// MaskKind returns the kind of the band's mask.
func (b Band) MaskKind() MaskKind {
	switch flags := b.maskFlags(); {
	case flags == 0:
		return OwnMask
	case flags&C.GMF_PER_DATASET != 0 && flags&C.GMF_ALPHA == 0:
		return SharedMask
	}
	return NoMask
}

func (b Band) maskFlags() (flags C.int) {
	b.config.listen(func() { flags = C.GDALGetMaskFlags(b.c()) })
	return flags
}

// HasAlpha reports whether the band's mask is an alpha band of its dataset.
func (b Band) HasAlpha() bool { return b.maskFlags()&C.GMF_ALPHA != 0 }

// HasJointNoData reports whether the band's mask hides the pixels that match the file's NODATA_VALUES in all bands.
func (b Band) HasJointNoData() bool { return b.maskFlags() == C.GMF_PER_DATASET|C.GMF_NODATA }

// Mask returns the band's mask, in which 0 hides a pixel.
func (b Band) Mask() Band {
	mask := b
	b.config.listen(func() { mask.handle = unsafe.Pointer(C.GDALGetMaskBand(b.c())) })
	return mask
}

// Read reads a window as type t.
func (b Band) Read(buffer []byte, window image.Rectangle, t pixel.Type) error {
	if len(buffer) < window.Dx()*window.Dy()*t.Size() {
		return errShortBuffer
	}
	w, h := C.int(window.Dx()), C.int(window.Dy())
	return b.config.call(func() bool {
		return C.GDALRasterIO(b.c(), C.GF_Read, C.int(window.Min.X), C.int(window.Min.Y), w, h,
			unsafe.Pointer(&buffer[0]), w, h, dataType(t), 0, 0) == C.CE_None
	})
}

// WriteBlock writes the block in that column and row of blocks, bypassing the cache.
func (b Band) WriteBlock(buffer []byte, block image.Point) error {
	size := b.BlockSize()
	if len(buffer) < size.X*size.Y*int(C.GDALGetDataTypeSizeBytes(C.GDALGetRasterDataType(b.c()))) {
		return errShortBuffer
	}
	return b.config.call(func() bool {
		return C.GDALWriteBlock(b.c(), C.int(block.X), C.int(block.Y), unsafe.Pointer(&buffer[0])) == C.CE_None
	})
}
