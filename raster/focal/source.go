package focal

import (
	"image"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// windowSide keeps a window's input and output together within 8 MiB, or within 40 MiB where it would be so small
// that its margin took most of the time.
func windowSide(pixelBytes int) int {
	side := 512
	for side > 64 && side*side*pixelBytes > 8<<20 || side > 16 && side*side*pixelBytes > 40<<20 {
		side /= 2
	}
	return side
}

// Through returns what op makes of a spool that has been filled. Its windows are squares that suit a tiled output.
func (s *Spool[T]) Through(op Op[T]) pixel.Source {
	side := windowSide((s.bands + op.Outputs()) * sizeOf[T]())
	source := s.newSource(image.Pt(side, side), op.Margin(), op.Outputs())
	first := source.Bounds(0)
	outer := first.Inset(-op.Margin())
	source.FeederBytes += first.Dx()*first.Dy()*op.Outputs()*sizeOf[T]() + outer.Dx()*outer.Dy()*op.WorkBytes()
	source.NewFeeder = func() pixel.Feeder {
		dst, apply := NewBlock[T](first, 0, op.Outputs()), op.NewWorker()
		chunk := pixel.NewChunk(op.Outputs(), source.ChunkPixels)
		return s.newFeeder(first, op.Margin(), func(src *Block[T], part pixel.Part) {
			dst.Window = src.Window
			apply(dst, src)
			dst.Feed(chunk, part)
		})
	}
	return source
}

// Strips returns the pixels of a spool that has been filled, in windows of so many whole rows.
// They serve methods that must work through the grid in order.
func (s *Spool[T]) Strips(rows int) pixel.Source {
	source := s.newSource(image.Pt(s.size.X, rows), 0, s.bands)
	source.NewFeeder = func() pixel.Feeder {
		chunk := pixel.NewChunk(s.bands, source.ChunkPixels)
		return s.newFeeder(source.Bounds(0), 0, func(src *Block[T], part pixel.Part) { src.Feed(chunk, part) })
	}
	return source
}

// newSource describes windows of at most that size, and the memory of reading one and feeding so many bands.
func (s *Spool[T]) newSource(window image.Point, margin, bandsFed int) pixel.Source {
	var source pixel.Source
	source.Size, source.Window = s.size, image.Pt(min(window.X, s.size.X), min(window.Y, s.size.Y))
	source.ChunkPixels = pixel.GatherCapacity
	if bandsFed == 1 {
		source.ChunkPixels = pixel.MaxCapacity
	}
	outer := source.Bounds(0).Inset(-margin)
	values := outer.Dx()*outer.Dy()*s.bands + s.bufferRows()*s.rowLen()
	source.FeederBytes = values*sizeOf[T]() + 8*bandsFed*source.ChunkPixels
	return source
}

// newFeeder returns a feeder that reads each window, none larger than the first, and hands it to use.
func (s *Spool[T]) newFeeder(first image.Rectangle, margin int, use func(*Block[T], pixel.Part)) pixel.Feeder {
	src, buffer := NewBlock[T](first, margin, s.bands), kernel.Aligned[T](s.bufferRows()*s.rowLen())
	return func(window image.Rectangle, part pixel.Part) error {
		src.Window = window
		err := s.read(src, buffer)
		if err == nil {
			use(src, part)
		}
		return err
	}
}
