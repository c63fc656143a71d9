package pipeline_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	_ "image/jpeg"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"pcraster/cluster"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// These tests paint what each picture should show from the raster that the job wrote, stretched between gonum's
// quantiles or in the signatures' colours, and look for it in the preview and in every format of report.

// painting is the colour of each pixel of a raster, transparent where it has no value.
type painting struct {
	name      string
	size      image.Point
	colours   []color.NRGBA
	tolerance float64
}

// stretched paints one band grey, or three as red, green and blue, with that tail saturated at each end.
func stretched(name string, r *synthetic.Raster, tail float64, bands ...int) painting {
	p := painting{name, r.Size, make([]color.NRGBA, r.Size.X*r.Size.Y), 6}
	for channel := range 3 {
		values := r.Bands[bands[channel%len(bands)]].Values
		sorted := slices.Sorted(slices.Values(validOf(values)))
		lo, hi := stat.Quantile(tail, stat.Empirical, sorted, nil), stat.Quantile(1-tail, stat.Empirical, sorted, nil)
		for i, v := range values {
			if c := &p.colours[i]; !math.IsNaN(v) {
				*[]*uint8{&c.R, &c.G, &c.B}[channel] = uint8(255 * max(0, min(1, (v-lo)/(hi-lo))))
				c.A = 255
			}
		}
	}
	return p
}

func paintedClasses(t *testing.T, m *pipeline.ClassMap) painting {
	r := load(t, m.Raster)
	p := painting{"the class map", r.Size, make([]color.NRGBA, r.Size.X*r.Size.Y), 0}
	for _, class := range m.Signatures.Classes {
		if !slices.Contains(r.Bands[0].Values, float64(class.ID)) {
			t.Fatalf("%v has no pixel", class)
		}
		for i, v := range r.Bands[0].Values {
			if v == float64(class.ID) {
				p.colours[i] = color.NRGBA(class.Colour)
			}
		}
	}
	return p
}

// frame is where a picture lies in an image. A sheet of pixels is opaque, and shows nodata in a colour.
type frame struct {
	image.Image
	left, top, width, height float64
	isOpaque                 bool
}

func wholeOf(img image.Image) frame {
	return frame{Image: img, width: float64(img.Bounds().Dx()), height: float64(img.Bounds().Dy())}
}

// shows compares the frame with a painting at the centre of each of the painting's pixels.
func (f frame) shows(p painting) bool {
	for i, want := range p.colours {
		x := f.left + (float64(i%p.size.X)+0.5)*f.width/float64(p.size.X)
		y := f.top + (float64(i/p.size.X)+0.5)*f.height/float64(p.size.Y)
		got := color.NRGBAModel.Convert(f.At(int(x), int(y))).(color.NRGBA)
		off := func(a, b uint8) float64 { return math.Abs(float64(a) - float64(b)) }
		if want.A == 0 && f.isOpaque {
			continue
		}
		if got.A != want.A || max(off(got.R, want.R), off(got.G, want.G), off(got.B, want.B)) > p.tolerance {
			return false
		}
	}
	return true
}

var (
	embeddedImage = regexp.MustCompile(`data:image/\w+;base64,([^"]+)`)
	sheetHeight   = regexp.MustCompile(`viewBox="0 0 \S+ ([^"]+)"`)
	imageOnSheet  = regexp.MustCompile(`<image x="([^"]+)" y="([^"]+)" width="([^"]+)" height="([^"]+)"`)
)

func embeddedIn(t *testing.T, name string) (frames []frame) {
	for _, match := range embeddedImage.FindAllStringSubmatch(string(must(os.ReadFile(name))(t)), -1) {
		img, _, err := image.Decode(bytes.NewReader(must(base64.StdEncoding.DecodeString(html.UnescapeString(match[1])))(t)))
		if err == nil { // the page's icon is no raster
			frames = append(frames, wholeOf(img))
		}
	}
	return frames
}

// framesOnSheet finds the pictures of a PNG sheet where the SVG of the same sheet has them.
func framesOnSheet(t *testing.T, pngName, svgName string) (frames []frame) {
	const pixelsPerPoint = 1.5
	length := func(text string) float64 { return pixelsPerPoint * must(strconv.ParseFloat(text, 64))(t) }
	sheet, svg := picture(t, pngName), string(must(os.ReadFile(svgName))(t))
	bottom := length(sheetHeight.FindStringSubmatch(svg)[1])
	for _, m := range imageOnSheet.FindAllStringSubmatch(svg, -1) {
		frames = append(frames, frame{sheet, length(m[1]), bottom + length(m[2]), length(m[3]), length(m[4]), true})
	}
	return frames
}

func everyFormat(t *testing.T) pipeline.Reporting {
	return pipeline.Reporting{Files: []string{temp(t, "a.html"), temp(t, "a.svg"), temp(t, "a.png")}, Preview: temp(t, "preview.png")}
}

func wantShown(t *testing.T, where string, frames []frame, paintings ...painting) {
	t.Helper()
	for _, p := range paintings {
		if !slices.ContainsFunc(frames, func(f frame) bool { return f.shows(p) }) {
			t.Errorf("%s does not show %s", where, p.name)
		}
	}
}

// wantPictures looks for the first painting in the preview, and for all in each report.
func wantPictures(t *testing.T, reporting pipeline.Reporting, paintings ...painting) {
	t.Helper()
	wantShown(t, "the preview", []frame{wholeOf(picture(t, reporting.Preview))}, paintings[0])
	if files := reporting.Files; files != nil {
		wantShown(t, "the page", embeddedIn(t, files[0]), paintings...)
		wantShown(t, "the SVG sheet", embeddedIn(t, files[1]), paintings...)
		wantShown(t, "the PNG sheet", framesOnSheet(t, files[2], files[1]), paintings...)
	}
}

