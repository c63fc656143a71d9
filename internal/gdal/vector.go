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
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/unicode/norm"

	"pcraster/raster/pixel"
)

// Polygon is an outer ring and its holes.
type Polygon struct {
	Rings [][]Point
	// Value is what [Rasterize] burns. In a [VectorLayer] it is the index of the polygon's label.
	Value float64
}

// FeaturePoint is a point of a [VectorLayer], with the index of its label.
type FeaturePoint struct {
	Point
	Feature int
}

// Label is a feature's attribute: Value if that is a number, and Text if it is not.
type Label struct {
	Value float64
	Text  string
}

// VectorQuery says what to read from a vector file.
type VectorQuery struct {
	Attribute string // that gives the labels; with "", each is 1
	Points    bool   // as well as polygons
}

// VectorLayer is the polygons and points of one layer of a vector file.
type VectorLayer struct {
	Name     string
	CRS      CRS
	Fields   []string
	HasField bool // the attribute that was asked for
	Polygons []Polygon
	Points   []FeaturePoint
	// Labels has one for each feature that gave a polygon or a point.
	Labels     []Label
	Attributes Attributes
	// The ids of the features that gave none. Shapeless ones have no geometry that GDAL can read.
	Shapeless, OtherShapes, Unlabelled []int64
}

// The GML driver would leave a file beside its input.
var vectorOptions = constantList("@WRITE_GFS=NO")

func openVector(name string, config Config) (*Dataset, error) {
	return newDataset(config, func() C.GDALDatasetH {
		return C.GDALOpenEx(cString(name), C.GDAL_OF_VECTOR|C.GDAL_OF_VERBOSE_ERROR, nil, vectorOptions, nil)
	})
}

// ReadVector returns the layers of a vector file that have what the query asks for, and the files behind it.
// Where a layer has the attribute, the features that leave it empty are listed as unlabelled.
func ReadVector(name string, query VectorQuery, config Config) (layers []VectorLayer, files []string, err error) {
	d, err := openVector(name, config)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = d.Close() }() // nothing was written
	var damage error
	err = config.call(func() bool {
		for i := range C.GDALDatasetGetLayerCount(d.c()) {
			layer, err := readLayer(C.GDALDatasetGetLayer(d.c(), i), query)
			damage = cmp.Or(damage, err)
			if layer.Labels != nil || layer.Unlabelled != nil {
				layers = append(layers, layer)
			}
		}
		return true
	})
	return layers, d.Files(), cmp.Or(err, damage)
}

func readLayer(handle C.OGRLayerH, query VectorQuery) (layer VectorLayer, err error) {
	layer = VectorLayer{Name: C.GoString(C.OGR_L_GetName(handle)), CRS: goCRS(C.OGR_L_GetSpatialRef(handle))}
	definition, field, numeric := C.OGR_L_GetLayerDefn(handle), C.int(0), false
	for i := range C.OGR_FD_GetFieldCount(definition) {
		f := C.OGR_FD_GetFieldDefn(definition, i)
		layer.Fields = append(layer.Fields, C.GoString(C.OGR_Fld_GetNameRef(f)))
		if query.Attribute != "" && strings.EqualFold(layer.Fields[i], query.Attribute) {
			kind := C.OGR_Fld_GetType(f)
			layer.HasField, field, numeric = true, i, kind == C.OFTInteger || kind == C.OFTInteger64 || kind == C.OFTReal
		}
	}
	wkt := slices.IndexFunc(layer.Fields, func(name string) bool { return strings.EqualFold(name, "WKT") })
	var columns *coordinates
	if query.Points && C.OGR_L_GetGeomType(handle) == C.wkbNone {
		columns = findCoordinates(layer.Fields)
	}
	if columns != nil && columns.inDegrees {
		layer.CRS, err = ParseCRS("EPSG:4326")
	}
	for feature := C.OGR_L_GetNextFeature(handle); feature != nil; feature = C.OGR_L_GetNextFeature(handle) {
		label, labelled := Label{Value: 1}, true
		if layer.HasField {
			label, labelled = labelOf(feature, field, numeric)
		}
		if wkt >= 0 {
			err = cmp.Or(err, checkRow(feature, wkt))
		}
		found, problem := shapesOf(feature, columns)
		err = cmp.Or(err, problem)
		if !query.Points {
			found.points = nil
		}
		layer.add(feature, found, label, labelled)
		C.OGR_F_Destroy(feature)
	}
	return layer, err
}

