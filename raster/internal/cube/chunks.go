package cube

import (
	"image"
	"slices"

	"pcraster/internal/cf"
	"pcraster/internal/ints"
)

// leastBrickBytes makes the cost of a call small.
const leastBrickBytes = 64 << 10

// brickOf returns the array's chunk, or several that are neighbours on the map if they are small.
func brickOf(c *cf.Cube) []int {
	if c.Variable.Chunk == nil {
		return nil
	}
	whole := wholeOf(c.Variable)
	brick := whole.intersect(box{whole.start, c.Variable.Chunk})
	for _, axis := range []int{max(c.X, c.Y), min(c.X, c.Y)} {
		if bytes := brick.bytes(c.Variable); bytes < leastBrickBytes {
			brick.count[axis] = min(whole.count[axis], brick.count[axis]*ints.CeilDiv(leastBrickBytes, int(bytes)))
		}
	}
	return brick.count
}

// bytes does not overflow.
func (b box) bytes(v *cf.Variable) float64 {
	bytes := float64(v.Type.Size())
	for _, n := range b.count {
		bytes *= float64(n)
	}
	return bytes
}

// Block returns the pixels that are decoded together, and how far the first such block starts before the map.
func (c *Cube) Block() (size, lead image.Point) {
	extent := c.Size()
	switch {
	case c.lookup != nil: // squares reach the fewest rows of a swath that lies askew
		return image.Pt(min(extent.X, lookupSide), min(extent.Y, lookupSide)), lead
	case c.brick == nil && c.X > c.Y:
		return image.Pt(extent.X, 1), lead
	case c.brick == nil:
		return image.Pt(1, extent.Y), lead
	}
	size = image.Pt(c.brick[c.X], c.brick[c.Y])
	if c.FlipX {
		lead.X = ints.RoundUp(extent.X, size.X) - extent.X
	}
	if c.FlipY {
		lead.Y = ints.RoundUp(extent.Y, size.Y) - extent.Y
	}
	return size, lead
}

// BrickBytes is the size of what is decoded at a time, or 0 if any part can be read by itself.
func (c *Cube) BrickBytes() float64 {
	if c.brick == nil {
		return 0
	}
	return max(box{count: c.brick}.bytes(c.Variable), box{count: c.Variable.Chunk}.bytes(c.Variable))
}

// Slabs groups bands, numbered from 1, by the chunks or the runs that they share. It returns their places in the list.
func (c *Cube) Slabs(bands []int) (slabs [][]int) {
	found := map[int]int{}
	for place, band := range bands {
		slab := c.slabOf(band - 1)
		if _, known := found[slab]; !known {
			found[slab], slabs = len(slabs), append(slabs, nil)
		}
		slabs[found[slab]] = append(slabs[found[slab]], place)
	}
	return slabs
}

func (c *Cube) slabOf(band int) (slab int) {
	for axis, at := range c.Index(band) {
		size, depth := c.Variable.Dimensions[axis].Size, 1
		if c.brick != nil && c.lookup == nil {
			depth = c.brick[axis]
		} else if axis > min(c.X, c.Y) {
			depth = size
		}
		slab = slab*ints.CeilDiv(size, depth) + at/depth
	}
	return slab
}

// IsPlain reports whether the values are copied straight from a local file, which costs less than keeping them.
func (c *Cube) IsPlain() bool { return c.offset > 0 }

// HasSpectra reports whether [Reader.ReadSpectra] is the cheapest way to read the cube.
func (c *Cube) HasSpectra() bool {
	return c.lookup != nil || c.IsPlain() && c.Y == 0 && c.X == 1 && !c.FlipX && len(c.Bands) > 1
}

// RowsTogether returns the least rows of a window of that width that make the calls to a plain file so large.
func (c *Cube) RowsTogether(width, bytes int) int {
	switch {
	case c.lookup != nil:
		return lookupSide / 4 // measured: fewer make short calls, and more leave the processor's cache
	case c.X < c.Y:
		return c.Size().Y
	}
	whole := wholeOf(c.Variable)
	return ints.CeilDiv(bytes, width*whole.stride(c.Y)/whole.count[c.X]*c.Variable.Type.Size())
}

// ReaderBytes is the memory that a [Reader] takes for the cube, the libraries' caches included.
func (c *Cube) ReaderBytes() int64 {
	const buffers, libraryCache = 2 << 20, 16 << 20
	if c.brick == nil || c.isDirect {
		return buffers + 2*int64(c.BrickBytes())
	}
	return buffers + libraryCache + 4*int64(c.BrickBytes())
}

// onArray returns the rows and columns of the array that lie within bounds of the map, and the other way round.
func (c *Cube) onArray(bounds image.Rectangle) image.Rectangle {
	size := c.Cube.Size()
	if c.FlipX {
		bounds.Min.X, bounds.Max.X = size.X-bounds.Max.X, size.X-bounds.Min.X
	}
	if c.FlipY {
		bounds.Min.Y, bounds.Max.Y = size.Y-bounds.Max.Y, size.Y-bounds.Min.Y
	}
	return bounds
}

// boxOf returns the least box that holds those bands within bounds of the map.
func (c *Cube) boxOf(layers []layer, bounds image.Rectangle) box {
	b := box{slices.Clone(layers[0].index), make([]int, len(layers[0].index))}
	for axis := range b.start {
		last := b.start[axis]
		for _, l := range layers {
			b.start[axis], last = min(b.start[axis], l.index[axis]), max(last, l.index[axis])
		}
		b.count[axis] = last - b.start[axis] + 1
	}
	stored := c.onArray(bounds)
	b.start[c.X], b.start[c.Y], b.count[c.X], b.count[c.Y] = stored.Min.X, stored.Min.Y, stored.Dx(), stored.Dy()
	return b
}

// boundsOf returns the part of the map that a box covers.
func (c *Cube) boundsOf(b box) image.Rectangle {
	return c.onArray(image.Rect(b.start[c.X], b.start[c.Y], b.start[c.X]+b.count[c.X], b.start[c.Y]+b.count[c.Y]))
}
