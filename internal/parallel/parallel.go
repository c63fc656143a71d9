// Package parallel spreads work on a sample or a matrix over threads.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Lanes is how many parts of a sample are summed apart. It is fixed, so that no result depends on the thread count.
const Lanes = 4

// Each runs n tasks that do not depend on each other, on at most so many threads.
func Each(n, threads int, task func(i int)) {
	r := &round{tasks: int64(n), task: task}
	var helpers sync.WaitGroup
	for range min(n, threads) - 1 {
		helpers.Go(r.work)
	}
	r.work() // the caller is one of the threads, so small jobs wake no other
	helpers.Wait()
}

// round is tasks that threads take in order.
type round struct {
	tasks       int64
	task        func(i int)
	taken, done atomic.Int64
}

func (r *round) work() {
	for i := r.taken.Add(1); i <= r.tasks; i = r.taken.Add(1) {
		r.task(int(i - 1))
		r.done.Add(1)
	}
}

// EachLane calls work for each lane, on at most so many threads, and returns the context's error.
func EachLane(ctx context.Context, threads int, work func(lane int)) error {
	Each(Lanes, threads, work)
	return context.Cause(ctx)
}

// Team is [Each] for thousands of rounds in a row that are too short to wake a thread for.
// Its helpers spin between rounds, so close it as soon as they end.
type Team struct {
	current atomic.Pointer[round]
	closed  atomic.Bool
}

// NewTeam starts a team of at most so many threads, the caller among them.
func NewTeam(threads int) *Team {
	t := &Team{}
	t.current.Store(&round{})
	for range min(threads, runtime.GOMAXPROCS(0)) - 1 {
		go func() {
			for !t.closed.Load() {
				r := t.current.Load()
				r.work()
				spinUntil(func() bool { return t.current.Load() != r || t.closed.Load() })
			}
		}()
	}
	return t
}

// Each runs n tasks that do not depend on each other.
func (t *Team) Each(n int, task func(i int)) {
	r := &round{tasks: int64(n), task: task}
	t.current.Store(r)
	r.work()
	spinUntil(func() bool { return r.done.Load() == r.tasks })
}

// Close ends the helpers. Later rounds run on the caller alone.
func (t *Team) Close() { t.closed.Store(true) }

func spinUntil(done func() bool) {
	for tries := 1; !done(); tries++ {
		if tries%4096 == 0 {
			runtime.Gosched()
		}
	}
}
