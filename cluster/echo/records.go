package echo

import (
	"context"
	"fmt"
	"image"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/raster/focal"
	"pcraster/raster/pixel"
)

// record is a row of cells in the scratch file.
type record struct {
	fields []uint32    // 0 for a cell that is not homogeneous
	labels [2][]uint16 // of its two rows of pixels; 0 for an invalid one
}

const cellBytes = 4 + 4*2

// ScratchBytes is the scratch space that a grid of that size needs.
func ScratchBytes(size image.Point) int64 {
	return int64(ints.CeilDiv(size.X, 2)) * int64(ints.CeilDiv(size.Y, 2)) * cellBytes
}

func (f *Fields) recordBytes() int { return cellBytes * f.columns }

func (f *Fields) recordAt(records []byte, index int) record {
	own, third := records[index*f.recordBytes():][:f.recordBytes()], f.recordBytes()/3
	labels := [2][]uint16{kernel.View[uint16](own[third : 2*third]), kernel.View[uint16](own[2*third:])}
	return record{kernel.View[uint32](own[:third]), labels}
}

func (r record) label(column int, id uint16) {
	r.labels[0][2*column], r.labels[0][2*column+1] = id, id
	r.labels[1][2*column], r.labels[1][2*column+1] = id, id
}

func (f *Fields) write(records []byte, firstRow int) error {
	if _, err := f.scratch.WriteAt(records, int64(firstRow)*int64(f.recordBytes())); err != nil {
		return fmt.Errorf("cannot write a scratch file: %w", err)
	}
	return nil
}

func (f *Fields) read(records []byte, firstRow int) error {
	if _, err := f.scratch.ReadAt(records, int64(firstRow)*int64(f.recordBytes())); err != nil {
		return fmt.Errorf("cannot read a scratch file: %w", err)
	}
	return nil
}

// Labels follows the scan, and returns each pixel's class id.
func (f *Fields) Labels(ctx context.Context) (pixel.Source, error) {
	var source pixel.Source
	source.Size, source.Window = f.size, image.Pt(f.size.X, min(f.size.Y, labelRows))
	source.ChunkPixels, source.FeederBytes = pixel.MaxCapacity, labelRows*f.recordBytes()
	source.NewFeeder = func() pixel.Feeder {
		records := kernel.Aligned[byte](labelRows / 2 * f.recordBytes())
		block, chunk := focal.NewBlock[uint16](source.Bounds(0), 0, 1), pixel.NewChunk(1, source.ChunkPixels)
		return func(window image.Rectangle, part pixel.Part) error {
			if err := f.read(records[:ints.CeilDiv(window.Dy(), 2)*f.recordBytes()], window.Min.Y/2); err != nil {
				return err
			}
			block.Window = window
			for y := range window.Dy() {
				copy(block.Row(0, y), f.recordAt(records, y/2).labels[y%2])
			}
			block.Feed(chunk, part)
			return nil
		}
	}
	return source, f.carryBack(ctx)
}

const labelRows = 16

// carryBack gives each cell the class that its field had in the end.
func (f *Fields) carryBack(ctx context.Context) error {
	type ending struct {
		id      uint16
		seenRow int // the last that had the field; 0 for none yet
	}
	endings, records := make([]ending, len(f.fields)), kernel.Aligned[byte](f.recordBytes())
	r := f.recordAt(records, 0)
	for row := f.row; row > 0 && ctx.Err() == nil; row-- {
		if err := f.read(records, row-1); err != nil {
			return err
		}
		for column, number := range r.fields {
			if number == 0 {
				continue
			}
			e := &endings[number]
			if e.seenRow != row && e.seenRow != row+1 { // the field ends here; below, its number is another's
				e.id = r.labels[0][2*column]
			}
			e.seenRow = row
			r.label(column, e.id)
		}
		if err := f.write(records, row-1); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
