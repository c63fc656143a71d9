package gdal

/*
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>
*/
import "C"

import (
	"cmp"
	"unsafe"
)

// FieldKind is the type of an attribute.
type FieldKind C.OGRFieldType

// The kinds of attribute.
const (
	WholeField FieldKind = C.OFTInteger64
	RealField  FieldKind = C.OFTReal
	TextField  FieldKind = C.OFTString
)

// Field is an attribute of a layer.
type Field struct {
	Name string
	Kind FieldKind
}

// LayerSpec describes a layer of polygons or of points.
type LayerSpec struct {
	Name     string
	CRS      CRS
	OfPoints bool
	Fields   []Field
	Options  []string // the driver's, KEY=VALUE
}

// Feature is a polygon's rings, or one ring of one point. It has a value for each field, which is unset if it is "".
type Feature struct {
	Rings  [][]Point
	Values []string
}

// LayerWriter writes a new vector file of one layer.
type LayerWriter struct {
	Added         int // features
	dataset       *Dataset
	layer         C.OGRLayerH
	fields        []C.int // the index of each in the layer
	ofPoints      bool
	inTransaction bool
}

// CreateLayer starts a file. Close the writer to finish it.
func (d Driver) CreateLayer(name string, spec LayerSpec, config Config) (*LayerWriter, error) {
	var s cStrings
	defer s.free()
	dataset, err := newDataset(config, func() C.GDALDatasetH {
		return C.GDALCreate(d.c(), cString(name), 0, 0, 0, C.GDT_Unknown, nil)
	})
	if err != nil {
		return nil, err
	}
	w, shape := &LayerWriter{dataset: dataset, ofPoints: spec.OfPoints}, C.OGRwkbGeometryType(C.wkbPolygon)
	if spec.OfPoints {
		shape = C.wkbPoint
	}
	err = config.call(func() bool {
		crs := spec.CRS.c()
		if crs != nil { // the layer may keep a reference
			defer C.OSRRelease(crs)
		}
		w.layer = C.GDALDatasetCreateLayer(dataset.c(), cString(spec.Name), crs, shape, s.list(spec.Options))
		ok := w.layer != nil
		for _, f := range spec.Fields {
			ok = ok && w.addField(f)
		}
		// A database would otherwise commit each feature.
		w.inTransaction = ok && C.GDALDatasetTestCapability(dataset.c(), cString("Transactions")) != 0
		return ok && (!w.inTransaction || C.GDALDatasetStartTransaction(dataset.c(), C.FALSE) == C.OGRERR_NONE)
	})
	if err != nil {
		_ = dataset.Close() // the first failure is the one to report
		return nil, err
	}
	return w, nil
}

// addField makes a field, unless the format has it already, as KML has a name.
func (w *LayerWriter) addField(f Field) bool {
	index := func() C.int { return C.OGR_FD_GetFieldIndex(C.OGR_L_GetLayerDefn(w.layer), cString(f.Name)) }
	if index() < 0 {
		field := C.OGR_Fld_Create(cString(f.Name), C.OGRFieldType(f.Kind))
		defer C.OGR_Fld_Destroy(field)
		if C.OGR_L_CreateField(w.layer, field, C.FALSE) != C.OGRERR_NONE {
			return false
		}
	}
	w.fields = append(w.fields, index())
	return index() >= 0
}

// Add writes features.
func (w *LayerWriter) Add(features []Feature) error {
	w.Added += len(features)
	return w.dataset.config.call(func() bool {
		for _, f := range features {
			if !w.add(f) {
				return false
			}
		}
		return true
	})
}

func (w *LayerWriter) add(f Feature) bool {
	feature := C.OGR_F_Create(C.OGR_L_GetLayerDefn(w.layer))
	defer C.OGR_F_Destroy(feature)
	for i, value := range f.Values {
		if value != "" {
			C.OGR_F_SetFieldString(feature, w.fields[i], cString(value))
		}
	}
	var geometry C.OGRGeometryH
	if w.ofPoints {
		geometry = C.OGR_G_CreateGeometry(C.wkbPoint)
		C.OGR_G_SetPoint_2D(geometry, 0, C.double(f.Rings[0][0].X), C.double(f.Rings[0][0].Y))
	} else {
		geometry = newPolygon(f.Rings)
	}
	C.OGR_F_SetGeometryDirectly(feature, geometry)
	return C.OGR_L_CreateFeature(w.layer, feature) == C.OGRERR_NONE
}

// newPolygon returns a geometry for the caller to destroy.
func newPolygon(rings [][]Point) C.OGRGeometryH {
	polygon := C.OGR_G_CreateGeometry(C.wkbPolygon)
	for _, points := range rings {
		ring := C.OGR_G_CreateGeometry(C.wkbLinearRing)
		C.OGR_G_SetPoints(ring, C.int(len(points)), unsafe.Pointer(&points[0].X), pointBytes,
			unsafe.Pointer(&points[0].Y), pointBytes, nil, 0)
		C.OGR_G_AddGeometryDirectly(polygon, ring)
	}
	C.OGR_G_CloseRings(polygon)
	return polygon
}

// Close finishes the file. Closing twice does nothing.
func (w *LayerWriter) Close() (err error) {
	if w.inTransaction {
		w.inTransaction = false
		err = w.dataset.config.call(func() bool { return C.GDALDatasetCommitTransaction(w.dataset.c()) == C.OGRERR_NONE })
	}
	return cmp.Or(err, w.dataset.Close())
}

// HasFeature reports whether the feature with that id can be read from the first layer of a file.
func (config Config) HasFeature(name string, id int) bool {
	d, err := openVector(name, config)
	if err != nil {
		return false
	}
	defer func() { _ = d.Close() }() // nothing was written
	err = config.call(func() bool {
		feature := C.OGR_L_GetFeature(C.GDALDatasetGetLayer(d.c(), 0), C.GIntBig(id))
		C.OGR_F_Destroy(feature)
		return feature != nil
	})
	return err == nil
}