func labelOf(feature C.OGRFeatureH, field C.int, numeric bool) (label Label, labelled bool) {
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

// textOf composes accents, so that a name typed on macOS equals the same name typed elsewhere.
func textOf(feature C.OGRFeatureH, field C.int) string {
	return norm.NFC.String(strings.TrimSpace(C.GoString(C.OGR_F_GetFieldAsString(feature, field))))
}

// swallowedRow matches an attribute that a stray quote has run on into the next row of a CSV file.
var swallowedRow = regexp.MustCompile(`(?i)[^\s(,]\s*[\r\n].*(POLYGON|POINT)[ ZM]*\(|,\s*[\r\n].*POLYGON[ ZM]*\([^)]*$`)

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

// shapes are the parts of a feature's geometry that can hold pixels.
type shapes struct {
	hasGeometry bool
	polygons    [][][]Point
	points      []Point
}

// shapesOf reads a feature's geometry or, unless they are nil, those columns.
func shapesOf(feature C.OGRFeatureH, columns *coordinates) (s shapes, err error) {
	if columns != nil {
		s.points, err = columns.of(int64(C.OGR_F_GetFID(feature)), textsOf(feature))
		s.hasGeometry = s.points != nil
		return s, err
	}
	geometry := C.OGR_F_GetGeometryRef(feature)
	if s.hasGeometry = geometry != nil && C.OGR_G_IsEmpty(geometry) == 0; s.hasGeometry {
		straight := C.OGR_G_GetLinearGeometry(geometry, 0, nil)
		defer C.OGR_G_DestroyGeometry(straight)
		s.collect(straight)
	}
	return s, nil
}

const pointBytes = C.int(unsafe.Sizeof(Point{}))

func (s *shapes) collect(geometry C.OGRGeometryH) {
	kind := C.OGR_GT_Flatten(C.OGR_G_GetGeometryType(geometry))
	if kind == C.wkbPoint && C.OGR_G_IsEmpty(geometry) == 0 {
		s.points = append(s.points, Point{float64(C.OGR_G_GetX(geometry, 0)), float64(C.OGR_G_GetY(geometry, 0))})
	}
	var rings [][]Point
	for i := range C.OGR_G_GetGeometryCount(geometry) {
		part := C.OGR_G_GetGeometryRef(geometry, i)
		if kind != C.wkbPolygon {
			s.collect(part)
		} else if ring := make([]Point, C.OGR_G_GetPointCount(part)); len(ring) > 2 {
			C.OGR_G_GetPoints(part, unsafe.Pointer(&ring[0].X), pointBytes, unsafe.Pointer(&ring[0].Y), pointBytes, nil, 0)
			rings = append(rings, ring)
		}
	}
	if rings != nil {
		s.polygons = append(s.polygons, rings)
	}
}

// add takes a feature's shapes, or records why it gives none.
func (layer *VectorLayer) add(feature C.OGRFeatureH, found shapes, label Label, labelled bool) {
	switch id := int64(C.OGR_F_GetFID(feature)); {
	case !found.hasGeometry:
		texts := textsOf(feature)
		if isBlankRow := len(texts) > 0 && strings.Join(texts, "") == ""; !isBlankRow {
			layer.Shapeless = append(layer.Shapeless, id)
		}
	case found.polygons == nil && found.points == nil:
		layer.OtherShapes = append(layer.OtherShapes, id)
	case !labelled:
		layer.Unlabelled = append(layer.Unlabelled, id)
	default:
		for _, rings := range found.polygons {
			layer.Polygons = append(layer.Polygons, Polygon{rings, float64(len(layer.Labels))})
		}
		for _, point := range found.points {
			layer.Points = append(layer.Points, FeaturePoint{point, len(layer.Labels)})
		}
		layer.Labels = append(layer.Labels, label)
		if layer.HasField {
			layer.Attributes.add(label, textsOf(feature))
		}
	}
}

// Rasterize fills a window with background, and then gives each polygon's value to the pixels whose
// centres it holds, later polygons over earlier ones. Their points are columns and rows.
func Rasterize(buffer []byte, window image.Rectangle, t pixel.Type, background float64, polygons []Polygon) error {
	buffer = buffer[:window.Dx()*window.Dy()*t.Size()]
	t.Pack(buffer, []float64{background})
	for filled := t.Size(); filled < len(buffer); filled *= 2 {
		copy(buffer[filled:], buffer[:filled])
	}
	if len(polygons) == 0 {
		return nil
	}
	var pinner runtime.Pinner
	pinner.Pin(&buffer[0])
	defer pinner.Unpin()
	target, err := inMemory(window.Size(), 0, t)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }() // it is only memory
	var s cStrings
	defer s.free()
	geometries, values := make([]C.OGRGeometryH, len(polygons)), make([]C.double, len(polygons))
	for i, p := range polygons {
		geometries[i], values[i] = newPolygon(p.Rings), C.double(p.Value)
		defer C.OGR_G_DestroyGeometry(geometries[i])
	}
	band, transform := C.int(1), [6]C.double{C.double(window.Min.X), 1, 0, C.double(window.Min.Y), 0, 1}
	inBuffer := s.list([]string{fmt.Sprintf("DATAPOINTER=%p", &buffer[0])})
	return Config(nil).call(func() bool {
		C.GDALSetGeoTransform(target.c(), &transform[0])
		return C.GDALAddBand(target.c(), dataType(t), inBuffer) == C.CE_None &&
			C.GDALRasterizeGeometries(target.c(), 1, &band, C.int(len(polygons)), &geometries[0], nil, nil, &values[0], nil,
				nil, nil) == C.CE_None
	})
}
