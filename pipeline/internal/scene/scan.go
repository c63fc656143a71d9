package scene

import (
	"cmp"
	"context"
	"slices"

	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Declare adds a step's needs to the budget, which the first scan makes. To come later is a fault of the job.
func (sc *Scene) Declare(needs raster.Needs) {
	if sc.Stack.IsPrepared() {
		panic("needs were declared after the budget was made")
	}
	sc.needs = sc.needs.Plus(needs)
}

// Refuse takes the error of an output, and reports whether any has had one. The next scan returns the first such
// error in place of starting, so a job can list its outputs without a check after each.
func (sc *Scene) Refuse(err error) bool {
	sc.Refusal = cmp.Or(sc.Refusal, err)
	return sc.Refusal != nil
}

// Prepare makes the budget and the stack's bands, unless a scan has. Only a job that estimates nothing needs it.
func (sc *Scene) Prepare(ctx context.Context) error { return sc.prepare(ctx, false) }

func (sc *Scene) prepare(ctx context.Context, rescans bool) error {
	if sc.Refusal != nil || sc.Stack.IsPrepared() {
		return sc.Refusal
	}
	return sc.engine.Prepare(ctx, sc.Stack, sc.needs.Plus(raster.Needs{Rescans: rescans}))
}

// Probe is [Scene.Prepare] for a job that makes no scan.
func (sc *Scene) Probe(ctx context.Context) error { return sc.engine.Probe(ctx, sc.Stack) }

type scanner func(ctx context.Context, s *raster.Stack, stage string, sinks ...pixel.Sink) error

// scanSettled scans into a new sink until the stack's rules hold, which is nearly always once.
func (sc *Scene) scanSettled(ctx context.Context, scan scanner, stage string, newSink func() pixel.Sink) error {
	err := sc.prepare(ctx, sc.writes)
	for err == nil {
		err = scan(ctx, sc.Stack, stage, newSink())
		if err == nil && sc.Stack.Settle() {
			break
		}
	}
	return err
}

// ScanToFit settles the rules with a sink that estimates something, and so obeys the fit-only masks too.
func (sc *Scene) ScanToFit(ctx context.Context, stage string, newSink func() pixel.Sink) error {
	if err := sc.scanSettled(ctx, sc.engine.ScanToFit, stage, newSink); err != nil {
		return err
	}
	return cmp.Or(sc.requireValid(2), sc.requireFitted())
}

// RescanFitted passes the pixels of [Scene.ScanToFit] to another sink.
func (sc *Scene) RescanFitted(ctx context.Context, stage string, sink pixel.Sink) error {
	return sc.engine.ScanToFit(ctx, sc.Stack, stage, sink)
}

// Feed adds a sink to the writing scan.
func (sc *Scene) Feed(sink pixel.Sink) { sc.sinks = append(sc.sinks, sink) }

// shared is an operation with all the sinks that want its result.
type shared struct {
	pixel.Op
	sinks pixel.Tee
}

// Share returns an operation that the writing scan applies only once, however many outputs start with it.
// An affine map stays as it is, since it merges with the maps that follow it.
func Share(op pixel.Op) pixel.Op {
	if _, isAffine := op.(transform.Affine); isAffine {
		return op
	}
	return &shared{Op: op}
}

// FeedThrough is [Scene.Feed] for a sink that takes what two operations in turn make of the stack.
func (sc *Scene) FeedThrough(first, second pixel.Op, next pixel.Sink) {
	s, isShared := first.(*shared)
	if !isShared {
		sc.Feed(transform.BeforeBoth(first, second, next))
		return
	}
	if s.sinks == nil {
		sc.Feed(pixel.Through(s.Op, &s.sinks))
	}
	// The sink that came first goes last: it may be a writer, which overwrites its chunks.
	s.sinks = slices.Insert(s.sinks, 0, transform.Before(second, next))
}

// Write is the last scan: it makes all rasters of the job at once.
func (sc *Scene) Write(ctx context.Context) error {
	if sc.Refusal != nil {
		return sc.Refusal
	}
	stage := "Writing"
	if sc.writers == nil { // the steps will write
		stage = "Reading"
	}
	if err := sc.engine.ScanLast(ctx, sc.Stack, stage, sc.sinks...); err != nil {
		return err
	}
	if !sc.Stack.Settle() {
		sc.findings = sc.Stack.Findings()
		return errUnsettled
	}
	if err := sc.requireValid(1); err != nil {
		return err
	}

	sc.Stack.Close() // converting needs the memory, and perhaps the disk space
	for _, step := range sc.steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	sc.closeScratch()
	for _, writer := range sc.writers {
		sc.noteWritten(writer)
		if err := writer.Finish(ctx, sc.engine); err != nil {
			return err
		}
	}
	return nil
}
