package pipeline_test

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pcraster/pipeline"
)

// valueStart matches what comes before the value of a key, and before the first item of a list.
var valueStart = regexp.MustCompile(`":|\[`)

// withValue replaces one value of a JSON text.
func withValue(text string, place int, value string) string {
	starts := valueStart.FindAllStringIndex(text, -1)
	start := starts[place%len(starts)][1]
	old := json.NewDecoder(strings.NewReader(text[start:]))
	_ = old.Decode(new(json.RawMessage)) // an empty list gets an item
	return text[:start] + value + text[start+int(old.InputOffset()):]
}

// Random bytes seldom leave a file that passes its checks, so this changes one value, and runs the jobs that would use it.
func FuzzJobsOnDamagedSavedFiles(f *testing.F) {
	values := []string{"null", "0", "-1", "1", "7", "65536", "1e300", "1e-300", "true", `""`, `"eof"`, "[]", "[[]]", "{}", "[{}]"}
	names, err := filepath.Glob("../testdata/format-*/*.json")
	if err != nil || names == nil {
		f.Fatal("no saved files: ", err)
	}
	seed := func(name, key string, depth int, value string) {
		file := slices.Index(names, "../testdata/format-2/"+name)
		text, _ := os.ReadFile(names[file])
		before, _, _ := strings.Cut(string(text), `"`+key)
		f.Add(uint8(file), uint16(len(valueStart.FindAllString(before, -1))+depth), uint8(slices.Index(values, value)))
	}
	seed("kernel.stats.json", "loadings", 2, "1e300")
	seed("index.stats.json", "operands", 0, "null")
	seed("index.signatures.json", "operands", 0, "[]")
	f.Fuzz(func(t *testing.T, file uint8, place uint16, value uint8) {
		name := names[int(file)%len(names)]
		text, damaged := string(must(os.ReadFile(name))(t)), temp(t, "saved.json")
		check(t, os.WriteFile(damaged, []byte(withValue(text, int(place), values[int(value)%len(values)])), 0o600))
		input := pipeline.Input{Files: []string{"../testdata/synthetic-scene.tif"}}
		input.Window = image.Rect(60, 40, 70, 50)
		out, tables := pipeline.Output{File: temp(t, "out.tif")}, pipeline.Reporting{Files: []string{temp(t, "r.txt")}}
		var err error
		if strings.HasSuffix(name, ".stats.json") {
			_, err = pipeline.Apply(t.Context(), pipeline.ApplyJob{Stats: damaged, Input: input, Output: out, Reporting: tables})
		} else {
			job := pipeline.ClassifyJob{Signatures: damaged, Input: input, Output: out, Reporting: tables}
			_, err = pipeline.Classify(t.Context(), job)
		}
		if _, absent := os.Stat(out.File); (err == nil) != (absent == nil) {
			t.Errorf("the job gives %v, and its output %v", err, absent)
		}
	})
}
