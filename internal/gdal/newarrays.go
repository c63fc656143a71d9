package gdal

/*
#include <gdal.h>
#include <ogr_srs_api.h>
*/
import "C"

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"pcraster/internal/cf"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// CreateArrays makes a file with the attributes and the variables of a description, but no values.
// options are the file's, and arrayOptions those of each variable that has chunks.
func (d Driver) CreateArrays(name string, file *cf.File, options, arrayOptions []string, config Config) (*Arrays, error) {
	var s cStrings
	defer s.free()
	a, err := newArrays(config, func() C.GDALDatasetH {
		return C.GDALCreateMultiDimensional(d.c(), s.add(name), nil, s.list(options))
	})
	if err != nil {
		return nil, err
	}
	b := builder{a, &s, map[string]C.GDALGroupH{"/": a.root}, map[cf.Dimension]C.GDALDimensionH{}}
	err = config.call(func() bool {
		defer b.release()
		ok := b.annotate(file.Attributes, func(name *C.char, rank C.size_t, size *C.GUInt64, t valueType) C.GDALAttributeH {
			return C.GDALGroupCreateAttribute(a.root, name, rank, size, t, nil)
		})
		return ok && !slices.ContainsFunc(file.Variables, func(v *cf.Variable) bool { return !b.add(v, arrayOptions) })
	})
	if err != nil {
		_ = a.Close() // the first failure is the one to report
		return nil, err
	}
	return a, nil
}

// builder holds the handles that several variables share. Its methods are called while listening, and report success.
type builder struct {
	*Arrays
	strings    *cStrings
	groups     map[string]C.GDALGroupH
	dimensions map[cf.Dimension]C.GDALDimensionH
}

func (b builder) release() {
	for _, d := range b.dimensions {
		C.GDALDimensionRelease(d)
	}
	for _, group := range b.groups {
		if group != b.root && group != nil {
			C.GDALGroupRelease(group)
		}
	}
}

func (b builder) group(at string) C.GDALGroupH {
	if b.groups[at] == nil {
		if outer := b.group(path.Dir(at)); outer != nil {
			b.groups[at] = C.GDALGroupCreateGroup(outer, b.strings.add(path.Base(at)), nil)
		}
	}
	return b.groups[at]
}

type valueType = C.GDALExtendedDataTypeH

// newType takes 0 for text.
func newType(t pixel.Type) valueType {
	if t == 0 {
		return C.GDALExtendedDataTypeCreateString(0)
	}
	return C.GDALExtendedDataTypeCreate(dataType(t))
}

func (b builder) add(v *cf.Variable, chunkedOptions []string) bool {
	dimensions := make([]C.GDALDimensionH, len(v.Dimensions)+1) // never empty
	for i, d := range v.Dimensions {
		if b.dimensions[d] == nil {
			made := C.GDALGroupCreateDimension(b.root, b.strings.add(d.Name), nil, nil, C.GUInt64(d.Size), nil)
			if made == nil {
				return false
			}
			b.dimensions[d] = made
		}
		dimensions[i] = b.dimensions[d]
	}
	var options []string
	if len(v.Chunk) > 0 {
		options = append(slices.Clip(chunkedOptions), "BLOCKSIZE="+strings.Join(lists.Map(v.Chunk, strconv.Itoa), ","))
	}
	group, t := b.group(path.Dir(v.Path)), newType(v.Type)
	defer C.GDALExtendedDataTypeRelease(t)
	if group == nil {
		return false
	}
	name, rank := b.strings.add(v.Name()), C.size_t(len(v.Dimensions))
	array := C.GDALGroupCreateMDArray(group, name, rank, &dimensions[0], t, b.strings.list(options))
	if array == nil {
		return false
	}
	b.open[v.Path] = array
	if fill, ok := v.Attributes.Number("_FillValue"); ok && C.GDALMDArraySetNoDataValueAsDouble(array, C.double(fill)) == 0 {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(v.Attributes), func(a cf.Attribute) bool { return a.Name == "_FillValue" })
	return b.annotate(others, func(name *C.char, rank C.size_t, size *C.GUInt64, t valueType) C.GDALAttributeH {
		return C.GDALMDArrayCreateAttribute(array, name, rank, size, t, nil)
	})
}

type attributeMaker func(name *C.char, rank C.size_t, size *C.GUInt64, t valueType) C.GDALAttributeH

func (b builder) annotate(list cf.Attributes, create attributeMaker) bool {
	for _, a := range list {
		size, t := C.GUInt64(len(a.Numbers)+len(a.Texts)), newType(a.Type)
		rank := C.size_t(min(size-1, 1))
		if a.Name == "_ARRAY_DIMENSIONS" { // Zarr's is a list, however short
			rank = 1
		}
		handle := create(b.strings.add(a.Name), rank, &size, t)
		C.GDALExtendedDataTypeRelease(t)
		if handle == nil {
			return false
		}
		var ok C.int
		if a.Type == 0 {
			ok = C.GDALAttributeWriteStringArray(handle, b.strings.list(a.Texts))
		} else {
			ok = C.GDALAttributeWriteDoubleArray(handle, (*C.double)(&a.Numbers[0]), C.size_t(size))
		}
		C.GDALAttributeRelease(handle)
		if ok == 0 {
			return false
		}
	}
	return true
}

// Write writes a box of an array from values of type t, in the array's order.
func (a *Arrays) Write(buffer []byte, v *cf.Variable, start, count []int, t pixel.Type) error {
	if len(buffer) < valuesIn(count)*t.Size() {
		return errShortBuffer
	}
	return a.transfer(v, 1, start, count, dataType(t), unsafe.Pointer(unsafe.SliceData(buffer)))
}

// WriteNumbers writes a whole array.
func (a *Arrays) WriteNumbers(v *cf.Variable, values []float64) error {
	start, count := wholeOf(v)
	buffer := kernel.Aligned[byte](len(values) * pixel.Float64.Size())
	copy(kernel.View[float64](buffer), values)
	return a.Write(buffer, v, start, count, pixel.Float64)
}

// WriteTexts writes a whole array of texts.
func (a *Arrays) WriteTexts(v *cf.Variable, texts []string) error {
	var s cStrings
	defer s.free()
	start, count := wholeOf(v)
	if len(texts) < valuesIn(count) {
		return errShortBuffer
	}
	return a.transfer(v, 1, start, count, 0, unsafe.Pointer(s.list(texts)))
}

// DeclareCRS gives an array a CF grid mapping.
func (a *Arrays) DeclareCRS(v *cf.Variable, crs CRS) error {
	return a.dataset.config.call(func() bool {
		handle := crs.c()
		defer C.OSRDestroySpatialReference(handle)
		return C.GDALMDArraySetSpatialRef(a.array(v.Path), handle) != 0
	})
}
