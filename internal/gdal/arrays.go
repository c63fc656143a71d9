package gdal

/*
#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <ogr_srs_api.h>

// The multidimensional API gives out handles that each need their own release.
static int transfer(GDALMDArrayH array, int writing, const GUInt64 *start, const size_t *count, GDALDataType type, void *values) {
	GDALExtendedDataTypeH as = type ? GDALExtendedDataTypeCreate(type) : GDALExtendedDataTypeCreateString(0);
	int ok = writing ? GDALMDArrayWrite(array, start, count, NULL, NULL, as, values, NULL, 0)
		: GDALMDArrayRead(array, start, count, NULL, NULL, as, values, NULL, 0);
	GDALExtendedDataTypeRelease(as);
	return ok;
}

void startHDF5(void);
*/
import "C"

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unsafe"

	"pcraster/internal/cf"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Arrays is a netCDF, HDF or Zarr file as GDAL's multidimensional API shows it. It implements [cf.Values].
type Arrays struct {
	dataset *Dataset
	root    C.GDALGroupH
	open    map[string]C.GDALMDArrayH // by path; an open array keeps its library's cache
}

// DriverOf returns the short name of the raster driver that recognises a file or folder, or "".
func (config Config) DriverOf(name string) (driver string) {
	config.listen(func() {
		if found := C.GDALIdentifyDriverEx(cString(name), C.GDAL_OF_RASTER, nil, nil); found != nil {
			driver = C.GoString(C.GDALGetDriverShortName(found))
		}
	})
	return driver
}

// OpenArrays opens a file with the driver of that short name. The options apply to every call on it.
func OpenArrays(name, driver string, config Config) (*Arrays, error) {
	var s cStrings
	defer s.free()
	return newArrays(config, func() C.GDALDatasetH {
		if driver == "HDF5" {
			C.startHDF5()
		}
		return C.GDALOpenEx(cString(name), C.GDAL_OF_MULTIDIM_RASTER|C.GDAL_OF_VERBOSE_ERROR, s.list([]string{driver}), nil, nil)
	})
}

func newArrays(config Config, obtain func() C.GDALDatasetH) (*Arrays, error) {
	dataset, err := newDataset(config, obtain)
	if err != nil {
		return nil, err
	}
	a := &Arrays{dataset: dataset, open: map[string]C.GDALMDArrayH{}}
	err = config.call(func() bool {
		a.root = C.GDALDatasetGetRootGroup(dataset.c())
		return a.root != nil
	})
	if err != nil {
		_ = a.Close() // the first failure is the one to report
		return nil, err
	}
	return a, nil
}

// Close finishes all writing and frees the file. Closing twice does nothing.
func (a *Arrays) Close() error {
	err := a.dataset.config.call(func() bool {
		for _, array := range a.open {
			C.GDALMDArrayRelease(array)
		}
		if a.root != nil {
			C.GDALGroupRelease(a.root)
		}
		return true
	})
	a.root, a.open = nil, nil
	return errors.Join(err, a.dataset.Close())
}

// mostArrays bounds the work on a file whose groups hold one another.
const mostArrays = 1 << 14

var showAll = constantList("SHOW_ALL=YES")

