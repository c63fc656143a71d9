package gdal

/*
#include <cpl_vsi.h>
#include <gdal_alg.h>
#include <ogr_srs_api.h>
*/
import "C"

import (
	"fmt"
	"math"
	"unsafe"
)

// Point is a place in a CRS, or in columns and rows.
type Point struct{ X, Y float64 }

// Mapping takes the columns and rows of one grid to those of another.
type Mapping struct{ handle unsafe.Pointer }

// NewMapping maps between two geotransforms. A location without one stands for
// the coordinates of its CRS, and one without a CRS is taken to have the other's.
func NewMapping(from, to Location) (*Mapping, error) {
	var fromCRS, toCRS *C.char
	if from.CRS.Differs(to.CRS) {
		fromCRS, toCRS = cString(from.CRS.WKT), cString(to.CRS.WKT)
	}
	a, b, m := from.Affine(), to.Affine(), &Mapping{}
	err := Config(nil).call(func() bool {
		m.handle = C.GDALCreateGenImgProjTransformer3(fromCRS, (*C.double)(&a[0]), toCRS, (*C.double)(&b[0]))
		return m.handle != nil
	})
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Affine returns the geotransform, or the identity if there is none.
func (l Location) Affine() [6]float64 {
	if l.Transform == nil {
		return [6]float64{0, 1, 0, 0, 0, 1}
	}
	return *l.Transform
}

// Differs reports whether both systems are known and are not the same.
func (a CRS) Differs(b CRS) bool { return a.WKT != "" && b.WKT != "" && !a.Same(b) }

// Close frees the mapping.
func (m *Mapping) Close() {
	if m.handle != nil {
		C.GDALDestroyGenImgProjTransformer(m.handle)
	}
}

// Forward maps points in place. One that has no image becomes NaN.
func (m *Mapping) Forward(points []Point) { m.apply(points, 0) }

// Back is the inverse of Forward.
func (m *Mapping) Back(points []Point) { m.apply(points, 1) }

func (m *Mapping) apply(points []Point, back C.int) {
	n := len(points)
	if n == 0 {
		return
	}
	xyz, ok := make([]C.double, 3*n), make([]C.int, n)
	for i, p := range points {
		xyz[i], xyz[n+i] = C.double(p.X), C.double(p.Y)
	}
	quietly(func() { C.GDALGenImgProjTransform(m.handle, back, C.int(n), &xyz[0], &xyz[n], &xyz[2*n], &ok[0]) })
	for i := range points {
		if points[i] = (Point{float64(xyz[i]), float64(xyz[n+i])}); ok[i] == 0 || math.IsInf(points[i].X, 0) {
			points[i] = Point{math.NaN(), math.NaN()}
		}
	}
}

// ParseCRS reads a system as users name it: EPSG:4326, WKT or a PROJ string.
func ParseCRS(text string) (crs CRS, err error) {
	err = Config(nil).call(func() bool {
		handle := C.OSRNewSpatialReference(nil)
		defer C.OSRDestroySpatialReference(handle)
		if C.OSRSetFromUserInput(handle, cString(text)) == C.OGRERR_NONE {
			crs = goCRS(handle)
		}
		return crs.WKT != ""
	})
	if err != nil {
		err = fmt.Errorf("%q is not a CRS such as EPSG:4326", text)
	}
	return crs, err
}

// CentredOn returns a geographic system whose longitudes lie within 180 degrees of that one.
func (a CRS) CentredOn(degrees float64) (CRS, error) {
	var text *C.char
	quietly(func() {
		handle := a.c()
		defer C.OSRDestroySpatialReference(handle)
		C.OSRExportToProj4(handle, &text)
	})
	defer C.VSIFree(unsafe.Pointer(text))
	return ParseCRS(fmt.Sprintf("%s +lon_wrap=%f", C.GoString(text), degrees))
}
