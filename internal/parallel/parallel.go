// Package parallel spreads work on a sample or a matrix over threads.
package parallel

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Lanes is how many parts of a sample are summed apart. It is fixed, so that no result depends on the thread count.
const Lanes = 4

// Each runs n tasks that do not depend on each other, on at most so many threads.
func Each(n, threads int, task func(i int)) {
	var group errgroup.Group
	var taken atomic.Int64
	work := func() error {
		for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
			task(i - 1)
		}
		return nil
	}
	for range min(n, threads) - 1 {
		group.Go(work)
	}
	_ = work()       // the caller is one of the threads, so small jobs wake no other
	_ = group.Wait() // no task fails
}

// EachLane calls work for each lane, on at most so many threads, and returns the context's error.
func EachLane(ctx context.Context, threads int, work func(lane int)) error {
	Each(Lanes, threads, work)
	return context.Cause(ctx)
}
