package pipeline_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/cluster"
	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// belt is the class that generates a row: 1 on top, as water might be, then 2 and 3.
func belt(_, y int) int { return 1 + min(2, y/20) }

// belts is three far-apart classes in four named bands, darkest on top, with one NaN pixel.
func belts() *synthetic.Raster {
	r := named(scene(4, pixel.Float32)).Map(func(b, x, y int, v float64) float64 {
		return v + float64(400*belt(x, y)+300*(belt(x, y)*b%3))
	})
	r.Bands[2].Values[100], r.Location = math.NaN(), synthetic.UTM33
	return r
}

func wantBelts(t *testing.T, name string) *synthetic.Raster {
	t.Helper()
	want := synthetic.New(width, height, 1, pixel.Uint8, func(_, x, y int) float64 { return float64(belt(x, y)) })
	want.Bands[0].Values[100] = 0
	got := load(t, name)
	samePixels(t, got, want, 0)
	return got
}

func withClasses(n int) pipeline.RotateJob {
	return pipeline.RotateJob{Rotation: pipeline.Rotation{Keep: transform.First(3)}, Clustering: pipeline.Clustering{Classes: n}}
}

func tryCluster(t *testing.T, job pipeline.ClusterJob, files ...string) (*pipeline.ClassResult, error) {
	if job.Input.Files = files; job.Output.File == "" {
		job.Output.File = temp(t, "classes.tif")
	}
	return pipeline.Cluster(t.Context(), job)
}

func tryClassify(t *testing.T, signatures string, l pipeline.Labelling, files ...string) (*pipeline.ClassResult, error) {
	return pipeline.Classify(t.Context(), pipeline.ClassifyJob{
		Signatures: signatures, Input: pipeline.Input{Files: files}, Labelling: l, Output: pipeline.Output{File: temp(t, "classes.tif")},
	})
}

var threeClasses = pipeline.ClusterJob{Clustering: pipeline.Clustering{Classes: 3}}

func TestMainJobEndsWithAColouredTabulatedMap(t *testing.T) {
	job, scans := withClasses(3), map[string]int{}
	job.Progress = func(stage string, done, total int) { scans[stage] += done / total }
	result := rotate(t, job, save(t, belts()))
	got := wantBelts(t, filepath.Join(filepath.Dir(result.Raster), "out.classes.tif"))
	if got.Type != pixel.Uint8 || *got.Bands[0].NoData != 0 || !slices.Equal(got.Legend, result.Classes.Table) || fmt.Sprint(scans) != "map[Statistics:1 Writing:1]" {
		t.Errorf("%v with %+v, printed as %+v, in scans %v", got.Type, got.Legend, result.Classes.Table, scans)
	}
	for i, count := range []int64{20*width - 1, 20 * width, 17 * width} {
		if row := got.Legend[i]; row.Count != count || row.Area != 900*float64(count) || row.Name != fmt.Sprint("Class ", i+1) || row.Colour.A != 255 {
			t.Errorf("row %d is %+v", i, row)
		}
	}
	schema := must(jsonschema.NewCompiler().Compile("../docs/signatures.schema.json"))(t)
	for _, name := range []string{result.Classes.SignatureFile, must(tryCluster(t, threeClasses, save(t, belts())))(t).SignatureFile} {
		check(t, schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(string(must(os.ReadFile(name))(t)))))(t)))
	}
}

func TestSignaturesOfComponentsClassifyComponentsAndOriginalBands(t *testing.T) {
	file := save(t, belts())
	first := rotate(t, withClasses(3), file)
	flipped := must(pipeline.Apply(t.Context(), pipeline.ApplyJob{
		Stats: first.Stats, Input: pipeline.Input{Files: []string{file}}, Orient: selection(t, "1"), Output: pipeline.Output{File: temp(t, "pc.tif"), Type: pixel.Int16},
	}))(t).Raster
	described := stripped(load(t, first.Raster))
	_, err := tryClassify(t, first.Classes.SignatureFile, pipeline.Labelling{}, save(t, described))
	wantError(t, err, "describe its bands as PC1")
	for b := range described.Bands {
		described.Bands[b].Description = fmt.Sprint("pc", b+1)
	}
	ofComponents := must(tryCluster(t, threeClasses, first.Raster))(t)
	for _, signatures := range []string{first.Classes.SignatureFile, ofComponents.SignatureFile} {
		for _, input := range []string{first.Raster, flipped, save(t, belts().Pick(3, 1, 2, 0)), save(t, described)} {
			for _, rule := range []cluster.Rule{cluster.Likelihood, cluster.Distance, cluster.Mahalanobis, cluster.Angle} {
				wantBelts(t, must(tryClassify(t, signatures, pipeline.Labelling{Rule: rule}, input))(t).Raster)
			}
		}
	}
	// The means come back in the bands' units, but for the one small component that was left out.
	_, means := ofComponents.Signatures.BandMeans()
	top := observations(belts(), func(x, y int) bool { return y < 20 && y*width+x != 100 })
	near(t, "band 1 of class 1", means[0][:1], []float64{stat.Mean(mat.Col(nil, 0, top), nil)}, 0.5)

	_, err = tryClassify(t, first.Classes.SignatureFile, pipeline.Labelling{}, rotate(t, defaults, save(t, scene(4, pixel.Uint8))).Raster)
	wantError(t, err, "another basis")
	_, err = tryClassify(t, first.Classes.SignatureFile, pipeline.Labelling{}, save(t, scene(6, pixel.Uint8)))
	wantError(t, err, "do not fit the input")
	_, err = tryClassify(t, must(tryCluster(t, threeClasses, file))(t).SignatureFile, pipeline.Labelling{}, flipped)
	wantError(t, err, "it holds components")
}

