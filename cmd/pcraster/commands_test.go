package main

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
)

// sentences start with a capital and end with a full stop. They do not lean on a placeholder such as FILE.
var sentences = regexp.MustCompile(`^[A-Z][a-z ].*\.$`)

// printedDefinitions are the commands as another program gets them.
func printedDefinitions(t *testing.T) []manual.Command {
	var document struct{ Commands []manual.Command }
	stdout, _ := command(t, 0, "definitions")
	noError(t, json.Unmarshal([]byte(stdout), &document))
	if len(document.Commands) != len(commandPaths()) {
		t.Fatalf("%d commands are printed, of %d", len(document.Commands), len(commandPaths()))
	}
	return document.Commands
}

func TestEveryCommandIsFullyDefined(t *testing.T) {
	for _, c := range printedDefinitions(t) {
		if c.Title == "" || c.Group == "" || !sentences.MatchString(c.Summary) || len(c.Examples) == 0 {
			t.Errorf("%s lacks a title, a group, a summary or an example", c.Path())
		}
		if len(c.Flags) > 1 && len(c.Arguments) == 0 {
			t.Errorf("%s does not say which files it takes", c.Path())
		}
		for _, a := range c.Arguments {
			if !sentences.MatchString(a.Help) || len(a.Holds) == 0 || a.Kind != manual.Input && a.Kind != manual.Output {
				t.Errorf("%s: %+v is incomplete", c.Path(), a)
			}
		}
		for _, f := range c.Flags {
			isFile := f.Kind == manual.Input || f.Kind == manual.Output
			if f.Group == "" || f.Kind == "" || !sentences.MatchString(f.Help) || isFile != (len(f.Holds) > 0) ||
				(f.Kind == manual.Toggle) != (f.Value == "") || f.Kind == manual.Choice && len(f.Choices) < 2 {
				t.Errorf("%s: %+v is incomplete", c.Path(), f)
			}
			if len(flags.Without(c.Flags, f.Name)) != len(c.Flags)-1 {
				t.Errorf("%s has --%s twice", c.Path(), f.Name)
			}
		}
	}
}

func TestACommandRunsOrGathersOthers(t *testing.T) {
	for _, c := range commands() {
		gathers := len(definitions().Below(c.Command)) > 0 && len(c.Arguments) == 0
		if gathers != (c.run == nil) {
			t.Errorf("%s must do one or the other", c.Path())
		}
	}
}

// In an empty folder, a right command line fails for want of its files, with 1. A wrong one exits with 2.
func TestEveryExampleInTheHelpIsAccepted(t *testing.T) {
	t.Chdir(t.TempDir())
	call := regexp.MustCompile(`(?m)^  # .*\n  .*?pcraster ([^|)>\n]*)`)
	for _, c := range commands() {
		help, _ := command(t, 0, c.Name+" --help")
		calls := call.FindAllStringSubmatch(help, -1)
		if len(calls) != len(c.Examples) || !strings.HasPrefix(help, c.Summary+"\n\nExamples:\n") {
			t.Errorf("the help of %s does not open with its %d examples", c.Path(), len(c.Examples))
		}
		for _, match := range calls {
			var printed strings.Builder
			code := run(t.Context(), strings.Fields(match[1]), &printed, &printed)
			if code == exitUsage || !strings.HasPrefix(match[1], c.Name) {
				t.Errorf("%s has the example %q: %s", c.Path(), match[1], &printed)
			}
		}
	}
}

func TestProgressIsPrintedAsLinesOnRequest(t *testing.T) {
	inFolder(t)
	stdout, stderr := command(t, 0, "--progress --json --quiet in.tif out.tif")
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	form := regexp.MustCompile(`^progress: \d+% \w`)
	if slices.ContainsFunc(lines, func(line string) bool { return !form.MatchString(line) }) ||
		strings.Count(stderr, " 100% ") < 2 || !json.Valid([]byte(stdout)) {
		t.Errorf("two scans printed\n%s", stderr)
	}
}
