package gdal

/*
#include <stdlib.h>
#include <gdal.h>

// Copying is shared with a goroutine that watches it.
typedef struct { int permille, cancelled; } Copying;

static int CPL_STDCALL advance(double done, const char *message, void *data) {
	Copying *copying = data;
	__atomic_store_n(&copying->permille, (int)(1000 * done), __ATOMIC_RELAXED);
	return !__atomic_load_n(&copying->cancelled, __ATOMIC_RELAXED);
}

static GDALDatasetH createCopy(GDALDriverH driver, const char *name, GDALDatasetH source, char **options, Copying *copying) {
	return GDALCreateCopy(driver, name, source, FALSE, options, advance, copying);
}

static CPLErr buildOverviews(GDALDatasetH dataset, const char *resampling, int count, int *factors, Copying *copying) {
	return GDALBuildOverviews(dataset, resampling, count, factors, 0, NULL, advance, copying);
}
*/
import "C"

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"pcraster/raster/pixel"
)

// Driver is a file format. Its Description is its short name.
type Driver struct{ object }

func (d Driver) c() C.GDALDriverH { return C.GDALDriverH(d.handle) }

// DriverNamed finds a driver by its short name, in any letter case.
func DriverNamed(name string) (d Driver, found bool) {
	quietly(func() { d.handle = unsafe.Pointer(C.GDALGetDriverByName(cString(name))) })
	return d, d.handle != nil
}

// DriverForExtension finds the first driver that writes rasters with that extension, given without its dot.
func DriverForExtension(extension string) (d Driver, found bool) {
	return firstDriver(func(d Driver) bool { return d.HasExtension(extension) && d.WritesRasters() })
}

// AnyDriverForExtension is [DriverForExtension] among all drivers, those that only read and those for vectors too.
func AnyDriverForExtension(extension string) (d Driver, found bool) {
	return firstDriver(func(d Driver) bool { return d.HasExtension(extension) })
}

func firstDriver(suits func(Driver) bool) (d Driver, found bool) {
	register()
	for i := range C.GDALGetDriverCount() {
		d.handle = unsafe.Pointer(C.GDALGetDriver(i))
		if suits(d) {
			return d, true
		}
	}
	return Driver{}, false
}

// HasExtension reports whether the format's files can end so. The extension is given without its dot.
func (d Driver) HasExtension(extension string) bool {
	return slices.Contains(strings.Fields(d.item("DMD_EXTENSIONS")), strings.ToLower(extension))
}

// HoldsVectors reports whether the format has layers of features, perhaps besides rasters.
func (d Driver) HoldsVectors() bool { return d.item("DCAP_VECTOR") != "" }

func (d Driver) item(key string) string { return d.metadataItem("", key) }

// Extension returns the format's first extension, without its dot, or "".
func (d Driver) Extension() string {
	first, _, _ := strings.Cut(d.item("DMD_EXTENSIONS"), " ")
	return first
}

// WritesRasters reports whether Copy can work.
func (d Driver) WritesRasters() bool {
	return d.item("DCAP_RASTER") != "" && d.item("DCAP_CREATE")+d.item("DCAP_CREATECOPY") != ""
}

// HasOption reports whether the driver has that creation option.
func (d Driver) HasOption(name string) bool {
	list := d.item("DMD_CREATIONOPTIONLIST")
	return strings.Contains(list, "'"+name+"'") || strings.Contains(list, `"`+name+`"`)
}

// CheckOptions returns an error for a creation option that GDAL would only warn of and ignore.
func (d Driver) CheckOptions(options []string) error {
	var s cStrings
	defer s.free()
	var ok bool
	_, warning, _ := d.config.watch(func() { ok = C.GDALValidateCreationOptions(d.c(), s.list(options)) != 0 })
	if !ok {
		return errors.New(warning)
	}
	return nil
}

// withSignedness marks bytes as signed, where GDAL has no type for that.
func withSignedness(options []string, t pixel.Type) []string {
	if t == pixel.Int8 && lacksInt8() {
		return append(slices.Clip(options), "PIXELTYPE=SIGNEDBYTE")
	}
	return options
}

// Create makes an empty raster.
func (d Driver) Create(name string, size image.Point, bands int, t pixel.Type, options []string, config Config) (*Dataset, error) {
	var s cStrings
	defer s.free()
	options = withSignedness(options, t)
	return newDataset(config, func() C.GDALDatasetH {
		return C.GDALCreate(d.c(), cString(name), C.int(size.X), C.int(size.Y), C.int(bands), dataType(t), s.list(options))
	})
}

// Copy writes source in this format, under source's configuration. It calls
// progress now and then, from another goroutine, with thousandths done.
func (d Driver) Copy(ctx context.Context, name string, source *Dataset, options []string,
	progress func(permille int)) (*Dataset, error) {
	var s cStrings
	defer s.free()
	t, _ := source.Band(1).Type()
	options = withSignedness(options, t)
	var made *Dataset
	err := watch(ctx, progress, func(copying *C.Copying) (err error) {
		made, err = newDataset(source.config, func() C.GDALDatasetH {
			return C.createCopy(d.c(), cString(name), source.c(), s.list(options), copying)
		})
		return err
	})
	return made, err
}

// BuildOverviews reduces every band by each of the factors. It reports progress as Copy does.
func (d *Dataset) BuildOverviews(ctx context.Context, resampling string, factors []int, progress func(permille int)) error {
	list := cInts(factors)
	return watch(ctx, progress, func(copying *C.Copying) error {
		return d.config.call(func() bool {
			return C.buildOverviews(d.c(), cString(resampling), C.int(len(list)), &list[0], copying) == C.CE_None
		})
	})
}

// watch passes a long call's progress out, and the context's cancellation in.
func watch(ctx context.Context, progress func(permille int), call func(*C.Copying) error) error {
	copying := (*C.Copying)(C.calloc(1, C.sizeof_Copying))
	defer C.free(unsafe.Pointer(copying))
	finished := make(chan struct{})
	defer func() { finished <- struct{}{} }()
	go func() {
		tick := time.NewTicker(50 * time.Millisecond)
		defer tick.Stop()
		for {
			select {
			case <-finished:
				return
			case <-tick.C:
				progress(int(atomic.LoadInt32((*int32)(&copying.permille))))
				if ctx.Err() != nil {
					atomic.StoreInt32((*int32)(&copying.cancelled), 1)
				}
			}
		}
	}()
	err := call(copying)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return err
}
