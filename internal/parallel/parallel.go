// Package parallel spreads work on a sample or a matrix over threads.
package parallel

import (
	"context"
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
