package gdal

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Attributes summarise how the other attributes of a layer's features go with their labels.
type Attributes struct {
	// First has the attributes of the first feature of each label, in the order of the features.
	First []LabelledRow
	// Varies says of each field whether two features of one label differ in it.
	Varies []bool

	index map[Label]int // in First
}

// LabelledRow is a feature's attributes as text.
type LabelledRow struct {
	Label Label
	Texts []string
}

// mostLabels is beyond any list of classes. It bounds the summary of a field that holds something else.
const mostLabels = 1 << 12

func (a *Attributes) add(label Label, texts []string) {
	if a.index == nil {
		a.index, a.Varies = map[Label]int{}, make([]bool, len(texts))
	}
	row, seen := a.index[label]
	if !seen && len(a.First) < mostLabels {
		a.index[label], a.First = len(a.First), append(a.First, LabelledRow{label, texts})
		return
	}
	for i, text := range texts {
		a.Varies[i] = a.Varies[i] || !seen || text != a.First[row].Texts[i]
	}
}

// coordinates are the columns that place the rows of a table without geometry, such as a CSV file.
type coordinates struct {
	x, y      int
	inDegrees bool
}

// findCoordinates prefers longitude and latitude, whose CRS needs no guess.
func findCoordinates(fields []string) *coordinates {
	find := func(names ...string) int {
		return slices.IndexFunc(fields, func(field string) bool {
			return slices.Contains(names, strings.ToLower(strings.TrimSpace(field)))
		})
	}
	for _, c := range []coordinates{
		{find("lon", "long", "lng", "longitude"), find("lat", "latitude"), true},
		{find("x", "easting"), find("y", "northing"), false},
	} {
		if c.x >= 0 && c.y >= 0 {
			return &c
		}
	}
	return nil
}

// of returns the point of a row, or none if both its columns are empty.
func (c *coordinates) of(id int64, texts []string) ([]Point, error) {
	if texts[c.x] == "" && texts[c.y] == "" {
		return nil, nil
	}
	x, xErr := strconv.ParseFloat(strings.Replace(texts[c.x], ",", ".", 1), 64)
	y, yErr := strconv.ParseFloat(strings.Replace(texts[c.y], ",", ".", 1), 64)
	if cmp.Or(xErr, yErr) != nil || math.IsNaN(x+y) || math.IsInf(x+y, 0) {
		return nil, fmt.Errorf("the coordinates of feature %d are not two numbers: %.20q, %.20q", id, texts[c.x], texts[c.y])
	}
	if c.inDegrees && (math.Abs(x) > 360 || math.Abs(y) > 90) {
		return nil, fmt.Errorf("feature %d has a longitude of %v and a latitude of %v, which are not degrees; "+
			"name the columns x and y if they are in the scene's CRS", id, x, y)
	}
	return []Point{{x, y}}, nil
}
