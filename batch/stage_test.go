package batch

import (
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pcraster/internal/saved"
	"pcraster/pipeline"
)

// eachOption gives each exported field within v in turn a value other than zero, and calls visit with its path.
func eachOption(v reflect.Value, path string, visit func(path string)) {
	if !v.CanSet() {
		return
	}
	defer v.SetZero()
	switch {
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			eachOption(v.Field(i), path+"."+v.Type().Field(i).Name, visit)
		}
		return
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		defer eachOption(v.Elem(), path, visit)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		defer eachOption(v.Index(0), path+"[0]", visit)
	case v.Kind() == reflect.String:
		v.SetString("file")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt(), v.CanUint(), v.CanFloat():
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	default:
		return
	}
	visit(path)
}

func TestTheRecipeCoversEveryOptionAndTheFileThatItNames(t *testing.T) {
	t.Chdir(t.TempDir())
	recipeWith := func(job Job, text string) string {
		if err := os.WriteFile("file", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return job.recipe(saved.Kept{})
	}
	withoutEffect := []string{".Scenes", ".Windows", ".OutDir", ".Shard.", ".Shared", ".Each.Settings.", ".Each.Reporting.Command"}
	var job Job
	var byContents []string
	seen := map[string]string{recipeWith(job, "first"): "no option"}
	eachOption(reflect.ValueOf(&job).Elem(), "", func(path string) {
		if slices.ContainsFunc(withoutEffect, func(start string) bool { return strings.HasPrefix(path, start) }) {
			return
		}
		recipe := recipeWith(job, "first")
		if other, isTaken := seen[recipe]; isTaken {
			t.Errorf("%s has the same recipe as %s", path, other)
		}
		seen[recipe] = path
		if recipeWith(job, "second") != recipe {
			byContents = append(byContents, path)
		}
	})
	for _, path := range []string{".Stats", ".Signatures", ".Anomaly.Target", ".Each.Labelling.Priors"} {
		if !slices.Contains(byContents, path) {
			t.Errorf("an edit to the file of %s does not change the recipe", path)
		}
	}
}

func TestEverySceneSeesTheSavedFileThatWasDigested(t *testing.T) {
	name := t.TempDir() + "/priors.txt"
	files := saved.Kept{}
	job := Job{Each: pipeline.RotateJob{Labelling: pipeline.Labelling{Priors: name}}}
	if err := os.WriteFile(name, []byte("1 0.5"), 0o666); err != nil {
		t.Fatal(err)
	}
	job.recipe(files)
	if err := os.WriteFile(name, []byte("1 0.9"), 0o666); err != nil {
		t.Fatal(err)
	}
	if text, err := saved.Read(files.In(t.Context()), "priors", name, io.ReadAll); string(text) != "1 0.5" {
		t.Errorf("a scene reads %q, with the error %v", text, err)
	}
}
