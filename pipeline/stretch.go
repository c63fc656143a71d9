package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"pcraster/bands"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/stats"
	"pcraster/transform"
)

// StretchJob is a decorrelation stretch of three or more bands.
type StretchJob struct {
	Input Input
	// Stats is a statistics file to read, so that scenes get the same colours; by default the input is fitted.
	Stats  string
	Matrix transform.Matrix
	Gaps   Gaps
	// Robust is that of a [Rotation]. A picture is then also clipped by the pixels that were kept.
	Robust   bool
	Sampling Sampling
	// Clip is the percentage of pixels that a picture saturates at each end of each band; by default 2.
	Clip bands.Optional
	// Output is a picture, red, green and blue in the order of the bands, if they are three and its Type is Uint8 or unset.
	// Otherwise it is by default Float32, in the bands' own units.
	Output Output
	// Reporting shows the stretched bands, and the components that were whitened.
	Reporting Reporting
	Settings
}

const defaultClip = 2

func (job StretchJob) clip() float64 {
	if job.Clip.Set {
		return job.Clip.Value
	}
	return defaultClip
}

// tailSample returns the pixels that put 300 in each clipped tail, whose share is then right to about 6% of itself.
func tailSample(clip float64) int {
	const inTail, least, most = 300, 15_000, 50_000
	return int(min(max(inTail*100/clip, least), most))
}

func (job StretchJob) background() background {
	rotation := Rotation{Matrix: job.Matrix, Gaps: job.Gaps, Robust: job.Robust}
	return background{stats: job.Stats, input: job.Input, rotation: rotation, sampling: job.Sampling}
}

// Normalise is as [RotateJob.Normalise].
func (job *StretchJob) Normalise() error {
	if clip := job.Clip.Value; !(clip >= 0 && clip < 50) {
		return OptionError("--clip must be a percentage from 0 to below 50")
	}
	return cmp.Or(normalise("--matrix", &job.Matrix, transform.Matrices), normaliseGaps(&job.Gaps),
		job.background().check(), job.Reporting.Check())
}

// Precheck is as [RotateJob.Precheck].
func (job StretchJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	model, count, err := job.background().precheck(ctx)
	if err != nil {
		return err
	}
	if model == nil { // a fit may drop any, and three allow the most
		count = min(count, 3)
	}
	isPicture, err := job.makesPicture(count)
	if err != nil || isPicture { // it is laid out as colours, and only if three bands prove usable
		return err
	}
	return job.Output.precheck(ctx, 0)
}

// Stretch writes the bands with their correlation removed.
func Stretch(ctx context.Context, job StretchJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	setup := job.setup(job.Input, job.Output.File, job.Stats)
	return scene.Do(setup, func(sc *scene.Scene) (*Result, error) { return job.on(ctx, sc) })
}

func (job StretchJob) on(ctx context.Context, sc *scene.Scene) (*Result, error) {
	b := job.background()
	model, err := b.selectStack(ctx, sc)
	if err != nil {
		return nil, err
	}
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	presumed := sc.Stack.Bands()
	if len(presumed) < 3 { // unless a band that is tagged alpha proves to be data
		presumed = sc.Stack.Candidates()
	}
	p, _, err := job.describe(sc, presumed)
	if err != nil {
		return nil, err
	}
	target := sc.ClaimRaster(ctx, scene.Output(job.Output), p.Spec, len(presumed))

	model, sample, err := b.fit(ctx, sc, model, tailSample(job.clip()))
	if err != nil {
		return nil, err
	}
	p, isPicture, err := job.describe(sc, model.Used())
	if err != nil {
		return nil, err
	}
	stretch, err := model.Decorrelation(ctx, model.Matrix, sc.Workers())
	if err != nil {
		return nil, err
	}
	p.Values = stretch.FromStored(bands.Scaling(model.Used(), model.Raw))
	if isPicture {
		p.First, p.Values = display(sc, p.Values, job.clip(), model, sample), transform.Identity(3)
	}
	product := report.Product{Title: "Decorrelation stretch", IsColours: isPicture}
	sc.AddRaster(ctx, target, p, reporter.ProductSink(product, p.Spec))
	return b.write(ctx, sc, reporter, &Result{Model: model, Raster: job.Output.File})
}

// makesPicture reports whether the stretch of so many bands is a picture, and refuses what they rule out.
func (job StretchJob) makesPicture(bands int) (bool, error) {
	switch {
	case bands < 3:
		return false, fmt.Errorf("a decorrelation stretch needs three or more bands, and there are %d", bands)
	case bands == 3 && (job.Output.Type == 0 || job.Output.Type == pixel.Uint8):
		return true, nil
	case job.Clip.Set && bands == 3:
		return false, fmt.Errorf("--clip applies only to a picture of three uint8 bands, and --type is %v", job.Output.Type)
	case job.Clip.Set:
		return false, fmt.Errorf("--clip applies only to a picture of three uint8 bands, and this is %d of %v",
			bands, cmp.Or(job.Output.Type, pixel.Float32))
	}
	return false, nil
}

// describe returns the raster for those bands, as yet without its values.
func (job StretchJob) describe(sc *scene.Scene, used []bands.Band) (p scene.Mapping, isPicture bool, err error) {
	p = sc.NewMapping(job.Output.Type, len(used))
	if isPicture, err = job.makesPicture(len(used)); err != nil {
		return p, false, err
	}
	if isPicture { // all 256 values are colours, so a mask marks what is invalid
		p.Spec.Type, p.Spec.NoData, p.FitToType = pixel.Uint8, bands.Optional{}, false
	}
	for i, b := range used {
		out := &p.Spec.Bands[i]
		out.Name = b.Label()
		if isPicture {
			out.Colour = []string{"red", "green", "blue"}[i]
		} else {
			out.Wavelength, out.FWHM, out.WavelengthUnit, out.Unit = b.Wavelength, b.FWHM, b.WavelengthUnit, b.Unit
		}
	}
	return p, isPicture, nil
}

// display clips at the sample's percentiles or, where statistics are saved and there is none, at a normal distribution's.
func display(
	sc *scene.Scene, stretch transform.Affine, clip float64, model *transform.Model, sample []*pixel.Chunk,
) transform.Display {
	var lo, hi []float64
	if sample != nil {
		pixels := "the pixels"
		if model.Robust != nil {
			sample, pixels = model.Robust.Rule.Kept(sample), "the pixels that were not set aside"
		}
		lo, hi = stats.Tails(pixel.Map(stretch, sample), clip)
		sc.Notes.Add("clipped", "%g%% of %s are clipped at each end of each band", clip, pixels)
		return transform.NewDisplay(stretch, lo, hi)
	}
	deviations := -distuv.UnitNormal.Quantile(max(clip/100, 0.5/float64(model.Population)))
	for b, variance := range model.Variances() {
		reach := deviations * math.Sqrt(variance)
		lo, hi = append(lo, model.Mean[b]-reach), append(hi, model.Mean[b]+reach)
	}
	sc.Notes.Add("clipped", "each band is clipped at %.3g standard deviations of the saved statistics, "+
		"whatever this scene holds", deviations)
	return transform.NewDisplay(stretch, lo, hi)
}
