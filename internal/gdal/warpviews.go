package gdal

/*
#include <gdal.h>
#include <gdal_utils.h>
#include <gdal_vrt.h>

// paint draws from's pixels over a band, but for those that are skipped.
static void paint(GDALRasterBandH band, GDALRasterBandH from, double skipped) {
	int width = GDALGetRasterBandXSize(band), height = GDALGetRasterBandYSize(band);
	VRTAddComplexSource(band, from, 0, 0, width, height, 0, 0, width, height, 0, 1, skipped);
}

// The new band has all of from's pixels, but ground for those that are skipped.
static GDALRasterBandH addBand(GDALDatasetH view, GDALRasterBandH from, double skipped, double ground) {
	GDALAddBand(view, GDALGetRasterDataType(from), NULL);
	GDALRasterBandH band = GDALGetRasterBand(view, GDALGetRasterCount(view));
	GDALSetRasterNoDataValue(band, ground);
	paint(band, from, skipped);
	return band;
}

// The new band is 0 where mask is, and else 255.
static void addPlainMask(GDALDatasetH view, GDALRasterBandH mask) {
	int width = GDALGetRasterXSize(view), height = GDALGetRasterYSize(view);
	GDALAddBand(view, GDT_Byte, NULL);
	VRTAddComplexSource(GDALGetRasterBand(view, GDALGetRasterCount(view)), mask, 0, 0, width, height, 0, 0, width, height, 255, 0, 0);
}
*/
import "C"

import "strconv"

// The warper heeds one nodata value and one alpha band. The views here bring all else that hides a pixel into those two.

// losesMask reports whether the warper would ignore the file's mask. Given alpha it
// always does; given a value to skip it may, and recent releases always do.
func (d *Dataset) losesMask(w Warp) bool {
	return (w.NoData != nil || w.ZeroIsFill || w.Alpha != 0) && d.Band(w.Bands[0]).MaskKind() == SharedMask
}

func (d *Dataset) needsView(w Warp) bool {
	return d.losesMask(w) || w.mask != 0 || len(w.AlsoNoData) > 0
}

// nextView returns a view that is one step nearer to what the warper needs. It changes w to suit the view.
func (d *Dataset) nextView(w *Warp) (*Dataset, error) {
	if d.losesMask(*w) {
		return d.withMaskAsBand(w)
	}
	return d.withFewerMarks(w)
}

// withMaskAsBand returns a view of w's bands, then its alpha, and then their mask, which is the alpha if there was none.
func (d *Dataset) withMaskAsBand(w *Warp) (*Dataset, error) {
	arguments, renumbered := []string{"-of", "VRT", "-mask", "none"}, make([]int, len(w.Bands))
	for i, number := range w.Bands {
		arguments, renumbered[i] = append(arguments, "-b", strconv.Itoa(number)), i+1
	}
	alpha, mask := "mask,"+strconv.Itoa(w.Bands[0]), d.Band(w.Bands[0]).Mask()
	if w.Alpha != 0 {
		alpha, w.mask = strconv.Itoa(w.Alpha), len(renumbered)+2
	}
	arguments = append(arguments, "-b", alpha)
	w.Bands, w.Alpha = renumbered, len(renumbered)+1
	var s cStrings
	defer s.free()
	return newDataset(d.config, func() C.GDALDatasetH {
		options := C.GDALTranslateOptionsNew(s.list(arguments), nil)
		defer C.GDALTranslateOptionsFree(options)
		view := C.GDALTranslate(s.add(""), d.c(), options, nil)
		if view != nil && w.mask != 0 {
			C.addPlainMask(view, mask.c())
		}
		return view
	})
}

// withFewerMarks returns a view of w's bands, in which the first row of
// AlsoNoData reads as NoData, and then of its alpha, which is 0 where its mask is.
func (d *Dataset) withFewerMarks(w *Warp) (*Dataset, error) {
	size := d.Size()
	return newDataset(d.config, func() C.GDALDatasetH {
		view, renumbered := C.GDALDatasetH(C.VRTCreate(C.int(size.X), C.int(size.Y))), make([]int, len(w.Bands))
		for i, number := range w.Bands {
			var skipped, ground float64 // 0 for 0 changes nothing
			if len(w.AlsoNoData) > 0 {
				skipped, ground = w.AlsoNoData[0][i], w.NoData[i]
			}
			C.addBand(view, d.Band(number).c(), C.double(skipped), C.double(ground))
			renumbered[i] = i + 1
		}
		if w.Alpha != 0 {
			alpha := C.addBand(view, d.Band(w.Alpha).c(), 0, 0)
			if w.mask != 0 {
				C.paint(alpha, d.Band(w.mask).c(), 255)
			}
			w.Alpha = len(renumbered) + 1
		}
		w.Bands, w.AlsoNoData, w.mask = renumbered, w.AlsoNoData[min(1, len(w.AlsoNoData)):], 0
		return view
	})
}
