package flags

import (
	"slices"

	"pcraster/internal/manual"
)

// List is some flags of a command.
type List = []manual.Flag

// The groups under which the help lists the flags that commands share.
const (
	RotationGroup   = "Components"
	BandGroup       = "Bands"
	PixelGroup      = "Which pixels to use"
	GridGroup       = "Area and resolution"
	StatisticsGroup = "Statistics"
	ClusterGroup    = "Finding classes"
	LabelGroup      = "Labelling pixels"
	OutputGroup     = "Output"
	resourceGroup   = "Resources"
	messageGroup    = "Messages"
)

// Group returns the flags under one heading.
func Group(title string, flags ...manual.Flag) List {
	flags = slices.Clone(flags)
	for i := range flags {
		flags[i].Group = title
	}
	return flags
}

// Without returns the flags but for those of these names.
func Without(flags List, names ...string) List {
	return slices.DeleteFunc(slices.Clone(flags), func(f manual.Flag) bool { return slices.Contains(names, f.Name) })
}

// Toggle is a flag without a value.
func Toggle(name, help string) manual.Flag {
	return manual.Flag{Name: name, Help: help, Kind: manual.Toggle}
}

// Text is a flag whose value has a grammar of its own. The word value stands for it in the help.
func Text(name, value, help string) manual.Flag {
	return manual.Flag{Name: name, Value: value, Help: help, Kind: manual.Text}
}

// Integer is a flag that takes a whole number.
func Integer(name, help string) manual.Flag {
	return manual.Flag{Name: name, Value: "N", Help: help, Kind: manual.Integer}
}

// Number is a flag that takes any number.
func Number(name, value, help string) manual.Flag {
	return manual.Flag{Name: name, Value: value, Help: help, Kind: manual.Number}
}

// OneOf is a flag that takes one of those choices.
func OneOf(name, value, help string, choices ...string) manual.Flag {
	return manual.Flag{Name: name, Value: value, Help: help, Kind: manual.Choice, Choices: choices}
}

// Reads is a flag that names a file to read.
func Reads(name, help string, holds ...manual.Content) manual.Flag {
	return manual.Flag{Name: name, Value: "FILE", Help: help, Kind: manual.Input, Holds: holds}
}

// Writes is a flag that names a file to write.
func Writes(name, help string, holds ...manual.Content) manual.Flag {
	return manual.Flag{Name: name, Value: "FILE", Help: help, Kind: manual.Output, Holds: holds}
}
