package gdal

/*
#include <cpl_conv.h>
#include <gdal.h>
#include <ogr_srs_api.h>
*/
import "C"

import (
	"strings"
	"unsafe"
)

// Location is a raster's georeferencing. Each part may be absent.
type Location struct {
	Transform *[6]float64
	CRS       CRS // of Transform
	GCPs      []GCP
	GCPCRS    CRS
	RPC       Metadata
	// Geolocation is nil unless the raster is a swath or a curvilinear grid.
	Geolocation Geolocation
}

// GCP ties a column and row to a place.
type GCP struct {
	ID                   string
	Column, Row, X, Y, Z float64
}

// CRS is a coordinate reference system; the zero value is none.
type CRS struct {
	Name  string
	WKT   string
	Epoch float64
}

// Location returns the dataset's georeferencing.
func (d *Dataset) Location() (l Location) {
	d.config.listen(func() {
		var t [6]float64
		if C.GDALGetGeoTransform(d.c(), (*C.double)(&t[0])) == C.CE_None && t != [6]float64{0, 1, 0, 0, 0, 1} {
			l.Transform = &t
		}
		l.CRS, l.GCPCRS = goCRS(C.GDALGetSpatialRef(d.c())), goCRS(C.GDALGetGCPSpatialRef(d.c()))
		for _, p := range unsafe.Slice(C.GDALGetGCPs(d.c()), C.GDALGetGCPCount(d.c())) {
			l.GCPs = append(l.GCPs, GCP{
				C.GoString(p.pszId), float64(p.dfGCPPixel), float64(p.dfGCPLine),
				float64(p.dfGCPX), float64(p.dfGCPY), float64(p.dfGCPZ),
			})
		}
	})
	l.RPC, l.Geolocation = d.Metadata("RPC"), d.geolocation()
	return l
}

// SetLocation georeferences the dataset. A GeoTIFF holds a transform or GCPs,
// not both, so the transform wins.
func (d *Dataset) SetLocation(l Location) error {
	var s cStrings
	defer s.free()
	err := d.config.call(func() bool {
		if l.Transform == nil && len(l.GCPs) > 0 {
			points := make([]C.GDAL_GCP, len(l.GCPs))
			for i, p := range l.GCPs {
				points[i] = C.GDAL_GCP{
					pszId: s.add(p.ID), pszInfo: s.add(""), dfGCPPixel: C.double(p.Column), dfGCPLine: C.double(p.Row),
					dfGCPX: C.double(p.X), dfGCPY: C.double(p.Y), dfGCPZ: C.double(p.Z),
				}
			}
			crs := l.GCPCRS.c()
			defer C.OSRDestroySpatialReference(crs)
			return C.GDALSetGCPs2(d.c(), C.int(len(points)), &points[0], crs) == C.CE_None
		}
		crs := l.CRS.c()
		defer C.OSRDestroySpatialReference(crs)
		return (crs == nil || C.GDALSetSpatialRef(d.c(), crs) == C.CE_None) &&
			(l.Transform == nil || C.GDALSetGeoTransform(d.c(), (*C.double)(&l.Transform[0])) == C.CE_None)
	})
	if err != nil {
		return err
	}
	return d.AddMetadata("RPC", l.RPC...)
}

var inAnyAxisOrder, asWKT2 = constantList("IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES"), constantList("FORMAT=WKT2_2018")

// Same reports whether two descriptions mean the same system.
func (a CRS) Same(b CRS) (same bool) {
	if a.WKT == b.WKT || a.WKT == "" || b.WKT == "" {
		return a.WKT == b.WKT
	}
	quietly(func() {
		x, y := a.c(), b.c()
		defer C.OSRDestroySpatialReference(x)
		defer C.OSRDestroySpatialReference(y)

		same = x != nil && y != nil && C.OSRIsSameEx(x, y, inAnyAxisOrder) != 0
	})
	return same
}

func goCRS(crs C.OGRSpatialReferenceH) CRS {
	if crs == nil {
		return CRS{}
	}
	var wkt *C.char
	C.OSRExportToWktEx(crs, &wkt, asWKT2)
	defer C.VSIFree(unsafe.Pointer(wkt))
	return CRS{C.GoString(C.OSRGetName(crs)), C.GoString(wkt), float64(C.OSRGetCoordinateEpoch(crs))}
}

// c returns a handle for the caller to destroy, or nil for no system.
func (a CRS) c() C.OGRSpatialReferenceH {
	if a.WKT == "" {
		return nil
	}
	crs := C.OSRNewSpatialReference(cString(a.WKT))
	if crs != nil {
		C.OSRSetAxisMappingStrategy(crs, C.OAMS_TRADITIONAL_GIS_ORDER)
		C.OSRSetCoordinateEpoch(crs, C.double(a.Epoch))
	}
	return crs
}

// Measures say what a CRS's coordinates are on the ground.
type Measures struct {
	// Metres is the length of a unit of a projected system, else 0.
	Metres float64
	// Radians is the size of a unit of a geographic system, else 0. The axes are its ellipsoid's, in metres.
	Radians, SemiMajor, SemiMinor float64
	// IsWebMercator is true of EPSG:3857 under any name.
	IsWebMercator bool
}

// Measures returns the system's measures, all 0 for no system.
func (a CRS) Measures() (m Measures) {
	quietly(func() {
		crs := a.c()
		defer C.OSRDestroySpatialReference(crs)
		switch {
		case crs == nil:
		case C.OSRIsProjected(crs) != 0:
			m.Metres, m.IsWebMercator = float64(C.OSRGetLinearUnits(crs, nil)), isWebMercator(crs)
		case C.OSRIsGeographic(crs) != 0:
			m.Radians = float64(C.OSRGetAngularUnits(crs, nil))
			m.SemiMajor, m.SemiMinor = float64(C.OSRGetSemiMajor(crs, nil)), float64(C.OSRGetSemiMinor(crs, nil))
		}
	})
	return m
}

func isWebMercator(crs C.OGRSpatialReferenceH) bool {
	projection := C.GoString(C.OSRGetAttrValue(crs, cString("PROJECTION"), 0))
	if !strings.Contains(projection, "Mercator") || strings.Contains(projection, "Transverse") {
		return false
	}
	var text *C.char
	C.OSRExportToProj4(crs, &text)
	defer C.VSIFree(unsafe.Pointer(text))
	return strings.HasPrefix(C.GoString(text), "+proj=merc +a=6378137 +b=6378137 +lat_ts=0 +lon_0=0 +x_0=0 +y_0=0 +k=1 +units=m")
}
