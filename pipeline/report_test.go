package pipeline_test

import (
	"image"
	"image/color"
	"image/png"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/transform"
)

func land(width, height int) *synthetic.Raster {
	return synthetic.Landscape(width, height, synthetic.Multispectral, 1)
}

func TestReportsChangeNoOtherFile(t *testing.T) {
	in := save(t, land(150, 100), "COMPRESS=DEFLATE", "TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=32")
	all := func(reporting func(name string) pipeline.Reporting) map[string]string {
		t.Chdir(t.TempDir())
		input, classes := pipeline.Input{Files: []string{in}}, pipeline.Clustering{Classes: 4}
		must(pipeline.Rotate(t.Context(), pipeline.RotateJob{Input: input, Clustering: classes, Output: pipeline.Output{File: "pc.tif"}, Reporting: reporting("pc")}))(t)
		must(pipeline.Fit(t.Context(), pipeline.FitJob{Input: input, Sampling: pipeline.Sampling{Size: 500}, Stats: "fit.json", Reporting: reporting("fit")}))(t)
		must(pipeline.Cluster(t.Context(), pipeline.ClusterJob{Input: input, Clustering: classes, Output: pipeline.Output{File: "c.tif"}, Reporting: reporting("c")}))(t)
		return contents(t, ".")
	}
	plain := all(func(string) pipeline.Reporting { return pipeline.Reporting{} })
	reported := all(func(name string) pipeline.Reporting {
		return pipeline.Reporting{Files: []string{name + ".html"}, Preview: name + ".png"}
	})
	for name, content := range plain {
		if reported[name] != content {
			t.Errorf("%s differs", name)
		}
	}
	if len(reported) != len(plain)+6 {
		t.Errorf("got %v", slices.Sorted(maps.Keys(reported)))
	}
}

func picture(t *testing.T, name string) image.Image {
	t.Helper()
	return must(png.Decode(strings.NewReader(string(must(os.ReadFile(name))(t)))))(t)
}

func validOf(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

// The expected colours are the written components, stretched between gonum's quantiles.
func TestPreviewShowsTheWrittenComponents(t *testing.T) {
	scene := land(120, 90)
	scene.Bands[3].Scale, scene.Bands[3].Offset = 0.5, 100
	in, fromRotate, fromFit := save(t, scene), temp(t, "a.png"), temp(t, "b.png")
	scores := load(t, rotate(t, pipeline.RotateJob{Reporting: pipeline.Reporting{Preview: fromRotate}}, in).Raster)
	must(pipeline.Fit(t.Context(), pipeline.FitJob{
		Input: pipeline.Input{Files: []string{in}}, Rotation: pipeline.Rotation{Keep: transform.First(1)}, Reporting: pipeline.Reporting{Preview: fromFit},
	}))(t)
	for _, img := range []image.Image{picture(t, fromRotate), picture(t, fromFit)} {
		for channel, band := range scores.Bands[:3] {
			sorted := slices.Sorted(slices.Values(validOf(band.Values)))
			lo, hi := stat.Quantile(0.02, stat.Empirical, sorted, nil), stat.Quantile(0.98, stat.Empirical, sorted, nil)
			for i, v := range band.Values {
				c := color.NRGBAModel.Convert(img.At(i%120, i/120)).(color.NRGBA)
				got, want := float64([]uint8{c.R, c.G, c.B}[channel]), 255*max(0, min(1, (v-lo)/(hi-lo)))
				if (c.A == 0) != math.IsNaN(v) || math.Abs(got-want) > 2 {
					t.Fatalf("pixel %d is %v, want %.0f in channel %d", i, c, want, channel)
				}
			}
		}
	}
}

// The expected values are gonum's correlations between the input's pixels and the written ones.
func TestReportedCorrelationsAreThoseOfThePixels(t *testing.T) {
	scene := land(80, 60)
	in := save(t, scene)
	for name, rotation := range map[string]pipeline.Rotation{
		"covariance":           {},
		"mnf":                  {Method: transform.MNF},
		"whitened mnf":         {Method: transform.MNF, Whiten: true},
		"ica":                  {Method: transform.ICA},
		"whitened correlation": {Matrix: transform.Correlation, Whiten: true, Uncentered: true},
	} {
		rotation.Keep = transform.First(3)
		result := rotate(t, pipeline.RotateJob{Rotation: rotation}, in)
		tables, scores := must(pipeline.Report(t.Context(), pipeline.ReportJob{Stats: result.Stats}))(t).Tables(), load(t, result.Raster)
		rows := func(title string) []report.Row {
			return tables[slices.IndexFunc(tables, func(table report.Table) bool { return strings.HasPrefix(table.Title, title) })].Rows
		}
		for _, rule := range rows("What each rule") {
			rotation.Keep = must(transform.ParseKeep(rule.Name))(t)
			job := pipeline.FitJob{Input: pipeline.Input{Files: []string{in}}, Rotation: rotation}
			if kept := must(pipeline.Fit(t.Context(), job))(t).Components; float64(len(kept)) != rule.Values[0] {
				t.Errorf("%s: --components %s keeps %v, and the report says %v", name, rule.Name, kept, rule.Values[0])
			}
		}
		for b, band := range scene.Bands {
			values, explained := slices.DeleteFunc(slices.Clone(band.Values), func(v float64) bool { return v == 0 }), 0.0
			var want []float64
			for _, score := range scores.Bands {
				r := stat.Correlation(values, validOf(score.Values), nil)
				want, explained = append(want, r), explained+100*r*r
			}
			near(t, name, rows("Band-to-component")[b].Values, want, 1e-5)
			near(t, name, rows("Variance explained")[b].Values, []float64{explained}, 1e-4)
		}
	}
}

func TestReportsKeepToTheRulesForFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, synthetic.Correlated(20, 20, 3, pixel.Uint8, 1).Write("in.png", "PNG"))
	check(t, os.WriteFile("old.html", []byte("mine"), 0o666))
	before := contents(t, ".")
	for want, job := range map[string]pipeline.RotateJob{
		"this run reads it": {Reporting: pipeline.Reporting{Preview: "in.png"}, Settings: pipeline.Settings{Overwrite: true}},
		"old.html exists":   {Reporting: pipeline.Reporting{Files: []string{"old.html"}}},
		"both be":           {Reporting: pipeline.Reporting{Files: []string{"a.png"}, Preview: "a.png"}},
		"ends in .html":     {Reporting: pipeline.Reporting{Files: []string{"a.pdf"}}},
		"absent/a.html":     {Reporting: pipeline.Reporting{Files: []string{"a.html", "absent/a.html"}}},
	} {
		job.Output.File = "out.tif"
		_, err := tryRotate(t, job, "in.png")
		if wantError(t, err, want); !maps.Equal(contents(t, "."), before) {
			t.Fatalf("%s: the folder changed", want)
		}
	}
}

