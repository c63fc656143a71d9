package pixel

import (
	"image"
	"slices"

	"pcraster/internal/lists"
)

// Sink consumes a scan: it folds the pixels into a summary, or writes them.
// Windows are worked on side by side, each in a Part, and committed one at a
// time in the order of the grid, so a result never depends on the thread count.
type Sink interface {
	NewPart() Part
	// PartBytes estimates the memory of a part, for the scan's budget.
	PartBytes(windowPixels, chunkPixels int) int
}

// Part holds a sink's work on one window at a time.
type Part interface {
	// Add takes the next chunk of the window. It is not called for a window
	// that is already known to have no valid pixel.
	Add(c *Chunk)
	// Commit hands the window's result to the sink and empties the part.
	Commit(window image.Rectangle) error
}

// Sealer is a [Part] with work that needs its whole window but no order, such as compressing it.
// A scan has the worker do that before the part waits for its turn. Commit must do it where nobody has.
type Sealer interface {
	Seal(window image.Rectangle) error
}

// Seal seals a part if it is a [Sealer].
func Seal(part Part, window image.Rectangle) error {
	if sealer, ok := part.(Sealer); ok {
		return sealer.Seal(window)
	}
	return nil
}

// Op maps the bands of each pixel to other bands. It is safe for concurrent use.
type Op interface {
	// Outputs is the number of bands that Apply writes.
	Outputs() int
	// Apply fills the planes of dst, which has the position, validity and stride
	// of src. It may make more of dst's pixels invalid, and leaves src as it is.
	Apply(dst, src *Chunk)
}

// Through returns a sink that maps each chunk through op and passes it to next.
// Nesting calls composes operations.
func Through(op Op, next Sink) Sink { return mapping{op, next} }

type mapping struct {
	op   Op
	next Sink
}

func (m mapping) NewPart() Part { return &mappingPart{op: m.op, Part: m.next.NewPart()} }

func (m mapping) PartBytes(windowPixels, chunkPixels int) int {
	return 8*m.op.Outputs()*chunkPixels + m.next.PartBytes(windowPixels, chunkPixels)
}

type mappingPart struct {
	Part
	op  Op
	out *Chunk
}

func (p *mappingPart) Add(c *Chunk) {
	if p.out == nil {
		p.out = NewChunk(p.op.Outputs(), c.Capacity())
	}
	p.out.From(p.op, c)
	p.Part.Add(p.out)
}

func (p *mappingPart) Seal(window image.Rectangle) error { return Seal(p.Part, window) }

// Tee is a sink that passes each chunk to several, in order.
type Tee []Sink

// Join returns a sink that feeds the further sinks, if any, and then last.
func Join(last Sink, further ...Sink) Sink {
	if len(further) == 0 {
		return last
	}
	return append(Tee(slices.Clip(further)), last)
}

// PartBytes implements [Sink].
func (t Tee) PartBytes(windowPixels, chunkPixels int) (bytes int) {
	for _, sink := range t {
		bytes += sink.PartBytes(windowPixels, chunkPixels)
	}
	return bytes
}

// NewPart implements [Sink].
func (t Tee) NewPart() Part { return teePart(lists.Map(t, Sink.NewPart)) }

type teePart []Part

func (t teePart) Add(c *Chunk) {
	for _, part := range t {
		part.Add(c)
	}
}

func (t teePart) Seal(window image.Rectangle) error {
	for _, part := range t {
		if err := Seal(part, window); err != nil {
			return err
		}
	}
	return nil
}

func (t teePart) Commit(window image.Rectangle) error {
	for _, part := range t {
		if err := part.Commit(window); err != nil {
			return err
		}
	}
	return nil
}

// Feed passes chunks that are not from a scan, all of one capacity, to a sink that folds them.
func Feed(sink Sink, chunks []*Chunk) {
	part := sink.NewPart()
	for some := range slices.Chunk(chunks, 64) { // windows stay small enough for exact sums
		for _, c := range some {
			part.Add(c)
		}
		_ = part.Commit(image.Rectangle{}) // folds cannot fail
	}
}

// Map returns the images of chunks that are not from a scan.
func Map(op Op, chunks []*Chunk) []*Chunk {
	images := make([]*Chunk, len(chunks))
	for i, c := range chunks {
		images[i] = NewChunk(op.Outputs(), c.Capacity())
		images[i].From(op, c)
	}
	return images
}

// From makes c the image of src, whose capacity it must have.
func (c *Chunk) From(op Op, src *Chunk) {
	c.Window, c.Offset, c.Len, c.Count = src.Window, src.Offset, src.Len, src.Count
	c.Valid, c.Extra = append(c.Valid[:0], src.Valid...), src.Extra
	if src.Count > 0 {
		op.Apply(c, src)
	}
}
