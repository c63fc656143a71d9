package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/internal/choice"
	"pcraster/note"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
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
	// OtherTargets are more such files, with or without Target. Each adds a band.
	OtherTargets []string
	// Rotation gives the components of the Residual, and any that a Target is sought in.
	// Gaps and Robust apply to every score, and Uncentered to a Target.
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
	hasTargets := len(job.targetFiles()) > 0
	switch r := job.Rotation; {
	case hasTargets && job.Score != "":
		return OptionError("give --score or --target, not both")
	case !hasTargets && r.Uncentered:
		return OptionError("--uncentered applies only with --target")
	case job.Score != Residual && !hasTargets && (!r.Keep.IsZero() || r.Method != "" || r.Matrix != ""):
		return OptionError("--components, --pick, --method and --matrix apply only with --score residual or --target")
	case hasTargets && r.Keep.IsZero() && (r.Method != "" || r.Matrix != ""):
		return OptionError("with --target, --method and --matrix apply only with --components or --pick")
	case job.Score == Residual && r.Keep.IsZero() && job.Stats == "":
		return OptionError("--score residual needs --components or --pick: all components together leave no error")
	}
	if err := cmp.Or(job.background().check(), job.Rotation.normalise(), job.Reporting.Check()); err != nil {
		return err
	}
	if err := job.Rotation.Method.Refuse("anomaly"); err != nil {
		return OptionError(err.Error())
	}
	return nil
}

// Precheck is as [RotateJob.Precheck].
func (job AnomalyJob) Precheck(ctx context.Context) error {
	targets, err := job.readTargets(ctx)
	if err != nil {
		return err
	}
	model, _, err := job.background().precheck(ctx)
	if err == nil && model != nil {
		_, err = job.components(model)
	}
	for _, t := range targets {
		if err == nil && model != nil && len(t.Values) < len(model.Bands) { // a longer one may be for all of a scene's bands
			_, err = t.valuesFor(model.Used(), model.StackSize)
		}
	}
	if err != nil {
		return err
	}
	return job.Output.precheck(ctx, max(1, len(targets)))
}

// Anomaly writes a raster of one score for each pixel, or one for each target.
// The result's Components are those that the scores go by, if not by all bands.
func Anomaly(ctx context.Context, job AnomalyJob) (*Result, error) {
	targets, err := job.readTargets(ctx)
	if err != nil {
		return nil, err
	}
	setup := job.setup(job.Input, job.Output.File, append(job.targetFiles(), job.Stats)...)
	return scene.Do(setup, func(sc *scene.Scene) (*Result, error) { return job.on(ctx, sc, targets) })
}

func (job AnomalyJob) on(ctx context.Context, sc *scene.Scene, targets []target) (*Result, error) {
	b := job.background()
	model, err := b.selectStack(ctx, sc)
	if err != nil {
		return nil, err
	}
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	for _, t := range targets {
		if len(t.Values) > len(sc.Inputs.Bands) { // the scan may yet drop a band, but no spectrum is longer than the stack
			_, err = t.valuesFor(sc.Stack.Bands(), len(sc.Inputs.Bands))
			return nil, err
		}
	}
	p := sc.NewMapping(job.Output.Type, max(1, len(targets)))
	raster := sc.ClaimRaster(ctx, scene.Output(job.Output), p.Spec, len(p.Spec.Bands))

	if model, _, err = b.fit(ctx, sc, model, 0); err != nil {
		return nil, err
	}
	result := &Result{Model: model, Raster: job.Output.File}
	if result.Components, err = job.components(model); err != nil {
		return nil, err
	}
	if result.Components == nil { // no other score depends on the bands' units
		sc.Notes = slices.DeleteFunc(slices.Clone(sc.Notes), func(n note.Note) bool { return n.Kind == transform.NoteUnits })
	}
	product := report.Product{Title: "Anomalies"}
	if targets != nil {
		for i, name := range bandNames(targets) {
			p.Spec.Bands[i].Name = name
		}
		product.Title = "Target scores"
		p.Values, err = job.matchedFilters(ctx, sc, targets, model, result.Components)
	} else {
		var score transform.Distance
		p.Spec.Bands[0].Name, score, err = distance(ctx, model, result.Components, sc.Workers())
		p.SetValues(score.FromStored(sc.Scaling()))
	}
	if err != nil {
		return nil, err
	}
	sc.AddRaster(ctx, raster, p, reporter.ProductSink(product, p.Spec))
	return b.write(ctx, sc, reporter, result)
}

// distance returns the name of a score, and its measure: the residual after those components or, with none, RX.
func distance(ctx context.Context, model *transform.Model, kept []int, threads int) (string, transform.Distance, error) {
	if kept == nil {
		rx, err := model.RX(ctx, threads)
		return "RX", rx, err
	}
	residual, err := model.Residual(ctx, kept, threads)
	return "Residual after " + bands.FormatNumbers(kept), residual, err
}

// components returns those that the score goes by, or nil if it takes all bands.
// A residual is by default that of the components which the fit kept.
func (job AnomalyJob) components(model *transform.Model) (numbers []int, err error) {
	keep := job.Rotation.Keep
	if job.Score != Residual && keep.IsZero() {
		return nil, nil
	}
	if err = model.Method.Refuse("anomaly"); err != nil {
		return nil, err
	}
	numbers = model.Components
	if !keep.IsZero() {
		numbers, err = model.Choose(keep)
	}
	switch {
	case err != nil || job.Score != Residual:
	case len(numbers) == 0:
		err = errors.New("the statistics do not say which components were kept; give --components")
	case len(numbers) == len(model.Bands):
		err = fmt.Errorf("all %d components together leave no error; keep fewer with --components", len(numbers))
	}
	return numbers, err
}
