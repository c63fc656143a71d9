package folder

import (
	"os"
	"path/filepath"
	"testing"

	"pcraster/internal/fileset"
)

func TestALiveRunKeepsItsFiles(t *testing.T) {
	f := Folder(t.TempDir())
	work, release, err := f.Open(false)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	_, releaseOther, err := f.Open(false)
	if err != nil {
		t.Fatal(err)
	}
	if releaseOther(); !fileset.Exists(work) {
		t.Error("another run cleared them")
	}
}

func TestATornLineIsNoRecord(t *testing.T) {
	name := filepath.Join(t.TempDir(), "journal")
	if err := os.WriteFile(name, []byte(`{"id":"1","status":"started"}`+"\n"+`{"id":"1","status":"done","outp`), 0o666); err != nil {
		t.Fatal(err)
	}
	if e, err := ReadEntry(name); err != nil || e.Status != Started {
		t.Errorf("%+v, %v", e, err)
	}
}
