package pixel

import (
	"context"
	"image"
)

// Source is pixels that a job has computed and set aside, which a scan can pass to a [Sink] as it does a stack's.
type Source struct {
	Windows
	ChunkPixels int
	// NewFeeder is called once for each worker. A feeder takes FeederBytes of memory.
	NewFeeder   func() Feeder
	FeederBytes int
}

// Feeder adds the chunks of a window to a part, which the caller then commits.
type Feeder func(window image.Rectangle, part Part) error

// Drain passes every window to a sink, on the calling thread.
func (s Source) Drain(sink Sink) error {
	feed, part := s.NewFeeder(), sink.NewPart()
	return s.Each(context.Background(), func(window image.Rectangle) error {
		if err := feed(window, part); err != nil {
			return err
		}
		return part.Commit(window)
	})
}
