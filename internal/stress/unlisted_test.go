//go:build linux && !race && !purego

package stress

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// No later run could clear what is left there.
func TestNothingHiddenStaysInAFolderThatCannotBeListed(t *testing.T) {
	folder, asUser := t.TempDir(), ""
	if os.Geteuid() == 0 {
		asUser = "setpriv --bounding-set -dac_override,-dac_read_search "
	}
	out := filepath.Join(folder, "out")
	check(t, scene().Write(filepath.Join(folder, "in.tif"), "GTiff"))
	check(t, os.Mkdir(out, 0o300))
	t.Cleanup(func() { _ = os.Chmod(out, 0o700) })
	if o := run(t, folder, asUser+"test ! -r out"); o.code != 0 {
		t.Skip("cannot deny this user a listing: ", o)
	}
	for range 2 {
		if o := run(t, folder, asUser+"pcraster --overwrite in.tif out/pc.tif"); o.code != 0 {
			t.Fatal(o)
		}
	}
	check(t, os.Chmod(out, 0o700))
	if names, _ := filepath.Glob(out + "/*"); !slices.Equal(names, []string{out + "/pc.stats.json", out + "/pc.tif"}) {
		t.Errorf("the folder holds %v", names)
	}
}
