package gdal

// #include <gdal.h>
import "C"

import (
	"image/color"
	"strings"
	"unsafe"
)

// Category is one value of a thematic band.
type Category struct {
	Value  int
	Name   string
	Colour color.RGBA
	Count  int64
	Area   float64 // in square metres, or 0 if unknown
}

// SetLegend gives a band a colour table, category names and an attribute table.
// The names also go in its metadata, which a GeoTIFF holds without a side file.
// The categories ascend, and all other values are transparent.
func (b Band) SetLegend(categories []Category, withArea bool) error {
	var s cStrings
	defer s.free()
	if err := b.AddMetadata("", nameItems(categories)...); err != nil {
		return err
	}
	return b.config.call(func() bool {
		colours, table := C.GDALCreateColorTable(C.GPI_RGB), C.GDALCreateRasterAttributeTable()
		defer C.GDALDestroyColorTable(colours)
		defer C.GDALDestroyRasterAttributeTable(table)
		C.GDALRATSetTableType(table, C.GRTT_THEMATIC)
		C.GDALRATSetRowCount(table, C.int(len(categories)))
		columns := C.int(0)
		column := func(name string, kind C.GDALRATFieldType, usage C.GDALRATFieldUsage, value func(Category) float64) {
			C.GDALRATCreateColumn(table, cString(name), kind, usage)
			for row, c := range categories {
				if value == nil {
					C.GDALRATSetValueAsString(table, C.int(row), columns, cString(c.Name))
				} else {
					C.GDALRATSetValueAsDouble(table, C.int(row), columns, C.double(value(c)))
				}
			}
			columns++
		}
		column("Value", C.GFT_Integer, C.GFU_MinMax, func(c Category) float64 { return float64(c.Value) })
		// Counts are reals, because GDAL's integers have 32 bits.
		column("Count", C.GFT_Real, C.GFU_PixelCount, func(c Category) float64 { return float64(c.Count) })
		column("Class_name", C.GFT_String, C.GFU_Name, nil)
		column("Red", C.GFT_Integer, C.GFU_Red, func(c Category) float64 { return float64(c.Colour.R) })
		column("Green", C.GFT_Integer, C.GFU_Green, func(c Category) float64 { return float64(c.Colour.G) })
		column("Blue", C.GFT_Integer, C.GFU_Blue, func(c Category) float64 { return float64(c.Colour.B) })
		if withArea {
			column("Area_m2", C.GFT_Real, C.GFU_Generic, func(c Category) float64 { return c.Area })
		}
		names := make([]string, categories[len(categories)-1].Value+1)
		for _, c := range categories {
			names[c.Value] = c.Name
			C.GDALSetColorEntry(colours, C.int(c.Value),
				&C.GDALColorEntry{C.short(c.Colour.R), C.short(c.Colour.G), C.short(c.Colour.B), C.short(c.Colour.A)})
		}
		return C.GDALSetRasterColorTable(b.c(), colours) == C.CE_None &&
			C.GDALSetRasterCategoryNames(b.c(), s.list(names)) == C.CE_None && C.GDALSetDefaultRAT(b.c(), table) == C.CE_None
	})
}

// Legend returns the named rows of a band's attribute table, with the colours that its colour table gives their values.
func (b Band) Legend() (categories []Category) {
	colours := b.colourTable()
	for _, c := range b.attributeRows() {
		if c.Name != "" && c.Value >= 0 && c.Value < len(colours) {
			c.Colour = colours[c.Value]
			categories = append(categories, c)
		}
	}
	return categories
}

// CategoryNames returns the name of each value from 0, where the band has any.
func (b Band) CategoryNames() (names []string) {
	b.config.listen(func() { names = goStrings(unsafe.Pointer(C.GDALGetRasterCategoryNames(b.c()))) })
	return names
}

// HasColourPalette reports whether the band's values index a colour table.
// A ramp of greys does not count: that is how some formats store plain brightness.
func (b Band) HasColourPalette() bool {
	var rises, falls bool
	colours := b.colourTable()
	for i, c := range colours {
		if c.R != c.G || c.G != c.B {
			return true
		}
		if isPadding := c.R == 0 && rises; i > 0 && !isPadding {
			rises, falls = rises || c.R > colours[i-1].R, falls || c.R < colours[i-1].R
		}
	}
	return rises && falls
}

// NamesItsValues reports whether the band has category names, or an attribute table with any text.
func (b Band) NamesItsValues() (has bool) {
	if strings.Join(b.CategoryNames(), "") != "" {
		return true
	}
	b.config.listen(func() {
		table := C.GDALGetDefaultRAT(b.c())
		if table == nil {
			return
		}
		for column := range C.GDALRATGetColumnCount(table) {
			isText := C.GDALRATGetTypeOfCol(table, column) == C.GFT_String
			for row := C.int(0); isText && !has && row < C.GDALRATGetRowCount(table); row++ {
				has = C.GoString(C.GDALRATGetValueAsString(table, row, column)) != ""
			}
		}
	})
	return has
}
