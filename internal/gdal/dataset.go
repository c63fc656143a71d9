package gdal

/*
#include <gdal.h>

void findHDF5OfPlugins(void);

// GDALClose returns nothing before 3.7; its failures are raised either way.
static void closeDataset(GDALDatasetH dataset) { GDALClose(dataset); }
*/
import "C"

import (
	"errors"
	"image"
	"strings"
	"unsafe"

	"pcraster/raster/pixel"
)

// Dataset is an open raster.
type Dataset struct{ object }

func (d *Dataset) c() C.GDALDatasetH { return C.GDALDatasetH(d.handle) }

// Open opens a raster for reading. The options apply to every call on it.
func Open(name string, config Config) (*Dataset, error) {
	return open(name, config, C.GDAL_OF_READONLY)
}

// Edit opens a raster for update.
func Edit(name string, config Config) (*Dataset, error) { return open(name, config, C.GDAL_OF_UPDATE) }

// The netCDF driver would apply a valid range in the wrong units. The @ keeps other drivers from warning.
var rasterOptions = constantList("@HONOUR_VALID_RANGE=NO")

func open(name string, config Config, access C.uint) (*Dataset, error) {

	return newDataset(config, func() C.GDALDatasetH {
		return C.GDALOpenEx(cString(name), C.GDAL_OF_RASTER|C.GDAL_OF_VERBOSE_ERROR|access, nil, rasterOptions, nil)
	})
}

func newDataset(config Config, obtain func() C.GDALDatasetH) (*Dataset, error) {
	d := &Dataset{object{config: config}}
	err := config.call(func() bool {
		d.handle = unsafe.Pointer(obtain())
		C.findHDF5OfPlugins()
		return d.handle != nil
	})
	if err != nil && !d.opensDespite(err) {
		_ = d.Close() // the first failure is the one to report
		return nil, err
	}
	return d, nil
}

// opensDespite knows the one harmless error: PCIDSK tries each channel's own file as a raster before it reads it raw.
func (d *Dataset) opensDespite(err error) bool {
	return d.handle != nil && d.Driver().Description() == "PCIDSK" && strings.Contains(err.Error(), "not recognized as")
}

// Close finishes all writing and frees the dataset. Closing twice does nothing.
func (d *Dataset) Close() error {
	if d.handle == nil {
		return nil
	}
	defer func() { d.handle = nil }()
	return d.config.call(func() bool { C.closeDataset(d.c()); return true })
}

// Size returns the width and height.
func (d *Dataset) Size() image.Point {
	return image.Pt(int(C.GDALGetRasterXSize(d.c())), int(C.GDALGetRasterYSize(d.c())))
}

// BandCount returns the number of bands.
func (d *Dataset) BandCount() int { return int(C.GDALGetRasterCount(d.c())) }

// Driver returns the dataset's format.
func (d *Dataset) Driver() Driver {
	return Driver{object{handle: unsafe.Pointer(C.GDALGetDatasetDriver(d.c()))}}
}

// Files lists the files that the dataset is read from, a VRT's sources included.
func (d *Dataset) Files() (names []string) {
	d.config.listen(func() { names = takeStrings(C.GDALGetFileList(d.c())) })
	return names
}

var errShortBuffer = errors.New("the buffer is smaller than the pixels asked for")

// Read reads a window of bands, numbered from 1, as type t: pixel by pixel if
// interleaved, else band after band.
func (d *Dataset) Read(buffer []byte, window image.Rectangle, bands []int, t pixel.Type, interleaved bool) error {
	w, h := window.Dx(), window.Dy()
	if len(buffer) < w*h*len(bands)*t.Size() {
		return errShortBuffer
	}
	numbers := cInts(bands)
	pixelSpace, bandSpace := t.Size(), t.Size()*w*h
	if interleaved {
		pixelSpace, bandSpace = t.Size()*len(bands), t.Size()
	}
	return d.config.call(func() bool {
		return C.GDALDatasetRasterIOEx(d.c(), C.GF_Read, C.int(window.Min.X), C.int(window.Min.Y), C.int(w), C.int(h),
			unsafe.Pointer(&buffer[0]), C.int(w), C.int(h), dataType(t), C.int(len(bands)), &numbers[0],
			C.GSpacing(pixelSpace), C.GSpacing(pixelSpace*w), C.GSpacing(bandSpace), nil) == C.CE_None
	})
}

// CreateMask adds a mask that all bands share.
func (d *Dataset) CreateMask() error {
	return d.config.call(func() bool { return C.GDALCreateDatasetMaskBand(d.c(), C.GMF_PER_DATASET) == C.CE_None })
}

// The ways in which a file arranges its bands, besides one after another.
const (
	ByLine  = "LINE"
	ByPixel = "PIXEL"
)

// Interleave returns [ByLine], [ByPixel] or something else.
func (d *Dataset) Interleave() string { return d.Metadata("IMAGE_STRUCTURE").Get("INTERLEAVE") }

// Write writes a window of all bands, one after another.
func (d *Dataset) Write(planes []byte, window image.Rectangle, t pixel.Type) error {
	if len(planes) < window.Dx()*window.Dy()*d.BandCount()*t.Size() {
		return errShortBuffer
	}
	w, h := C.int(window.Dx()), C.int(window.Dy())
	return d.config.call(func() bool {
		return C.GDALDatasetRasterIO(d.c(), C.GF_Write, C.int(window.Min.X), C.int(window.Min.Y), w, h,
			unsafe.Pointer(&planes[0]), w, h, dataType(t), C.int(d.BandCount()), nil, 0, 0, 0) == C.CE_None
	})
}
