package cube

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"pcraster/bands"
	"pcraster/internal/cf"
)

// Lookup is a geometric lookup table: for each pixel of a map, the pixel of a swath that lies there.
type Lookup struct {
	size, swath image.Point
	cells       []cell
}

// cell is a column and a row of the swath, from 1. Both are 0 where the swath does not reach.
type cell [2]uint16

const (
	// mostLookupPixels is several times the map of EMIT's longest granule.
	mostLookupPixels = 1 << 25
	lookupSide       = 64
)

// Lookup reads the table for a swath of that size, from the arrays of its columns and its rows.
func (f *File) Lookup(columns, rows *cf.Variable, swath image.Point) (*Lookup, error) {
	if columns == nil || rows == nil {
		return nil, errChanged
	}
	shape := wholeOf(columns).count
	if len(shape) != 2 || !slices.Equal(shape, wholeOf(rows).count) || columns.Type == 0 || rows.Type == 0 {
		return nil, errors.New("the two arrays of its lookup table are not one map")
	}
	l := &Lookup{size: image.Pt(columns.Dimensions[1].Size, columns.Dimensions[0].Size), swath: swath}
	pixels := float64(l.size.X) * float64(l.size.Y)
	if pixels == 0 || pixels > mostLookupPixels || max(swath.X, swath.Y) > math.MaxUint16 {
		return nil, fmt.Errorf("its lookup table of %d x %d pixels is empty or beyond the limit of 2^25", l.size.X, l.size.Y)
	}
	l.cells = make([]cell, l.size.X*l.size.Y)
	var group errgroup.Group
	for axis, v := range []*cf.Variable{columns, rows} {
		plane := f.plane(v, 1)
		group.Go(func() error { return l.read(plane, axis, []int{swath.X, swath.Y}[axis]) })
	}
	return l, group.Wait()
}

// read takes the columns or the rows of the cells from an array, in which they may reach most.
func (l *Lookup) read(plane *Cube, axis, most int) error {
	r, t, highest := &Reader{cube: plane}, plane.Variable.Type, 0.0
	defer r.Close()
	numbers := make([]float64, l.size.X)
	err := r.visit(wholeOf(plane.Variable), func(values []byte, b box) {
		for row := range b.count[0] {
			t.Unpack(numbers[:b.count[1]], values[row*b.count[1]*t.Size():][:b.count[1]*t.Size()])
			cells := l.cells[(b.start[0]+row)*l.size.X+b.start[1]:][:b.count[1]]
			for i, index := range numbers[:len(cells)] {
				if index > highest {
					highest = index
				}
				if index >= 1 {
					cells[i][axis] = uint16(index)
				}
			}
		}
	})
	if err != nil {
		return fmt.Errorf("cannot read %s, which may be truncated or corrupt: %w", plane.Variable.Name(), err)
	}
	if highest > float64(most) {
		return fmt.Errorf("its lookup table contradicts its swath: %s reaches %g, and the swath only %d",
			plane.Variable.Name(), highest, most)
	}
	return nil
}

// Gather makes the cube that of the table's map. Its pixels beyond the swath hold its bands' nodata value.
func (c *Cube) Gather(l *Lookup) error {
	if len(c.Variable.Dimensions) != 3 || c.Y != 0 || c.X != 1 {
		return fmt.Errorf("%s is not stored as rows, columns and bands", c.Variable.Name())
	}
	if size := c.Cube.Size(); size != l.swath {
		return fmt.Errorf("%s has %d x %d pixels, and the swath %d x %d", c.Variable.Name(), size.X, size.Y, l.swath.X, l.swath.Y)
	}
	c.lookup, c.FlipX, c.FlipY = l, false, false
	for i, b := range c.Bands {
		if !b.NoData.Set && b.Type.IsFloat() {
			c.Bands[i].NoData = bands.Some(math.NaN())
		}
	}
	return nil
}

// Bytes is the memory that the table takes.
func (l *Lookup) Bytes() int64 { return 4 * int64(len(l.cells)) }

// span is the columns of one row of the swath that a window needs, and the last of the window's pixels that lie in them.
type span struct{ first, end, pixel int }

// link is a pixel of a window: its column in the swath, and the pixel before it in the same row of the swath, or -1.
type link struct{ column, earlier int32 }

