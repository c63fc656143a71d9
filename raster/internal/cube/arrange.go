package cube

import (
	"image"
	"slices"

	"pcraster/internal/kernel"
)

// line is a row of one band: where it starts in a box, in values, and in the planes, in bytes.
type line struct{ from, to int }

// arrange copies what a box has of some bands, within bounds of the map, to their planes.
func (r *Reader) arrange(planes []byte, bounds image.Rectangle, values []byte, b box, layers []layer) {
	c := r.cube
	size, part := c.Variable.Type.Size(), c.boundsOf(b).Intersect(bounds)
	stored, rowStride := c.onArray(part), b.stride(c.Y)
	corners := make([]int, len(layers))
	for i, l := range layers {
		l.index[c.X], l.index[c.Y] = stored.Min.X, stored.Min.Y
		corners[i] = b.offset(l.index)
	}
	lineAt := func(i, row int) line {
		y := part.Min.Y + row
		if c.FlipY {
			y = part.Max.Y - 1 - row
		}
		first := (layers[i].plane*bounds.Dy()+y-bounds.Min.Y)*bounds.Dx() + part.Min.X - bounds.Min.X
		return line{corners[i] + row*rowStride, first * size}
	}
	lines := lineCopier{planes: planes, values: values, size: size, stride: b.stride(c.X), length: part.Dx(), reversed: c.FlipX}
	lines.spare = r.rows.AtLeast(kernel.Group(size) * lines.spareStride())
	if len(corners) > 1 && corners[1]-corners[0] < rowStride { // in the order in which they are stored
		for row := range part.Dy() {
			for i := range layers {
				lines.add(lineAt(i, row))
			}
		}
	} else {
		for i := range layers {
			for row := range part.Dy() {
				lines.add(lineAt(i, row))
			}
		}
	}
	lines.flush()
}

// lineCopier copies lines whose values lie stride apart. Lines that are woven together are split several at a time.
type lineCopier struct {
	planes, values, spare []byte
	size, stride, length  int
	reversed              bool
	waiting               []line
}

func (c *lineCopier) spareStride() int { return (c.length + 64) * c.size }

func (c *lineCopier) add(l line) {
	if c.stride == 1 {
		c.put(l.to, c.values[l.from*c.size:])
		return
	}
	if n := len(c.waiting); n == kernel.Group(c.size) || n > 0 && l.from != c.waiting[n-1].from+1 {
		c.flush()
	}
	c.waiting = append(c.waiting, l)
}

func (c *lineCopier) flush() {
	if len(c.waiting) == 0 {
		return
	}
	woven := c.values[c.waiting[0].from*c.size:]
	kernel.Deinterleave(c.spare, c.spareStride(), woven, c.stride*c.size, c.size, len(c.waiting), c.length)
	for i, l := range c.waiting {
		c.put(l.to, c.spare[i*c.spareStride():])
	}
	c.waiting = c.waiting[:0]
}

func (c *lineCopier) put(at int, values []byte) {
	to := c.planes[at:][:c.length*c.size]
	if copy(to, values); !c.reversed {
		return
	}
	switch c.size {
	case 1:
		slices.Reverse(to)
	case 2:
		slices.Reverse(kernel.View[uint16](to))
	case 4:
		slices.Reverse(kernel.View[uint32](to))
	default:
		slices.Reverse(kernel.View[uint64](to))
	}
}
