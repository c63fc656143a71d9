package gdal

// #include <gdal.h>
import "C"

// HasColourPalette reports whether the band's values index a colour table.
// A ramp of greys does not count: that is how some formats store plain brightness.
func (b Band) HasColourPalette() (has bool) {
	b.config.listen(func() {
		table := C.GDALGetRasterColorTable(b.c())
		if table == nil {
			return
		}
		var rises, falls bool
		var previous C.short
		for i := range C.GDALGetColorEntryCount(table) {
			entry := C.GDALGetColorEntry(table, i)
			has = has || entry.c1 != entry.c2 || entry.c2 != entry.c3
			if isPadding := i > 0 && entry.c1 == 0 && rises; i > 0 && !isPadding {
				rises, falls = rises || entry.c1 > previous, falls || entry.c1 < previous
			}
			previous = entry.c1
		}
		has = has || rises && falls
	})
	return has
}

// HasNamedRows reports whether the band has an attribute table that gives its values names.
func (b Band) HasNamedRows() (has bool) {
	b.config.listen(func() {
		table := C.GDALGetDefaultRAT(b.c())
		if table == nil {
			return
		}
		for column := range C.GDALRATGetColumnCount(table) {
			for row := C.int(0); !has && C.GDALRATGetTypeOfCol(table, column) == C.GFT_String && row < C.GDALRATGetRowCount(table); row++ {
				has = C.GoString(C.GDALRATGetValueAsString(table, row, column)) != ""
			}
		}
	})
	return has
}
