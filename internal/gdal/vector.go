package gdal

/*
#include <gdal.h>
#include <gdal_alg.h>
#include <ogr_api.h>
*/
import "C"

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"
	"unsafe"

	"pcraster/raster/pixel"
)

// Polygon is an outer ring and its holes.
type Polygon struct {
	Rings [][]Point
	// Value is its feature's attribute if that is a number, and Text if it is not.
	Value float64
	Text  string
}

// VectorLayer is the polygons of one layer of a vector file.
type VectorLayer struct {
	Name     string
	CRS      CRS
	Fields   []string
	HasField bool // the attribute that was asked for
	Polygons []Polygon
}

// ReadPolygons returns the layers of a vector file that have polygons, and the files behind it.
// Where a layer has the attribute, the features that leave it empty are skipped.
func ReadPolygons(name, attribute string, config Config) (layers []VectorLayer, files []string, err error) {
	var s cStrings
	defer s.free()
	d, err := newDataset(config, func() C.GDALDatasetH {
		// The GML driver would leave a file beside its input.
		return C.GDALOpenEx(s.add(name), C.GDAL_OF_VECTOR|C.GDAL_OF_VERBOSE_ERROR, nil, s.list([]string{"@WRITE_GFS=NO"}), nil)
	})
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = d.Close() }() // nothing was written
	var damage error
	err = config.call(func() bool {
		for i := range C.GDALDatasetGetLayerCount(d.c()) {
			layer, err := readLayer(C.GDALDatasetGetLayer(d.c(), i), attribute)
			if damage = cmp.Or(damage, err); layer.Polygons != nil {
				layers = append(layers, layer)
			}
		}
		return true
	})
	return layers, d.Files(), cmp.Or(err, damage)
}

func readLayer(handle C.OGRLayerH, attribute string) (layer VectorLayer, err error) {
	layer = VectorLayer{Name: C.GoString(C.OGR_L_GetName(handle)), CRS: goCRS(C.OGR_L_GetSpatialRef(handle))}
	definition, field, numeric := C.OGR_L_GetLayerDefn(handle), C.int(0), false
	for i := range C.OGR_FD_GetFieldCount(definition) {
		f := C.OGR_FD_GetFieldDefn(definition, i)
		layer.Fields = append(layer.Fields, C.GoString(C.OGR_Fld_GetNameRef(f)))
		if kind := C.OGR_Fld_GetType(f); attribute != "" && strings.EqualFold(layer.Fields[i], attribute) {
			layer.HasField, field, numeric = true, i, kind == C.OFTInteger || kind == C.OFTInteger64 || kind == C.OFTReal
		}
	}
	text := slices.IndexFunc(layer.Fields, func(name string) bool { return strings.EqualFold(name, "WKT") })
	for feature := C.OGR_L_GetNextFeature(handle); feature != nil; feature = C.OGR_L_GetNextFeature(handle) {
		label, labelled := Polygon{Value: 1}, !layer.HasField || C.OGR_F_IsFieldSetAndNotNull(feature, field) != 0
		if numeric {
			label.Value = float64(C.OGR_F_GetFieldAsDouble(feature, field))
		} else if layer.HasField {
			label.Text = strings.TrimSpace(C.GoString(C.OGR_F_GetFieldAsString(feature, field)))
			labelled = label.Text != ""
		}
		if geometry := C.OGR_F_GetGeometryRef(feature); geometry != nil && labelled {
			straight := C.OGR_G_GetLinearGeometry(geometry, 0, nil)
			layer.Polygons = appendPolygons(layer.Polygons, straight, label)
			C.OGR_G_DestroyGeometry(straight)
		} else if geometry == nil && text >= 0 && err == nil && *C.OGR_F_GetFieldAsString(feature, C.int(text)) != 0 { // the CSV driver says nothing
			err = fmt.Errorf("the WKT of feature %d is truncated or corrupt", C.OGR_F_GetFID(feature))
		}
		C.OGR_F_Destroy(feature)
	}
	return layer, err
}

const pointBytes = C.int(unsafe.Sizeof(Point{}))

func appendPolygons(list []Polygon, geometry C.OGRGeometryH, label Polygon) []Polygon {
	isPolygon := C.OGR_GT_Flatten(C.OGR_G_GetGeometryType(geometry)) == C.wkbPolygon
	for i := range C.OGR_G_GetGeometryCount(geometry) {
		part := C.OGR_G_GetGeometryRef(geometry, i)
		if !isPolygon {
			list = appendPolygons(list, part, label)
		} else if ring := make([]Point, C.OGR_G_GetPointCount(part)); len(ring) > 2 {
			C.OGR_G_GetPoints(part, unsafe.Pointer(&ring[0].X), pointBytes, unsafe.Pointer(&ring[0].Y), pointBytes, nil, 0)
			label.Rings = append(label.Rings, ring)
		}
	}
	if label.Rings != nil {
		list = append(list, label)
	}
	return list
}

// Rasterize fills a window with background, and then gives each polygon's value to the pixels whose
// centres it holds, later polygons over earlier ones. Their points are columns and rows.
func Rasterize(buffer []byte, window image.Rectangle, t pixel.Type, background float64, polygons []Polygon) error {
	target, err := inMemory(window.Size(), 1, t)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }() // it is only memory
	geometries, values := make([]C.OGRGeometryH, len(polygons)), make([]C.double, len(polygons))
	for i, p := range polygons {
		geometries[i], values[i] = C.OGR_G_CreateGeometry(C.wkbPolygon), C.double(p.Value)
		defer C.OGR_G_DestroyGeometry(geometries[i])
		for _, points := range p.Rings {
			ring := C.OGR_G_CreateGeometry(C.wkbLinearRing)
			C.OGR_G_SetPoints(ring, C.int(len(points)), unsafe.Pointer(&points[0].X), pointBytes, unsafe.Pointer(&points[0].Y), pointBytes, nil, 0)
			C.OGR_G_AddGeometryDirectly(geometries[i], ring)
		}
		C.OGR_G_CloseRings(geometries[i])
	}
	band, transform := C.int(1), [6]C.double{C.double(window.Min.X), 1, 0, C.double(window.Min.Y), 0, 1}
	err = Config(nil).call(func() bool {
		C.GDALSetGeoTransform(target.c(), &transform[0])
		if background != 0 {
			C.GDALFillRaster(target.Band(1).c(), C.double(background), 0)
		}
		return len(polygons) == 0 ||
			C.GDALRasterizeGeometries(target.c(), 1, &band, C.int(len(polygons)), &geometries[0], nil, nil, &values[0], nil, nil, nil) == C.CE_None
	})
	if err != nil {
		return err
	}
	return target.Read(buffer, image.Rectangle{Max: window.Size()}, []int{1}, t, false)
}
