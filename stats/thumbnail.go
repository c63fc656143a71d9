package stats

import (
	"image"
	"math"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Thumbnail is a [pixel.Sink] that keeps evenly spaced pixels of a grid, as
// they are: averages would narrow a histogram and blend classes.
type Thumbnail struct {
	size  image.Point
	bands int
	typ   pixel.Type
	op    pixel.Op
	// columns and rows are those of the grid that are kept, in ascending order.
	columns, rows []int
	stored        []byte // pixel after pixel
	valid         []bool
}

// Picture is one band of a thumbnail, in row order. Invalid pixels are NaN.
type Picture struct {
	Size   image.Point
	Values []float32
}

// NewThumbnail returns a thumbnail of at most so many pixels of the first so many bands, whose values that type must hold.
func NewThumbnail(grid image.Point, pixels, bands int, t pixel.Type) *Thumbnail {
	// A long strip gets fewer pixels, since it has to fit a page.
	side := math.Sqrt(float64(max(1, pixels)))
	scale := min(1, side/math.Sqrt(float64(grid.X)*float64(grid.Y)), 2*side/float64(max(grid.X, grid.Y)))
	spaced := func(length int) []int {
		places := make([]int, max(1, int(scale*float64(length)+1e-9)))
		for i := range places {
			places[i] = (2*i + 1) * length / (2 * len(places))
		}
		return places
	}
	n := &Thumbnail{bands: bands, typ: t, columns: spaced(grid.X), rows: spaced(grid.Y)}
	n.size = image.Pt(len(n.columns), len(n.rows))
	n.stored, n.valid = kernel.Aligned[byte](n.size.X*n.size.Y*bands*t.Size()), make([]bool, n.size.X*n.size.Y)
	return n
}

// NewMappedThumbnail returns a thumbnail of op's outputs. It maps only the pixels that it keeps.
func NewMappedThumbnail(grid image.Point, pixels int, op pixel.Op) *Thumbnail {
	n := NewThumbnail(grid, pixels, op.Outputs(), pixel.Float32)
	n.op = op
	return n
}

// Size is the thumbnail's width and height.
func (n *Thumbnail) Size() image.Point { return n.size }

// thumbnailBatch is how many kept pixels a part collects before it maps and stores them.
const thumbnailBatch = 64

// PartBytes implements [pixel.Sink].
func (n *Thumbnail) PartBytes(int, int) int { return 16 * thumbnailBatch * n.bands }

// NewPart implements [pixel.Sink]. Windows do not overlap, so parts write straight to the thumbnail.
func (n *Thumbnail) NewPart() pixel.Part { return &thumbnailPart{Thumbnail: n} }

type thumbnailPart struct {
	*Thumbnail
	batch, mapped *pixel.Chunk
	places        []int // in the thumbnail, of the batch's pixels
	pixel         []float64
}

func (p *thumbnailPart) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	if p.batch == nil {
		p.batch, p.mapped = pixel.NewChunk(c.Bands, thumbnailBatch), pixel.NewChunk(p.bands, thumbnailBatch)
	}
	for row := range c.Rows() {
		y, isKept := slices.BinarySearch(p.rows, row.At.Y)
		if !isKept {
			continue
		}
		x, _ := slices.BinarySearch(p.columns, row.At.X)
		for ; x < p.size.X && p.columns[x] < row.At.X+row.Len; x++ {
			if i := row.Start + p.columns[x] - row.At.X; c.Valid.Has(i) {
				for b := range c.Bands {
					p.batch.Values[b*p.batch.Stride+len(p.places)] = c.Values[b*c.Stride+i]
				}
				if p.places = append(p.places, y*p.size.X+x); len(p.places) == thumbnailBatch {
					p.flush()
				}
			}
		}
	}
}

func (p *thumbnailPart) flush() {
	c := p.batch
	c.Len, c.Count = len(p.places), len(p.places)
	c.Valid.Fill(c.Len)
	if p.op != nil {
		p.mapped.From(p.op, c)
		c = p.mapped
	}
	for i, place := range p.places {
		p.pixel = c.AppendPixel(p.pixel[:0], i)
		p.typ.Pack(p.at(place), p.pixel[:p.bands])
		p.valid[place] = c.Valid.Has(i)
	}
	p.places = p.places[:0]
}

func (p *thumbnailPart) Commit(image.Rectangle) error {
	if len(p.places) > 0 {
		p.flush()
	}
	return nil
}

func (n *Thumbnail) at(place int) []byte {
	size := n.bands * n.typ.Size()
	return n.stored[place*size:][:size]
}

// Scan passes the thumbnail to a sink that folds it, as a grid of its own.
func (n *Thumbnail) Scan(sink pixel.Sink) {
	part, c, values := sink.NewPart(), pixel.NewChunk(n.bands, thumbnailBatch), make([]float64, n.bands)
	c.Window = image.Rectangle{Max: n.size}
	for ; c.Offset < len(n.valid); c.Offset += c.Len {
		c.Len, c.Count = min(thumbnailBatch, len(n.valid)-c.Offset), 0
		clear(c.Valid)
		for i := range c.Len {
			if n.valid[c.Offset+i] {
				c.Valid.Set(i)
				c.Count++
				n.typ.Unpack(values, n.at(c.Offset+i))
				for b, v := range values {
					c.Values[b*c.Stride+i] = v
				}
			}
		}
		part.Add(c)
	}
	_ = part.Commit(c.Window) // folds cannot fail
}

// Pictures returns a picture of each band.
func (n *Thumbnail) Pictures() []Picture {
	pictures, row := make([]Picture, n.bands), make([]float64, n.size.X*n.bands)
	for b := range pictures {
		pictures[b] = Picture{n.size, slices.Repeat([]float32{float32(math.NaN())}, len(n.valid))}
	}
	for first := 0; first < len(n.valid); first += n.size.X {
		n.typ.Unpack(row, n.stored[first*n.bands*n.typ.Size():][:len(row)*n.typ.Size()])
		for x, isValid := range n.valid[first:][:n.size.X] {
			for b := 0; isValid && b < n.bands; b++ {
				pictures[b].Values[first+x] = float32(row[x*n.bands+b])
			}
		}
	}
	return pictures
}
