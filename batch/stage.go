package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/internal/sidefile"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/output"
)

// stage is a pass of one task over the scenes.
type stage struct {
	task
	// recipe is a digest of all that decides a scene's outputs but its own files:
	// the release, the options, and the contents of the saved files that they name.
	recipe string
	files  saved.Kept
	// sample is the least size of each saved sample, or 0.
	sample int
}

// leastSample is so large that a pool of a few dozen scenes is as good as any.
const leastSample = 1024

// stage prepares the job's task for a list of so many scenes.
func (job Job) stage(ctx context.Context, listed int) (s *stage, err error) {
	s = &stage{files: saved.Kept{}}
	job.Each.Output.File, job.Each.Stats = "", ""
	job.Each.Input.Files, job.Each.Input.Window = nil, image.Rectangle{}
	s.recipe = job.recipe(s.files)
	if job.FitOnly { // a larger sample than is needed will do, so its size is no part of the recipe
		s.sample = max(leastSample, 2*cluster.DefaultSample/listed)
		job.part.LeastSample = s.sample
	}
	if s.task, err = job.wholeTask(); err != nil {
		return nil, err
	}
	for _, name := range furtherOutputs(&job.Each) {
		*name = "NAME" + asEnding(*name)
	}
	return s, s.precheck(s.files.In(ctx), job.Each)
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

// furtherOutputs are the options that name a file, which a batch takes as endings.
func furtherOutputs(job *pipeline.RotateJob) []*string {
	all := []*string{&job.Labelling.Confidence, &job.Labelling.Probability, &job.Reporting.Preview, &job.Reporting.Legend}
	job.Reporting.Files = slices.Clone(job.Reporting.Files) // copies of the job share the list
	for i := range job.Reporting.Files {
		all = append(all, &job.Reporting.Files[i])
	}
	return slices.DeleteFunc(all, func(name *string) bool { return *name == "" })
}

func asEnding(name string) string { return "." + strings.TrimPrefix(name, ".") }

// wholeTask returns the job's task, with the endings of its further outputs too.
func (job Job) wholeTask() (task, error) {
	extension, err := job.Each.Output.Format.Extension()
	t := job.mainTask(extension)
	for _, name := range furtherOutputs(&job.Each) {
		t.endings = append(t.endings, asEnding(*name))
	}
	return t, err
}

// checkEndings refuses those that would fail every scene. Letter case does not tell files apart everywhere.
func (job Job) checkEndings() error {
	t, err := job.wholeTask()
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, ending := range t.endings {
		if strings.ContainsRune(ending, filepath.Separator) {
			return fmt.Errorf("in a batch %q is added to each scene's name, so it cannot have a folder", ending[1:])
		}
		for _, name := range job.withSideEndings(ending) {
			if taken[strings.ToLower(name)] {
				return fmt.Errorf("two outputs of each scene would both be NAME%s; "+
					"give one of them a longer ending, such as other%s", name, ending)
			}
			taken[strings.ToLower(name)] = true
		}
	}
	return nil
}

// withSideEndings adds those of the side files that are named after an output's stem: a header, and a thematic raster's style.
func (job Job) withSideEndings(ending string) []string {
	all, stem := []string{ending}, sidefile.Stem(ending)
	if output.HasHeader(ending) {
		all = append(all, stem+sidefile.Header)
	}
	further := slices.ContainsFunc(furtherOutputs(&job.Each), func(name *string) bool { return asEnding(*name) == ending })
	if (stem == classesSuffix || stem == changeSuffix) && !further || ending == asEnding(job.Each.Labelling.Confidence) {
		all = append(all, stem+sidefile.Style)
	}
	return all
}
