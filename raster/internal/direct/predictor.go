package direct

import "pcraster/internal/kernel"

// predictor is one of TIFF's, by its number.
type predictor uint32

const (
	noPredictor   predictor = iota + 1
	horizontal              // differences of whole values
	floatingPoint           // the values' highest bytes, then their next, and so on, all as differences
)

// differenceSize returns the size of the units that a stored row is made of. The bands take turns in those.
func (c *Compressed) differenceSize() int {
	if c.predictor == floatingPoint {
		return 1
	}
	return c.valueSize
}

// restore writes the start of a block's row as values, given that row of one band.
func (r *Reader) restore(values, stored []byte, c *Compressed) {
	switch c.predictor {
	case horizontal:
		kernel.RunningSum(values, stored, c.valueSize)
	case floatingPoint:
		const slack = 16 // which the kernel may overwrite
		width, planeBytes := c.block.X, kernel.Group(1)*c.block.X
		scratch := r.joined.AtLeast(planeBytes + width*c.valueSize + slack)
		var carry byte
		for i := range c.valueSize {
			differences, plane := stored[i*width:], scratch[(c.valueSize-1-i)*width:][:width]
			differences[0] += carry
			kernel.RunningSum(plane, differences, 1)
			differences[0] -= carry // the band may be wanted twice
			carry = plane[width-1]
		}
		kernel.Interleave(scratch[planeBytes:], scratch, width, 1, c.valueSize, width)
		copy(values, scratch[planeBytes:])
	default:
		copy(values, stored)
	}
}
