package parallel

import (
	"runtime"
	"sync/atomic"
)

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
