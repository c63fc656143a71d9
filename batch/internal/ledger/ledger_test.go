package ledger

import (
	"os"
	"testing"
	"time"

	"pcraster/raster/output"
)

func TestOnlyAnEditedFileIsALoss(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string, age time.Duration) {
		t.Helper()
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(name, time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
	}
	write("a.tif", "first", time.Hour)
	write("draft", "again", 0)
	written, err := VersionOf("a.tif")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, text string
		isLoss     bool
	}{
		{"a.tif", "first", false}, // a copy, with another time
		{"a.tif", "edits", true},
		{"a.tif", "again", false}, // what the draft holds
		{"a.tif.ovr", "edits", false},
		{"a.tif.msk", "edits", true},
	} {
		write(c.name, c.text, time.Minute)
		err := Ledger{written}.RefuseLosses([]output.Change{{Name: c.name, Draft: "draft"}})
		if (err != nil) != c.isLoss {
			t.Errorf("%s that says %q gives the error %v", c.name, c.text, err)
		}
	}
}
