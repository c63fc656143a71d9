package gdal

/*
#include <math.h>
#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_alg.h>
#include <gdal_vrt.h>
#include <gdalwarper.h>

extern CPLErr supplyPixels(uintptr_t *handle, int x, int y, int width, int height, void *plane);

static void addSuppliedBand(GDALDatasetH dataset, GDALDataType type, uintptr_t *handle) {
	GDALAddBand(dataset, type, NULL);
	GDALRasterBandH band = GDALGetRasterBand(dataset, GDALGetRasterCount(dataset));
	VRTAddFuncSource(band, (VRTImageReadFunc)supplyPixels, handle, VRT_NODATA_UNSET);
}

static int CPL_STDCALL goesOn(double done, const char *text, void *stop) { return !__atomic_load_n((int *)stop, __ATOMIC_RELAXED); }

// Where the destination has one band more than count, that is the footprint. Otherwise NaN marks what has no value.
static CPLErr warp(GDALDatasetH src, GDALDatasetH dst, void *mapping, int method, int count, int *bands, char **extra, void *stop) {
	GDALWarpOptions *o = GDALCreateWarpOptions();
	o->hSrcDS = src, o->hDstDS = dst, o->eResampleAlg = method, o->dfWarpMemoryLimit = 8 << 20;
	o->eWorkingDataType = GDALGetRasterDataType(GDALGetRasterBand(dst, 1));
	GDALWarpInitDefaultBandMapping(o, count);
	memcpy(o->panSrcBands, bands, count * sizeof(int));
	if (GDALGetRasterCount(dst) > count) {
		o->nDstAlphaBand = count + 1;
	} else {
		o->dfWarpMemoryLimit /= 2; // the supply holds the same pixels
		GDALWarpInitSrcNoDataReal(o, NAN);
		GDALWarpInitDstNoDataReal(o, NAN);
	}
	if (stop) o->pfnProgress = goesOn, o->pProgressArg = stop;
	o->papszWarpOptions = CSLDuplicate(extra);
	// Interpolating along rows, to a thousandth of a pixel, saves most calls to PROJ.
	o->pfnTransformer = GDALApproxTransform;
	o->pTransformerArg = GDALCreateApproxTransformer(GDALGenImgProjTransform, mapping, 0.001);
	GDALWarpOperationH operation = GDALCreateWarpOperation(o);
	CPLErr result = CE_Failure;
	if (operation) {
		result = GDALChunkAndWarpImage(operation, 0, 0, GDALGetRasterXSize(dst), GDALGetRasterYSize(dst));
		GDALDestroyWarpOperation(operation);
	}
	GDALDestroyApproxTransformer(o->pTransformerArg);
	GDALDestroyWarpOptions(o);
	return result;
}
*/
import "C"

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"math"
	"runtime/cgo"
	"slices"
	"sync/atomic"
	"unsafe"

	"pcraster/internal/choice"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// Resampling is a method of GDAL's warper, by the name that gdalwarp gives it.
type Resampling string

// The methods that code outside this package names.
const (
	Nearest  Resampling = "nearest"
	Average  Resampling = "average"
	Bilinear Resampling = "bilinear"
)

var resamplings = map[Resampling]C.int{
	Nearest: C.GRA_NearestNeighbour, Bilinear: C.GRA_Bilinear, "cubic": C.GRA_Cubic, "cubicspline": C.GRA_CubicSpline,
	"lanczos": C.GRA_Lanczos, Average: C.GRA_Average, "rms": C.GRA_RMS, "mode": C.GRA_Mode,
	"min": C.GRA_Min, "max": C.GRA_Max, "med": C.GRA_Med, "q1": C.GRA_Q1, "q3": C.GRA_Q3,
}

// Resamplings lists the methods' names.
func Resamplings() []string {
	return choice.List[Resampling](slices.Sorted(maps.Keys(resamplings))).Names()
}

// IsKnown reports whether GDAL has the method.
func (r Resampling) IsKnown() bool { _, known := resamplings[r]; return known }

func (r Resampling) interpolates() bool {
	return r == Bilinear || r == "cubic" || r == "cubicspline" || r == "lanczos"
}

// Warp says how to resample some bands.
type Warp struct {
	Bands  []int
	Type   pixel.Type
	Method Resampling
	// Sides are those of a source pixel, in the target's pixels. GDAL would guess them anew for each window, and leave seams.
	Sides Point
	// Stop, if set, makes the warp fail once it is not 0. A much coarser window can take minutes.
	Stop *atomic.Int32
}

// Warp takes the nearest pixels of bands to a window of the grid that m maps to, and moves m's origin there. It writes
// them one after another, and then a plane of the same type that is 0 where there is none, or the file's mask hides it.
func (d *Dataset) Warp(buffer []byte, m *Mapping, window Location, size image.Point, w Warp) error {
	w.Method = Nearest
	return d.warp(buffer, len(w.Bands)+1, m, window, size, w)
}