// smallLand has a corner of nodata, and pixels that stay squares on a sheet.
func smallLand(t *testing.T) pipeline.Input {
	return pipeline.Input{Files: []string{save(t, land(48, 36))}}
}

func TestPicturesOfComponents(t *testing.T) {
	in := smallLand(t)
	all := rotate(t, defaults, in.Files...)
	scores, keep := load(t, all.Raster), must(transform.ParsePick("4,2"))(t)
	want := []painting{stretched("the composite", scores, 0.02, 0, 1, 2), stretched("PC4", scores, 0.02, 3), stretched("PC2", scores, 0.02, 1)}
	t.Run("main job", func(t *testing.T) {
		job := pipeline.RotateJob{Rotation: pipeline.Rotation{Keep: keep}, Clustering: pipeline.Clustering{Classes: 4}, Reporting: everyFormat(t)}
		classes := paintedClasses(t, rotate(t, job, in.Files...).Classes)
		wantPictures(t, job.Reporting, append(want, classes)...)
	})
	t.Run("fit", func(t *testing.T) {
		job := pipeline.FitJob{Input: in, Rotation: pipeline.Rotation{Keep: keep}, Reporting: everyFormat(t)}
		must(pipeline.Fit(t.Context(), job))(t)
		wantPictures(t, job.Reporting, want...)
	})
	t.Run("apply", func(t *testing.T) {
		signatures := rotate(t, pipeline.RotateJob{Clustering: pipeline.Clustering{Classes: 4}}, in.Files...).Classes.SignatureFile
		job := pipeline.ApplyJob{Input: in, Stats: all.Stats, Signatures: signatures, Keep: keep, Reporting: everyFormat(t)}
		job.Output.File = temp(t, "out.tif")
		classes := paintedClasses(t, must(pipeline.Apply(t.Context(), job))(t).Classes)
		wantPictures(t, job.Reporting, append(want, classes)...)
	})
}

func TestPageShowsEveryComponentOfEveryMethod(t *testing.T) {
	file := save(t, synthetic.Correlated(48, 36, 12, pixel.Int16, 1))
	for _, job := range []pipeline.RotateJob{mnf, by(transform.ICA, transform.First(3)), correlation} {
		job.Reporting.Files = []string{temp(t, "a.html")}
		scores := load(t, rotate(t, job, file).Raster)
		frames := embeddedIn(t, job.Reporting.Files[0])
		for b, band := range scores.Bands {
			p := stretched(band.Description, scores, 0.02, b)
			if b >= 10 { // the small pictures have 15 greys
				p.tolerance = 20
			}
			wantShown(t, "the page", frames, p)
		}
	}
}

// Which way the labels reach the raster depends on the rule and on what else is asked for.
func TestPicturesOfClasses(t *testing.T) {
	in, reporting := smallLand(t), everyFormat(t)
	found := must(pipeline.Cluster(t.Context(), pipeline.ClusterJob{
		Input: in, Clustering: pipeline.Clustering{Classes: 4}, Output: pipeline.Output{File: temp(t, "c.tif")}, Reporting: reporting,
	}))(t)
	wantPictures(t, reporting, paintedClasses(t, found.ClassMap))
	for i, labelling := range []pipeline.Labelling{
		{Rule: cluster.Likelihood}, {Rule: cluster.Mahalanobis}, {Rule: cluster.Distance}, {Rule: cluster.Angle},
		{Reject: 0.2}, {Confidence: temp(t, "confidence.tif")}, {Probability: temp(t, "probability.tif")},
	} {
		t.Run(fmt.Sprint(i, labelling.Rule), func(t *testing.T) {
			job := pipeline.ClassifyJob{Signatures: found.SignatureFile, Input: in, Labelling: labelling, Reporting: everyFormat(t)}
			if job.Output.File = temp(t, "c.tif"); i > 0 { // all formats take the picture from one thumbnail
				job.Reporting.Files = nil
			}
			wantPictures(t, job.Reporting, paintedClasses(t, must(pipeline.Classify(t.Context(), job))(t).ClassMap))
		})
	}
}

func TestPicturesOfStretchesAndAnomalies(t *testing.T) {
	in := smallLand(t)
	own := rotate(t, defaults, in.Files...)
	first := stretched("PC1", load(t, own.Raster), 0.02, 0)
	out := func() pipeline.Output { return pipeline.Output{File: temp(t, "out.tif")} }

	anomaly := pipeline.AnomalyJob{Input: in, Output: out(), Reporting: everyFormat(t)}
	scores := load(t, must(pipeline.Anomaly(t.Context(), anomaly))(t).Raster)
	wantPictures(t, anomaly.Reporting, stretched("the scores", scores, 0.001, 0), first)

	stretch := pipeline.StretchJob{Input: in, Stats: own.Stats, Output: out(), Reporting: everyFormat(t)}
	bands := load(t, must(pipeline.Stretch(t.Context(), stretch))(t).Raster)
	wantPictures(t, stretch.Reporting, stretched("the stretched bands", bands, 0.02, 0, 1, 2), first)

	in.Bands = selection(t, "4,3,2")
	stretch = pipeline.StretchJob{Input: in, Output: out(), Reporting: everyFormat(t)}
	bands = load(t, must(pipeline.Stretch(t.Context(), stretch))(t).Raster)
	colours := painting{"the colours as written", bands.Size, make([]color.NRGBA, len(first.colours)), 0}
	for i, valid := range first.colours {
		if valid.A > 0 {
			colours.colours[i] = color.NRGBA{uint8(bands.Bands[0].Values[i]), uint8(bands.Bands[1].Values[i]), uint8(bands.Bands[2].Values[i]), 255}
		}
	}
	wantPictures(t, stretch.Reporting, colours)
}
