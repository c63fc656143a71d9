package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pcraster/internal/batching"
	"pcraster/pipeline"
	"pcraster/raster/output"
)

func TestShardsAreEvenAndIgnoreTheOrder(t *testing.T) {
	files := []string{"e", "x/a", "y/a", "c", "b", "d", "f"}
	forward, _ := Job{Scenes: files}.list()
	slices.Reverse(files)
	backward, _ := Job{Scenes: files}.list()
	var all []string
	for i := 1; i <= 3; i++ {
		own := Shard{i, 3}.share(forward)
		if !slices.Equal(own, Shard{i % 3, 3}.share(backward)) || len(own) < 2 {
			t.Errorf("shard %d has %v", i, own)
		}
		for _, s := range own {
			all = append(all, s.File)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(all)), slices.Sorted(slices.Values(files))) {
		t.Errorf("the shards have %v", all)
	}
}

func TestAnEditDuringAScenesWorkIsSpared(t *testing.T) {
	job := Job{Scenes: []string{"a"}, OutDir: t.TempDir()}
	scenes, _ := job.list()
	name := filepath.Join(job.OutDir, "a.txt")
	for _, edit := range []string{"", "my notes"} {
		work := func(ctx context.Context, job pipeline.RotateJob) (*pipeline.Result, error) {
			outputs := output.NewSet(nil, true)
			defer outputs.Close()
			outputs.Approve = job.Approve
			err := job.Admit(batching.Workload{})
			if edit != "" {
				err = cmp.Or(err, os.WriteFile(name, []byte(edit), 0o666))
			}
			document, claimErr := outputs.ClaimDocument(name)
			writeErr := document.Write(func(w io.Writer) error { return json.NewEncoder(w).Encode("result") })
			return &pipeline.Result{}, cmp.Or(err, claimErr, writeErr, outputs.Commit(ctx))
		}
		result, err := job.runStage(t.Context(), stageOf(work, edit), scenes)
		text, _ := os.ReadFile(name)
		if err != nil || (result.Failed == 1) != (edit != "") || string(text) != cmp.Or(edit, "\"result\"\n") {
			t.Errorf("%+v, %v, and the file says %q", result, err, text)
		}
	}
}

// A scene that is large, or short of memory in a lane, gets all threads, and never together with another.
func TestScenesShareOneBudget(t *testing.T) {
	const threads = 4
	job := Job{Scenes: []string{"a", "b", "c", "d", "large", "m", "n", "thirsty", "y", "z"}, OutDir: t.TempDir()}
	job.Each.Threads, job.Each.Memory = threads, 1<<30
	var busy atomic.Int64
	work := func(ctx context.Context, job pipeline.RotateJob) (_ *pipeline.Result, err error) {
		name, load := strings.TrimSuffix(filepath.Base(job.Output.File), ".txt"), batching.Workload{Pixels: laneValues, Bands: 1}
		if name == "large" {
			load.Bands = 2
		}
		if err = job.Admit(load); name == "thirsty" {
			job.Warn("more memory")
		}
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		defer busy.Add(-int64(job.Threads))
		if busy.Add(int64(job.Threads)) > threads || (job.Threads == threads) != (len(name) > 1) {
			t.Errorf("%s has %d threads, and %d are busy", name, job.Threads, busy.Load())
		}
		time.Sleep(2 * time.Millisecond)
		return &pipeline.Result{}, nil
	}
	scenes, _ := job.list()
	if result, err := job.runStage(t.Context(), stageOf(work, ""), scenes); err != nil || result.Done != len(scenes) {
		t.Errorf("%+v, %v", result, err)
	}
}

// stageOf returns a stage that does work, and writes each scene's name + ".txt".
func stageOf(work func(context.Context, pipeline.RotateJob) (*pipeline.Result, error), recipe string) *stage {
	return &stage{task: taskOf(rotateJob, work, ".txt"), recipe: recipe}
}
