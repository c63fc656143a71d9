package echo

import (
	"image"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// strip is the part of [Fields]: it does for some rows of cells all that does not depend on the rows before.
type strip struct {
	*Fields
	records []byte
	costs   []float64 // for each cell, the sum for each class

	labels, least []float64 // of the chunk in hand
}

// PartBytes implements [pixel.Sink].
func (f *Fields) PartBytes(_, chunkPixels int) int {
	return f.StripRows()/2*(f.recordBytes()+8*f.columns*len(f.IDs)) + 16*chunkPixels
}

// NewPart implements [pixel.Sink].
func (f *Fields) NewPart() pixel.Part {
	rows := f.StripRows() / 2
	return &strip{
		Fields: f, records: kernel.Aligned[byte](rows * f.recordBytes()), costs: make([]float64, rows*f.columns*len(f.IDs)),
		labels: kernel.Aligned[float64](pixel.MaxCapacity), least: kernel.Aligned[float64](pixel.MaxCapacity),
	}
}

// Add labels each pixel by itself, and adds its costs to its cell.
func (s *strip) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	labels, classes := s.labels[:c.Padded()], len(s.IDs)
	kernel.ArgMin(labels, s.least, c.Values, c.Stride, s.IDs)
	kernel.Blank(labels, c.Valid, 0)
	for row := range c.Rows() {
		x, y := row.At.X, row.At.Y-c.Window.Min.Y
		kernel.Narrow(s.recordAt(s.records, y/2).labels[y%2][x:], labels[row.Start:][:row.Len])
		for class := range classes {
			sums := s.costs[y/2*s.columns*classes+class:]
			for i, cost := range c.Plane(class)[row.Start:][:row.Len] {
				sums[(x+i)>>1*classes] += cost
			}
		}
	}
}

func (s *strip) Commit(window image.Rectangle) error {
	rows, rowLen := (window.Dy()+1)/2, s.columns*len(s.IDs)
	for row := range rows {
		s.annex(s.recordAt(s.records, row), s.costs[row*rowLen:][:rowLen])
	}
	err := s.write(s.records[:rows*s.recordBytes()], window.Min.Y/2)
	clear(s.records)
	clear(s.costs)
	return err
}

// isWhole reports whether all four pixels of a cell are valid.
func (r record) isWhole(column int) bool {
	return !slices.Contains(r.labels[0][2*column:][:2], 0) && !slices.Contains(r.labels[1][2*column:][:2], 0)
}
