package batch

import (
	"fmt"
	"time"

	"pcraster/internal/system"
)

// A group is the scenes that are written within groupTime, and at most largestGroup of them.
const (
	groupTime    = 250 * time.Millisecond
	largestGroup = 1024
)

// settler records scenes as done once their files are on disk. It waits for the disk while
// the next scenes run, and for a group at a time, since a sync can take longer than a small scene.
type settler struct {
	queue chan *entry
	ended chan error
}

// startSettling calls done for each scene that it has recorded, and fail if it can record no more.
func (f folder) startSettling(done func(*entry), fail func(error)) settler {
	s := settler{queue: make(chan *entry, largestGroup), ended: make(chan error, 1)}
	go func() {
		var err error
		for first := range s.queue {
			if err != nil {
				continue // they stay started, and the next run does them again
			}
			if err = f.settle(s.gather(first), done); err != nil {
				fail(err)
			}
		}
		s.ended <- err
	}()
	return s
}

func (s settler) add(e *entry) { s.queue <- e }

// finish settles the rest, also of a run that was interrupted.
func (s settler) finish() error {
	close(s.queue)
	return <-s.ended
}

func (s settler) gather(first *entry) []*entry {
	group, timeout := []*entry{first}, time.After(groupTime)
	for len(group) < largestGroup {
		select {
		case e, isOpen := <-s.queue:
			if !isOpen {
				return group
			}
			group = append(group, e)
		case <-timeout:
			return group
		}
	}
	return group
}

func (f folder) settle(group []*entry, done func(*entry)) error {
	var files []string
	for _, e := range group {
		files = append(files, f.journal(e.Name)) // it tells the next run whose files these are
		for _, v := range e.Written {
			files = append(files, f.file(v.Name))
		}
	}
	if err := system.SyncFiles(string(f), files); err != nil {
		return fmt.Errorf("cannot write the outputs in %s to disk: %w", f, err)
	}
	isNewBasis := exists(f.superseded())
	for _, e := range group {
		if err := appendEntry(f.journal(e.Name), 0, e); err != nil {
			return fmt.Errorf("cannot keep the record of %s: %w", e.Scene, err)
		}
		if isNewBasis {
			f.dropSuperseded(e)
		}
		done(e)
	}
	return nil
}
