package folder

import (
	"fmt"
	"time"

	"pcraster/internal/fileset"
	"pcraster/internal/system"
)

// A group is the scenes that are written within groupTime, and at most largestGroup of them.
const (
	groupTime    = 250 * time.Millisecond
	largestGroup = 1024
)

// Settler records scenes as done once their files are on disk. It waits for the disk while
// the next scenes run, and for a group at a time, since a sync can take longer than a small scene.
type Settler struct {
	queue chan unsettled
	ended chan error
}

// unsettled is a scene whose files are in place, but perhaps not on disk.
type unsettled struct {
	*Entry
	done func()
}

// StartSettling returns a settler that calls fail if it can record no more.
func (f Folder) StartSettling(fail func(error)) Settler {
	s := Settler{queue: make(chan unsettled, largestGroup), ended: make(chan error, 1)}
	go func() {
		var err error
		for first := range s.queue {
			if err != nil {
				continue // they stay started, and the next run does them again
			}
			if err = f.settle(s.gather(first)); err != nil {
				fail(err)
			}
		}
		s.ended <- err
	}()
	return s
}

// Add queues a scene, and calls done once that is recorded.
func (s Settler) Add(e *Entry, done func()) { s.queue <- unsettled{e, done} }

// Finish settles the rest, also of a run that was interrupted.
func (s Settler) Finish() error {
	close(s.queue)
	return <-s.ended
}

func (s Settler) gather(first unsettled) []unsettled {
	group, timeout := []unsettled{first}, time.After(groupTime)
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

func (f Folder) settle(group []unsettled) error {
	var files []string
	for _, e := range group {
		files = append(files, f.Journal(e.Name)) // it tells the next run whose files these are
		for _, v := range e.Written {
			files = append(files, f.File(v.Name))
		}
	}
	if err := system.SyncFiles(string(f), files); err != nil {
		return fmt.Errorf("cannot write the outputs in %s to disk: %w", f, err)
	}
	isNewBasis := fileset.Exists(f.superseded())
	for _, e := range group {
		if err := AppendEntry(f.Journal(e.Name), 0, e.Entry); err != nil {
			return fmt.Errorf("cannot keep the record of %s: %w", e.Scene, err)
		}
		if isNewBasis {
			f.dropSuperseded(e.Entry)
		}
		e.done()
	}
	return nil
}
