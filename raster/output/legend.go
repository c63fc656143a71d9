package output

import (
	"bytes"
	"fmt"
	"os"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/sidefile"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// Category is one value of a thematic raster. The writer fills in its count and area.
type Category = gdal.Category

// Legend returns the spec's categories with the count and area of what has been written.
func (w *Writer) Legend() []Category { return w.spec.Legend }

// tableRows is the legend. Some formats need a row for every value from 0.
func (w *Writer) tableRows() []Category {
	legend := w.spec.Legend
	if !w.raster.format.rowPerValue {
		return legend
	}
	rows := make([]Category, legend[len(legend)-1].Value+1)
	for value := range rows {
		rows[value].Value = value
	}
	for _, c := range legend {
		rows[c.Value] = c
	}
	return rows
}

// histogram counts the values of a part's window of a thematic raster.
type histogram struct {
	legend []Category
	area   func(row int) float64 // of a pixel; nil if unknown
	// pending counts by value the pixels that each cover pendingArea. Neighbours are mostly
	// of one class, so each value has four counters, which the processor can raise at once.
	pending     [][4]int32
	pendingArea float64
	packed      [pixel.MaxCapacity]byte
	counts      []int64 // by category
	areas       []float64
}

// fewValues is the most for which a vector pass for each value beats one scalar pass.
const fewValues = 24

func newHistogram(spec Spec, area func(int) float64) *histogram {
	legend := spec.Legend
	highest := max(legend[len(legend)-1].Value, int(spec.NoData.Value))
	return &histogram{
		legend: legend, area: area, pending: make([][4]int32, highest+1),
		counts: make([]int64, len(legend)), areas: make([]float64, len(legend)),
	}
}

// add counts a chunk's plane, in which invalid pixels are nodata.
func (h *histogram) add(c *pixel.Chunk, plane []float64) {
	for row := range c.Rows() {
		if h.area != nil {
			if area := h.area(row.At.Y); area != h.pendingArea {
				h.flush()
				h.pendingArea = area
			}
		}
		values := plane[row.Start:][:row.Len]
		if len(h.legend) > fewValues || len(h.pending) > 256 {
			for i, v := range values {
				h.pending[int(v)][i&3]++
			}
			continue
		}
		pixel.Uint8.Pack(h.packed[:], values)
		for i := range h.legend {
			v := h.legend[i].Value
			h.pending[v][0] += int32(bytes.Count(h.packed[:row.Len], []byte{byte(v)}))
		}
	}
}

func (h *histogram) flush() {
	for i := range h.legend { // by index: another part may be adding to its counts
		counters := &h.pending[h.legend[i].Value]
		n := int64(counters[0] + counters[1] + counters[2] + counters[3])
		h.counts[i] += n
		h.areas[i] += float64(n) * h.pendingArea
		*counters = [4]int32{}
	}
}

// commit adds the window to the legend.
func (h *histogram) commit() {
	h.flush()
	for i := range h.legend {
		h.legend[i].Count += h.counts[i]
		h.legend[i].Area += h.areas[i]
	}
	clear(h.counts)
	clear(h.areas)
}

// Thematic describes a raster of one band with that name and legend, whose values are from 0 to 65535.
// Nodata is 0 or, if that is a class, the type's highest value.
func Thematic(grid raster.Grid, name string, legend []Category) Spec {
	highest, noData := float64(legend[len(legend)-1].Value), 0.0
	if legend[0].Value == 0 {
		highest++
	}
	t := pixel.Uint8
	if !t.Holds(highest) {
		t = pixel.Uint16
	}
	if legend[0].Value == 0 {
		_, noData = t.Range()
	}
	band := Band{Band: bands.Band{Name: name, Scale: 1}}
	return Spec{Grid: grid, Type: t, NoData: bands.Some(noData), Legend: legend, Bands: []Band{band}}
}

// tableItem returns the attribute table that GDAL put beside a draft, as the item of a TIFF's own metadata in which
// GDAL 3.12 and later look for it. Those releases put it there themselves, and then the result is nil.
func tableItem(draft string) []byte {
	const start, end = "<GDALRasterAttributeTable", "</GDALRasterAttributeTable>"
	text, _ := os.ReadFile(draft + sidefile.Auxiliary) // the raster is whole without the item
	from, to := bytes.Index(text, []byte(start)), bytes.Index(text, []byte(end))
	if from < 0 || to < from {
		return nil
	}
	const item = `<Item name="DEFAULT_RASTER_ATTRIBUTE_TABLE" sample="0" role="rat">%s</Item>`
	return fmt.Appendf(nil, item, text[from:to+len(end)])
}
