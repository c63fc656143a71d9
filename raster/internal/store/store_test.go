package store

import (
	"bytes"
	"errors"
	"os"
	"testing"
)

const windows, windowBytes = 100, 4096

func window(index int) []byte { return bytes.Repeat([]byte{byte(index + 1)}, windowBytes) }

// filled returns a store with memory for ten windows, to which all were offered in reverse order.
func filled(t *testing.T, folder string, spare int64) *Store {
	s := New(windows, windowBytes)
	t.Cleanup(s.Close)
	s.Allocate(10*windowBytes+1, folder, spare)
	for i := windows - 1; i >= 0; i-- {
		s.Put(i, window(i))
	}
	return s
}

// kept counts the windows that the store gives back, all of which must be right.
func kept(t *testing.T, s *Store) (count int) {
	for i := range windows {
		if got := s.Get(i, make([]byte, windowBytes)); got != nil {
			count++
			if !bytes.Equal(got, window(i)) {
				t.Errorf("window %d came back changed", i)
			}
		}
	}
	return count
}

func TestWindowsAreKeptAsFarAsThereIsRoom(t *testing.T) {
	folder := t.TempDir()
	for name, c := range map[string]struct {
		store *Store
		want  int
	}{
		"with files":       {filled(t, folder, 0), windows},
		"no folder":        {filled(t, "", 0), 10},
		"too small a disk": {filled(t, folder, 1<<62), 10},
	} {
		if got := kept(t, c.store); got != c.want || c.store.HoldsAll() != (c.want == windows) {
			t.Errorf("%s: kept %d windows, want %d", name, got, c.want)
		}
	}
	if visible, _ := os.ReadDir(folder); len(visible) > 0 {
		t.Errorf("the folder shows %v", visible)
	}
}

func TestAFailedWriteGivesUpAllFiles(t *testing.T) {
	s := filled(t, t.TempDir(), 0)
	_ = s.files[0].Close()
	if err := s.Write(10, 0, window(0)); !errors.Is(err, ErrNoRoom) || kept(t, s) != 10 {
		t.Errorf("the error is %v, and %d windows are left", err, kept(t, s))
	}
}

func TestTheLastScanFreesTheFiles(t *testing.T) {
	s := filled(t, t.TempDir(), 0)
	s.BeginLastScan()
	for i := range windows {
		if left := kept(t, s); left != windows-i {
			t.Fatalf("%d windows are left after %d", left, i)
		}
		s.Release(i)
	}
	for i, file := range s.files[:Files-filesInTurn] { // the last few got no window
		if info, err := file.Stat(); err != nil || info.Size() > 0 {
			t.Errorf("file %d is not empty", i)
		}
	}
}
