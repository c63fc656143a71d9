package system

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyAnInterruptedCallIsRepeated(t *testing.T) {
	results := []error{unix.EINTR, unix.EINTR, unix.ENOENT, nil}
	err := uninterrupted(func() (err error) {
		err, results = results[0], results[1:]
		return err
	})
	if !errors.Is(err, unix.ENOENT) {
		t.Errorf("got %v, with %d results left", err, len(results))
	}
}