// ReadSpectra reads all bands of a window, pixel by pixel, of a cube that [Cube.HasSpectra].
func (r *Reader) ReadSpectra(buffer []byte, c *Cube, bounds image.Rectangle) error {
	r.cube = c
	if c.lookup != nil {
		return r.gather(buffer, bounds)
	}
	rows, b := bounds.Dy(), wholeOf(c.Variable)
	if c.FlipY {
		rows = 1
	}
	for y := bounds.Min.Y; y < bounds.Max.Y; y += rows {
		stored := c.onArray(image.Rect(bounds.Min.X, y, bounds.Max.X, y+rows))
		b.start[0], b.start[1], b.count[0], b.count[1] = stored.Min.Y, stored.Min.X, rows, stored.Dx()
		if err := r.stored().read(buffer, b); err != nil {
			return err
		}
		buffer = buffer[b.values()*c.Variable.Type.Size():]
	}
	return nil
}

// link sorts a window's pixels by the swath's rows, and gives those beyond the swath the blank spectrum.
func (r *Reader) link(buffer []byte, bounds image.Rectangle) {
	table, blank := r.cube.lookup, r.blankSpectrum()
	r.spans, r.links = r.spans[:0], r.links[:0]
	for range table.swath.Y {
		r.spans = append(r.spans, span{first: math.MaxInt, pixel: -1})
	}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for _, at := range table.cells[y*table.size.X+bounds.Min.X:][:bounds.Dx()] {
			pixel, column := len(r.links), int(at[0])-1
			if at[0] == 0 || at[1] == 0 {
				copy(buffer[pixel*len(blank):], blank)
				r.links = append(r.links, link{})
				continue
			}
			s := &r.spans[at[1]-1]
			r.links = append(r.links, link{int32(column), int32(s.pixel)})
			*s = span{min(s.first, column), max(s.end, column+1), pixel}
		}
	}
}

func (r *Reader) gather(buffer []byte, bounds image.Rectangle) error {
	r.link(buffer, bounds)
	size, count := r.cube.Variable.Type.Size(), len(r.cube.Bands)
	wanted, last := box{[]int{0, 0, 0}, []int{1, 0, count}}, 0
	spread := func(values []byte, b box) {
		values, part := values[(wanted.start[0]-b.start[0])*b.stride(0)*size:], b.count[2]*size
		for pixel := last; pixel >= 0; pixel = int(r.links[pixel].earlier) {
			if column := int(r.links[pixel].column) - b.start[1]; column >= 0 && column < b.count[1] {
				copy(buffer[(pixel*count+b.start[2])*size:][:part], values[column*part:])
			}
		}
	}
	for row, s := range r.spans {
		if s.pixel < 0 {
			continue
		}
		wanted.start[0], wanted.start[1], wanted.count[1], last = row, s.first, s.end-s.first, s.pixel
		if r.cube.IsPlain() { // there are a hundred thousand spans, so they skip the general way
			values := r.piece.AtLeast(wanted.values() * size)[:wanted.values()*size]
			if err := r.stored().readPlain(values, (row*r.cube.lookup.swath.X+s.first)*count); err != nil {
				return err
			}
			spread(values, wanted)
		} else if err := r.visit(wanted, spread); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) blankSpectrum() []byte {
	first, count := r.cube.Bands[0], len(r.cube.Bands)
	blank := r.blank.AtLeast(count * first.Type.Size())[:count*first.Type.Size()]
	first.Type.Pack(blank, slices.Repeat([]float64{first.NoData.Value}, count))
	return blank
}

// visitGathered passes on boxes of the map, each with its spectra, that together cover a window.
func (r *Reader) visitGathered(bounds image.Rectangle, use func(values []byte, b box)) error {
	c := r.cube
	window := box{[]int{bounds.Min.Y, bounds.Min.X, 0}, []int{bounds.Dy(), bounds.Dx(), len(c.Bands)}}
	for cell := range window.cells([]int{lookupSide, lookupSide, len(c.Bands)}) {
		piece := cell.intersect(window)
		spectra := r.gathered.AtLeast(piece.values() * c.Variable.Type.Size())
		if err := r.gather(spectra, c.boundsOf(piece)); err != nil {
			return err
		}
		use(spectra, piece)
	}
	return nil
}
