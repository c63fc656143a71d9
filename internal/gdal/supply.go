package gdal

// #include <gdal.h>
import "C"

import (
	"image"
	"runtime/cgo"
	"unsafe"
)

// Supply writes a window of one band, counted from 0, to a plane. NaN marks the pixels that must not mix with others.
type Supply func(plane []byte, band int, window image.Rectangle) error

// supplier is a Supply during one warp.
type supplier struct {
	supply    Supply
	valueSize int
	err       error
}

// suppliedBand is what GDAL hands back when it wants pixels.
type suppliedBand struct {
	*supplier
	band int
}

//export supplyPixels
func supplyPixels(handle *C.uintptr_t, x, y, width, height C.int, plane unsafe.Pointer) C.CPLErr {
	b, _ := cgo.Handle(*handle).Value().(suppliedBand)
	window := image.Rect(int(x), int(y), int(x+width), int(y+height))
	if b.err == nil {
		b.err = b.supply(unsafe.Slice((*byte)(plane), window.Dx()*window.Dy()*b.valueSize), b.band, window)
	}
	if b.err != nil {
		return C.CE_Failure
	}
	return C.CE_None
}
