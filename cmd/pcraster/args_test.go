package main

import (
	"slices"
	"strings"
	"testing"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"

	"github.com/urfave/cli/v2"
)

func TestOnlyFlagsWhoseHelpSaysSoRepeat(t *testing.T) {
	app := newApp(&show.Console{})
	var visit func(path []string, own []cli.Flag, commands []*cli.Command)
	visit = func(path []string, own []cli.Flag, commands []*cli.Command) {
		for _, flag := range own {
			name := flag.Names()[0]
			if name == "version" {
				continue
			}
			addsUp := slices.Contains([]string{"fit-mask", "mask-bits", "mask-values"}, name)
			mayRepeat := addsUp || strings.Contains(flag.String(), "; repeats")
			for _, alias := range flag.Names() {
				_, _, err := flags.Reorder(app, append(slices.Clone(path), "--"+name+"=1", "-"+alias+"=1", "a.tif"))
				if isRefused := err != nil && strings.Contains(err.Error(), "twice"); isRefused == mayRepeat {
					t.Errorf("%v with --%s and -%s: %v", path, name, alias, err)
				}
			}
		}
		for _, command := range commands {
			visit(append(slices.Clone(path), command.Name), command.Flags, command.Subcommands)
		}
	}
	visit(nil, app.Flags, app.Commands)
}

func TestAliasesMixAndEachMaskHasABand(t *testing.T) {
	for line, want := range map[string]string{
		"signatures edit --colour 1=#000000 --color=2=#ffffff": "signatures edit --colour 1=#000000 --colour=2=#ffffff --",
		"fit --mask a --mask-band 2 --mask b --mask-band 3":    "fit --mask a --mask-band 2 --mask b --mask-band 3 --",
	} {
		_, ordered, err := flags.Reorder(newApp(&show.Console{}), strings.Fields(line))
		if got := strings.Join(ordered, " "); err != nil || got != want {
			t.Errorf("%s gave %q, %v", line, got, err)
		}
	}
}
