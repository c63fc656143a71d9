package batch

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"reflect"

	"pcraster/pipeline"
)

// recipe returns a digest of all that decides a scene's outputs but its own files:
// the release, the kind of job, its options, and the contents of the saved files that it reads.
func recipe(kind string, job pipeline.RotateJob, saved ...string) (string, error) {
	h := sha256.New()
	saved = append(saved, job.Labelling.PriorsFile())
	job.Settings, job.Input.Window = pipeline.Settings{}, pipeline.Input{}.Window
	job.Reporting.Command = nil // it lists the other scenes
	describe(h, pipeline.Version+kind, reflect.ValueOf(job))
	for _, name := range saved {
		if name == "" {
			continue
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return "", fmt.Errorf("cannot read a file that every scene needs: %w", err)
		}
		_, _ = fmt.Fprintln(h, sha256.Sum256(content))
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:12]), nil
}

// describe writes a line for each value within v that is not zero. It goes by
// reflection so that an option added to the main job cannot be overlooked.
func describe(w io.Writer, path string, v reflect.Value) {
	switch kind := v.Kind(); {
	case v.IsZero(), kind == reflect.Func:
	case kind == reflect.Pointer, kind == reflect.Interface:
		describe(w, path, v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			describe(w, path+"."+v.Type().Field(i).Name, v.Field(i))
		}
	case kind == reflect.Slice, kind == reflect.Array:
		for i := range v.Len() {
			_, _ = fmt.Fprintln(w, path, i)
			describe(w, path, v.Index(i))
		}
	default:
		_, _ = fmt.Fprintf(w, "%s=%#v\n", path, v)
	}
}
