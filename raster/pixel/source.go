package pixel

import (
	"image"

	"pcraster/internal/ints"
)

// Source is pixels that a job has computed and set aside, which a scan can pass to a [Sink] as it does a stack's.
type Source struct {
	// Size is that of the grid. Windows of size Window cut it, in row order.
	Size, Window image.Point
	ChunkPixels  int
	// NewFeeder is called once for each worker. A feeder takes FeederBytes of memory.
	NewFeeder   func() Feeder
	FeederBytes int
}

// Feeder adds the chunks of a window to a part, which the caller then commits.
type Feeder func(window image.Rectangle, part Part) error

func (s Source) columns() int { return ints.CeilDiv(s.Size.X, s.Window.X) }

// Count is the number of windows.
func (s Source) Count() int { return s.columns() * ints.CeilDiv(s.Size.Y, s.Window.Y) }

// Bounds returns the window of that index.
func (s Source) Bounds(index int) image.Rectangle {
	corner := image.Pt(index%s.columns()*s.Window.X, index/s.columns()*s.Window.Y)
	return image.Rectangle{corner, corner.Add(s.Window)}.Intersect(image.Rectangle{Max: s.Size})
}

// Drain passes every window to a sink, on the calling thread.
func (s Source) Drain(sink Sink) error {
	feed, part := s.NewFeeder(), sink.NewPart()
	for i := range s.Count() {
		if err := feed(s.Bounds(i), part); err != nil {
			return err
		}
		if err := part.Commit(s.Bounds(i)); err != nil {
			return err
		}
	}
	return nil
}
