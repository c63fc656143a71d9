package fileset

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/unfinished"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFolderWith moves the test to a new folder in which each of those files says "old".
func inFolderWith(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		must(t, os.WriteFile(name, []byte("old"), 0o666))
	}
}

func wantFolder(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	names, _ := filepath.Glob("*")
	for _, name := range names {
		text, _ := os.ReadFile(name)
		got[name] = string(text)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

// written returns a set in which a.tif and a.json say "new". GDAL is said to list all of a.* for the old raster.
func written(t *testing.T, reads []string, overwrite bool) (*Set, *Target) {
	t.Helper()
	s := New(reads, overwrite)
	raster, err := s.ClaimRaster("a.tif", func(string) []string { return []string{"a.tfw", "a.prj", "a_MTL.txt"} })
	must(t, err)
	must(t, os.WriteFile(raster.Path(), []byte("new"), 0o666))
	document, err := s.ClaimDocument("a.json")
	must(t, err)
	must(t, document.Write(func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	}))
	return s, raster
}

func TestACommitReplacesAllAndRemovesOnlyStaleSideFiles(t *testing.T) {
	inFolderWith(t, "a.tif", "a.json", "a.tif.ovr", "a.tfw", "a.prj", "a_MTL.txt", "a.hdr")
	s, _ := written(t, nil, true)
	must(t, s.Commit(t.Context()))
	s.Close()
	wantFolder(t, map[string]string{"a.tif": "new", "a.json": "new", "a.prj": "old", "a_MTL.txt": "old", "a.hdr": "old"})
}

func TestAFailedMovePutsTheOldFilesBack(t *testing.T) {
	inFolderWith(t, "a.tif", "a.json", "a.tif.ovr")
	s, raster := written(t, nil, true)
	s.Approve = func([]Change) error { return os.Remove(raster.Path()) } // the raster moves last
	if err := s.Commit(t.Context()); !errors.Is(err, os.ErrNotExist) || unfinished.IsMarked("a.json") {
		t.Errorf("the commit gave the error %v, or left a mark", err)
	}
	s.Close()
	wantFolder(t, map[string]string{"a.tif": "old", "a.json": "old", "a.tif.ovr": "old"})
}

func TestACommitChecksItsNamesAgain(t *testing.T) {
	for name, want := range map[string]string{"a.json": "pass --overwrite", "a.tif.msk": "this run reads it"} {
		inFolderWith(t)
		s, _ := written(t, []string{"a.tif.msk"}, false)
		must(t, os.WriteFile(name, []byte("old"), 0o666))
		if err := s.Commit(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a late %s gives the error %v", name, err)
		}
		s.Close()
		wantFolder(t, map[string]string{name: "old"})
	}
}

func TestADocumentThatFailedIsNotCommitted(t *testing.T) {
	inFolderWith(t, "a.json")
	s := New(nil, true)
	document, err := s.ClaimDocument("a.json")
	must(t, err)
	if document.Write(func(io.Writer) error { return io.ErrShortWrite }) == nil || s.Commit(t.Context()) == nil {
		t.Error("the write or the commit succeeded")
	}
	s.Close()
	wantFolder(t, map[string]string{"a.json": "old"})
}

func TestOnlyDeadRunsAreCleared(t *testing.T) {
	inFolderWith(t)
	live, err := MakePrivate("./", "a", 0o700)
	must(t, err)
	defer live.Remove()
	dead, err := MakePrivate("./", "b", 0o700)
	must(t, err)
	must(t, dead.lock.Close())
	elsewhere := privatePrefix + tag("another machine") + "-" + tag("c") + "-1"
	must(t, os.Mkdir(elsewhere, 0o700))
	next, err := MakePrivate("./", "d", 0o700)
	must(t, err)
	defer next.Remove()
	if !Exists(live.Path) || Exists(dead.Path) || !Exists(elsewhere) {
		t.Errorf("live %v, dead %v, another machine's %v", Exists(live.Path), Exists(dead.Path), Exists(elsewhere))
	}
}
