package tiles

import (
	"bytes"
	"image"
)

// Plane is one band's values for a rectangle, row after row. With a stride of 0, all rows are the same.
type Plane struct {
	Values []byte
	Stride int // in bytes
}

// patch is a rectangle of a group's planes.
type patch struct {
	image.Rectangle
	planes []Plane
	sizes  []int // of a value in each plane
}

// denseOn lays a patch out in memory, plane after plane without gaps.
func denseOn(memory []byte, r image.Rectangle, sizes []int) patch {
	p := patch{r, make([]Plane, len(sizes)), sizes}
	for i, size := range sizes {
		p.planes[i] = Plane{memory, r.Dx() * size}
		memory = memory[area(r.Size())*size:]
	}
	return p
}

// row returns the values of one plane in row y of the grid.
func (p patch) row(plane, y int) []byte {
	return p.planes[plane].Values[(y-p.Min.Y)*p.planes[plane].Stride:][:p.Dx()*p.sizes[plane]]
}

// part returns the patch's share of r, which must not be empty.
func (p patch) part(r image.Rectangle) patch {
	part := patch{r.Intersect(p.Rectangle), make([]Plane, len(p.planes)), p.sizes}
	skipped := part.Min.Sub(p.Min)
	for i, plane := range p.planes {
		part.planes[i] = Plane{plane.Values[skipped.Y*plane.Stride+skipped.X*p.sizes[i]:], plane.Stride}
	}
	return part
}

// paste copies a smaller patch to its place in p.
func (p patch) paste(piece patch) {
	to := p.part(piece.Rectangle)
	for plane := range p.planes {
		for y := piece.Min.Y; y < piece.Max.Y; y++ {
			copy(to.row(plane, y), piece.row(plane, y))
		}
	}
}

func (p patch) equals(other patch) bool {
	for plane := range p.planes {
		for y := p.Min.Y; y < p.Max.Y; y++ {
			if !bytes.Equal(p.row(plane, y), other.row(plane, y)) {
				return false
			}
		}
	}
	return true
}
