package main

import (
	"context"
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

// action is a command's definition, and the function that carries it out. One that only gathers others has none.
type action struct {
	manual.Command
	run func(o *flags.Reader) error
}

// commands lists every command by its purpose, in the order of the help.
func commands() []action {
	return slices.Concat(
		group("Components", rotateCommand(), fitCommand(), applyCommand(), inverseCommand(), mergeCommand()),
		group("Look at data and results", infoCommand(), reportCommand(), stretchCommand()),
		group("Classify", slices.Concat([]action{clusterCommand()}, signatureCommands(),
			[]action{classifyCommand(), profileCommand()}, classCommands())...),
		group("Detect", anomalyCommand(), changeCommand()),
		group("Many scenes", batchCommands()...),
		group("Set up", manualCommands()...),
	)
}

func group(title string, list ...action) []action {
	for i := range list {
		list[i].Group, list[i].Flags = title, slices.Concat(list[i].Flags, flags.Help())
	}
	return list
}

// gather returns a command that only holds others, and then those. It shows the first example of each.
func gather(parent manual.Command, below ...action) []action {
	for _, c := range below {
		parent.Examples = append(parent.Examples, c.Examples[0])
	}
	return append([]action{{Command: parent}}, below...)
}

// definitions is what the parser, the help, the man page, completion and the QGIS toolbox all work from.
func definitions() manual.Program {
	program := manual.Program{Version: pipeline.Version}
	for _, c := range commands() {
		program.Commands = append(program.Commands, c.Command)
	}
	return program
}

// examples takes pairs of a purpose and a command line.
func examples(pairs ...string) (list []manual.Example) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, manual.Example{Purpose: pair[0], Line: pair[1]})
	}
	return list
}

func reads(name, help string, holds ...manual.Content) manual.Argument {
	return manual.Argument{Name: name, Help: help, Kind: manual.Input, Holds: holds}
}

func writes(name, help string, holds ...manual.Content) manual.Argument {
	return manual.Argument{Name: name, Help: help, Kind: manual.Output, Holds: holds}
}

func sceneArgument() manual.Argument {
	return reads("IN", "A raster, or a product's folder or archive. Several are more bands of one scene.", manual.Scene).
		Repeated()
}

// sceneTo returns the arguments of a command that reads a scene and writes a file.
func sceneTo(help string, holds manual.Content) []manual.Argument {
	return []manual.Argument{sceneArgument(), writes("OUT", help, holds)}
}

// perform runs a job and shows its result, unless reading its flags went wrong.
func perform[Job, Result any](
	o *flags.Reader, do func(context.Context, Job) (Result, error), showResult func(Result) error, job Job,
) error {
	if o.Mistake != nil {
		return o.Mistake
	}
	result, err := do(o.Context.Context, job)
	if err != nil {
		return err
	}
	return showResult(result)
}
