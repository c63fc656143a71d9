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
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1); i <= int64(n); i = taken.Add(1) {
			task(int(i - 1))
		}
	}
	var helpers sync.WaitGroup
	for range min(n, threads) - 1 {
		helpers.Go(work)
	}
	work() // the caller is one of the threads, so small jobs wake no other
	helpers.Wait()
}

// EachLane calls work for each lane, on at most so many threads, and returns the context's error.
func EachLane(ctx context.Context, threads int, work func(lane int)) error {
	Each(Lanes, threads, work)
	return context.Cause(ctx)
}
