package scene

import (
	"os"
	"path/filepath"
	"testing"

	"pcraster/internal/fileset"
)

func TestStampsSeeCompanionFiles(t *testing.T) {
	write := func(name, text string) {
		t.Helper()
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(t.TempDir())
	write("real/x.gpkg", "database")
	if err := os.Symlink("real/x.gpkg", "link.gpkg"); err != nil {
		t.Fatal(err)
	}
	write("a.gdb/a00000001.gdbtable", "catalogue")
	for listed, companion := range map[string]string{
		"a.gpkg": "a.gpkg-wal", "a.sqlite": "a.sqlite-wal", "link.gpkg": "real/x.gpkg-wal",
		"a.csv": "a.prj", "B.SHP": "B.DBF", "a.gml": "a.xsd", "a.gdb": "a.gdb/a00000009.gdbtable",
	} {
		if !fileset.Exists(listed) {
			write(listed, "main")
		}
		seen := map[string]bool{Stamp([]string{listed}): true}
		for _, text := range []string{"edit", "second edit"} {
			write(companion, text)
			seen[Stamp([]string{listed})] = true
		}
		if len(seen) != 3 {
			t.Errorf("a change of %s does not show", companion)
		}
	}
	for _, member := range []string{"/vsitar/x.tar/in/x.tif", "/vsigzip//vsitar/{x.tar}/x.tif.gz"} {
		write("x.tar", "old")
		before := Stamp([]string{member})
		if write("x.tar", "another"); Stamp([]string{member}) == before {
			t.Errorf("a change of the archive of %s does not show", member)
		}
	}
	before := Stamp([]string{"read.gpkg"})
	if write("read.gpkg-wal", ""); Stamp([]string{"read.gpkg"}) != before {
		t.Error("a reader's empty log counts as a change")
	}
	if Stamp([]string{"/vsimem/s.zarr"}) != "" {
		t.Error("a store whose chunks cannot be listed has a stamp")
	}
}
