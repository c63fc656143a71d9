package pipeline_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"pcraster/cluster"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// layouts are ways to store and to run that cut a scene differently.
var layouts = []struct {
	options  []string
	settings pipeline.Settings
}{
	{nil, pipeline.Settings{Threads: 1}},
	{[]string{"TILED=YES", "BLOCKXSIZE=48", "BLOCKYSIZE=16", "COMPRESS=DEFLATE"}, pipeline.Settings{Threads: 3}},
}

func parcel(x, y int) int { return 1 + (x/37+y/23)%3 }

// parcels is three noisy classes in scaled bands, with a block of nodata. Its bands are so many bytes that it takes
// several windows.
func parcels() *synthetic.Raster {
	rng := rand.New(rand.NewPCG(1, 2))
	r := synthetic.New(1101, 131, 2, pixel.Float64, func(b, x, y int) float64 {
		if x >= 500 && x < 530 {
			return math.NaN()
		}
		return 1e9 + 2.5*float64(parcel(x, y)>>b&1) + rng.NormFloat64()
	})
	r.Bands[1].Scale, r.Bands[1].Offset = 0.001, 5
	return r
}

// sparseReference labels every 17th pixel.
func sparseReference(t *testing.T, like *synthetic.Raster) string {
	return save(t, synthetic.New(like.Size.X, like.Size.Y, 1, pixel.Uint8, func(_, x, y int) float64 {
		if (y*like.Size.X+x)%17 != 0 {
			return 0
		}
		return float64(parcel(x, y))
	}))
}

func shareRight(labels *synthetic.Raster) float64 {
	right, valid := 0.0, 0.0
	for i, label := range labels.Bands[0].Values {
		if valid += min(1, label); int(label) == parcel(i%labels.Size.X, i/labels.Size.X) {
			right++
		}
	}
	return right / valid
}

// The classes lie at three corners of a square of side 2.5 deviations, where the Bayes rule is right in about 85%.
func TestEveryClassifierLearnsParcelsWhateverTheLayout(t *testing.T) {
	r := parcels()
	reference, files := sparseReference(t, r), []string{save(t, r, layouts[0].options...), save(t, r, layouts[1].options...)}
	for _, c := range []struct {
		job   pipeline.CreateSignaturesJob
		rule  cluster.Rule
		least float64
	}{
		{pipeline.CreateSignaturesJob{Model: cluster.SVM, Sampling: pipeline.Sampling{Size: 600}}, "", 0.84},
		{pipeline.CreateSignaturesJob{Model: "Forest", Sampling: pipeline.Sampling{Size: 150}, Holdout: 0.5}, "", 0.78},
		{pipeline.CreateSignaturesJob{}, cluster.Echo, 0.94},
	} {
		var maps []*synthetic.Raster
		var trained []*pipeline.SignatureResult
		for i, layout := range layouts {
			job := c.job
			job.Input.Files, job.Training, job.File, job.Settings = files[i:i+1], reference, temp(t, "s.json"), layout.settings
			trained = append(trained, must(pipeline.CreateSignatures(t.Context(), job))(t))
			maps = append(maps, load(t, must(pipeline.Classify(t.Context(), pipeline.ClassifyJob{
				Signatures: trained[0].File, Input: job.Input, Labelling: pipeline.Labelling{Rule: c.rule},
				Output: pipeline.Output{File: temp(t, "map.tif")}, Settings: layout.settings,
			}))(t).Raster))
		}
		samePixels(t, maps[1], maps[0], 0)
		if !reflect.DeepEqual(trained[0].Signatures.Model, trained[1].Signatures.Model) ||
			!reflect.DeepEqual(trained[0].Holdout, trained[1].Holdout) {
			t.Errorf("the layout changed the %s or its holdout", c.job.Model)
		}
		if share := shareRight(maps[0]); share < c.least || maps[0].Bands[0].Values[510] != 0 {
			t.Errorf("%s%s is right in %.3f of the pixels, want %v, and nodata kept", c.job.Model, c.rule, share, c.least)
		}
	}
}