// Describe lists the arrays of all groups.
func (a *Arrays) Describe() (*cf.File, error) {
	file, visited := &cf.File{Values: a}, 0
	var walk func(group C.GDALGroupH, at string)
	walk = func(group C.GDALGroupH, at string) {
		for _, name := range takeStrings(C.GDALGroupGetMDArrayNames(group, showAll)) {
			if visited++; visited > mostArrays {
				return
			}
			var array C.GDALMDArrayH
			err := Config(nil).call(func() bool {
				array = C.GDALGroupOpenMDArray(group, cString(name), nil)
				return array != nil
			})
			v := &cf.Variable{Path: path.Join(at, name), Err: err}
			if array != nil {
				v = describeArray(array, v.Path)
				C.GDALMDArrayRelease(array)
			}
			file.Variables = append(file.Variables, v)
		}
		for _, name := range takeStrings(C.GDALGroupGetGroupNames(group, nil)) {
			if visited++; visited > mostArrays {
				return
			}
			if inner := C.GDALGroupOpenGroup(group, cString(name), nil); inner != nil {
				walk(inner, path.Join(at, name))
				C.GDALGroupRelease(inner)
			}
		}
	}
	a.dataset.config.listen(func() {
		var count C.size_t
		list := C.GDALGroupGetAttributes(a.root, &count, nil)
		file.Attributes = takeAttributes(list, count)
		walk(a.root, "/")
	})
	if visited > mostArrays {
		return nil, fmt.Errorf("it holds more arrays and groups than the limit of %d", mostArrays)
	}
	return file, nil
}

func describeArray(array C.GDALMDArrayH, at string) *cf.Variable {
	v := &cf.Variable{Path: at}
	v.Type, v.IsText = takeType(C.GDALMDArrayGetDataType(array))
	var count C.size_t
	dimensions := C.GDALMDArrayGetDimensions(array, &count)
	for _, d := range unsafe.Slice(dimensions, count) {
		size := min(uint64(C.GDALDimensionGetSize(d)), 1<<40)
		v.Dimensions = append(v.Dimensions, cf.Dimension{Name: C.GoString(C.GDALDimensionGetName(d)), Size: int(size)})
	}
	C.GDALReleaseDimensions(dimensions, count)
	chunk := C.GDALMDArrayGetBlockSize(array, &count)
	if sides := unsafe.Slice(chunk, count); len(sides) == len(v.Dimensions) && !slices.Contains(sides, 0) {
		for _, side := range sides {
			v.Chunk = append(v.Chunk, int(min(side, 1<<40)))
		}
	}
	C.VSIFree(unsafe.Pointer(chunk))
	list := C.GDALMDArrayGetAttributes(array, &count, showAll)
	v.Attributes = takeAttributes(list, count)
	restoreAttributes(v, array)
	return v
}

// restoreAttributes puts back those that a driver has turned into properties of the array.
func restoreAttributes(v *cf.Variable, array C.GDALMDArrayH) {
	add := func(attribute cf.Attribute, has bool) {
		if has && v.Attributes.Find(attribute.Name).Name == "" {
			v.Attributes = append(v.Attributes, attribute)
		}
	}
	unit := C.GoString(C.GDALMDArrayGetUnit(array))
	add(cf.Text("units", unit), unit != "")
	if v.Type == 0 {
		return
	}
	var has C.int
	scale := float64(C.GDALMDArrayGetScale(array, &has))
	add(cf.Number("scale_factor", scale), has != 0)
	offset := float64(C.GDALMDArrayGetOffset(array, &has))
	add(cf.Number("add_offset", offset), has != 0)
	v.HasFillAttribute = v.Attributes.Text("_FillValue") != ""
	fill := float64(C.GDALMDArrayGetNoDataValueAsDouble(array, &has))
	add(cf.Number("_FillValue", fill), has != 0)
}

// takeType returns the type to read values as: 0 unless they are real numbers.
func takeType(extended C.GDALExtendedDataTypeH) (t pixel.Type, isText bool) {
	defer C.GDALExtendedDataTypeRelease(extended)
	return typeOf(C.GDALExtendedDataTypeGetNumericDataType(extended)), C.GDALExtendedDataTypeGetClass(extended) == C.GEDTC_STRING
}

