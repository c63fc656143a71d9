package pipeline_test

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
)

// Every release must open the files that an earlier one wrote. Never write these again: add a folder for a new version.
func TestFilesOfFormatOneStillWork(t *testing.T) {
	const folder = "../testdata/format-1/"
	source := load(t, exampleScene).Crop(image.Rect(60, 40, 100, 70))
	file, components := save(t, source), load(t, folder+"pc.tif")

	checkFit(t, must(pipeline.ReadStats(folder+"pc.stats.json"))(t), source, nil)
	samePixels(t, load(t, must(tryApply(t, folder+"pc.stats.json", file))(t).Raster), components, 1e-3)
	samePixels(t, invert(t, pipeline.InverseJob{}, folder+"pc.tif"), source, 0)
	samePixels(t, invert(t, pipeline.InverseJob{Stats: folder + "pc.stats.json"}, folder+"pc.tif"), source, 0)

	for _, input := range []string{folder + "pc.tif", file} {
		result := must(tryClassify(t, folder+"pc.signatures.json", pipeline.Labelling{}, input))(t)
		samePixels(t, load(t, result.Raster), load(t, folder+"pc.classes.tif"), 0)
	}
}

// fixtures returns the saved files of every release that end so, without that ending.
func fixtures(t *testing.T, ending string, want int) (stems []string) {
	for _, folder := range []string{"format-1", "format-1/0.2.0", "format-2"} {
		for _, name := range must(filepath.Glob("../testdata/" + folder + "/*" + ending))(t) {
			stems = append(stems, strings.TrimSuffix(name, ending))
		}
	}
	if len(stems) != want {
		t.Fatalf("%d files end in %s, want %d", len(stems), ending, want)
	}
	return stems
}

// wantKept checks that every value of a saved document is in the one that was written from it.
func wantKept(t *testing.T, at string, saved, written any) {
	switch saved := saved.(type) {
	case nil:
	case map[string]any:
		object, _ := written.(map[string]any)
		for key, value := range saved {
			wantKept(t, at+"."+key, value, object[key])
		}
	case []any:
		list, _ := written.([]any)
		if len(list) != len(saved) {
			t.Fatalf("%s has %d items, want %d", at, len(list), len(saved))
		}
		for i, value := range saved {
			wantKept(t, fmt.Sprintf("%s[%d]", at, i), value, list[i])
		}
	default:
		if saved != written {
			t.Errorf("%s is %v, want %v", at, written, saved)
		}
	}
}

func TestEveryReleasesFilesFitTheirSchemaAndOpenWhole(t *testing.T) {
	for _, kind := range []struct {
		name    string
		count   int
		rewrite func(name string, w io.Writer) error
	}{
		{"stats", 12, func(name string, w io.Writer) error {
			return must(pipeline.ReadStats(name))(t).Write(t.Context(), w, 1)
		}},
		{"signatures", 14, func(name string, w io.Writer) error { return must(pipeline.ReadSignatures(name))(t).Write(w) }},
	} {
		schema, ending := must(jsonschema.NewCompiler().Compile("../docs/"+kind.name+".schema.json"))(t), "."+kind.name+".json"
		for _, stem := range fixtures(t, ending, kind.count) {
			var text bytes.Buffer
			check(t, kind.rewrite(stem+ending, &text))
			saved := must(jsonschema.UnmarshalJSON(bytes.NewReader(must(os.ReadFile(stem + ending))(t))))(t)
			check(t, schema.Validate(saved))
			wantKept(t, stem+ending, saved, must(jsonschema.UnmarshalJSON(&text))(t))
		}
	}
}

// Each file must still give what release 0.2.0 wrote beside it. scripts/write-fixtures has the commands.
func TestFilesOfTheSecondReleaseStillWork(t *testing.T) {
	const one, two = "../testdata/format-1/0.2.0/", "../testdata/format-2/"
	source := load(t, exampleScene).Crop(image.Rect(60, 40, 92, 56))
	file := save(t, source)
	wantClasses := func(t *testing.T, stem, input string) {
		result := must(tryClassify(t, stem+".signatures.json", pipeline.Labelling{}, input))(t)
		samePixels(t, load(t, result.Raster), load(t, stem+".classes.tif"), 0)
	}
	ndvi := func(v []float64) float64 { return (v[3] - v[2]) / (v[3] + v[2]) }
	indices := derivedFrom(source, func(v []float64) float64 { return v[2] }, ndvi,
		func(v []float64) float64 { return 2*ndvi(v) + v[0]/1000 })
	for name, inverse := range map[string]*synthetic.Raster{
		one + "pca.tif": source, one + "robust.tif": source, one + "regression.tif": source, one + "shift.tif": source,
		one + "ica.tif": source, one + "gaps.tif": source, one + "cube.nc": source,
		two + "eof.tif": source, two + "index.tif": indices, two + "kernel.tif": nil,
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			stem := strings.TrimSuffix(name, filepath.Ext(name))
			wantClasses(t, stem, name)
			wantClasses(t, stem, file)
			if inverse != nil {
				samePixels(t, invert(t, pipeline.InverseJob{}, name), inverse, 1e-3)
			}
			if filepath.Ext(name) == ".tif" { // the tests' own reader takes no cube
				components, applied := load(t, name), load(t, must(tryApply(t, stem+".stats.json", file))(t).Raster)
				applied.Bands = applied.Bands[:len(components.Bands)]
				samePixels(t, applied, components, 1e-3)
			}
		})
	}
	if got := invert(t, pipeline.InverseJob{}, one+"cube.nc").Bands[3].Description; got != "2020-02-30 500 hPa" {
		t.Errorf("the cube's fourth band is %q", got)
	}
	wantClasses(t, two+"svm", file)
	wantClasses(t, two+"forest", file)
	wantClasses(t, one+"profile", one+"profile.tif")

	// The later date has other ground in 8 x 8 pixels.
	job := pipeline.ShowClassesJob{Input: pipeline.Input{Files: []string{one + "change.tif"}}}
	got := must(pipeline.ShowClasses(t.Context(), job))(t).Classes
	if len(got) != 2 || got[1].Name != "Changed" || got[1].Pixels != 64 {
		t.Errorf("the map of change has %v", got)
	}
}

func TestSignaturesListNoDroppedBandsAsAnEmptyList(t *testing.T) {
	fresh := rotate(t, pipeline.RotateJob{Clustering: pipeline.Clustering{Classes: 3}}, save(t, belts())).Classes.SignatureFile
	edited := temp(t, "edited.json") // from a file that has null
	must(pipeline.EditSignatures(t.Context(), pipeline.EditSignaturesJob{From: "../testdata/format-1/pc.signatures.json", To: edited}))(t)
	for _, name := range []string{fresh, edited} {
		if got := regexp.MustCompile(`"dropped_bands":\s*(\[\s*\]|\w+)`).FindSubmatch(must(os.ReadFile(name))(t)); got == nil || got[1][0] != '[' {
			t.Errorf("%s has %q", name, got)
		}
	}
}
