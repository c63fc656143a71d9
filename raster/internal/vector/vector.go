// Package vector loads the polygons of masks and training areas, and gives each a number.
package vector

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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

// Layer is the polygons of one layer of a file.
type Layer struct {
	*gdal.VectorLayer
	Names []string // of each value from 1, if the attribute is text
	Files []string // that were read
}

// Load reads a file's layer of that name, or its only one. The attribute, unless it is "", gives the values.
// notVector is true if GDAL cannot open the file at all.
func Load(file, layer, attribute string) (l *Layer, notVector bool, err error) {
	name := vfs.Path(file)
	if err = checkVectorFile(name); err != nil {
		return nil, false, err
	}
	if strings.EqualFold(path.Ext(file), ".zip") && !strings.HasPrefix(file, "/vsizip") { // as shapefiles are passed round
		name = "/vsizip/{" + name + "}"
	}
	layers, files, err := gdal.ReadPolygons(name, attribute, vfs.Config())
	if err != nil && files == nil {
		return nil, true, err
	} else if err != nil { // of some cuts GDAL says only "missing , or ]"
		return nil, false, cmp.Or(checkProjectionFile(file, isUnclosed), err)
	}
	chosen, err := chooseLayer(layers, layer, attribute)
	if err == nil && chosen.CRS.WKT == "" {
		err = checkProjectionFile(file, startsAsWKT.Match)
	}
	if err != nil {
		return nil, false, err
	}
	return &Layer{chosen, numberLabels(chosen.Polygons), append([]string{file}, files...)}, false, nil
}

// Skipped says which features of the file with that label gave no polygon, and why.
func (l *Layer) Skipped(label string) (texts []string) {
	report := func(ids []int64, reason string) {
		if ids != nil {
			texts = append(texts, fmt.Sprintf("left out of %s, %s: %s", label, reason, listFeatures(ids)))
		}
	}
	report(l.Shapeless, "for want of a readable geometry")
	report(l.NotPolygons, "as only polygons hold pixels (buffer points and lines)")
	report(l.Unlabelled, "for want of a class")
	return texts
}

func chooseLayer(layers []gdal.VectorLayer, name, attribute string) (*gdal.VectorLayer, error) {
	names := lists.Map(layers, func(l gdal.VectorLayer) string { return l.Name })
	i := slices.Index(names, name)
	switch {
	case len(layers) == 0:
		return nil, errors.New("it has no polygons (those of a CSV file are in a column that its first line names WKT)")
	case name == "" && len(layers) == 1:
		i = 0
	case i < 0:
		return nil, fmt.Errorf("its layers of polygons are %s; choose one as 'FILE%s%s'",
			strings.Join(names, ", "), LayerOption, names[0])
	}
	if attribute != "" && !layers[i].HasField {
		return nil, fmt.Errorf("it has no attribute %q, but: %s", attribute, strings.Join(layers[i].Fields, ", "))
	}
	if layers[i].Polygons == nil {
		return nil, fmt.Errorf("its attribute %q is empty for every polygon", attribute)
	}
	return &layers[i], nil
}

// numberAsText matches a number as programs and spreadsheets write it. A comma before three digits is too doubtful.
var numberAsText = regexp.MustCompile(`^[-+]?\d+(\.\d*|,\d\d?)?([eE][-+]\d+)?$`)

// numberLabels gives a value to polygons whose attribute is text. A number stands for itself. Names
// take the lowest numbers from 1 that are left, in alphabetical order. It returns the name of each value from 1.
func numberLabels(polygons []gdal.Polygon) (labels []string) {
	taken, valueOf := map[float64]bool{}, map[string]float64{}
	for i, p := range polygons {
		if numberAsText.MatchString(p.Text) {
			polygons[i].Value, _ = strconv.ParseFloat(strings.Replace(p.Text, ",", ".", 1), 64) // too large is infinite
			taken[polygons[i].Value] = true
		} else if p.Text != "" {
			valueOf[p.Text] = 0
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(valueOf), alphabetically) {
		for taken[float64(len(labels)+1)] {
			labels = append(labels, "")
		}
		labels = append(labels, name)
		valueOf[name] = float64(len(labels))
	}
	for i, p := range polygons {
		if value, isName := valueOf[p.Text]; isName {
			polygons[i].Value = value
		}
	}
	return labels
}

// alphabetically lets case decide only between names that differ in nothing else.
func alphabetically(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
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
