package pipeline_test

import (
	"fmt"
	"testing"

	"pcraster/cluster"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

// Each job samples the same pixels, so its estimate is held against that of a plain rotation.
func TestOnlyClusteringSetsMemoryAsideForIt(t *testing.T) {
	const side, mebibyte = 300, 1 << 20
	input := pipeline.Input{Files: []string{save(t, synthetic.Correlated(side, side, 3, pixel.Uint8, 1))}}
	sampling := pipeline.Sampling{Size: side * side}
	var estimate int64
	settings := pipeline.Settings{Threads: 2, Memory: 1, Warn: func(text string) {
		must(fmt.Sscanf(text, "this job may need up to %d MiB", &estimate))(t)
	}}
	rotate(t, pipeline.RotateJob{Sampling: sampling, Settings: settings}, input.Files...)
	plain, clustering := estimate, cluster.WorkingMemory(side*side, 3, 2)/mebibyte

	estimate = 0
	must(pipeline.Stretch(t.Context(), pipeline.StretchJob{Input: input, Sampling: sampling, Output: pipeline.Output{File: temp(t, "out.tif")}, Settings: settings}))(t)
	if estimate != plain {
		t.Errorf("a stretch expects %d MiB, and a rotation %d", estimate, plain)
	}
	rotate(t, pipeline.RotateJob{Sampling: sampling, Clustering: pipeline.Clustering{Classes: 2}, Settings: settings}, input.Files...)
	if estimate < plain+clustering {
		t.Errorf("with classes it expects %d MiB, want %d + %d", estimate, plain, clustering)
	}
}
