package system

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func wantToEnd(t *testing.T, work func()) {
	t.Helper()
	done := make(chan struct{})
	go func() { defer close(done); work() }()
	select {
	case <-done:
	case <-time.After(20 * time.Second):
		t.Fatal("it waits for ever")
	}
}

func isLocked(t *testing.T, folder string) bool {
	t.Helper()
	file, err := os.Open(filepath.Join(folder, folderLock))
	if os.IsNotExist(err) {
		return false
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	return !TryLock(file)
}

// linksTo returns other names of the folders, which sort in the order given.
func linksTo(t *testing.T, folders ...string) (links []string) {
	t.Helper()
	parent := t.TempDir()
	for i, folder := range folders {
		links = append(links, filepath.Join(parent, string(rune('a'+i))))
		if err := os.Symlink(folder, links[i]); err != nil {
			t.Fatal(err)
		}
	}
	return links
}

func TestLockFoldersTakesEachOnceHoweverItIsSpelled(t *testing.T) {
	a, b := t.TempDir(), t.TempDir()
	names := append(linksTo(t, a), a, b, a+"/", a+"/.", a, filepath.Join(a, "missing"))
	var unlock func()
	wantToEnd(t, func() { unlock = LockFolders(names...) })
	if !isLocked(t, a) || !isLocked(t, b) {
		t.Error("a folder is not locked")
	}
	if unlock(); isLocked(t, a) || isLocked(t, b) {
		t.Error("a folder is still locked")
	}
}

func TestAFolderHasOneHolderAtATimeAndKeepsNoLockFile(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, folderLock), nil, 0o600); err != nil { // as a kill leaves it
		t.Fatal(err)
	}
	var holders atomic.Int32
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 200 {
				unlock := LockFolders(folder)
				if holders.Add(1) > 1 {
					t.Error("two hold the lock")
				}
				runtime.Gosched()
				holders.Add(-1)
				unlock()
			}
		})
	}
	wantToEnd(t, runs.Wait)
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

// A lock belongs to an open file, so goroutines wait for each other as processes do.
func TestLockFoldersInOppositeOrders(t *testing.T) {
	a, b := t.TempDir(), t.TempDir()
	var runs sync.WaitGroup
	for _, folders := range [][]string{linksTo(t, a, b), linksTo(t, b, a)} {
		runs.Go(func() {
			for range 1000 {
				LockFolders(folders...)()
			}
		})
	}
	wantToEnd(t, runs.Wait)
}
