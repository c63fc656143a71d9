package raster

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"pcraster/raster/pixel"
)

// Engine scans stacks. The zero value uses all cores and the default memory.
// A scan sets the size of GDAL's block cache, which the whole process shares.
type Engine struct {
	Threads int
	Memory  int64 // the peak of the whole process, in bytes
	// Rescans says that stacks are scanned more than once, so decoded windows are worth keeping.
	Rescans bool
	// Scratch is a folder for the windows that do not fit in memory; "" for none.
	Scratch string
	// Reserve is the disk space, in bytes, that a scratch file must leave for the outputs.
	Reserve int64
	// Held is the memory, in bytes, that the caller needs besides the scans, as for a sample.
	Held int64
	// Late is the memory that the caller needs once the output is begun, when most of Held is free again. No worker is given up for it.
	Late int64
	// Progress, if set, is called as work advances, by one goroutine at a time.
	Progress func(stage string, done, total int)
	// Warn, if set, hears before a job starts that it will exceed Memory.
	Warn func(text string)
}

// Scan passes every pixel of a prepared stack to the sinks; stage names the work
// in progress reports. After the first, ask the stack to [Stack.Settle].
func (e *Engine) Scan(ctx context.Context, s *Stack, stage string, sinks ...pixel.Sink) error {
	return e.scanAll(ctx, s, stage, false, sinks)
}

// ScanToFit is Scan for sinks that estimate something: to them, the pixels that a fit-only mask drops are invalid too.
func (e *Engine) ScanToFit(ctx context.Context, s *Stack, stage string, sinks ...pixel.Sink) error {
	return e.scanAll(ctx, s, stage, true, sinks)
}

// ScanLast is Scan for the last time: it frees the scratch space as it goes. Close the stack next.
func (e *Engine) ScanLast(ctx context.Context, s *Stack, stage string, sinks ...pixel.Sink) error {
	e.Rescans = false
	s.store.drain()
	return e.Scan(ctx, s, stage, sinks...)
}

func (e *Engine) scanAll(ctx context.Context, s *Stack, stage string, fitting bool, sinks []pixel.Sink) error {
	if len(s.Bands()) == 0 {
		return errors.New("no band is left to use: name an alpha or flagged band with --bands to make it data")
	}
	seen, err := e.scan(ctx, s, s.layout.count(), func(i int) int { return i }, fitting, sinks, e.counter(stage, s.layout.count()))
	if err = cmp.Or(s.inputs.checkUnchanged(), err); err == nil && s.tally == nil {
		s.tally = seen
	}
	if err == nil && fitting {
		s.fitted = seen.passed
	}
	return err
}

// Prepare must come once before a stack is scanned, and before sinks are made
// for it: it may change the stack's bands.
func (e *Engine) Prepare(ctx context.Context, s *Stack) error {
	if err := e.judgeOrigins(ctx, s, true); err != nil {
		return err
	}
	if e.planBudget(s); s.layout.staged && !s.store.holdsAll() {
		// Scans will keep all sources open and decode blocks repeatedly: slow, but right.
		s.store.close()
		s.layout.staged = false
		e.planBudget(s)
	}
	if err := e.checkPeak(s.budget.peak); err != nil {
		return err
	}
	if s.layout.staged {
		if err := s.untilCancelled(ctx, func() error { return e.stage(ctx, s) }); err != nil {
			return err
		}
	}
	return e.Probe(ctx, s)
}

