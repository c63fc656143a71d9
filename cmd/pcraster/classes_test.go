package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestFromComponentsToAnEditedMap(t *testing.T) {
	inFolder(t)
	stdout, stderr := command(t, 0, "--components 3 --classes 4 --convergence 99 --seed 7 in.tif out.tif")
	if !strings.Contains(stdout, "area (ha)") || !strings.Contains(stderr, "sampled pixels") {
		t.Errorf("printed %s%s", stdout, stderr)
	}
	wantFiles(t, "in.tif", "out.classes.qml", "out.classes.tif", "out.classes.tif.aux.xml", "out.signatures.json", "out.stats.json", "out.tif")

	command(t, 0, "signatures --merge 3,2 edit --delete 1 --name 2=Crop --color 4=f00 --renumber out.signatures.json edited.json")
	stdout, _ = command(t, 0, "classify --signatures edited.json --priors sample --json in.tif map.tif")
	var document struct {
		Classes []struct {
			Name, Colour string
			Count        int64
		}
	}
	legend := reopen(t, "map.tif").Legend
	if err := json.Unmarshal([]byte(stdout), &document); err != nil || len(document.Classes) != 2 || document.Classes[0].Name != "Crop" ||
		document.Classes[1].Colour != "#ff0000" || legend[1].Count != document.Classes[1].Count {
		t.Errorf("printed %s for %+v: %v", stdout, legend, err)
	}

	command(t, 0, "signatures create --training map.tif in.tif trained.gsg")
	command(t, 0, "cluster --signatures trained.gsg --classes 2-5 --rule angle in.tif again.tif")
	if stdout, _ = command(t, 0, "signatures show edited.json"); !strings.Contains(stdout, "swir2") || !strings.Contains(stdout, "├─ [1] Crop") {
		t.Errorf("printed %s", stdout)
	}
}

func TestWrongUsageOfClasses(t *testing.T) {
	wantUsageErrors(t, map[string]string{
		"--rule angle in.tif out.tif":                               "needs --classes",
		"cluster in.tif out.tif":                                    "--classes",
		"cluster --classes 9-3 in.tif out.tif":                      "--classes",
		"cluster --classes 5000 in.tif out.tif":                     "1024",
		"cluster --classes 3 --rule angle --reject 1% in.tif o.tif": "need --rule",
		"cluster --classes 3 --type uint8 in.tif out.tif":           "does not apply",
		"classify in.tif out.tif":                                   "--signatures",
		"signatures":                                                "create, edit and show",
		"signatures create in.tif s.json":                           "--training",
		"signatures edit --merge 1,2 --delete 2 a.json b.json":      "twice",
		"signatures edit --colour 1=greenish a.json b.json":         "not a colour",
		"signatures show --renumber a.json":                         "does not apply",
	})
}

func TestStatisticsAndSignaturesAreToldApart(t *testing.T) {
	withChips(t, "a.tif")
	command(t, 0, "--classes 3 a.tif pc.tif")
	command(t, 0, "cluster --classes 3 a.tif map.tif")
	for line, want := range map[string]string{
		"apply --stats map.signatures.json a.tif out.tif":   "holds signatures",
		"classify --signatures pc.stats.json a.tif out.tif": "holds statistics",
	} {
		if _, stderr := command(t, 1, line); !strings.Contains(stderr, want) {
			t.Errorf("pcraster %s printed %q", line, stderr)
		}
	}
}

func TestClusteringFromRawSignaturesClaimsNoScale(t *testing.T) {
	t.Chdir(t.TempDir())
	scaled := chip(1)
	scaled.Bands[0].Scale = 0.5
	put(t, "a.tif", scaled)
	for _, flags := range []string{"", "--raw"} {
		command(t, 0, "cluster --overwrite --classes 3 a.tif first.tif "+flags)
		if _, stderr := command(t, 0, "cluster --overwrite --signatures first.signatures.json a.tif next.tif"); strings.Contains(stderr, "are applied") != (flags == "") {
			t.Errorf("after %q: %s", flags, stderr)
		}
	}
}
