//go:build linux && !race && !purego

package stress

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pcraster/internal/manual"
	"pcraster/raster/output"
)

// commandOf returns the longest name of a command with which a job's arguments start.
func commandOf(j *job, commands []manual.Command) (name string) {
	for _, c := range commands {
		if strings.HasPrefix(j.arguments, c.Name+" ") && len(c.Name) > len(name) {
			name = c.Name
		}
	}
	return name
}

func TestEveryWayToWriteHasAJob(t *testing.T) {
	t.Parallel()
	var program manual.Program
	check(t, json.Unmarshal([]byte(succeed(t, root, "definitions").stdout), &program))
	if len(program.Commands) == 0 {
		t.Fatal("the program defines no commands")
	}
	wantJob := func(pattern string) {
		has := regexp.MustCompile(pattern).MatchString
		if !slices.ContainsFunc(jobs, func(j *job) bool { return has(j.arguments) }) {
			t.Errorf("no job has %s", pattern)
		}
	}
	for _, c := range program.Commands {
		writes := slices.ContainsFunc(c.Arguments, func(a manual.Argument) bool { return a.Kind == manual.Output })
		for _, flag := range c.Flags {
			if flag.Kind == manual.Output || flag.Kind == manual.Folder && flag.Required {
				writes = true
				wantJob("--" + flag.Name + " out")
			}
		}
		if writes && !slices.ContainsFunc(jobs, func(j *job) bool { return commandOf(j, program.Commands) == c.Name }) {
			t.Errorf("%s writes files, and is no job", c.Path())
		}
	}
	for _, ending := range regexp.MustCompile(`\.\w+`).FindAllString(output.VectorEndings, -1) {
		wantJob(`^classes (edit|sample) .* out/\w+\` + ending + "$")
	}
}
