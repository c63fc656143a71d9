// Package ordered works on windows side by side, and commits them in order, whichever finishes first.
package ordered

import (
	"context"
	"image"
	"sync"

	"golang.org/x/sync/errgroup"

	"pcraster/raster/pixel"
)

// Scan is one pass of some windows into a sink.
type Scan struct {
	Sink    pixel.Sink
	Windows int
	Bounds  func(window int) image.Rectangle
	// Parts is how many windows may be under way, or wait for their commit.
	Parts int
	// Advance is called after each commit.
	Advance func()
}

// Worker adds the chunks of a window to a part.
type Worker func(window int, part pixel.Part) error

// Run gives each worker a goroutine. There is none for committing: the worker that completes
// the oldest window commits it and all that are ready behind it, while the others compute.
func (s Scan) Run(ctx context.Context, workers []Worker) error {
	q := &queue{Scan: s, room: make(chan struct{}, s.Parts), finished: map[int]pixel.Part{}}
	if len(workers) == 1 { // a batch of small scenes would spend much time waking threads
		return q.work(ctx, workers[0])
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, worker := range workers {
		group.Go(func() error { return q.work(ctx, worker) })
	}
	return group.Wait()
}

type queue struct {
	Scan
	room chan struct{} // a token for each window that is under way

	lock            sync.Mutex
	idle            []pixel.Part // the last one used is the warmest
	finished        map[int]pixel.Part
	started, oldest int
	committing      bool
}

// work takes windows until none is left.
func (q *queue) work(ctx context.Context, fill Worker) error {
	for ctx.Err() == nil {
		select {
		case q.room <- struct{}{}:
		case <-ctx.Done():
			continue
		}
		window, part := q.start()
		if window >= q.Windows {
			<-q.room
			return nil
		}
		if err := fill(window, part); err != nil {
			return err
		}
		if err := pixel.Seal(part, q.Bounds(window)); err != nil {
			return err
		}
		if err := q.finish(window, part); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (q *queue) start() (window int, part pixel.Part) {
	q.lock.Lock()
	defer q.lock.Unlock()
	window = q.started
	q.started++
	if last := len(q.idle) - 1; last >= 0 {
		part, q.idle = q.idle[last], q.idle[:last]
	} else if window < q.Windows {
		part = q.Sink.NewPart()
	}
	return window, part
}

func (q *queue) finish(window int, part pixel.Part) error {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.finished[window] = part
	for !q.committing {
		part, ready := q.finished[q.oldest]
		if !ready {
			break
		}
		delete(q.finished, q.oldest)
		q.committing = true
		q.lock.Unlock()
		err := part.Commit(q.Bounds(q.oldest))
		q.Advance()
		q.lock.Lock()
		if err != nil {
			return err
		}
		q.committing, q.idle = false, append(q.idle, part)
		q.oldest++
		<-q.room
	}
	return nil
}