// A mask hides whole windows, and cuts every patch into two that must stay on one side.
func TestAPatchIsHeldOutWholeAcrossMaskedWindows(t *testing.T) {
	const rows = 3000
	r := synthetic.Correlated(320, rows, 2, pixel.Float64, 1)
	columns := synthetic.New(320, rows, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(1 + x/80%2) })
	mask := synthetic.New(320, rows, 1, pixel.Uint8, func(_, _, y int) float64 {
		return float64(min(1, max(0, 5-y, y-rows+6)))
	})
	job := pipeline.CreateSignaturesJob{Training: save(t, columns), File: temp(t, "s.json"), Holdout: 0.5}
	job.Input.Files, job.Input.Masks = []string{save(t, r)}, []raster.Mask{maskOf(save(t, mask, "COMPRESS=DEFLATE"))}
	h := must(pipeline.CreateSignatures(t.Context(), job))(t).Holdout
	if h.Units != 4 || h.Held != 2 || h.Matrix.Count() != 2*80*10 {
		t.Errorf("got %+v", h)
	}
}

func beltReference(t *testing.T) string {
	r := synthetic.New(width, height, 1, pixel.Uint8, func(_, x, y int) float64 { return float64(belt(x, y)) })
	r.Location = synthetic.UTM33
	return save(t, r)
}

func beltModel(t *testing.T, kind cluster.ModelKind, file string) string {
	return must(pipeline.CreateSignatures(t.Context(), pipeline.CreateSignaturesJob{
		Input: pipeline.Input{Files: []string{file}}, Training: beltReference(t), File: temp(t, "s.json"), Model: kind,
	}))(t).File
}

func TestAModelOfComponentsLabelsTheOriginalBands(t *testing.T) {
	file := save(t, belts())
	components := rotate(t, pipeline.RotateJob{Rotation: pipeline.Rotation{Keep: transform.First(2)}}, file).Raster
	schema := must(jsonschema.NewCompiler().Compile("../docs/signatures.schema.json"))(t)
	for _, kind := range []cluster.ModelKind{cluster.SVM, cluster.Forest} {
		model := beltModel(t, kind, components)
		wantBelts(t, must(tryClassify(t, model, pipeline.Labelling{}, file))(t).Raster)
		text := must(os.Open(model))(t)
		check(t, schema.Validate(must(jsonschema.UnmarshalJSON(text))(t)))
		check(t, text.Close())
		// Clustering starts from the means, and must not keep a model of other classes.
		found := must(tryCluster(t, pipeline.ClusterJob{Start: model, Clustering: pipeline.Clustering{Classes: 4}}, file))(t)
		if s := must(pipeline.ReadSignatures(found.SignatureFile))(t); s.Model != nil || s.FormatVersion != 1 {
			t.Errorf("the clusters have the model %v, in version %d", s.Model, s.FormatVersion)
		}
	}
}

func TestAForestsProbabilitiesAreItsVotes(t *testing.T) {
	file := save(t, belts())
	model := beltModel(t, cluster.Forest, file)
	result := must(tryClassify(t, model, pipeline.Labelling{Probability: temp(t, "p.tif")}, file))(t)
	wantBelts(t, result.Raster)
	shares := load(t, result.Probability).Bands
	for i := range width * height {
		own, sum := shares[belt(0, i/width)-1].Values[i], shares[0].Values[i]+shares[1].Values[i]+shares[2].Values[i]
		isRight := own > 0.5 && math.Abs(sum-1) < 1e-6 && math.Abs(math.Remainder(own, 0.01)) < 1e-6
		if i == 100 && !math.IsNaN(own) || i != 100 && !isRight {
			t.Fatalf("pixel %d has %v for its own class, and %v in all", i, own, sum)
		}
	}
}

