package raster

import (
	"context"

	"golang.org/x/sync/errgroup"

	"pcraster/raster/pixel"
)

// ScanSource passes pixels that a job has set aside to a sink, as [Engine.Scan] does a stack's. It takes the whole
// budget but for the held bytes, so close the stack first.
func (e *Engine) ScanSource(ctx context.Context, source pixel.Source, held int64, stage string, sink pixel.Sink) error {
	feeder := int64(source.FeederBytes)
	part := int64(sink.PartBytes(source.Window.X*source.Window.Y, source.ChunkPixels))
	held += processBytes
	if err := e.checkPeak(held + feeder + part); err != nil {
		return err
	}
	// What was freed since the last scan is not all back with the system.
	workers, parts := share((e.Budget()-held)*3/4, feeder, part, e.Workers(), source.Count())
	advance := e.counter(stage, source.Count())
	queue := newQueue(source.Count(), parts, sink, func(i int, part pixel.Part) error {
		defer advance()
		return part.Commit(source.Bounds(i))
	})
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			feed := source.NewFeeder()
			return queue.work(ctx, func(i int, part pixel.Part) error {
				if err := feed(source.Bounds(i), part); err != nil {
					return err
				}
				return pixel.Seal(part, source.Bounds(i))
			})
		})
	}
	return group.Wait()
}

// Expect warns if so many bytes pass the budget, and refuses them if they pass the machine's memory.
// It is for a step whose needs show only once the stack is closed.
func (e *Engine) Expect(bytes int64) error { return e.checkPeak(processBytes + bytes) }