// Probe makes the rules that depend on pixels from a few windows: the centre
// and, where that leaves doubt, the corners and the quarter points.
func (e *Engine) Probe(ctx context.Context, s *Stack) error {
	if s.budget == nil {
		if err := e.judgeOrigins(ctx, s, false); err != nil {
			return err
		}
		e.planBudget(s)
		_ = e.checkPeak(s.budget.peak) // it warns; a probe needs little of that
	}
	if err := s.readCorners(); err != nil || s.selection.Findings != nil {
		return err
	}
	size := s.layout.size
	for {
		places := []image.Point{size.Div(2)}
		places = append(places, s.cornersToProbe()...)
		if slices.Contains(s.rules.roles, roleEmpty) || slices.ContainsFunc(s.members, func(m *member) bool { return m.mayBeMask }) {
			a, b := size.Div(4), size.Mul(3).Div(4)
			places = append(places, a, b, image.Pt(a.X, b.Y), image.Pt(b.X, a.Y))
		}
		// Windows are only ever added, so the decisions cannot go round in circles.
		for _, p := range places {
			if index := s.layout.indexAt(p); !slices.Contains(s.probed, index) {
				s.probed = append(s.probed, index)
			}
		}
		seen, err := e.scan(ctx, s, len(s.probed), func(i int) int { return s.probed[i] }, false, nil, func() {})
		clear(s.cover) // the first whole scan must count these windows too
		if err != nil || s.settle(seen) {
			return err
		}
	}
}

func (e *Engine) counter(stage string, total int) (advance func()) {
	if e.Progress == nil {
		return func() {}
	}
	var lock sync.Mutex
	done := 0
	return func() {
		lock.Lock()
		defer lock.Unlock()
		done++
		e.Progress(stage, done, total)
	}
}

// scan works through count windows, the i-th of which has index windowAt(i).
func (e *Engine) scan(ctx context.Context, s *Stack, count int, windowAt func(int) int, fitting bool, sinks pixel.Tee, advance func()) (*tally, error) {
	workers, parts := e.share(s.budget.working, s.budget.reader, int64(sinks.PartBytes(s.layout.window.X*s.layout.window.Y, s.layout.chunk)), count)
	if workers = min(workers, s.budget.readers); !s.store.holdsAll() || sinks == nil {
		workers = min(workers, s.budget.decoders)
	}
	queue := newQueue(count, parts, sinks, func(i int, part pixel.Part) error {
		defer advance()
		return part.Commit(s.layout.bounds(windowAt(i)))
	})
	group, groupCtx := errgroup.WithContext(ctx)
	screens, keep := make([]*screen, workers), e.keeps(s)
	for w := range screens {
		reader, screen := s.reader(w), s.newScreen(fitting && slices.ContainsFunc(s.filters, func(f filter) bool { return f.FitOnly }))
		screens[w] = screen
		work := func() error {
			return s.untilCancelled(ctx, func() error {
				return queue.work(groupCtx, func(i int, part pixel.Part) error {
					return s.process(windowAt(i), reader, screen, part, keep)
				})
			})
		}
		if workers > 1 {
			group.Go(work)
		} else if err := work(); err != nil { // on this thread: waking another costs a small scene dearly
			return nil, cmp.Or(group.Wait(), err)
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	seen := s.newTally()
	for _, screen := range screens {
		seen.add(screen.tally)
	}
	return seen, nil
}

func (s *Stack) process(index int, reader *reader, screen *screen, part pixel.Part, keep bool) error {
	defer s.store.release(index)
	if s.cover[index] == allInvalid {
		return nil
	}
	window, valid := s.layout.bounds(index), 0
	decoded, fresh, err := reader.decode(index, screen.hidesAll)
	if errors.Is(err, errHidden) {
		s.cover[index] = allInvalid
		return nil
	} else if err != nil {
		return err
	}
	for rows := window; rows.Min.Y < window.Max.Y; rows.Min.Y = rows.Max.Y {
		rows.Max.Y = min(rows.Min.Y+s.layout.sliceRows, window.Max.Y)
		flat, err := reader.slice(rows)
		if err != nil {
			return err
		}
		valid += screen.feed(flat, decoded, window, rows, s.cover[index], part)
	}
	if keep && fresh && valid > 0 {
		s.store.put(index, decoded)
	}
	s.cover[index] = coverageOf(valid, window.Dx()*window.Dy())
	return nil
}
