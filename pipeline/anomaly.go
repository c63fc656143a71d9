package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pcraster/bands"
	"pcraster/internal/choice"
	"pcraster/internal/saved"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/transform"
)

// Score is a measure of how unusual a pixel is.
type Score string

// The scores. The zero value means RX.
const (
	RX       Score = "rx"       // the squared Mahalanobis distance from the mean
	Residual Score = "residual" // the RMS error of the reconstruction from the kept components
)

// Scores are the values of a Score.
var Scores = choice.List[Score]{RX, Residual}

// AnomalyJob scores each pixel against a background.
type AnomalyJob struct {
	Input Input
	// Stats is a statistics file to read the background from; by default it is the input's own.
	Stats string
	Score Score
	// Target is a file with a spectrum, after scale and offset. Its matched filter is then the score.
	Target string
	// Rotation gives the components of the Residual. Gaps applies to every score, and Uncentered to a Target.
	Rotation Rotation
	Sampling Sampling
	Output   Output
	// Reporting shows the scores, and the background's components.
	Reporting Reporting
	Settings
}

func (job AnomalyJob) background() *background {
	return &background{stats: job.Stats, input: job.Input, rotation: job.Rotation, sampling: job.Sampling}
}

// Normalise is as [RotateJob.Normalise].
func (job *AnomalyJob) Normalise() error {
	if err := normalise("--score", &job.Score, Scores); err != nil {
		return err
	}
	switch r := job.Rotation; {
	case job.Target != "" && job.Score != "":
		return OptionError("give --score or --target, not both")
	case job.Target == "" && r.Uncentered:
		return OptionError("--uncentered applies only with --target")
	case job.Score != Residual && (!r.Keep.IsZero() || r.Method != "" || r.Matrix != ""):
		return OptionError("--components, --pick, --method and --matrix apply only with --score residual")
	case job.Score == Residual && r.Keep.IsZero() && job.Stats == "":
		return OptionError("--score residual needs --components or --pick: all components together leave no error")
	}
	return cmp.Or(job.background().check(), job.Rotation.normalise(), job.Reporting.Check())
}

// readTarget normalises the job, and reads the spectrum of its target if it has one.
func (job *AnomalyJob) readTarget() (bands.Spectrum, error) {
	if err := job.Normalise(); err != nil || job.Target == "" {
		return bands.Spectrum{}, err
	}
	return saved.Read("target spectrum", job.Target, bands.ReadSpectrum)
}

// Anomaly writes a raster of one score for each pixel. The result's Components are those of the Residual.
func Anomaly(ctx context.Context, job AnomalyJob) (*Result, error) {
	return untilSettled(ctx, job.Settings, job.attempt)
}

func (job AnomalyJob) attempt(ctx context.Context, settings Settings) (*Result, error) {
	spectrum, err := job.readTarget()
	if err != nil {
		return nil, err
	}
	r, err := start(settings, job.Input, job.Output.File, job.Stats, job.Target)
	if err != nil {
		return nil, err
	}
	defer r.close()
	b := job.background()
	if err = r.selectBackground(ctx, b, job.Reporting); err != nil {
		return nil, err
	}
	// The scan may yet drop a band, but no spectrum is longer than the stack.
	if len(spectrum.Values) > len(r.inputs.Bands) {
		_, err = targetValues(job.Target, spectrum, r.stack.Bands(), len(r.inputs.Bands))
		return nil, err
	}
	spec := r.componentSpec(job.Output, 1)
	target, err := r.claimRaster(ctx, job.Output, spec, 1)
	if err != nil {
		return nil, err
	}
	model, _, err := r.backgroundModel(ctx, b, 0)
	if err != nil {
		return nil, err
	}

	result := &Result{Model: model, Raster: job.Output.File}
	if job.Score == Residual {
		if result.Components, err = residualComponents(model, job.Rotation.Keep); err != nil {
			return nil, err
		}
	}
	plan := rasterPlan{spec: spec, values: transform.Identity(1), fitToType: !spec.Type.IsFloat()}
	if job.Target != "" {
		r.reporter.product, spec.Bands[0].Name = &report.Product{Title: "Target scores"}, "Matched filter"
		plan.values, err = r.matchedFilter(ctx, job, spectrum, model)
	} else {
		r.reporter.product = &report.Product{Title: "Anomalies"}
		spec.Bands[0].Name, plan.first, err = r.distance(ctx, model, result.Components)
	}
	if err == nil {
		err = r.addRaster(ctx, target, plan)
	}
	if err != nil {
		return nil, err
	}
	if job.Score != Residual { // no other score depends on the bands' units
		r.withoutNotes(noteUnits)
	}
	return r.finishBackground(ctx, b, result)
}

// distance returns the name of a score, and the map to it from stored values: the residual after those components or, with none, RX.
func (r *run) distance(ctx context.Context, model *transform.Model, components []int) (name string, score pixel.Op, err error) {
	var distance transform.Distance
	if components == nil {
		name = "RX"
		distance, err = model.RX(ctx, r.settings.workers())
	} else {
		name = "Residual after " + bands.FormatNumbers(components)
		distance, err = model.Residual(ctx, components, r.settings.workers())
	}
	if err != nil {
		return "", nil, err
	}
	return name, distance.FromStored(r.scaling()), nil
}

// residualComponents are those asked for, or else those that the fit kept.
func residualComponents(model *transform.Model, keep transform.Keep) (numbers []int, err error) {
	if numbers = model.Components; !keep.IsZero() {
		numbers, err = model.Choose(keep)
	}
	switch {
	case err != nil:
	case len(numbers) == 0:
		err = errors.New("the statistics do not say which components were kept; give --components")
	case len(numbers) == len(model.Bands):
		err = fmt.Errorf("all %d components together leave no error; keep fewer with --components", len(numbers))
	}
	return numbers, err
}

// targetValues returns the value for each used band of a stack, of the spectrum from the named file.
func targetValues(name string, spectrum bands.Spectrum, used []bands.Band, stackSize int) ([]float64, error) {
	values, err := spectrum.For(used, stackSize)
	if err != nil {
		err = fmt.Errorf("the target spectrum in %s does not fit the input: %w", name, err)
	}
	return values, err
}

// matchedFilter returns the map from stored values to the target's score.
func (r *run) matchedFilter(ctx context.Context, job AnomalyJob, spectrum bands.Spectrum, model *transform.Model) (transform.Affine, error) {
	values, err := targetValues(job.Target, spectrum, r.stack.Bands(), len(r.inputs.Bands))
	if err != nil {
		return transform.Affine{}, err
	}
	outside := 0
	for i, b := range model.Bands {
		if values[i] < b.Minimum || values[i] > b.Maximum {
			outside++
		}
	}
	if 2*outside > len(values) {
		r.warn("target", "the target lies outside the background's range in %d of %d bands; it must be in the bands' units, after scale and offset", outside, len(values))
	}
	filter, err := model.MatchedFilter(ctx, values, job.Rotation.Uncentered, job.workers())
	if err != nil {
		return filter, err
	}
	return filter.FromStored(r.scaling()), nil
}
