package pipeline_test

import (
	"errors"
	"strings"
	"testing"

	"pcraster/pipeline"
)

func TestNamedOptionsAreReadInAnyLetterCase(t *testing.T) {
	file := save(t, belts())
	for _, pair := range [][2]pipeline.RotateJob{
		{{Rotation: pipeline.Rotation{Method: "MNF", Noise: "Shift"}}, {Rotation: pipeline.Rotation{Method: "mnf", Noise: "shift"}}},
		{{Rotation: pipeline.Rotation{Matrix: "CORRELATION"}}, {Rotation: pipeline.Rotation{Matrix: "correlation"}}},
		{{Labelling: pipeline.Labelling{Rule: "Angle"}}, {Labelling: pipeline.Labelling{Rule: "angle"}}},
	} {
		pair[0].Clustering.Classes, pair[1].Clustering.Classes = 5, 5
		got, want := rotate(t, pair[0], file), rotate(t, pair[1], file)
		samePixels(t, load(t, got.Raster), load(t, want.Raster), 0)
		samePixels(t, load(t, got.Classes.Raster), load(t, want.Classes.Raster), 0)
	}
}

// No file that these jobs name exists, so the error must come before any is read.
func TestUnknownNamesAreRefusedByJobAndPrecheckAlike(t *testing.T) {
	ctx, rule, method := t.Context(), pipeline.Labelling{Rule: "nonsense"}, pipeline.Rotation{Method: "nonsense"}
	for i, err := range []error{
		errorOf(pipeline.Rotate(ctx, pipeline.RotateJob{Labelling: rule})),
		errorOf(pipeline.Fit(ctx, pipeline.FitJob{Rotation: pipeline.Rotation{Matrix: "nonsense"}})),
		errorOf(pipeline.Apply(ctx, pipeline.ApplyJob{Gaps: "nonsense"})),
		errorOf(pipeline.Merge(ctx, pipeline.MergeJob{Rotation: method})),
		errorOf(pipeline.Stretch(ctx, pipeline.StretchJob{Matrix: "nonsense"})),
		errorOf(pipeline.Anomaly(ctx, pipeline.AnomalyJob{Score: "nonsense"})),
		errorOf(pipeline.Cluster(ctx, pipeline.ClusterJob{Start: "none.json", Labelling: rule})),
		errorOf(pipeline.Classify(ctx, pipeline.ClassifyJob{Labelling: rule})),
		errorOf(pipeline.CreateSignatures(ctx, pipeline.CreateSignaturesJob{Gaps: "nonsense"})),
		pipeline.RotateJob{Rotation: method}.Precheck(ctx),
		pipeline.FitJob{Rotation: method}.Precheck(ctx),
		pipeline.ApplyJob{Labelling: rule}.Precheck(ctx),
		pipeline.ClassifyJob{Labelling: rule}.Precheck(ctx),
		pipeline.StretchJob{Gaps: "nonsense"}.Precheck(ctx),
		pipeline.AnomalyJob{Score: "nonsense"}.Precheck(ctx),
	} {
		if !errors.As(err, new(pipeline.OptionError)) || !strings.Contains(err.Error(), `"nonsense" is `) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
