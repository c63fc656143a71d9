package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/internal/choice"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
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

func (job AnomalyJob) background() background {
	return background{stats: job.Stats, input: job.Input, rotation: job.Rotation, sampling: job.Sampling}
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

// Precheck is as [RotateJob.Precheck].
func (job AnomalyJob) Precheck(ctx context.Context) error {
	spectrum, err := job.readTarget(ctx)
	if err != nil {
		return err
	}
	model, _, err := job.background().precheck(ctx)
	switch {
	case err != nil || model == nil:
	case job.Score == Residual:
		_, err = residualComponents(model, job.Rotation.Keep)
	case job.Target != "" && len(spectrum.Values) < len(model.Bands): // a longer one may be for all of a scene's bands
		_, err = targetValues(job.Target, spectrum, model.Used(), model.StackSize)
	}
	if err != nil {
		return err
	}
	return job.Output.precheck(ctx, 1)
}

// readTarget normalises the job, and reads the spectrum of its target if it has one.
func (job *AnomalyJob) readTarget(ctx context.Context) (bands.Spectrum, error) {
	if err := job.Normalise(); err != nil || job.Target == "" {
		return bands.Spectrum{}, err
	}
	return saved.Read(ctx, "target spectrum", job.Target, bands.ReadSpectrum)
}

// Anomaly writes a raster of one score for each pixel. The result's Components are those of the Residual.
func Anomaly(ctx context.Context, job AnomalyJob) (*Result, error) {
	spectrum, err := job.readTarget(ctx)
	if err != nil {
		return nil, err
	}
	setup := job.setup(job.Input, job.Output.File, job.Stats, job.Target)
	return scene.Do(setup, func(sc *scene.Scene) (*Result, error) { return job.on(ctx, sc, spectrum) })
}

func (job AnomalyJob) on(ctx context.Context, sc *scene.Scene, spectrum bands.Spectrum) (*Result, error) {
	b := job.background()
	model, err := b.selectStack(ctx, sc)
	if err != nil {
		return nil, err
	}
	reporter, err := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	if err != nil {
		return nil, err
	}
	// The scan may yet drop a band, but no spectrum is longer than the stack.
	if len(spectrum.Values) > len(sc.Inputs.Bands) {
		_, err = targetValues(job.Target, spectrum, sc.Stack.Bands(), len(sc.Inputs.Bands))
		return nil, err
	}
	p := sc.NewMapping(job.Output.Type, 1)
	target, err := sc.ClaimRaster(ctx, scene.Output(job.Output), p.Spec, 1)
	if err != nil {
		return nil, err
	}

	if model == nil {
		if model, _, err = b.fit(ctx, sc, 0); err != nil {
			return nil, err
		}
	}
	result := &Result{Model: model, Raster: job.Output.File}
	if job.Score == Residual {
		if result.Components, err = residualComponents(model, job.Rotation.Keep); err != nil {
			return nil, err
		}
	} else { // no other score depends on the bands' units
		sc.Notes = slices.DeleteFunc(slices.Clone(sc.Notes), func(n note.Note) bool { return n.Kind == transform.NoteUnits })
	}
	product := report.Product{Title: "Anomalies"}
	if job.Target != "" {
		product.Title, p.Spec.Bands[0].Name = "Target scores", "Matched filter"
		p.Values, err = job.matchedFilter(ctx, sc, spectrum, model)
	} else {
		p.Values = transform.Identity(1)
		p.Spec.Bands[0].Name, p.First, err = distance(ctx, sc, model, result.Components)
	}
	if err != nil {
		return nil, err
	}
	if err = sc.AddRaster(ctx, target, p, reporter.ProductSinks(product, p.Spec)...); err != nil {
		return nil, err
	}
	return b.write(ctx, sc, reporter, result)
}

// distance returns the name of a score, and the map to it from stored values:
// the residual after those components or, with none, RX.
func distance(ctx context.Context, sc *scene.Scene, model *transform.Model, kept []int) (string, pixel.Op, error) {
	var name string
	var err error
	var distance transform.Distance
	if kept == nil {
		name = "RX"
		distance, err = model.RX(ctx, sc.Workers())
	} else {
		name = "Residual after " + bands.FormatNumbers(kept)
		distance, err = model.Residual(ctx, kept, sc.Workers())
	}
	if err != nil {
		return "", nil, err
	}
	return name, distance.FromStored(sc.Scaling()), nil
}

// residualComponents are those asked for, or else those that the fit kept.
func residualComponents(model *transform.Model, keep transform.Keep) (numbers []int, err error) {
	numbers = model.Components
	if !keep.IsZero() {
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
func (job AnomalyJob) matchedFilter(
	ctx context.Context, sc *scene.Scene, spectrum bands.Spectrum, model *transform.Model,
) (transform.Affine, error) {
	values, err := targetValues(job.Target, spectrum, sc.Stack.Bands(), len(sc.Inputs.Bands))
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
		sc.Notes.Warn("target", "the target lies outside the background's range in %d of %d bands; "+
			"it must be in the bands' units, after scale and offset", outside, len(values))
	}
	filter, err := model.MatchedFilter(ctx, values, job.Rotation.Uncentered, job.workers())
	if err != nil {
		return filter, err
	}
	return filter.FromStored(sc.Scaling()), nil
}
