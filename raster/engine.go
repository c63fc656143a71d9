package raster

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"sync"

	"pcraster/internal/lists"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/ordered"
	"pcraster/raster/pixel"
)

// Engine scans stacks. The zero value uses all cores and the default memory.
// A scan sets the size of GDAL's block cache, which the whole process shares.
type Engine struct {
	Threads int
	Memory  int64 // the peak of the whole process, in bytes
	// Scratch is a folder for unpacked inputs, and the windows that do not fit in memory; "" for none.
	Scratch string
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
	s.needs.Rescans = false
	s.plan.Store.BeginLastScan()
	return e.Scan(ctx, s, stage, sinks...)
}

func (e *Engine) scanAll(ctx context.Context, s *Stack, stage string, fitting bool, sinks []pixel.Sink) error {
	if len(s.Bands()) == 0 {
		return errors.New("no band is left to use: name an alpha or flagged band with --bands to make it data")
	}
	count := s.plan.Count()
	seen, err := e.scan(ctx, s, pass{count, func(i int) int { return i }, fitting, sinks, e.counter(stage, count)})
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
func (e *Engine) Prepare(ctx context.Context, s *Stack, needs Needs) error {
	s.needs = needs
	if err := e.unpack(ctx, s); err != nil {
		return err
	}
	if err := e.judgeUnmixed(ctx, s, true); err != nil {
		return err
	}
	if s.mosaic != nil {
		if err := e.judgeTiles(ctx, s.mosaic, Needs{Held: needs.Held}); err != nil {
			return err
		}
	}
	e.planBudget(s)
	if s.plan.Staged && !s.plan.Store.HoldsAll() {
		// Scans will keep all sources open and decode blocks repeatedly: slow, but right.
		s.plan.Store.Close()
		s.plan.Staged = false
		e.planBudget(s)
	}
	if err := e.checkPeak(s.budget.peak); err != nil {
		return err
	}
	if s.plan.Staged {
		if err := e.stage(ctx, s); err != nil {
			return err
		}
	}
	return e.Probe(ctx, s)
}

// unpack inflates the stack's zipped and gzipped files.
func (e *Engine) unpack(ctx context.Context, s *Stack) error {
	if e.Scratch == "" {
		return nil
	}
	room := vfs.Room{Folder: e.Scratch, Spare: s.needs.Disk, Workers: e.Workers()}
	counter := func(files int) func() { return e.counter("Unpacking", files) }
	return s.inputs.sources.Unpack(ctx, s.plan.Uses, room, counter)
}

func (e *Engine) stage(ctx context.Context, s *Stack) error {
	how := fetch.Staging{Decoders: s.budget.decoders}
	how.Counter = func(tasks int) func() { return e.counter("Decoding", tasks) }
	if len(s.filters) > 0 {
		how.Hider = func(r *fetch.Reader) func(image.Rectangle) bool { return s.newScreen(r, false).hidesAll }
	}
	return s.plan.UntilCancelled(ctx, func() error { return s.plan.Stage(ctx, how) })
}

// Probe makes the rules that depend on pixels from a few windows: the centre
// and, where that leaves doubt, the corners and the quarter points.
func (e *Engine) Probe(ctx context.Context, s *Stack) error {
	if s.budget == nil {
		if err := e.unpack(ctx, s); err != nil {
			return err
		}
		if err := e.judgeUnmixed(ctx, s, false); err != nil {
			return err
		}
		e.planBudget(s)
		_ = e.checkPeak(s.budget.peak) // it warns; a probe needs little of that
	}
	if s.mosaic != nil { // its bands are those of its first input, and each input is judged as it is read
		return nil
	}
	if err := s.readCorners(); err != nil || s.selection.Findings != nil {
		return err
	}
	size, probed := s.plan.Size, []int{}
	for {
		places := append([]image.Point{size.Div(2)}, s.cornersToProbe()...)
		hasAlpha := slices.ContainsFunc(s.members, func(m *member) bool { return m.mayBeMask })
		if hasAlpha || slices.Contains(s.rules.roles, roleEmpty) {
			a, b := size.Div(4), size.Mul(3).Div(4)
			places = append(places, a, b, image.Pt(a.X, b.Y), image.Pt(b.X, a.Y))
		}
		// Windows are only ever added, so the decisions cannot go round in circles.
		for _, p := range places {
			if index := s.plan.IndexAt(p); !slices.Contains(probed, index) {
				probed = append(probed, index)
			}
		}
		seen, err := e.scan(ctx, s, pass{count: len(probed), windowAt: func(i int) int { return probed[i] }, advance: func() {}})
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

// pass is a scan of count windows, the i-th of which has index windowAt(i).
type pass struct {
	count    int
	windowAt func(int) int
	fitting  bool
	sinks    pixel.Tee // none in a probe
	advance  func()
}

func (e *Engine) scan(ctx context.Context, s *Stack, p pass) (*tally, error) {
	partBytes := int64(p.sinks.PartBytes(s.plan.Window.X*s.plan.Window.Y, s.plan.Chunk))
	workers, parts := share(s.budget.working, s.budget.reader, partBytes, e.Workers(), p.count)
	workers = min(workers, s.budget.readers)
	if !s.plan.Store.HoldsAll() || p.sinks == nil {
		workers = min(workers, s.budget.decoders)
	}
	screens := lists.Map(lists.Indexes(0, workers), func(w int) *screen { return s.newScreen(s.plan.Reader(w), p.fitting) })
	work := lists.Map(screens, func(sc *screen) ordered.Worker {
		return func(i int, part pixel.Part) error { return sc.process(p.windowAt(i), part) }
	})
	bounds := func(i int) image.Rectangle { return s.plan.Bounds(p.windowAt(i)) }
	scan := ordered.Scan{Sink: p.sinks, Windows: p.count, Bounds: bounds, Parts: parts, Advance: p.advance}
	if err := s.plan.UntilCancelled(ctx, func() error { return scan.Run(ctx, work) }); err != nil {
		return nil, err
	}
	for _, other := range screens[1:] {
		screens[0].tally.add(other.tally)
	}
	return screens[0].tally, nil
}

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
	work := make([]ordered.Worker, workers)
	for w := range work {
		feed := source.NewFeeder()
		work[w] = func(i int, part pixel.Part) error { return feed(source.Bounds(i), part) }
	}
	scan := ordered.Scan{Sink: sink, Windows: source.Count(), Bounds: source.Bounds, Parts: parts}
	scan.Advance = e.counter(stage, source.Count())
	return scan.Run(ctx, work)
}