func TestOverviews(t *testing.T) {
	in := save(t, land(520, 64))
	for name, format := range map[string]output.Format{"a.tif": {}, "b.tif": {Options: []string{"COMPRESS=DEFLATE"}}, "c.img": {}, "d.bsq": {}, "e.tif": {Driver: "COG"}} {
		format.Overviews = true
		result := rotate(t, pipeline.RotateJob{
			Rotation: pipeline.Rotation{Keep: transform.First(2)}, Clustering: pipeline.Clustering{Classes: 3, Iterations: 2}, Sampling: pipeline.Sampling{Size: 500},
			Output: pipeline.Output{File: temp(t, name), Format: format},
		}, in)
		// This VRT reads the first overview, and fails if there is none.
		overview := func(name string) *synthetic.Raster {
			return load(t, `<VRTDataset rasterXSize="260" rasterYSize="32"><VRTRasterBand dataType="Float32" band="1"><SimpleSource><SourceFilename>`+name+
				`</SourceFilename><OpenOptions><OOI key="OVERVIEW_LEVEL">0</OOI></OpenOptions><SourceBand>1</SourceBand></SimpleSource></VRTRasterBand></VRTDataset>`)
		}
		block := func(r *synthetic.Raster, i int) []float64 {
			values := r.Bands[0].Values[i/260*2*520+i%260*2:]
			return []float64{values[0], values[1], values[520], values[521]}
		}
		scores, classes := load(t, result.Raster), load(t, result.Classes.Raster)
		for i, got := range overview(result.Raster).Bands[0].Values {
			if want := stat.Mean(validOf(block(scores, i)), nil); math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-3 {
				t.Fatalf("%s: pixel %d of the overview is %v, want the mean %v", name, i, got, want)
			}
		}
		for i, got := range overview(result.Classes.Raster).Bands[0].Values {
			if !slices.Contains(block(classes, i), got) {
				t.Fatalf("%s: pixel %d of the classes' overview is %v, want one of %v", name, i, got, block(classes, i))
			}
		}
	}
}

func clusterInto(t *testing.T, in, out string, classes int) {
	t.Helper()
	must(pipeline.Cluster(t.Context(), pipeline.ClusterJob{
		Input: pipeline.Input{Files: []string{in}}, Clustering: pipeline.Clustering{Classes: classes}, Output: pipeline.Output{File: out},
		Settings: pipeline.Settings{Overwrite: true},
	}))(t)
}

func TestStyleGoesWithItsRasterUnlessAUserMadeIt(t *testing.T) {
	in, out := save(t, land(60, 50)), temp(t, "c.tif")
	style := func() string { return contents(t, filepath.Dir(out))["c.qml"] }
	for _, classes := range []int{3, 4} {
		if clusterInto(t, in, out, classes); strings.Count(style(), "<paletteEntry") != classes {
			t.Fatalf("for %d classes the style is %s", classes, style())
		}
	}
	components := pipeline.RotateJob{Output: pipeline.Output{File: out}, Settings: pipeline.Settings{Overwrite: true}}
	if rotate(t, components, in); style() != "" {
		t.Fatal("the style of the classes outlived them")
	}
	check(t, os.WriteFile(filepath.Join(filepath.Dir(out), "c.qml"), []byte("<qgis/>"), 0o666))
	clusterInto(t, in, out, 3)
	if rotate(t, components, in); style() != "<qgis/>" {
		t.Fatalf("the user's style became %q", style())
	}
}