func takeAttributes(list *C.GDALAttributeH, count C.size_t) (attributes cf.Attributes) {
	defer C.GDALReleaseAttributes(list, count)
	for _, handle := range unsafe.Slice(list, count) {
		a := cf.Attribute{Name: C.GoString(C.GDALAttributeGetName(handle))}
		var isText bool
		switch a.Type, isText = takeType(C.GDALAttributeGetDataType(handle)); {
		case C.GDALAttributeGetTotalElementsCount(handle) == 0:
		case isText:
			a.Texts = takeStrings(C.GDALAttributeReadAsStringArray(handle))
		case a.Type != 0:
			var length C.size_t
			numbers := C.GDALAttributeReadAsDoubleArray(handle, &length)
			a.Numbers = slices.Clone(unsafe.Slice((*float64)(numbers), length))
			C.VSIFree(unsafe.Pointer(numbers))
		}
		attributes = append(attributes, a)
	}
	return attributes
}

// array opens an array, or returns nil. It is called while listening.
func (a *Arrays) array(at string) C.GDALMDArrayH {
	if a.open[at] != nil {
		return a.open[at]
	}
	array := C.GDALGroupOpenMDArrayFromFullname(a.root, cString(at), nil)
	if array != nil {
		a.open[at] = array
	}
	return array
}

// Hold keeps an array open until the file is closed.
func (a *Arrays) Hold(v *cf.Variable) { a.dataset.config.listen(func() { a.array(v.Path) }) }

// CRS returns the system that the driver finds for an array, or none.
func (a *Arrays) CRS(v *cf.Variable) (crs CRS) {
	a.dataset.config.listen(func() {
		if array := a.array(v.Path); array != nil {
			if handle := C.GDALMDArrayGetSpatialRef(array); handle != nil {
				crs = goCRS(handle)
				C.OSRRelease(handle)
			}
		}
	})
	return crs
}

// Read reads a box of an array, in the array's order, as type t.
func (a *Arrays) Read(buffer []byte, v *cf.Variable, start, count []int, t pixel.Type) error {
	if len(buffer) < valuesIn(count)*t.Size() {
		return errShortBuffer
	}
	return a.transfer(v, 0, start, count, dataType(t), unsafe.Pointer(unsafe.SliceData(buffer)))
}

func valuesIn(count []int) int {
	values := 1
	for _, n := range count {
		values *= n
	}
	return values
}

// transfer takes a type of 0 for texts.
func (a *Arrays) transfer(v *cf.Variable, writing C.int, start, count []int, t C.GDALDataType, values unsafe.Pointer) error {
	starts, counts := make([]C.GUInt64, len(count)+1), make([]C.size_t, len(count)+1) // never empty
	for i := range count {
		starts[i], counts[i] = C.GUInt64(start[i]), C.size_t(count[i])
	}
	try := func() bool {
		array := a.array(v.Path)
		return array != nil && C.transfer(array, writing, &starts[0], &counts[0], t, values) != 0
	}
	err := a.dataset.config.call(try)
	// An array's first read looks for a cache by adding .gmac to the name. After a query, a server may answer that too.
	if err != nil && strings.Contains(err.Error(), "Only read-only mode is supported") {
		return a.dataset.config.call(try)
	}
	return err
}

func wholeOf(v *cf.Variable) (start, count []int) {
	for _, d := range v.Dimensions {
		start, count = append(start, 0), append(count, d.Size)
	}
	return start, count
}

// Numbers implements [cf.Values].
func (a *Arrays) Numbers(v *cf.Variable) ([]float64, error) {
	start, count := wholeOf(v)
	buffer := kernel.Aligned[byte](valuesIn(count) * pixel.Float64.Size())
	return kernel.View[float64](buffer), a.Read(buffer, v, start, count, pixel.Float64)
}

// Texts implements [cf.Values].
func (a *Arrays) Texts(v *cf.Variable) ([]string, error) {
	start, count := wholeOf(v)
	pointers := make([]*C.char, valuesIn(count))
	err := a.transfer(v, 0, start, count, 0, unsafe.Pointer(unsafe.SliceData(pointers)))
	texts := make([]string, len(pointers))
	for i, pointer := range pointers {
		texts[i] = strings.TrimRight(C.GoString(pointer), " ")
		C.VSIFree(unsafe.Pointer(pointer))
	}
	return texts, err
}
