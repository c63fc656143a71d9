package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"pcraster/bands"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/stats"
	"pcraster/transform"
)

// StretchJob is a decorrelation stretch of three or more bands.
type StretchJob struct {
	Input Input
	// Stats is a statistics file to read, so that scenes get the same colours; by default the input is fitted.
	Stats    string
	Matrix   transform.Matrix
	Gaps     Gaps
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

func (job StretchJob) background() *background {
	return &background{stats: job.Stats, input: job.Input, rotation: Rotation{Matrix: job.Matrix, Gaps: job.Gaps}, sampling: job.Sampling}
}

// Normalise is as [RotateJob.Normalise].
func (job *StretchJob) Normalise() error {
	if clip := job.Clip.Value; !(clip >= 0 && clip < 50) {
		return OptionError("--clip must be a percentage from 0 to below 50")
	}
	return cmp.Or(normalise("--matrix", &job.Matrix, transform.Matrices), normaliseGaps(&job.Gaps),
		job.background().check(), job.Reporting.Check())
}

// Stretch writes the bands with their correlation removed.
func Stretch(ctx context.Context, job StretchJob) (*Result, error) {
	return untilSettled(ctx, job.Settings, job.attempt)
}

func (job StretchJob) attempt(ctx context.Context, settings Settings) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	r, err := start(settings, job.Input, job.Output.File, job.Stats)
	if err != nil {
		return nil, err
	}
	defer r.close()
	b := job.background()
	if err = r.selectBackground(ctx, b, job.Reporting); err != nil {
		return nil, err
	}
	presumed := r.stack.Bands()
	if len(presumed) < 3 { // unless a band that is tagged alpha proves to be data
		presumed = r.stack.Candidates()
	}
	spec, _, err := r.stretchSpec(job, presumed)
	if err != nil {
		return nil, err
	}
	target, err := r.claimRaster(ctx, job.Output, spec, len(spec.Bands))
	if err != nil {
		return nil, err
	}
	model, sample, err := r.backgroundModel(ctx, b, tailSample(job.clip()))
	if err != nil {
		return nil, err
	}
	spec, isPicture, err := r.stretchSpec(job, model.Used())
	if err != nil {
		return nil, err
	}
	stretch, err := model.Decorrelation(ctx, model.Matrix, job.workers())
	if err != nil {
		return nil, err
	}
	stretch = stretch.FromStored(bands.Scaling(model.Used(), model.Raw))
	p := rasterPlan{spec: spec, values: stretch, fitToType: !spec.Type.IsFloat()}
	if isPicture {
		p = rasterPlan{spec: spec, first: r.display(stretch, job.clip(), model, sample), values: transform.Identity(3)}
	}
	r.reporter.product = &report.Product{Title: "Decorrelation stretch", IsColours: isPicture}
	if err = r.addRaster(ctx, target, p); err != nil {
		return nil, err
	}
	return r.finishBackground(ctx, b, &Result{Model: model, Raster: job.Output.File})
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
		return false, fmt.Errorf("--clip applies only to a picture of three uint8 bands, and this is %d of %v", bands, cmp.Or(job.Output.Type, pixel.Float32))
	}
	return false, nil
}

func (r *run) stretchSpec(job StretchJob, used []bands.Band) (spec output.Spec, isPicture bool, err error) {
	spec = r.componentSpec(job.Output, len(used))
	if isPicture, err = job.makesPicture(len(used)); err != nil {
		return spec, false, err
	}
	if isPicture { // all 256 values are colours, so a mask marks what is invalid
		spec.Type, spec.NoData = pixel.Uint8, bands.Optional{}
	}
	for i, b := range used {
		out := &spec.Bands[i]
		if out.Name = b.Label(); isPicture {
			out.Colour = []string{"red", "green", "blue"}[i]
		} else {
			out.Wavelength, out.FWHM, out.WavelengthUnit, out.Unit = b.Wavelength, b.FWHM, b.WavelengthUnit, b.Unit
		}
	}
	return spec, isPicture, nil
}

// display clips at the sample's percentiles or, where statistics are saved and there is none, at a normal distribution's.
func (r *run) display(stretch transform.Affine, clip float64, model *transform.Model, sample []*pixel.Chunk) transform.Display {
	var lo, hi []float64
	if sample != nil {
		lo, hi = stats.Tails(pixel.Map(stretch, sample), clip)
		r.note("clipped", "%g%% of the pixels are clipped at each end of each band", clip)
		return transform.NewDisplay(stretch, lo, hi)
	}
	deviations := -distuv.UnitNormal.Quantile(max(clip/100, 0.5/float64(model.Population)))
	for b, variance := range model.Variances() {
		reach := deviations * math.Sqrt(variance)
		lo, hi = append(lo, model.Mean[b]-reach), append(hi, model.Mean[b]+reach)
	}
	r.note("clipped", "each band is clipped at %.3g standard deviations of the saved statistics, whatever this scene holds", deviations)
	return transform.NewDisplay(stretch, lo, hi)
}
