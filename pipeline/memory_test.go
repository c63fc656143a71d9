package pipeline_test

import (
	"context"
	"fmt"
	"testing"

	"pcraster/cluster/iso"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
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
	plain, clustering := estimate, iso.WorkingMemory(side*side, 3, 2)/mebibyte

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

// By hand: the loadings of 300 components and three forms of their map take 4 · 8 · 300² bytes, which is 2.7 MiB.
// Their tags take about 42 bytes for each band of each, and an open file keeps those twice: 7.2 MiB.
func TestInverseSetsMemoryAsideForItsComponents(t *testing.T) {
	unmarked := save(t, synthetic.Correlated(20, 20, 300, pixel.Float32, 1))
	scores := rotate(t, pipeline.RotateJob{}, unmarked).Raster
	estimateOf := func(run func(pipeline.Settings)) (mebibytes int) {
		warn := func(text string) { must(fmt.Sscanf(text, "this job may need up to %d MiB", &mebibytes))(t) }
		run(pipeline.Settings{Memory: 1, Warn: warn})
		return mebibytes
	}
	plain := estimateOf(func(s pipeline.Settings) {
		must(pipeline.Info(t.Context(), pipeline.InfoJob{Input: pipeline.Input{Files: []string{unmarked}}, Settings: s}))(t)
	})
	inverse := estimateOf(func(s pipeline.Settings) { invert(t, pipeline.InverseJob{Settings: s}, scores) })
	if inverse < plain+9 {
		t.Errorf("it expects %d MiB, and %d for as many pixels without marks", inverse, plain)
	}
}

// By hand: 100 classes of 60 components take 100 · 60² · 16 bytes, which is 5.5 MiB. The output's metadata reuses 1 of them.
func TestApplySetsMemoryAsideForSignatures(t *testing.T) {
	input := pipeline.Input{Files: []string{save(t, scene(60, pixel.Int16))}}
	fitted := rotate(t, pipeline.RotateJob{Clustering: pipeline.Clustering{Classes: 100, Iterations: 1}}, input.Files...)
	estimateWith := func(signatures string) (mebibytes int) {
		job := pipeline.ApplyJob{Stats: fitted.Stats, Signatures: signatures, Input: input}
		job.Output.File, job.Memory = temp(t, "out.tif"), 1
		job.Warn = func(text string) { must(fmt.Sscanf(text, "this job may need up to %d MiB", &mebibytes))(t) }
		must(pipeline.Apply(t.Context(), job))(t)
		return mebibytes
	}
	if plain, labelling := estimateWith(""), estimateWith(fitted.Classes.SignatureFile); labelling < plain+4 {
		t.Errorf("it expects %d MiB with signatures, and %d without", labelling, plain)
	}
}

// By hand: 200 classes of 60 components take 200 · 60² · 16 bytes, which is 11 MiB, however few the bands are.
func TestClassesOfAKernelsComponentsSetMemoryAsideForThose(t *testing.T) {
	input := pipeline.Input{Files: []string{save(t, scene(3, pixel.Int16))}}
	estimateWith := func(classes int) (mebibytes int) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		job := pipeline.RotateJob{Input: input, Clustering: pipeline.Clustering{Classes: classes}}
		job.Rotation = pipeline.Rotation{Method: transform.Kernel, Keep: transform.First(60)}
		job.Output.File, job.Memory = temp(t, "out.tif"), 1
		job.Warn = func(text string) {
			must(fmt.Sscanf(text, "this job may need up to %d MiB", &mebibytes))(t)
			stop()
		}
		_, err := pipeline.Rotate(ctx, job)
		wantError(t, err, "canceled")
		return mebibytes
	}
	if few, many := estimateWith(2), estimateWith(202); many < few+10 {
		t.Errorf("it expects %d MiB for 202 classes, and %d for 2", many, few)
	}
}
