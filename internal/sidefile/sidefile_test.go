package sidefile

import "testing"

func TestWhatBelongsToARaster(t *testing.T) {
	for name, want := range map[string]bool{
		"a.tif": true, "a.tif.aux.xml": true, "a.tif-wal": true, "a.HDR": true, "a_RPC.TXT": true, "a.prj": true,
		"ab.hdr": false, "a.classes.qml": false, "a.stats.json": false, "a_MTL.txt": false,
	} {
		if BelongsTo(name, "a.tif") != want {
			t.Errorf("%s belongs to a.tif: %v", name, !want)
		}
	}
}