func TestClassesAreTheSameForAnyThreadsAndTiling(t *testing.T) {
	r := synthetic.Landscape(700, 600, synthetic.Multispectral, 2)
	job := withClasses(7)
	want := load(t, rotate(t, job, save(t, r)).Classes.Raster)
	job.Threads = 5
	samePixels(t, load(t, rotate(t, job, save(t, r, "TILED=YES", "COMPRESS=PACKBITS")).Classes.Raster), want, 0)
}

func TestRejectConfidenceAndProbability(t *testing.T) {
	file := save(t, belts())
	l := pipeline.Labelling{Reject: 0.1, Priors: write(t, temp(t, "priors.txt"), "1 0.5\r\n"), Confidence: temp(t, "c.tif"), Probability: temp(t, "p.tif")}
	result := must(tryClassify(t, must(tryCluster(t, threeClasses, file))(t).SignatureFile, l, file))(t)
	classes, levels, posteriors := load(t, result.Raster).Bands[0].Values, load(t, l.Confidence).Bands[0].Values, load(t, l.Probability)
	rejected := int64(-1) // the NaN pixel
	for i, class := range classes {
		if class == 0 {
			rejected++
		}
		// Levels from 10 on lie beyond the tail of 0.1.
		if own := posteriors.Bands[belt(0, i/width)-1].Values[i]; i != 100 && ((class == 0) != (levels[i] >= 10) || own < 0.999) || i == 100 && (levels[i] != 0 || !math.IsNaN(own)) {
			t.Fatalf("pixel %d has class %v, level %v and posterior %v", i, class, levels[i], own)
		}
	}
	if rejected == 0 || rejected != result.Rejected {
		t.Errorf("rejected %d, reported %d", rejected, result.Rejected)
	}
}

func TestLegendSurvivesOtherFormatsAndHighIDs(t *testing.T) {
	file := save(t, belts())
	edited := must(pipeline.EditSignatures(t.Context(), pipeline.EditSignaturesJob{
		From: must(tryCluster(t, threeClasses, file))(t).SignatureFile, To: temp(t, "edited.json"),
		Edit: cluster.Edit{Names: map[int]string{3: `<b> & "c"`}, Colours: map[int]cluster.Colour{3: {R: 1, G: 2, B: 3, A: 255}}}, Remap: write(t, temp(t, "remap"), "3 : 300"),
	}))(t)
	for _, format := range []output.Format{{}, {Driver: "COG"}, {Driver: "HFA"}, {Options: []string{"COMPRESS=LZW"}}} {
		result := must(pipeline.Classify(t.Context(), pipeline.ClassifyJob{
			Signatures: edited.File, Input: pipeline.Input{Files: []string{file}}, Output: pipeline.Output{File: temp(t, "c.tif"), Format: format},
		}))(t)
		if got := load(t, result.Raster); got.Type != pixel.Uint16 || !slices.Equal(got.Legend, result.Table) || got.Legend[2].Name != `<b> & "c"` || got.Legend[2].Colour.B != 3 {
			t.Errorf("%+v gave %v with %+v", format, got.Type, got.Legend)
		}
	}
}

func TestLossyFormatsCannotHoldClasses(t *testing.T) {
	for name, options := range map[string][]string{"c.jpg": nil, "c.tif": {"COMPRESS=JPEG"}} {
		job := threeClasses
		job.Output = pipeline.Output{File: temp(t, name), Format: output.Format{Options: options}}
		_, err := tryCluster(t, job, save(t, belts()))
		wantError(t, err, "lossy")
	}
}

// WGS 84's surface is 510,065,621.724 km² (NIMA TR8350.2 gives an equal-area radius of 6,371,007.1809 m).
func TestAreasOnAGeographicGrid(t *testing.T) {
	r := belts()
	r.Bands[2].Values[100] = r.Bands[2].Values[101]
	r.Location = gdal.Location{Transform: &[6]float64{-180, 360.0 / width, 0, 90, 0, -180.0 / height}, CRS: gdal.CRS{
		WKT: `GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]`,
	}}
	table := must(tryCluster(t, threeClasses, save(t, r)))(t).Table
	near(t, "km²", []float64{(table[0].Area + table[1].Area + table[2].Area) / 1e6}, []float64{4 * math.Pi * 6371.0071809 * 6371.0071809}, 0.1)
	if table[0].Area > 0.6*table[1].Area {
		t.Errorf("the polar rows have %v and as many equatorial ones %v", table[0].Area, table[1].Area)
	}
}

