package label

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pcraster/accuracy"
	"pcraster/cluster"
	"pcraster/cluster/holdout"
	"pcraster/note"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Test is pipeline.Holdout.
type Test struct {
	Unit        string
	Held, Units int
	Matrix      accuracy.Matrix
}

// Holdout keeps part of the reference, which is a scene's first extra plane, out of training.
type Holdout struct {
	scene    *scene.Scene
	isVector bool
	survey   holdout.Survey
	split    *holdout.Split
}

// NewHoldout must come before the stack is selected, with EveryWindow if the reference is a raster.
func NewHoldout(sc *scene.Scene, labels raster.PlaneLabels) *Holdout {
	if labels.IsVector {
		sc.Inputs.AddFeatureNumbers(0)
	}
	return &Holdout{scene: sc, isVector: labels.IsVector}
}

// Needs are those of the survey and the two scans after it.
func (h *Holdout) Needs() raster.Needs {
	if h.isVector {
		return raster.Needs{Rescans: true}
	}
	return raster.Needs{Rescans: true, Held: holdout.PatchesMemory}
}

// NewSurvey returns the sink of the first scan.
func (h *Holdout) NewSurvey() pixel.Sink {
	if h.survey = holdout.NewPatches(); h.isVector {
		h.survey = holdout.NewFeatures(1)
	}
	return h.survey
}

// unit names what is held out whole.
func (h *Holdout) unit() (one, several string) {
	if h.isVector {
		return "feature", "features"
	}
	return "patch", "patches"
}

// Train follows the survey. It splits the reference from that file, and scans the training part into the sink.
func (h *Holdout) Train(ctx context.Context, file string, share float64, seed uint64, sink pixel.Sink) error {
	h.split = holdout.NewSplit(h.survey, share, seed)
	if one, _ := h.unit(); h.split.Units > 0 && h.split.Held == 0 {
		return fmt.Errorf("--holdout has nothing to keep out: each class of %s is a single %s", file, one)
	}
	return h.scene.RescanFitted(ctx, "Statistics", h.split.Training(sink))
}

// Test labels the rest of the reference as classify would by default.
func (h *Holdout) Test(ctx context.Context, s *cluster.Signatures) (*Test, error) {
	var ids []float64
	var untested []string
	for _, c := range s.Classes {
		if ids = append(ids, float64(c.ID)); slices.Contains(h.split.Untested, float64(c.ID)) {
			untested = append(untested, c.String())
		}
	}
	classifier, confusion := s.Classifier("", nil, false), holdout.NewConfusion(ids)
	labelling := pixel.Through(classifier.Costs, pixel.Through(classifier.Label(0), confusion))
	testing := h.split.Testing(transform.Before(h.scene.Unscaling(), labelling))
	if err := h.scene.RescanFitted(ctx, "Testing", testing); err != nil {
		return nil, err
	}
	one, several := h.unit()
	h.scene.Notes.Add("holdout", "kept out of training, as a test: %d of %s", h.split.Held,
		note.Counted(h.split.Units, one, several))
	if untested != nil {
		h.scene.Notes.Warn("untested", "not tested, as the only %s is needed for training: %s",
			one, strings.Join(untested, ", "))
	}
	return &Test{Unit: several, Held: h.split.Held, Units: h.split.Units, Matrix: confusion.Matrix}, nil
}
