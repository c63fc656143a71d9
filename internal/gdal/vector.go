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
	"math"
	"regexp"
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
	// The ids of the features that gave no polygon. Shapeless ones have no geometry that GDAL can read.
	Shapeless, NotPolygons, Unlabelled []int64
}

// ReadPolygons returns the layers of a vector file that have polygons, and the files behind it.
// Where a layer has the attribute, the features that leave it empty are listed as unlabelled.
func ReadPolygons(name, attribute string, config Config) (layers []VectorLayer, files []string, err error) {
	var s cStrings
	defer s.free()
	d, err := newDataset(config, func() C.GDALDatasetH {
		// The GML driver would leave a file beside its input.
		return C.GDALOpenEx(cString(name), C.GDAL_OF_VECTOR|C.GDAL_OF_VERBOSE_ERROR, nil, s.list([]string{"@WRITE_GFS=NO"}), nil)
	})
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = d.Close() }() // nothing was written
	var damage error
	err = config.call(func() bool {
		for i := range C.GDALDatasetGetLayerCount(d.c()) {
			layer, err := readLayer(C.GDALDatasetGetLayer(d.c(), i), attribute)
			damage = cmp.Or(damage, err)
			if layer.Polygons != nil || layer.Unlabelled != nil {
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
		if attribute != "" && strings.EqualFold(layer.Fields[i], attribute) {
			kind := C.OGR_Fld_GetType(f)
			layer.HasField, field, numeric = true, i, kind == C.OFTInteger || kind == C.OFTInteger64 || kind == C.OFTReal
		}
	}
	wkt := slices.IndexFunc(layer.Fields, func(name string) bool { return strings.EqualFold(name, "WKT") })
	for feature := C.OGR_L_GetNextFeature(handle); feature != nil; feature = C.OGR_L_GetNextFeature(handle) {
		label, labelled := Polygon{Value: 1}, true
		if layer.HasField {
			label, labelled = labelOf(feature, field, numeric)
		}
		if wkt >= 0 {
			err = cmp.Or(err, checkRow(feature, wkt))
		}
		layer.add(feature, label, labelled)
		C.OGR_F_Destroy(feature)
	}
	return layer, err
}

func labelOf(feature C.OGRFeatureH, field C.int, numeric bool) (label Polygon, labelled bool) {
	if C.OGR_F_IsFieldSetAndNotNull(feature, field) == 0 {
		return label, false
	}
	if numeric {
		label.Value = float64(C.OGR_F_GetFieldAsDouble(feature, field))
		return label, !math.IsNaN(label.Value)
	}
	label.Text = textOf(feature, field)
	return label, label.Text != ""
}

// textsOf returns a feature's attributes, trimmed.
func textsOf(feature C.OGRFeatureH) (texts []string) {
	for i := range C.OGR_F_GetFieldCount(feature) {
		texts = append(texts, textOf(feature, i))
	}
	return texts
}

func textOf(feature C.OGRFeatureH, field C.int) string {
	return strings.TrimSpace(C.GoString(C.OGR_F_GetFieldAsString(feature, field)))
}

// swallowedRow matches an attribute that a stray quote has run on into the next row of a CSV file.
var swallowedRow = regexp.MustCompile(`(?i)[^\s(,]\s*[\r\n].*POLYGON[ ZM]*\(|,\s*[\r\n].*POLYGON[ ZM]*\([^)]*$`)

// checkRow finds the damage in a row with a WKT column that the CSV driver passes over.
func checkRow(feature C.OGRFeatureH, wkt int) error {
	id, texts := C.OGR_F_GetFID(feature), textsOf(feature)
	runsOn := func(text string) bool { return strings.ContainsAny(text, "\r\n") && swallowedRow.MatchString(text) }
	if slices.ContainsFunc(texts, runsOn) {
		return fmt.Errorf("feature %d has a quote that is not closed, which hides the rows after it", id)
	}
	if C.OGR_F_GetGeometryRef(feature) == nil && texts[wkt] != "" {
		return fmt.Errorf("the WKT of feature %d is truncated or corrupt, or lacks its quotes: %.40q", id, texts[wkt])
	}
	return nil
}

// add takes a feature's polygons, or records why it gives none.
func (layer *VectorLayer) add(feature C.OGRFeatureH, label Polygon, labelled bool) {
	id, geometry := int64(C.OGR_F_GetFID(feature)), C.OGR_F_GetGeometryRef(feature)
	if geometry == nil || C.OGR_G_IsEmpty(geometry) != 0 {
		texts := textsOf(feature)
		if isBlankRow := len(texts) > 0 && strings.Join(texts, "") == ""; !isBlankRow {
			layer.Shapeless = append(layer.Shapeless, id)
		}
		return
	}
	straight := C.OGR_G_GetLinearGeometry(geometry, 0, nil)
	defer C.OGR_G_DestroyGeometry(straight)
	switch polygons := appendPolygons(nil, straight, label); {
	case polygons == nil:
		layer.NotPolygons = append(layer.NotPolygons, id)
	case !labelled:
		layer.Unlabelled = append(layer.Unlabelled, id)
	default:
		layer.Polygons = append(layer.Polygons, polygons...)
	}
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
			C.OGR_G_SetPoints(ring, C.int(len(points)), unsafe.Pointer(&points[0].X), pointBytes,
				unsafe.Pointer(&points[0].Y), pointBytes, nil, 0)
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
			C.GDALRasterizeGeometries(target.c(), 1, &band, C.int(len(polygons)), &geometries[0], nil, nil, &values[0], nil,
				nil, nil) == C.CE_None
	})
	if err != nil {
		return err
	}
	return target.Read(buffer, image.Rectangle{Max: window.Size()}, []int{1}, t, false)
}
