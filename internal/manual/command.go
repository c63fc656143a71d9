// Package manual writes the man page and the shells' completion scripts from
// the definitions that --help prints, so that none of them can fall behind.
package manual

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/internal/lists"
)

// Command is the program or one of its commands.
type Command struct {
	Name     string
	Path     string // as it is typed: "pcraster signatures edit"
	Summary  string
	Synopsis string
	Examples string
	Flags    []Flag
	Commands []Command
}

// Flag is a flag of one command.
type Flag struct {
	Names       []string // without dashes
	Placeholder string   // empty if the flag takes no value
	Help        string
	// What completion offers for its value.
	Choices                []string
	TakesFile, TakesFolder bool
}

// Value defines a flag, with what completion offers for its value.
type Value struct {
	cli.StringFlag
	Choices     []string
	TakesFolder bool
}

// Describe reads the definition of a program and of all its commands.
func Describe(program *cli.Command) Command { return describe(program, program.Name) }

func describe(from *cli.Command, path string) Command {
	c := Command{Name: from.Name, Path: path, Summary: from.Usage, Synopsis: from.UsageText, Examples: from.Description}
	for _, flag := range from.VisibleFlags() {
		if flag, ok := flag.(cli.DocGenerationFlag); ok && flag != cli.HelpFlag {
			c.Flags = append(c.Flags, describeFlag(flag))
		}
	}
	c.Flags = append(c.Flags, Flag{Names: []string{"help"}, Help: "show help"})
	for _, child := range from.VisibleCommands() {
		c.Commands = append(c.Commands, describe(child, path+" "+child.Name))
	}
	return c
}

func describeFlag(from cli.DocGenerationFlag) Flag {
	parts := strings.Split(from.GetUsage(), "`")
	f := Flag{Names: from.Names(), Help: strings.Join(parts, "")}
	if from.TakesValue() {
		f.Placeholder = append(parts, "VALUE")[1]
	}
	switch from := from.(type) {
	case *Value:
		f.Choices, f.TakesFile, f.TakesFolder = from.Choices, from.TakesFile, from.TakesFolder
	case *cli.StringSliceFlag:
		f.TakesFile = from.TakesFile
	}
	return f
}

// all returns c and then every command below it.
func (c Command) all() []Command {
	list := []Command{c}
	for _, child := range c.Commands {
		list = append(list, child.all()...)
	}
	return list
}

// takesFiles is false for a command that only groups others, and so has no flag but --help, or whose synopsis is its name alone.
func (c Command) takesFiles() bool {
	return (len(c.Commands) == 0 || len(c.Flags) > 1) && c.Synopsis != c.Path
}

// valueFlags returns the spellings of the flags that take a value in any command.
// A flag may stand before its command, and its value must not be taken for one.
func (c Command) valueFlags() (spellings []string) {
	for _, command := range c.all() {
		for _, flag := range command.Flags {
			if flag.Placeholder != "" {
				spellings = append(spellings, flag.spellings()...)
			}
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

func (f Flag) spellings() []string {
	return lists.Map(f.Names, func(name string) string { return "--" + name })
}
