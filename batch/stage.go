package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"io"
	"reflect"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/pipeline"
	"pcraster/raster"
)

// stage is a pass of one task over the scenes.
type stage struct {
	task task
	// endings make, after a scene's name, the names of its outputs.
	endings []string
	// recipe is a digest of all that decides a scene's outputs but its own files:
	// the release, the options, and the contents of the saved files that they name.
	recipe string
	files  saved.Kept
	// sample is the least size of each saved sample, or 0.
	sample int
	// holdsBasis says that the run has locked the folder's basis already.
	holdsBasis bool
}

// leastSample is so large that a pool of a few dozen scenes is as good as any.
const leastSample = 1024

// stage prepares the job's task for a list of so many scenes.
func (job Job) stage(ctx context.Context, listed int) (s *stage, err error) {
	s = &stage{files: saved.Kept{}}
	if s.endings, err = job.outputEndings(); err != nil {
		return nil, err
	}
	job.Each.Output.File, job.Each.Stats = "", ""
	job.Each.Input.Files, job.Each.Input.Window = nil, image.Rectangle{}
	s.recipe = job.recipe(s.files)
	if job.FitOnly { // a larger sample than is needed will do, so its size is no part of the recipe
		s.sample = max(leastSample, 2*cluster.DefaultSample/listed)
		job.part.LeastSample = s.sample
	}
	for _, name := range furtherOutputs(&job.Each) {
		*name = "NAME" + asEnding(*name)
	}
	s.task = job.task()
	return s, s.task.prepare(s.files.In(ctx), job.Each)
}

// recipe digests every field of the job but those that cannot change a scene's outputs, and keeps the files named there.
func (job Job) recipe(files saved.Kept) string {
	job.Scenes, job.Windows, job.OutDir, job.Shard, job.Shared = nil, nil, "", Shard{}, false
	job.Each.Settings = pipeline.Settings{}
	job.Each.Reporting.Command = nil // it lists the other scenes
	h := sha256.New()
	describe(h, pipeline.Version, reflect.ValueOf(job), files)
	return fmt.Sprintf("%x", h.Sum(nil)[:12])
}

// describe writes a line for each value within v that is not zero. A text that names a file stands for its contents.
// It goes by reflection, so that no new option can be overlooked.
func describe(w io.Writer, path string, v reflect.Value, files saved.Kept) {
	switch kind := v.Kind(); {
	case v.IsZero(), kind == reflect.Func:
	case v.Type() == reflect.TypeFor[raster.Overlay](): // its files are stamped with each scene's
		_, _ = fmt.Fprintf(w, "%s=%#v\n", path, v)
	case kind == reflect.Pointer, kind == reflect.Interface:
		_, _ = fmt.Fprintln(w, path)
		describe(w, path, v.Elem(), files)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			describe(w, path+"."+v.Type().Field(i).Name, v.Field(i), files)
		}
	case kind == reflect.Slice, kind == reflect.Array:
		for i := range v.Len() {
			_, _ = fmt.Fprintln(w, path, i)
			describe(w, path, v.Index(i), files)
		}
	case v.Type() == reflect.TypeFor[string]():
		_, _ = fmt.Fprintf(w, "%s=%q\n", path, cmp.Or(files.Add(v.String()), v.String()))
	default:
		_, _ = fmt.Fprintf(w, "%s=%#v\n", path, v)
	}
}
