package gdal

/*
#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_alg.h>
#include <gdalwarper.h>

static void *copied(const void *from, size_t size) { return from ? memcpy(CPLMalloc(size), from, size) : NULL; }

static int CPL_STDCALL goesOn(double done, const char *text, void *stop) { return !__atomic_load_n((int *)stop, __ATOMIC_RELAXED); }

// The destination has one band more than count, for the footprint.
static CPLErr warp(GDALDatasetH src, GDALDatasetH dst, void *mapping, int method, int count, int *bands,
		double *srcNoData, double *dstNoData, int alpha, char **extra, void *stop) {
	GDALWarpOptions *o = GDALCreateWarpOptions();
	o->hSrcDS = src, o->hDstDS = dst, o->eResampleAlg = method, o->dfWarpMemoryLimit = 8 << 20;
	o->eWorkingDataType = GDALGetRasterDataType(GDALGetRasterBand(dst, 1));
	GDALWarpInitDefaultBandMapping(o, count);
	memcpy(o->panSrcBands, bands, count * sizeof(int));
	o->padfSrcNoDataReal = copied(srcNoData, count * sizeof(double));
	o->padfDstNoDataReal = copied(dstNoData, count * sizeof(double));
	o->nSrcAlphaBand = alpha, o->nDstAlphaBand = count + 1;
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
	"fmt"
	"image"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Resampling is a method of GDAL's warper, by the name that gdalwarp gives it.
type Resampling string

// The default methods.
const (
	Nearest Resampling = "nearest"
	Average Resampling = "average"
)

var resamplings = map[Resampling]C.int{
	Nearest: C.GRA_NearestNeighbour, "bilinear": C.GRA_Bilinear, "cubic": C.GRA_Cubic, "cubicspline": C.GRA_CubicSpline,
	"lanczos": C.GRA_Lanczos, Average: C.GRA_Average, "rms": C.GRA_RMS, "mode": C.GRA_Mode,
	"min": C.GRA_Min, "max": C.GRA_Max, "med": C.GRA_Med, "q1": C.GRA_Q1, "q3": C.GRA_Q3,
}

// Resamplings lists the methods' names.
func Resamplings() (names []string) {
	for method := range resamplings {
		names = append(names, string(method))
	}
	slices.Sort(names)
	return names
}

// IsKnown reports whether GDAL has the method.
func (r Resampling) IsKnown() bool { _, known := resamplings[r]; return known }

func (r Resampling) interpolates() bool {
	return r == "bilinear" || r == "cubic" || r == "cubicspline" || r == "lanczos"
}

// Warp says how to resample some bands.
type Warp struct {
	Bands  []int
	Type   pixel.Type
	Method Resampling
	// Sides are those of a source pixel, in the target's pixels. GDAL would guess them anew for each window, and leave seams.
	Sides Point
	// NoData is nil, or for each band the value that takes no part and that marks where nothing did.
	NoData []float64
	// AlsoNoData has rows of a further value for each band, which counts as its NoData.
	AlsoNoData [][]float64
	// Alpha is the band that hides pixels, or 0. A mask that all bands share does so unasked.
	Alpha int
	// mask is the band of a view that holds the file's mask as 0 or 255, until that has joined Alpha.
	mask int
	// ZeroIsFill keeps the pixels that are 0 in all bands from mixing with others. They stay in the footprint.
	ZeroIsFill bool
	// Stop, if set, makes the warp fail once it is not 0. A much coarser window can take minutes.
	Stop *atomic.Int32
}

// Warp resamples bands to a window of the grid that m maps to, and moves m's origin there. It writes
// them one after another, and then a plane of the same type that is 0 where no source pixel contributed.
func (d *Dataset) Warp(buffer []byte, m *Mapping, window Location, size image.Point, w Warp) error {
	var views []*Dataset // each reads the one before it
	defer func() {
		for _, view := range slices.Backward(views) {
			_ = view.Close() // it holds no pixels
		}
	}()
	for d.needsView(w) {
		view, err := d.nextView(&w)
		if err != nil {
			return err
		}
		d, views = view, append(views, view)
	}
	target, err := inMemory(size, len(w.Bands)+1, w.Type)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }() // it is only memory
	var s cStrings
	defer s.free()
	sources, planes := make([]C.int, len(w.Bands)), []int{1}
	for i, number := range w.Bands {
		sources[i], planes = C.int(number), append(planes, i+2)
	}
	pass := func(method Resampling, skipped, marks []float64, options ...string) bool {
		first := func(values []float64) *C.double { return (*C.double)(unsafe.SliceData(values)) }
		options = append(options, "SRC_ALPHA_MAX=1e-30", "DST_ALPHA_MAX=100") // any nonzero alpha is opaque
		options = append(options, fmt.Sprint("XSCALE=", w.Sides.X), fmt.Sprint("YSCALE=", w.Sides.Y))
		return C.warp(d.c(), target.c(), m.handle, resamplings[method], C.int(len(sources)), &sources[0],
			first(skipped), first(marks), C.int(w.Alpha), s.list(options), unsafe.Pointer(w.Stop)) == C.CE_None
	}
	transform := window.Affine()
	err = d.config.call(func() bool {
		C.GDALSetGenImgProjTransformerDstGeoTransform(m.handle, (*C.double)(&transform[0]))
		fresh := []string{"INIT_DEST=0", "UNIFIED_SRC_NODATA=NO", "ERROR_OUT_IF_EMPTY_SOURCE_WINDOW=FALSE"}
		if w.ZeroIsFill {
			return pass(Nearest, nil, nil, fresh...) && pass(w.Method, make([]float64, len(sources)), nil, "UNIFIED_SRC_NODATA=YES")
		}
		if w.NoData != nil {
			fresh[0] = "INIT_DEST=NO_DATA"
		}
		return pass(w.Method, w.NoData, w.NoData, fresh...)
	})
	if err == nil {
		err = target.Read(buffer, image.Rectangle{Max: size}, planes, w.Type, false)
	}
	if err != nil || w.NoData == nil || w.ZeroIsFill || !w.Method.interpolates() {
		return err
	}
	_ = target.Close() // its memory is needed again
	return d.restoreHoles(buffer, m, window, size, w)
}

// restoreHoles gives nodata to the pixels of a warp whose centres lie on nodata. The warper does so only where all
// bands share their holes. Elsewhere it divides by whatever weight is left, which under Lanczos may be next to none.
func (d *Dataset) restoreHoles(buffer []byte, m *Mapping, window Location, size image.Point, w Warp) error {
	w.Method = Nearest
	valueSize, pixels := w.Type.Size(), size.X*size.Y
	nearest, row := kernel.Aligned[byte]((len(w.Bands)+1)*pixels*valueSize), make([]float64, size.X)
	if err := d.Warp(nearest, m, window, size, w); err != nil {
		return err
	}
	for band, noData := range w.NoData {
		for start := band * pixels; start < (band+1)*pixels; start += size.X {
			from, to := nearest[start*valueSize:][:size.X*valueSize], buffer[start*valueSize:]
			w.Type.Unpack(row, from)
			for x, v := range row {
				if v == noData || math.IsNaN(v) {
					copy(to[x*valueSize:], from[x*valueSize:][:valueSize])
				}
			}
		}
	}
	return nil
}

func inMemory(size image.Point, bands int, t pixel.Type) (*Dataset, error) {
	memory, _ := DriverNamed("MEM")
	return memory.Create("", size, bands, t, nil, nil)
}

// Warps reports whether the warper understands values of that type.
func Warps(t pixel.Type) bool { return t != pixel.Int8 || !lacksInt8() }
