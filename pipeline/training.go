package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"pcraster/accuracy"
	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/fit"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/match"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// CreateSignaturesJob measures classes that the user has marked.
type CreateSignaturesJob struct {
	Input Input
	// Training is polygons or points in any CRS, or a class raster on any grid in which 0 and nodata are unlabelled.
	Training string
	// Field is the features' attribute that holds the class: a number, or a name. Names take the ids that
	// another attribute pairs them with, or else the numbers that are left, in alphabetical order.
	Field string
	// Gaps are dropped by default. If they are filled, the signatures keep the model for [Classify].
	Gaps Gaps
	// File is the signature file to write: ArcGIS's format if it ends in .gsg, else JSON.
	File string
	Settings

	// Model is by default Gaussian: the means and covariances alone.
	Model cluster.ModelKind
	// Holdout is the share of each class's features or patches that is kept out of training, to test the result.
	Holdout float64
	// Sampling bounds the pixels that an SVM or a forest learns from: by default 50,000, or as many as fit in 24 MiB.
	// Its seed also draws the holdout and the trees.
	Sampling Sampling
}

// Holdout is how signatures fared on the part of the reference that was kept out of training.
type Holdout struct {
	// Held of so many Units were kept out, which are "features" or "patches", as Unit says.
	Unit        string
	Held, Units int
	// Matrix counts their pixels, in the order of the signatures' classes.
	Matrix accuracy.Matrix
}

// Normalise is as [RotateJob.Normalise].
func (job *CreateSignaturesJob) Normalise() error {
	if err := cmp.Or(normaliseGaps(&job.Gaps), normalise("--model", &job.Model, cluster.ModelKinds)); err != nil {
		return err
	}
	switch {
	case !(job.Holdout >= 0 && job.Holdout < 1):
		return OptionError("--holdout must be a share from 0 to below 1")
	case job.hasModel() && saved.IsGSG(job.File):
		return OptionError(fmt.Sprintf("a .gsg file cannot hold --model %s; write a .json file", job.Model))
	case !job.hasModel() && job.Sampling.Size != 0:
		return OptionError("--sample applies only to --model svm and forest; means and covariances take every pixel")
	}
	return nil
}

func (job CreateSignaturesJob) hasModel() bool {
	return job.Model != "" && job.Model != cluster.Gaussian
}

// CreateSignatures finds the mean and covariance of each class's valid pixels, and trains the model, if there is one.
func CreateSignatures(ctx context.Context, job CreateSignaturesJob) (*SignatureResult, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	return scene.Do(job.setup(job.Input, job.File), func(sc *scene.Scene) (*SignatureResult, error) {
		t := &training{CreateSignaturesJob: job, scene: sc}
		return t.run(ctx)
	})
}

// training is a [CreateSignaturesJob] at work on its scene.
type training struct {
	CreateSignaturesJob
	scene   *scene.Scene
	labels  raster.PlaneLabels
	byClass *stats.ByClass
	holdout *label.Holdout // or nil
	trainer *label.Trainer // or nil
}

func (t *training) run(ctx context.Context) (*SignatureResult, error) {
	sc, result := t.scene, &SignatureResult{File: t.File}
	if err := t.selectStack(); err != nil {
		return nil, err
	}
	save, err := saved.ClaimSignatures(sc.Outputs, t.File)
	sc.Refuse(err)
	s, err := t.measure(ctx)
	if err == nil && t.trainer != nil {
		err = t.trainer.Train(ctx, sc, s)
	}
	if err != nil {
		return nil, err
	}
	if t.holdout != nil {
		test, err := t.holdout.Test(ctx, s)
		if err != nil {
			return nil, err
		}
		result.Holdout = (*Holdout)(test)
	}
	s.Notes = append(sc.Notes, label.SingularNotes(s)...)
	notes, err := save(s)
	if err == nil {
		err = sc.Outputs.Commit(ctx)
	}
	if err != nil {
		return nil, err
	}
	result.Signatures, result.Notes = s, append(s.Notes, notes...)
	return result, nil
}

// selectStack opens the reference beside the bands, and declares what the scans will need.
func (t *training) selectStack() error {
	sc := t.scene
	labels, err := sc.AddLabels(raster.Overlay{File: t.Training, Attribute: t.Field})
	if err != nil {
		return err
	}
	t.labels = labels
	if err := label.CheckIDs(t.labels.Values, t.Training); err != nil {
		return err
	}
	if t.Holdout > 0 {
		t.holdout = label.NewHoldout(sc, t.labels)
	}
	if err := sc.SelectChosen(raster.Selection{EveryWindow: t.holdout != nil && !t.labels.IsVector}); err != nil {
		return err
	}
	if t.holdout != nil {
		sc.Declare(t.holdout.Needs())
	}
	if t.hasModel() {
		pixels := fit.Sampling(t.Sampling).Pixels(sc.Stack, cluster.DefaultSample)
		t.trainer = &label.Trainer{Kind: t.Model, Pixels: pixels, Seed: t.Sampling.Seed}
		sc.Declare(t.trainer.Needs(len(sc.Stack.Candidates())))
	}
	return nil
}

func (t *training) newSink() pixel.Sink {
	t.byClass = stats.NewByClass(t.scene.Stack.Types(), cluster.MaxClasses)
	if t.trainer == nil {
		return t.byClass
	}
	return pixel.Tee{t.trainer.NewSink(), t.byClass}
}

// measure scans the training pixels, and returns their signatures.
func (t *training) measure(ctx context.Context) (*cluster.Signatures, error) {
	sc, stage, first := t.scene, "Statistics", t.newSink
	if t.holdout != nil {
		stage, first = "Reference", t.holdout.NewSurvey
	}
	filling, err := scanForClasses(ctx, sc, t.Gaps, t.Sampling.Seed, stage, first)
	if err != nil {
		return nil, fill.Suggest(sc, err, t.Gaps)
	}
	if t.holdout != nil {
		if err = t.holdout.Train(ctx, t.Training, t.Holdout, t.Sampling.Seed, t.newSink()); err != nil {
			return nil, err
		}
	}
	s := match.Describe(sc)
	if s.Rotation == nil { // signatures of components keep their rotation's
		s.Gaps = filling
	}
	if s.Classes, err = label.Trained(sc, t.byClass, t.labels, t.Training); err != nil {
		return nil, err
	}
	if err = s.Check(); err != nil {
		return nil, fmt.Errorf("cannot make signatures from %s: %w", t.Training, err)
	}
	return s, nil
}
