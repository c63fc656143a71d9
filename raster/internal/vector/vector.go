// Package vector loads the polygons of masks, and the polygons and points of references, and gives each a number.
package vector

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/internal/vfs"
)

const (
	// LayerOption follows a file's name to choose one of its layers, as in QGIS.
	LayerOption = "|layername="
	maxBytes    = 4 << 30 // docs/limits.md states it
)

// Layer is the shapes of one layer of a file.
type Layer struct {
	*gdal.VectorLayer
	Classes
	Files []string // that were read

	takesPoints bool
}

// Choice says which of a file's layers is meant.
type Choice struct {
	Name string // may be "" where only one layer suits
	// PrefersPolygons passes over layers of points if there is one of polygons.
	PrefersPolygons bool
}

// Load reads a layer of a file. notVector is true if GDAL cannot open the file at all.
func Load(file string, layer Choice, query gdal.VectorQuery) (l *Layer, notVector bool, err error) {
	name := vfs.Path(file)
	if err = checkVectorFile(name); err != nil {
		return nil, false, err
	}
	if strings.EqualFold(path.Ext(file), ".zip") && !strings.HasPrefix(file, "/vsizip") { // as shapefiles are passed round
		name = "/vsizip/{" + name + "}"
	}
	layers, files, err := gdal.ReadVector(name, query, vfs.Config())
	if err != nil && files == nil {
		return nil, true, err
	} else if err != nil { // of some cuts GDAL says only "missing , or ]"
		return nil, false, cmp.Or(checkProjectionFile(file, isUnclosed), err)
	}
	chosen, err := chooseLayer(layers, layer, query)
	if err == nil && chosen.CRS.WKT == "" {
		err = checkProjectionFile(file, startsAsWKT.Match)
	}
	if err != nil {
		return nil, false, err
	}
	return &Layer{chosen, numberLabels(chosen), append([]string{file}, files...), query.Points}, false, nil
}

// Skipped says which features of the file with that label gave no shape, and why.
func (l *Layer) Skipped(label string) (texts []string) {
	report := func(ids []int64, reason string) {
		if ids != nil {
			texts = append(texts, fmt.Sprintf("left out of %s, %s: %s", label, reason, listFeatures(ids)))
		}
	}
	report(l.Shapeless, "for want of a readable geometry")
	if l.takesPoints {
		report(l.OtherShapes, "as only polygons and points hold pixels (buffer lines)")
	} else {
		report(l.OtherShapes, "as only polygons hold pixels (buffer points and lines)")
	}
	report(l.Unlabelled, "for want of a class")
	return texts
}

// chooseLayer needs no name where there is one layer, one with the attribute, or one with preferred polygons.
func chooseLayer(layers []gdal.VectorLayer, choice Choice, query gdal.VectorQuery) (*gdal.VectorLayer, error) {
	var names []string
	var withPolygons, withField []int
	for i, l := range layers {
		if names = append(names, l.Name); l.Polygons != nil && choice.PrefersPolygons {
			withPolygons = append(withPolygons, i)
		}
		if l.HasField {
			withField = append(withField, i)
		}
	}
	kinds, inCSV := "polygons", ""
	if query.Points {
		kinds, inCSV = "polygons or points", ", or in columns x and y, or lon and lat"
	}
	name := choice.Name
	i := slices.Index(names, name)
	switch {
	case len(layers) == 0:
		return nil, fmt.Errorf("it has no %s (those of a CSV file are in a column that its first line names WKT%s)",
			kinds, inCSV)
	case name == "" && len(layers) == 1:
		i = 0
	case name == "" && len(withField) == 1:
		i = withField[0]
	case name == "" && len(withPolygons) == 1 && (layers[withPolygons[0]].HasField || query.Attribute == ""):
		i = withPolygons[0]
	case i < 0:
		return nil, fmt.Errorf("its layers of %s are %s; choose one as 'FILE%s%s'",
			kinds, strings.Join(names, ", "), LayerOption, names[0])
	}
	if query.Attribute != "" && !layers[i].HasField {
		return nil, fmt.Errorf("it has no attribute %q; it has %s", query.Attribute, strings.Join(layers[i].Fields, ", "))
	}
	if layers[i].Labels == nil {
		return nil, fmt.Errorf("its attribute %q is empty for every polygon and point", query.Attribute)
	}
	return &layers[i], nil
}

func listFeatures(ids []int64) string {
	const mostListed = 5
	listed := lists.Map(ids[:min(len(ids), mostListed)], func(id int64) string { return strconv.FormatInt(id, 10) })
	switch text := strings.Join(listed, ", "); {
	case len(ids) == 1:
		return "feature " + text
	case len(ids) <= mostListed:
		return "features " + text
	default:
		return fmt.Sprintf("features %s and %d more", text, len(ids)-mostListed)
	}
}

// checkVectorFile refuses a file of polygons that is too large to load, or a CSV that ends within quotes.
func checkVectorFile(name string) error {
	if size, _, _ := vfs.Config().Stat(name); size > maxBytes {
		return fmt.Errorf("it is no raster that GDAL can open, and is larger than the limit of %d GiB for polygons",
			maxBytes>>30)
	}
	if !strings.EqualFold(path.Ext(name), ".csv") || !vfs.IsLocal(name) {
		return nil
	}
	text, err := os.ReadFile(name)
	isOpen := func(part []byte) bool { return bytes.Count(part, []byte(`"`))%2 == 1 }
	if isOpen(text) && isOpen(text[bytes.LastIndexAny(text, "\r\n")+1:]) {
		return errors.New("it is truncated: its last line ends within quotes")
	}
	return err
}

// startsAsWKT does not match the empty .prj, or the one with a GUID, that stands for an unknown CRS.
var startsAsWKT = regexp.MustCompile(`^(\x{feff})?\s*[A-Za-z_]+\s*(\[|$)`)

func isUnclosed(wkt []byte) bool {
	return bytes.Count(wkt, []byte("[")) > bytes.Count(wkt, []byte("]"))
}

// checkProjectionFile finds a shapefile's cut .prj, without which its polygons would pass for being in the scene's CRS.
func checkProjectionFile(name string, isCut func(text []byte) bool) error {
	if extension := path.Ext(name); strings.EqualFold(extension, ".shp") {
		for _, ending := range []string{".prj", ".PRJ"} {
			file := strings.TrimSuffix(name, extension) + ending
			if text, err := os.ReadFile(file); isCut(text) || errors.Is(err, fs.ErrPermission) {
				return fmt.Errorf("%s is truncated or corrupt: GDAL finds no CRS in it", path.Base(file))
			}
		}
	}
	return nil
}