func (d *Dataset) warp(buffer []byte, planes int, m *Mapping, window Location, size image.Point, w Warp) error {
	target, err := inMemory(size, planes, w.Type)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }() // it is only memory
	var s cStrings
	defer s.free()
	sources := cInts(w.Bands)
	options := []string{
		"INIT_DEST=NO_DATA", "UNIFIED_SRC_NODATA=NO", "ERROR_OUT_IF_EMPTY_SOURCE_WINDOW=FALSE", "DST_ALPHA_MAX=100",
		fmt.Sprint("XSCALE=", w.Sides.X), fmt.Sprint("YSCALE=", w.Sides.Y),
	}
	if planes > len(w.Bands) {
		options[0] = "INIT_DEST=0"
	}
	transform := window.Affine()
	err = d.config.call(func() bool {
		C.GDALSetGenImgProjTransformerDstGeoTransform(m.handle, (*C.double)(&transform[0]))
		return C.warp(d.c(), target.c(), m.handle, resamplings[w.Method], C.int(len(sources)), &sources[0],
			s.list(options), unsafe.Pointer(w.Stop)) == C.CE_None
	})
	if err != nil {
		return err
	}
	return target.Read(buffer, image.Rectangle{Max: size}, lists.Indexes(1, planes), w.Type, false)
}

// withSupplied lends a raster of that size, whose bands are so many of w's from a supply.
func withSupplied(supply Supply, size image.Point, w Warp, use func(source *Dataset, w Warp) error) error {
	// Without options of its own, the warp loses none when the supply calls GDAL on the same thread.
	source, err := newDataset(nil, func() C.GDALDatasetH { return C.GDALDatasetH(C.VRTCreate(C.int(size.X), C.int(size.Y))) })
	if err != nil {
		return err
	}
	w.Bands = lists.Indexes(1, len(w.Bands))
	handles := unsafe.Slice((*C.uintptr_t)(C.calloc(C.size_t(len(w.Bands)), C.sizeof_uintptr_t)), len(w.Bands))
	s := &supplier{supply: supply, valueSize: w.Type.Size()}
	for band := range handles {
		handles[band] = C.uintptr_t(cgo.NewHandle(suppliedBand{s, band}))
		C.addSuppliedBand(source.c(), dataType(w.Type), &handles[band])
	}
	defer func() {
		_ = source.Close() // it holds no pixels
		for _, handle := range handles {
			cgo.Handle(handle).Delete()
		}
		C.free(unsafe.Pointer(&handles[0]))
	}()
	err = use(source, w)
	return cmp.Or(s.err, err)
}

// WarpSupplied is [Dataset.Warp] for supplied bands, on a grid of the size from.
func WarpSupplied(buffer []byte, supply Supply, from image.Point, m *Mapping, window Location, size image.Point, w Warp) error {
	return withSupplied(supply, from, w, func(source *Dataset, w Warp) error { return source.Warp(buffer, m, window, size, w) })
}

// Mix resamples supplied bands of floats, on a grid of the size from, to a window. It writes them one after another,
// with NaN where no pixel went in. Each mapping gives only the pixels that those before it did not.
func Mix(buffer []byte, supply Supply, from image.Point, mappings []*Mapping, window Location, size image.Point, w Warp) error {
	buffer = buffer[:len(w.Bands)*size.X*size.Y*w.Type.Size()]
	return withSupplied(supply, from, w, func(source *Dataset, w Warp) error {
		err := source.mix(buffer, mappings[0], window, size, w)
		for _, m := range mappings[1:] {
			other := kernel.Aligned[byte](len(buffer))
			err = cmp.Or(err, source.mix(other, m, window, size, w))
			copyWhereNaN(buffer, other, buffer, w.Type)
		}
		return err
	})
}

// mix leaves NaN in the interpolated pixels whose centres lie on NaN. The warper does so only where all bands share
// their holes. Elsewhere it divides by whatever weight is left, which under Lanczos may be next to none.
func (d *Dataset) mix(buffer []byte, m *Mapping, window Location, size image.Point, w Warp) error {
	if err := d.warp(buffer, len(w.Bands), m, window, size, w); err != nil || !w.Method.interpolates() {
		return err
	}
	w.Method = Nearest
	nearest := kernel.Aligned[byte](len(buffer))
	err := d.warp(nearest, len(w.Bands), m, window, size, w)
	copyWhereNaN(buffer, nearest, nearest, w.Type)
	return err
}

// copyWhereNaN copies the floats of src at the places where those of where are NaN.
func copyWhereNaN(dst, src, where []byte, t pixel.Type) {
	if t == pixel.Float32 {
		copyFloatsWhereNaN(kernel.View[float32](dst), kernel.View[float32](src), kernel.View[float32](where))
	} else {
		copyFloatsWhereNaN(kernel.View[float64](dst), kernel.View[float64](src), kernel.View[float64](where))
	}
}

func copyFloatsWhereNaN[T float32 | float64](dst, src, where []T) {
	for i := range dst {
		if math.IsNaN(float64(where[i])) {
			dst[i] = src[i]
		}
	}
}

func inMemory(size image.Point, bands int, t pixel.Type) (*Dataset, error) {
	memory, _ := DriverNamed("MEM")
	return memory.Create("", size, bands, t, nil, nil)
}
