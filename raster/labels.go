package raster

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
)

// PlaneLabels is what an extra plane's file says about its values.
type PlaneLabels struct {
	IsPolygons bool
	// Attributes are those that polygons have, and Values those that they burn, ascending.
	Attributes []string
	Values     []float64
	// Names has the name of each value from 0, where the file gives any.
	Names []string
	// Legend is that of a class raster of ours.
	Legend []gdal.Category
}

// LabelsOf describes an extra plane.
func (in *Inputs) LabelsOf(plane int) PlaneLabels {
	f := in.planes[plane]
	if f.polygons == nil {
		band := f.source.dataset.Band(f.band)
		return PlaneLabels{Names: band.CategoryNames(), Legend: band.Legend()}
	}
	l := PlaneLabels{IsPolygons: true, Attributes: f.polygons.Fields, Names: append([]string{""}, f.labels...)}
	for _, p := range f.polygons.Polygons {
		l.Values = append(l.Values, p.Value)
	}
	slices.Sort(l.Values)
	l.Values = slices.Compact(l.Values)
	return l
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

// SkippedFeatures says which features of the masks and extra planes gave no polygon, and why.
func (in *Inputs) SkippedFeatures() (texts []string) {
	files := slices.Clone(in.planes)
	for _, m := range in.masks {
		files = append(files, m.file)
	}
	for _, f := range files {
		if f.polygons == nil {
			continue
		}
		report := func(ids []int64, reason string) {
			if ids != nil {
				texts = append(texts, fmt.Sprintf("left out of %s, %s: %s", f.label, reason, listFeatures(ids)))
			}
		}
		report(f.polygons.Shapeless, "for want of a readable geometry")
		report(f.polygons.NotPolygons, "as only polygons hold pixels (buffer points and lines)")
		report(f.polygons.Unlabelled, "for want of a class")
	}
	return texts
}

func listFeatures(ids []int64) string {
	const mostListed = 5
	var listed []string
	for _, id := range ids[:min(len(ids), mostListed)] {
		listed = append(listed, strconv.FormatInt(id, 10))
	}
	switch text := strings.Join(listed, ", "); {
	case len(ids) == 1:
		return "feature " + text
	case len(ids) <= mostListed:
		return "features " + text
	default:
		return fmt.Sprintf("features %s and %d more", text, len(ids)-mostListed)
	}
}
