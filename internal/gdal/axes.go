package gdal

/*
#include <gdal.h>
*/
import "C"

import "unsafe"

// Axis is a dimension of a netCDF or HDF5 array.
type Axis struct {
	Name string
	Size int
}

// Axes returns the dimensions of the array with that full name, slowest first, or nil if GDAL cannot tell.
func (config Config) Axes(file, array string) (axes []Axis) {
	config.withArray(file, array, func(handle C.GDALMDArrayH) {
		var count C.size_t
		list := C.GDALMDArrayGetDimensions(handle, &count)
		defer C.GDALReleaseDimensions(list, count)
		for _, d := range unsafe.Slice(list, count) {
			axes = append(axes, Axis{C.GoString(C.GDALDimensionGetName(d)), int(C.GDALDimensionGetSize(d))})
		}
	})
	return axes
}

// IsFloatAttribute reports whether an array has an attribute of that name that holds floats.
func (config Config) IsFloatAttribute(file, array, name string) (isFloat bool) {
	config.withArray(file, array, func(handle C.GDALMDArrayH) {
		attribute := C.GDALMDArrayGetAttribute(handle, cString(name))
		if attribute == nil {
			return
		}
		defer C.GDALAttributeRelease(attribute)
		t := C.GDALAttributeGetDataType(attribute)
		defer C.GDALExtendedDataTypeRelease(t)
		isFloat = C.GDALDataTypeIsFloating(C.GDALExtendedDataTypeGetNumericDataType(t)) != 0
	})
	return isFloat
}

// withArray calls use if GDAL can open the array.
func (config Config) withArray(file, array string, use func(C.GDALMDArrayH)) {
	config.listen(func() {
		dataset := C.GDALOpenEx(cString(file), C.GDAL_OF_MULTIDIM_RASTER, nil, nil, nil)
		if dataset == nil {
			return
		}
		defer C.GDALClose(dataset)
		root := C.GDALDatasetGetRootGroup(dataset)
		if root == nil {
			return
		}
		defer C.GDALGroupRelease(root)
		handle := C.GDALGroupOpenMDArrayFromFullname(root, cString(array), nil)
		if handle == nil {
			return
		}
		defer C.GDALMDArrayRelease(handle)
		use(handle)
	})
}