func TestSampleCountsValidPixels(t *testing.T) {
	valid := func(x, y int) bool { return (x+7*y)%100 == 0 }
	r := punch(synthetic.Correlated(700, 600, 3, pixel.Uint8, 1), -1, 0, func(x, y int) bool { return !valid(x, y) }).WithNoData(0)
	file := save(t, r)
	sampled := rotate(t, pipeline.RotateJob{Sampling: pipeline.Sampling{Size: 1000}}, file)
	if m := sampled.Model; m.Count != 1000 || m.Population != 4200 || math.Abs(m.Eigenvalues[0]/fit(t, file).Model.Eigenvalues[0]-1) > 0.15 {
		t.Errorf("fitted %d of %d, with eigenvalues %v", m.Count, m.Population, m.Eigenvalues)
	}
	checkScores(t, sampled, r, valid)
	checkFit(t, rotate(t, pipeline.RotateJob{Sampling: pipeline.Sampling{Size: 5000}}, file).Model, r, valid)
}

// strip is a GeoJSON feature over whole rows and the first columns of a raster at UTM33.
func strip(properties string, columns, top, bottom int) string {
	right, north, south := 300000+30*columns, 5900000-30*top, 5900000-30*bottom
	return fmt.Sprintf(`{"type":"Feature","properties":%s,"geometry":{"type":"Polygon","coordinates":[[[300000,%d],[%d,%[2]d],[%[3]d,%d],[300000,%[4]d],[300000,%[2]d]]]}}`,
		properties, north, right, south)
}

func TestSignaturesFromTraining(t *testing.T) {
	r := belts()
	r.Bands[0].Scale = 0.5
	file := save(t, r)
	create := func(training, field, name string) (*pipeline.SignatureResult, error) {
		return pipeline.CreateSignatures(t.Context(), pipeline.CreateSignaturesJob{Input: pipeline.Input{Files: []string{file}}, Training: training, Field: field, File: temp(t, name)})
	}
	polygons := write(t, temp(t, "t.geojson"), `{"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"EPSG:32633"}},"features":[`+strings.Join([]string{
		strip(`{"cover":"bay","code":"1"}`, 10, 2, 12), strip(`{"cover":"crop","code":"2"}`, 30, 22, 30), strip(`{"cover":"crop","code":"2"}`, 5, 35, 38),
		strip(`{"cover":"dune","code":"3"}`, 3, 50, 51), strip(`{"cover":"elsewhere","code":"10"}`, 5, 90, 99),
	}, ",")+`]}`)
	result := must(create(polygons, "COVER", "s.json"))(t)
	crop := result.Signatures.Classes[1]
	inside := observations(r, func(x, y int) bool { return x < 30 && y >= 22 && y < 30 || x < 5 && y >= 35 && y < 38 })
	near(t, crop.Name, append(crop.Covariance[0], crop.Mean[0], float64(crop.Count)), append(mat.Row(nil, 0, covariance(inside)), stat.Mean(mat.Col(nil, 0, inside), nil), 255), 1e-9)
	wantNote(t, result.Notes, "small-classes", "class 3 (dune) has 3 pixels")
	wantNote(t, result.Notes, "small-classes", "class 10 elsewhere")
	classified := must(tryClassify(t, result.File, pipeline.Labelling{}, file))(t).Raster
	wantBelts(t, classified)

	again := must(create(classified, "", "s.GSG"))(t)
	if c := must(pipeline.ReadSignatures(again.File))(t).Classes; len(c) != 3 || c[2].Name != "dune" || c[2].Count != 17*width {
		t.Errorf("got %+v", c)
	}
	wantBelts(t, must(tryClassify(t, again.File, pipeline.Labelling{}, file))(t).Raster)
	wantBelts(t, must(tryCluster(t, pipeline.ClusterJob{Start: must(create(polygons, "code", "s.json"))(t).File}, file))(t).Raster)
	if c := must(create(polygons, "code", "s.json"))(t).Signatures.Classes[1]; c.ID != 2 || c.Count != 255 {
		t.Errorf("numbers in text gave %v", c)
	}

	_, err := tryClassify(t, again.File, pipeline.Labelling{}, save(t, scene(5, pixel.Uint8)))
	wantError(t, err, "for 4 bands, and it has 5")
	_, err = create(polygons, "", "s.json")
	wantError(t, err, "--field", "cover")
	_, err = create(save(t, belts().Map(func(_, x, y int, _ float64) float64 { return float64(y*width + x) })), "", "s.json")
	wantError(t, err, "too many classes")
}
