package match

import (
	"context"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/lists"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// A watch takes so many pixels, which give a share to about 1%, or fewer where they would pass so many values.
const watchedPixels, watchedValues = 2048, 1 << 17

// WatchFit is [WatchClasses] for the pixels of a saved fit. The stack's bands are the model's.
func WatchFit(sc *scene.Scene, model *transform.Model) {
	leading := lists.Indexes(1, min(cluster.CoverageAxes, len(model.Bands), max(1, model.Rank)))
	axes := model.Axes(leading)
	fitted := cluster.Class{ID: 1, Count: model.Count, Mean: model.Mean, Covariance: model.Covariance}
	s := &cluster.Signatures{Classes: []cluster.Class{fitted.Mapped(axes)}}
	features := axes.FromStored(bands.Scaling(model.Used(), model.Raw))
	watch(sc, s, features, "the saved fit, which therefore does not describe this scene")
}

// WatchClasses has the writing scan warn if most of the scene lies outside the saved classes.
// features maps the stack's stored values to their dimensions.
func WatchClasses(sc *scene.Scene, s *cluster.Signatures, features pixel.Op) {
	watch(sc, s, features, "every class, so their labels mean little")
}

func watch(sc *scene.Scene, s *cluster.Signatures, features pixel.Op, what string) {
	n := len(sc.Stack.Bands())
	sample := stats.NewSample(n, min(watchedPixels, max(128, watchedValues/n)), 0)
	sc.Feed(sample)
	sc.Then(func(ctx context.Context) error {
		share, err := s.ShareOutside(ctx, pixel.Map(features, sample.Chunks()))
		if share > 0.5 {
			sc.Notes.Warn("outside", "about %.0f%% of the valid pixels lie outside %s; check that the bands, their order and "+
				"their units are the same, and that the scenes are alike in season and calibration. "+
				"pcraster change --matched puts one date on another's radiometry", 100*share, what)
		}
		return err
	})
}
