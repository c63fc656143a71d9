package main

import (
	"strings"
	"testing"

	"pcraster/cmd/pcraster/internal/flags"
)

func TestOnlyFlagsThatRepeatMayBeGivenTwice(t *testing.T) {
	program := definitions()
	for _, c := range program.Commands {
		for _, flag := range flags.Without(c.Flags, "help", "version") {
			for _, spelling := range flag.Spellings() {
				_, err := flags.Parse(program, append(strings.Fields(c.Name), "--"+flag.Name+"=1", spelling[1:]+"=1", "a.tif"))
				if isRefused := err != nil && strings.Contains(err.Error(), "twice"); isRefused == flag.Repeats {
					t.Errorf("%s with --%s and %s: %v", c.Path(), flag.Name, spelling, err)
				}
			}
		}
	}
}

func TestAliasesMixAndEachMaskHasABand(t *testing.T) {
	inFolder(t)
	command(t, 0, "cluster --classes 2 --mask in.tif --mask-band 2 --mask in.tif --mask-band 3 in.tif out.tif")
	stdout, _ := command(t, 0, "signatures edit --colour 1=#010203 --color=2=#040506 out.signatures.json edited.json")
	if !strings.Contains(stdout, "#010203") || !strings.Contains(stdout, "#040506") {
		t.Errorf("a colour is missing from\n%s", stdout)
	}
}
