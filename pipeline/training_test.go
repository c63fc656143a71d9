package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"

	"pcraster/cluster"
	"pcraster/pipeline"
)

// topRows is a cell of WKT over the first belt.
const topRows = `"POLYGON((300000 5900000,301500 5900000,301500 5899700,300000 5899700,300000 5900000))"`

func trainOn(t *testing.T, rows string) (*pipeline.SignatureResult, error) {
	return pipeline.CreateSignatures(t.Context(), pipeline.CreateSignaturesJob{
		Input:    pipeline.Input{Files: []string{save(t, belts())}},
		Training: write(t, temp(t, "fields.csv"), rows), Field: "crop", File: temp(t, "s.json"),
	})
}

// GDAL 3.6 runs such a cell on into the next row, and later releases take the quote for text.
func TestAStrayQuoteHidesNoRow(t *testing.T) {
	const lowerRows = `"POLYGON((300000 5899600,301500 5899600,301500 5899400,300000 5899400,300000 5899600))"`
	for _, shapes := range [][2]string{{topRows, lowerRows}, {"POINT(300100 5899900)", "POINT(300200 5899900)"}} {
		result, err := trainOn(t, "WKT,crop\n"+shapes[0]+",5\" pots\n"+shapes[1]+",b\n")
		if err != nil {
			wantError(t, err, "quote that is not closed")
			continue
		}
		if classes := result.Signatures.Classes; len(classes) != 2 || classes[0].Name != `5" pots` || classes[1].Name != "b" {
			t.Errorf("the classes are %v", classes)
		}
	}
}

func TestDamagedRowsOfWKTAreErrors(t *testing.T) {
	for phrase, rows := range map[string]string{
		"WKT of feature 2":        topRows + ",a\nPOLYGON((0 0,1 0,1 1,0 0)),b\n",
		"empty for every polygon": topRows + ",\n",
		"a class -1":              topRows + ",-1\n",
	} {
		_, err := trainOn(t, "WKT,crop\n"+rows)
		wantError(t, err, phrase)
	}
}

func TestABandThatAClassifierIgnoresGetsANote(t *testing.T) {
	r := belts()
	copy(r.Bands[3].Values, r.Bands[0].Values)
	file := save(t, r)
	found := must(tryCluster(t, threeClasses, file))(t)
	name := found.Signatures.LayerNames()[3]
	wantNote(t, found.Notes, "ignored-bands", "ignore: "+name)
	pooled := must(tryClassify(t, found.SignatureFile, pipeline.Labelling{Rule: cluster.Mahalanobis}, file))(t)
	wantNote(t, pooled.Notes, "ignored-bands", "ignore: "+name)
}

func TestTheCountOnOlindaHardlyDependsOnTheSeed(t *testing.T) {
	file, least, most := realScene(t, "landsat7-olinda/L7_ETMs.tif"), 12, 5
	for seed := range uint64(10) {
		job := pipeline.ClusterJob{Clustering: pipeline.Clustering{Classes: 5, MaxClasses: 12}, Sampling: pipeline.Sampling{Seed: seed}}
		count := len(must(tryCluster(t, job, file))(t).Signatures.Classes)
		least, most = min(least, count), max(most, count)
	}
	if most-least > 1 {
		t.Errorf("got from %d to %d classes", least, most)
	}
}

func realScene(t *testing.T, name string) string {
	path := filepath.Join("../../shared/data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("the real rasters are absent")
	}
	return path
}

func TestFeaturesThatMarkNoPixelAreListed(t *testing.T) {
	result := must(trainOn(t, "WKT,crop\n"+topRows+",rye\n\"LINESTRING(300100 5899900,300200 5899900)\",oats\n"+topRows+",\n"))(t)
	wantNote(t, result.Notes, "skipped-features", "buffer lines): feature 2")
	wantNote(t, result.Notes, "skipped-features", "for want of a class: feature 3")
}
