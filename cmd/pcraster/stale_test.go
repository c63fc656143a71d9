package main

import (
	"bytes"
	"strings"
	"testing"
)

func TestReportRefusesSignaturesOfAnotherBasis(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	for _, line := range []string{
		"--components 2 --classes 3 a.tif pa.tif", "b.tif pb.tif", "cluster --classes 3 a.tif bands.tif",
		"cluster --classes 3 pa.tif b.tif mixed.tif", "signatures edit pa.signatures.json pa.gsg",
	} {
		command(t, 0, line)
	}
	for _, name := range []string{"pa.signatures.json", "mixed.signatures.json"} {
		command(t, 0, "report pa.stats.json --signatures "+name)
		if _, stderr := command(t, 1, "report pb.stats.json --signatures "+name); !strings.Contains(stderr, "another basis") {
			t.Error(stderr)
		}
	}
	// These claim no basis.
	command(t, 0, "report pb.stats.json --signatures bands.signatures.json")
	command(t, 0, "report pb.stats.json --signatures pa.gsg")
}

func TestARerunNamesTheClassesThatItOutdates(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	command(t, 0, "--classes 3 a.tif out.tif")
	command(t, 0, "fit b.tif b.json")
	signatures, classes := bytesOf(t, "out.signatures.json"), bytesOf(t, "out.classes.tif")
	for line, stale := range map[string]bool{"b.tif": true, "apply --stats b.json a.tif": true, "--components 2 a.tif": false} {
		_, stderr := command(t, 0, line+" --quiet --overwrite out.tif")
		if strings.Contains(stderr, "out.classes.tif and out.signatures.json") != stale {
			t.Errorf("%s: %q", line, stderr)
		}
	}
	if !bytes.Equal(bytesOf(t, "out.signatures.json"), signatures) || !bytes.Equal(bytesOf(t, "out.classes.tif"), classes) {
		t.Error("a run that was asked for no classes changed them")
	}
	if _, stderr := command(t, 0, "--quiet --overwrite --classes 3 b.tif out.tif"); stderr != "" {
		t.Error(stderr)
	}
	wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir dir --classes 3 a.tif")
	if stderr := wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir dir --whiten a.tif"); strings.Count(stderr, "a.classes.tif") != 1 {
		t.Errorf("a batch does not say it once: %q", stderr)
	}
}

func TestASharedBasisMovesTheSignaturesThatItOutdates(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	for _, step := range []struct {
		flags string
		stale bool
	}{{"", false}, {"--classes 3", false}, {"--whiten", true}} {
		stderr := wantBatch(t, [4]int{2, 0, 0, 0}, "--basis shared --out-dir out a.tif b.tif "+step.flags)
		if strings.Contains(stderr, "moved to out/superseded-1") != step.stale {
			t.Errorf("%s: %q", step.flags, stderr)
		}
	}
	command(t, 0, "classify --signatures out/superseded-1/shared.signatures.json a.tif again.tif")
	wantSamePixels(t, "again.tif", reopen(t, "out/superseded-1/a.classes.tif"), 0)
}
