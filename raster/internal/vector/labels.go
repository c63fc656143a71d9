package vector

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
)

// Classes are what the labels of a layer's features stand for.
type Classes struct {
	// Names has the name of each value from 0, where the file gives any.
	Names []string
	// ByName says that the attribute holds names. Companion is another that gave their values or, if it holds numbers,
	// their names; or "".
	ByName    bool
	Companion string
}

// numberAsText matches a number as programs and spreadsheets write it. A comma before three digits is too doubtful.
var numberAsText = regexp.MustCompile(`^[-+]?\d+(\.\d*|,\d\d?)?([eE][-+]\d+)?$`)

func numberIn(text string) (value float64, isNumber bool) {
	if !numberAsText.MatchString(text) {
		return 0, false
	}
	value, _ = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) // too large is infinite
	return value, true
}

func isName(label gdal.Label) bool { return label.Text != "" && !numberAsText.MatchString(label.Text) }

func valueOfNumber(label gdal.Label) float64 {
	if value, isNumber := numberIn(label.Text); isNumber {
		return value
	}
	return label.Value
}

func isID(value float64) bool {
	return value >= 1 && value <= math.MaxUint16 && value == math.Trunc(value)
}

// numberLabels gives a value to every label. A number stands for itself. Names take the ids that another attribute
// gives them, or else the lowest numbers from 1 that are left, in alphabetical order.
func numberLabels(layer *gdal.VectorLayer) (c Classes) {
	taken, valueOf := map[float64]bool{}, map[string]float64{}
	for i, label := range layer.Labels {
		if isName(label) {
			valueOf[label.Text] = 0
		} else {
			layer.Labels[i].Value = valueOfNumber(label)
			taken[layer.Labels[i].Value] = true
		}
	}
	c.ByName = len(valueOf) > 0
	field := -1
	if !c.ByName || len(taken) == 0 {
		field = findCompanion(layer, c.ByName)
	}
	if field >= 0 {
		c.Companion, valueOf = layer.Fields[field], pairsWith(layer, field, c.ByName)
	} else {
		next := 1.0
		for _, name := range slices.SortedFunc(maps.Keys(valueOf), alphabetically) {
			for taken[next] {
				next++
			}
			valueOf[name], taken[next] = next, true
		}
	}
	for name, value := range valueOf {
		c.Names = append(c.Names, make([]string, max(0, int(value)+1-len(c.Names)))...)
		c.Names[int(value)] = name
	}
	for i, label := range layer.Labels {
		if isName(label) {
			layer.Labels[i].Value = valueOf[label.Text]
		}
	}
	return c
}

// alphabetically lets case decide only between names that differ in nothing else.
func alphabetically(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}

// pairsWith returns the id of each name, if a field and the labels pair ids with names one to one; else nil.
func pairsWith(layer *gdal.VectorLayer, field int, labelsAreNames bool) map[string]float64 {
	if layer.Attributes.Varies[field] {
		return nil
	}
	valueOf, nameOf := map[string]float64{}, map[float64]string{}
	for _, row := range layer.Attributes.First {
		name, value := row.Texts[field], valueOfNumber(row.Label)
		if labelsAreNames {
			name = row.Label.Text
			value, _ = numberIn(row.Texts[field])
		} else if value == 0 { // no class
			continue
		}
		if !isID(value) || !isName(gdal.Label{Text: name}) {
			return nil
		}
		if cmp.Or(valueOf[name], value) != value || cmp.Or(nameOf[value], name) != name {
			return nil
		}
		valueOf[name], nameOf[value] = value, name
	}
	return valueOf
}

// What the names of fields suggest that they hold.
var (
	suggestsIDs   = regexp.MustCompile(`(?i)id$|^id|code|value|class|label|^n[or]$|num`)
	suggestsNames = regexp.MustCompile(`(?i)name|label|class|desc`)
	suggestsRows  = regexp.MustCompile(`(?i)^(f|o|object|ogc_f)?_?id$`)
	suggestsOther = regexp.MustCompile(`(?i)^(wkt|[rgbxy]|red|green|blue)$|colou?r|rgb|hex|area|count$|pixels|date`)
)

// findCompanion returns the field that holds the ids of the labels' names, or the names of their ids; else -1.
// Where every class is one feature, any field pairs with the labels, so its name must speak for it.
func findCompanion(layer *gdal.VectorLayer, labelsAreNames bool) int {
	rows, suggests := layer.Attributes.First, suggestsNames
	if labelsAreNames {
		suggests = suggestsIDs
	}
	repeats := len(rows) < len(layer.Labels)
	var others []int
	for field := range layer.Attributes.Varies {
		name := layer.Fields[field]
		if suggestsOther.MatchString(name) || len(pairsWith(layer, field, labelsAreNames)) == 0 {
			continue
		}
		if !repeats && suggestsRows.MatchString(name) && countsRows(rows, field) {
			continue
		}
		if suggests.MatchString(name) {
			return field
		}
		others = append(others, field)
	}
	if repeats && len(rows) > 1 && len(others) == 1 {
		return others[0]
	}
	return -1
}

func countsRows(rows []gdal.LabelledRow, field int) bool {
	for i, row := range rows {
		if row.Texts[field] != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}
