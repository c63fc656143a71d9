package discover

import (
	"os"
	"strings"
	"testing"
)

func TestNamesExpandInTheOrderOfTheirNumbers(t *testing.T) {
	const scene = "LC08_L1TP_193023_20240601_20240610_02_T1_"
	t.Chdir(t.TempDir())
	for _, name := range []string{"b10.tif", "B8A.tif", "b08.tif", "b2.tif", "b2.tif.aux.xml", ".hidden.tif"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for given, want := range map[string]string{
		".":                                      "b2.tif b08.tif B8A.tif b10.tif; folder",
		"b10.tif b2.tif":                         "b10.tif b2.tif; order",
		"b2.tif b10.tif":                         "b2.tif b10.tif;",
		"*B1.TIF *B10.TIF *B2.TIF *QA_PIXEL.TIF": "*B1.TIF *B2.TIF *B10.TIF; left-out order",
		"*B4.TIF *B3.TIF *B2.TIF":                "*B4.TIF *B3.TIF *B2.TIF;",
	} {
		found, err := Expand(strings.Fields(strings.ReplaceAll(given, "*", scene)))
		if err != nil {
			t.Fatal(err)
		}
		got := strings.ReplaceAll(strings.ReplaceAll(basesOf(found.Entries), ",", ""), scene, "*") + ";"
		for _, n := range found.Notes {
			got += " " + n.Kind
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", given, got, want)
		}
	}
}
