package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestFromProfilesToABatchOfMaps(t *testing.T) {
	inFolder(t)
	command(t, 0, "cluster --classes 3 in.tif reference.tif")
	if out, _ := command(t, 0, "profile --bands 3-4 --radii 3,1 in.tif p.tif"); !strings.Contains(out, "10 bands") {
		t.Errorf("profile printed %s", out)
	}
	const create = "signatures create --training reference.tif --holdout 30% --sample 300 p.tif "
	if out, _ := command(t, 0, create+"--model svm svm.json"); !strings.Contains(out, "Overall accuracy") {
		t.Errorf("create printed %s", out)
	}
	out, _ := command(t, 0, create+"--model forest --json forest.json")
	var result struct {
		Model   string
		Holdout struct {
			Count   float64
			Overall float64
			Matrix  [3][3]float64
		}
	}
	err := json.Unmarshal([]byte(out), &result)
	h := result.Holdout
	if err != nil || result.Model != "forest" || h.Overall != (h.Matrix[0][0]+h.Matrix[1][1]+h.Matrix[2][2])/h.Count {
		t.Errorf("got %+v, %v", result, err)
	}
	for name, flags := range map[string]string{
		"forest": "--signatures forest.json", "svm": "--signatures svm.json",
		"echo": "--signatures reference.signatures.json --rule echo",
	} {
		scene := map[bool]string{false: "p", true: "in"}[name == "echo"]
		command(t, 0, "classify "+flags+" "+scene+".tif "+name+".tif")
		command(t, 0, "batch "+flags+" --out-dir "+name+" "+scene+".tif")
		if !slices.Equal(reopen(t, name+"/"+scene+".classes.tif").Bands[0].Values, reopen(t, name+".tif").Bands[0].Values) {
			t.Errorf("the batch's map by %s differs", name)
		}
	}
	for _, line := range []string{
		"profile --radii 0 in.tif x.tif", "profile --radii 2,2 in.tif x.tif", "profile --radii 1-20 in.tif x.tif",
		create + "--model net x.json", "signatures create --training reference.tif --holdout 30 in.tif x.json",
	} {
		command(t, 2, line)
	}
}
