package gdal

// #include <gdal.h>
import "C"

import (
	"fmt"
	"sync"
	"unsafe"

	"pcraster/raster/pixel"
)

// Types go by name, because their constants depend on the release.
var typeNames = [...]string{
	pixel.Uint8: "Byte", pixel.Int8: "Int8", pixel.Uint16: "UInt16", pixel.Int16: "Int16",
	pixel.Uint32: "UInt32", pixel.Int32: "Int32", pixel.Uint64: "UInt64", pixel.Int64: "Int64",
	pixel.Float32: "Float32", pixel.Float64: "Float64",
}

var dataTypes = sync.OnceValue(func() (types [len(typeNames)]C.GDALDataType) {
	for t, name := range typeNames {
		types[t] = C.GDALGetDataTypeByName(cString(name))
	}
	if types[pixel.Int8] == C.GDT_Unknown {
		types[pixel.Int8] = C.GDT_Byte // before 3.7, bytes are marked as signed instead
	}
	return types
})

func dataType(t pixel.Type) C.GDALDataType { return dataTypes()[t] }

func lacksInt8() bool { return dataType(pixel.Int8) == C.GDT_Byte }

// HasType reports whether this GDAL has the type as such, as arrays need.
func HasType(t pixel.Type) bool { return t != pixel.Int8 || !lacksInt8() }

// Type returns the type to read the band as. Complex types are an error.
func (b Band) Type() (pixel.Type, error) {
	stored := C.GDALGetRasterDataType(b.c())
	if stored == C.GDT_Byte && lacksInt8() && b.Metadata("IMAGE_STRUCTURE").Get("PIXELTYPE") == "SIGNEDBYTE" {
		return pixel.Int8, nil
	}
	if t := typeOf(stored); t != 0 {
		return t, nil
	}
	return 0, fmt.Errorf("holds complex numbers (%s)", C.GoString(C.GDALGetDataTypeName(stored)))
}

// typeOf returns the type to read stored values as: 0 unless they are real numbers.
func typeOf(stored C.GDALDataType) pixel.Type {
	for t := pixel.Uint8; t <= pixel.Float64; t++ {
		if dataType(t) == stored {
			return t
		}
	}
	if stored != C.GDT_Unknown && C.GoString(C.GDALGetDataTypeName(stored)) == "Float16" {
		return pixel.Float32
	}
	return 0
}

// SwapBytes reverses the byte order of each value of that size.
func SwapBytes(values []byte, size int) {
	C.GDALSwapWordsEx(unsafe.Pointer(&values[0]), C.int(size), C.size_t(len(values)/size), C.int(size))
}

// IsStoredAs reports whether t is the band's own type, so that no conversion is needed.
func (b Band) IsStoredAs(t pixel.Type) bool { return C.GDALGetRasterDataType(b.c()) == dataType(t) }

// HasHalfFloats reports whether a band of floats stores them in 16 bits.
func (b Band) HasHalfFloats() bool {
	return C.GDALGetDataTypeSizeBytes(C.GDALGetRasterDataType(b.c())) == 2 || b.metadataItem("IMAGE_STRUCTURE", "NBITS") == "16"
}
