package pipeline

import (
	"context"

	"pcraster/raster"
	"pcraster/raster/pixel"
)

func (r *run) prepare(ctx context.Context) error {
	if r.stack.IsPrepared() {
		return nil
	}
	return r.engine.Prepare(ctx, r.stack, r.needs)
}

// scanSettled scans into a new sink until the rules hold, which is nearly always once, and requires so many valid pixels.
func (r *run) scanSettled(ctx context.Context, stage string, least int64, newSink func() pixel.Sink) error {
	return r.settle(ctx, r.engine.Scan, stage, least, newSink)
}

// scanToFit is scanSettled for a sink that estimates something, and so obeys the fit-only masks too.
func (r *run) scanToFit(ctx context.Context, stage string, newSink func() pixel.Sink) error {
	if err := r.settle(ctx, r.engine.ScanToFit, stage, 2, func() pixel.Sink { return r.alsoSaved(r.alsoSource(newSink())) }); err != nil {
		return err
	}
	return r.requireFitted()
}

type scanner func(ctx context.Context, s *raster.Stack, stage string, sinks ...pixel.Sink) error

func (r *run) settle(ctx context.Context, scan scanner, stage string, least int64, newSink func() pixel.Sink) error {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	for {
		if err := scan(ctx, r.stack, stage, newSink()); err != nil {
			return err
		}
		if r.stack.Settle() {
			return r.requireValid(least)
		}
	}
}

// scanOutputs is the writing scan: it makes all rasters of the job at once.
func (r *run) scanOutputs(ctx context.Context) error {
	if err := r.engine.ScanLast(ctx, r.stack, "Writing", r.sinks...); err != nil {
		return err
	}
	if !r.stack.Settle() {
		return unsettled{r.stack.Findings()}
	}
	if err := r.requireValid(1); err != nil {
		return err
	}
	if err := r.noteOutside(ctx); err != nil {
		return err
	}
	r.stack.Close() // converting needs the memory, and perhaps the disk space
	for _, writer := range r.writers {
		r.noteWritten(writer)
		if err := writer.Finish(ctx, r.engine); err != nil {
			return err
		}
	}
	return nil
}
