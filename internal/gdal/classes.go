package gdal

// #include <gdal.h>
import "C"

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// namePrefix and a value are the key of a category's name in a band's metadata.
const namePrefix = "CLASS_NAME_"

func nameItems(categories []Category) (items []string) {
	for _, c := range categories {
		if c.Name != "" {
			items = append(items, fmt.Sprint(namePrefix, c.Value, "=", c.Name))
		}
	}
	return items
}

// Classes returns, in order, the values to which a band gives a name or a colour, in any of the ways that files have.
// A colour that is not given is zero.
func (b Band) Classes() []Category {
	found := map[int]Category{}
	add := func(value int, name string, colour color.RGBA) {
		c := found[value]
		c.Value, c.Name, c.Colour = value, cmp.Or(c.Name, strings.TrimSpace(name)), cmp.Or(c.Colour, colour)
		if c != (Category{Value: value}) {
			found[value] = c
		}
	}
	if b.HasColourPalette() {
		for value, colour := range b.colourTable() {
			if colour.A > 0 {
				add(value, "", color.RGBA{colour.R, colour.G, colour.B, 255})
			}
		}
	}
	for _, row := range b.attributeRows() {
		add(row.Value, row.Name, row.Colour)
	}
	for value, name := range b.CategoryNames() {
		add(value, name, color.RGBA{})
	}
	for _, c := range b.Metadata("").Classes() {
		add(c.Value, c.Name, c.Colour)
	}
	return inOrder(found)
}

func inOrder(found map[int]Category) []Category {
	return slices.SortedFunc(maps.Values(found), func(a, b Category) int { return cmp.Compare(a.Value, b.Value) })
}

var wholeNumbers = regexp.MustCompile(`-?\d+`)

// Classes returns, in order, the values that a band's metadata names: in our own items, or as flags of the CF conventions.
func (m Metadata) Classes() []Category {
	named := map[int]Category{}
	values, meanings := wholeNumbers.FindAllString(m.Get("flag_values"), -1), strings.Fields(m.Get("flag_meanings"))
	for i := 0; i < len(values) && len(values) == len(meanings); i++ {
		value, _ := strconv.Atoi(values[i])
		named[value] = Category{Value: value, Name: strings.ReplaceAll(meanings[i], "_", " ")}
	}
	for _, item := range m {
		key, name, _ := strings.Cut(item, "=")
		number, isOurs := strings.CutPrefix(key, namePrefix)
		if value, err := strconv.Atoi(number); isOurs && err == nil {
			named[value] = Category{Value: value, Name: name}
		}
	}
	return inOrder(named)
}

func (b Band) colourTable() (colours []color.RGBA) {
	b.config.listen(func() {
		table := C.GDALGetRasterColorTable(b.c())
		for i := C.int(0); table != nil && i < C.GDALGetColorEntryCount(table); i++ {
			entry := C.GDALGetColorEntry(table, i)
			colours = append(colours, color.RGBA{uint8(entry.c1), uint8(entry.c2), uint8(entry.c3), uint8(entry.c4)})
		}
	})
	return colours
}

// attributeRows reads an attribute table. Without a column of values, a row's value is its number.
func (b Band) attributeRows() (rows []Category) {
	b.config.listen(func() {
		table := C.GDALGetDefaultRAT(b.c())
		if table == nil {
			return
		}
		value := columnFor(table, C.GFU_MinMax, "value")
		name := columnFor(table, C.GFU_Name, "class_name", "class_names", "classname", "name", "label")
		for column := C.int(0); name < 0 && column < C.GDALRATGetColumnCount(table); column++ {
			if C.GDALRATGetTypeOfCol(table, column) == C.GFT_String {
				name = column
			}
		}
		red, green := columnFor(table, C.GFU_Red, "red"), columnFor(table, C.GFU_Green, "green")
		blue := columnFor(table, C.GFU_Blue, "blue")
		count := columnFor(table, C.GFU_PixelCount, "count", "histogram")
		area := columnFor(table, C.GFU_MaxCount, "area_m2") // by name alone: no column has that usage
		number := func(row, column C.int) float64 {
			if column < 0 {
				return 0
			}
			return float64(C.GDALRATGetValueAsDouble(table, row, column))
		}
		for row := range C.GDALRATGetRowCount(table) {
			c := Category{Value: int(row), Count: int64(number(row, count)), Area: number(row, area)}
			level := func(column C.int) uint8 { return uint8(C.GDALRATGetValueAsInt(table, row, column)) }
			if value >= 0 {
				c.Value = int(number(row, value))
			}
			if name >= 0 {
				c.Name = C.GoString(C.GDALRATGetValueAsString(table, row, name))
			}
			if min(red, green, blue) >= 0 && C.GDALRATGetTypeOfCol(table, red) == C.GFT_Integer {
				c.Colour = color.RGBA{level(red), level(green), level(blue), 255}
			}
			rows = append(rows, c)
		}
	})
	return rows
}

// columnFor returns the column with that usage, or else with one of those names, or -1.
func columnFor(table C.GDALRasterAttributeTableH, usage C.GDALRATFieldUsage, names ...string) C.int {
	found := C.GDALRATGetColOfUsage(table, usage)
	for column := C.int(0); found < 0 && column < C.GDALRATGetColumnCount(table); column++ {
		if slices.Contains(names, strings.ToLower(C.GoString(C.GDALRATGetNameOfCol(table, column)))) {
			found = column
		}
	}
	return found
}