func TestOptionsThatAModelCannotHonour(t *testing.T) {
	file := save(t, belts())
	svm := beltModel(t, cluster.SVM, file)
	for _, l := range []pipeline.Labelling{
		{Rule: cluster.Echo}, {Priors: "sample"}, {Reject: 0.1}, {Probability: temp(t, "p.tif")},
	} {
		_, err := tryClassify(t, svm, l, file)
		wantError(t, err, "label by their svm")
		wantError(t, pipeline.ClassifyJob{Signatures: svm, Labelling: l}.Precheck(t.Context()), "label by their svm")
	}
	wantError(t, (&pipeline.ClassifyJob{Labelling: pipeline.Labelling{Rule: cluster.Echo, Reject: 0.1}}).Normalise(),
		"do not go with --rule echo")
	for phrase, job := range map[string]pipeline.CreateSignaturesJob{
		"cannot hold --model svm": {Model: cluster.SVM, File: temp(t, "s.gsg")},
		"--sample applies only":   {Sampling: pipeline.Sampling{Size: 9}},
		"below 1":                 {Holdout: 1},
		"a single patch":          {Holdout: 0.3, File: temp(t, "s.json")},
	} {
		job.Input.Files, job.Training = []string{file}, beltReference(t)
		_, err := pipeline.CreateSignatures(t.Context(), job)
		wantError(t, err, phrase)
	}
	exported := must(pipeline.EditSignatures(t.Context(), pipeline.EditSignaturesJob{From: svm, To: temp(t, "s.gsg")}))(t)
	wantNote(t, exported.Notes, "gsg-model", "cannot hold the svm")
	if exported.Signatures.Model != nil {
		t.Error("the result has a model that its file lacks")
	}
}

// With more bands than classes, ECHO spools the costs.
func TestEchoOnTheMainJobLeavesClearClassesAsTheyAre(t *testing.T) {
	job := withClasses(3)
	job.Labelling.Rule, job.Reporting.Preview = cluster.Echo, temp(t, "p.png")
	result := rotate(t, job, save(t, belts()))
	if got := wantBelts(t, result.Classes.Raster); !reflect.DeepEqual(got.Legend, result.Classes.Table) {
		t.Errorf("the table is %v, and the raster's %v", result.Classes.Table, got.Legend)
	}
}

// The targets are for the mean of the three splits.
func TestAccuracyOnIndianPines(t *testing.T) {
	const folder = "aviris-indian-pines/"
	mnf := pipeline.Rotation{Method: transform.MNF, Noise: transform.ShiftNoise, Keep: transform.First(15)}
	components := rotate(t, pipeline.RotateJob{Rotation: mnf}, realScene(t, folder+"cube.tif")).Raster
	leading := pipeline.ProfileJob{Input: pipeline.Input{Bands: selection(t, "1-10")}}
	profiles := must(tryProfile(t, leading, components))(t).Raster
	for _, c := range []struct {
		file   string
		model  cluster.ModelKind
		rule   cluster.Rule
		target float64
	}{{profiles, cluster.Forest, "", 0.95}, {profiles, cluster.SVM, "", 0.94}, {components, "", cluster.Echo, 0.84}} {
		right, all := 0.0, 0.0
		for split := range 3 {
			trained := must(pipeline.CreateSignatures(t.Context(), pipeline.CreateSignaturesJob{
				Input: pipeline.Input{Files: []string{c.file}}, File: temp(t, "s.json"), Model: c.model,
				Training: realScene(t, fmt.Sprintf("%strain-%d.tif", folder, split)),
			}))(t)
			labels := load(t, must(tryClassify(t, trained.File, pipeline.Labelling{Rule: c.rule}, c.file))(t).Raster)
			for i, class := range load(t, realScene(t, fmt.Sprintf("%stest-%d.tif", folder, split))).Bands[0].Values {
				if all += min(1, class); class == labels.Bands[0].Values[i] {
					right++
				}
			}
		}
		if right/all < c.target {
			t.Errorf("%s%s reaches %.3f, want %v", c.model, c.rule, right/all, c.target)
		}
	}
}
