package pipeline_test

import (
	"image"
	"os"
	"regexp"
	"testing"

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

func TestFilesOfFormatTwoStillWork(t *testing.T) {
	const folder = "../testdata/format-2/"
	source := load(t, exampleScene).Crop(image.Rect(60, 40, 100, 70))
	file := save(t, source)
	for _, name := range []string{"eof", "kernel", "index"} {
		components, applied := load(t, folder+name+".tif"), load(t, must(tryApply(t, folder+name+".stats.json", file))(t).Raster)
		applied.Bands = applied.Bands[:len(components.Bands)]
		samePixels(t, applied, components, 1e-3)
	}
	samePixels(t, invert(t, pipeline.InverseJob{}, folder+"eof.tif"), source, 0)
	for _, name := range []string{"kernel", "index"} {
		for _, input := range []string{folder + name + ".tif", file} {
			result := must(tryClassify(t, folder+name+".signatures.json", pipeline.Labelling{}, input))(t)
			samePixels(t, load(t, result.Raster), load(t, folder+name+".classes.tif"), 0)
		}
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
