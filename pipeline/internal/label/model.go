package label

import (
	"context"
	"fmt"

	"pcraster/cluster"
	"pcraster/note"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// Trainer learns an SVM or a forest from a sample of each class.
type Trainer struct {
	Kind   cluster.ModelKind
	Pixels int // the most in the sample
	Seed   uint64

	sample *stats.ClassSample
}

// Needs are those of the sample, and of a forest grown on noisy labels: its trees, and then their text.
func (t *Trainer) Needs(bands int) raster.Needs {
	needs := raster.Needs{Held: stats.ClassSampleMemory(t.Pixels, bands)}
	if t.Kind == cluster.Forest {
		needs.Held += int64(t.Pixels) * 1000
	}
	return needs
}

// NewSink returns an empty sample for a scan.
func (t *Trainer) NewSink() pixel.Sink {
	t.sample = stats.NewClassSample(t.Pixels, t.Seed)
	return t.sample
}

// Train gives a model to the signatures that were measured in the same scan as the sample.
func (t *Trainer) Train(ctx context.Context, sc *scene.Scene, s *cluster.Signatures) error {
	if most := t.Kind.MostClasses(); len(s.Classes) > most {
		return fmt.Errorf("--model %s takes up to %d classes, and there are %d", t.Kind, most, len(s.Classes))
	}
	byClass := t.sample.Pixels()
	t.sample = nil
	scale, offset := sc.Scaling()
	var sampled, all int64
	for k, pixels := range byClass {
		sampled, all = sampled+int64(len(pixels)), all+s.Classes[k].Count
		for _, values := range pixels {
			for b, stored := range values {
				values[b] = stored*scale[b] + offset[b]
			}
		}
	}
	if sampled < all {
		sc.Notes.Add("sampled", "the %s learns from %s, at most %d of each class; --sample takes more", t.Kind,
			note.Counted(sampled, "pixel", "pixels"), max(1, t.Pixels/len(byClass)))
	}
	sc.Progress("Training", 0, 1)
	defer sc.Progress("Training", 1, 1)
	return s.Train(ctx, t.Kind, byClass, t.Seed, sc.Workers())
}
