package pipeline

import (
	"context"

	"pcraster/cluster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// A watch takes so many pixels, which give a share to about 1%, or fewer where they would pass so many values.
const watchedPixels, watchedValues = 2048, 1 << 17

// watch is a sink of the writing scan. It samples the scene, to tell afterwards how much lies outside what was saved.
type watch struct {
	*stats.Sample
	saved *cluster.Signatures
	// features maps the stack's stored values to the dimensions of saved.
	features transform.Affine
	// what names saved in the warning, and harm says what follows.
	what, harm string
}

func (r *run) addWatch(w watch) {
	bands := len(r.stack.Bands())
	w.Sample = stats.NewSample(bands, min(watchedPixels, max(128, watchedValues/bands)), 0)
	r.sinks = append(r.sinks, w)
}

// watchFit has the writing scan compare the stack, whose bands are the model's, with the pixels of a saved fit.
func (r *run) watchFit(model *transform.Model) {
	var leading []int
	for i := range min(cluster.CoverageAxes, len(model.Eigenvectors), max(1, model.Rank)) {
		leading = append(leading, i+1)
	}
	fitted := cluster.Class{ID: 1, Count: model.Count, Mean: model.Mean, Covariance: model.Covariance}
	r.addWatch(watch{
		saved:    &cluster.Signatures{Classes: []cluster.Class{fitted.Mapped(model.Forward(model.Pick(leading)))}},
		features: scores(model, leading),
		what:     "the saved fit", harm: "which therefore does not describe this scene",
	})
}

// watchClasses is [run.watchFit] for saved classes.
func (r *run) watchClasses(s *cluster.Signatures, features transform.Affine) {
	r.addWatch(watch{saved: s, features: features, what: "every class", harm: "so their labels mean little"})
}

// noteOutside follows the writing scan.
func (r *run) noteOutside(ctx context.Context) error {
	for _, sink := range r.sinks {
		w, isWatch := sink.(watch)
		if !isWatch {
			continue
		}
		share, err := w.saved.ShareOutside(ctx, pixel.Map(w.features, w.Take()))
		if err != nil {
			return err
		}
		if share > 0.5 {
			r.warn("outside", "about %.0f%% of the valid pixels lie outside %s, %s; check that the bands, their order and "+
				"their units are the same, and that the scenes are alike in season and calibration", 100*share, w.what, w.harm)
		}
	}
	return nil
}
