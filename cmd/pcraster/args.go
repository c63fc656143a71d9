package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// reorder lets flags stand anywhere, which the parser does not: it returns the
// command's name, then its flags, then "--" and the files. It also rejects a
// flag that the command lacks. title is the command as the user would type it.
func reorder(app *cli.App, args []string) (title string, ordered []string, err error) {
	everyFlag := slices.Clone(app.Flags)
	for _, command := range withDescendants(app.Commands) {
		everyFlag = append(everyFlag, command.Flags...)
	}
	flags, names, words, literal := split(args, everyFlag)
	if len(words) > 0 && words[0] == "help" {
		words, names = words[1:], append(names, "help")
	}
	title, own, commands := app.Name, app.Flags, app.Commands
	for ; len(words) > 0; words = words[1:] {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.Name == words[0] })
		if i < 0 {
			break
		}
		title, own, ordered, commands = title+" "+words[0], commands[i].Flags, append(ordered, words[0]), commands[i].Subcommands
	}
	if slices.Contains(names, "help") || slices.Contains(names, "h") {
		return title, append(ordered, "--help"), nil
	}
	if slices.Contains(names, "version") {
		return title, []string{"--version"}, nil
	}
	for _, name := range names {
		if find(everyFlag, name) == nil {
			return title, nil, usagef("there is no flag --%s", name)
		}
	}
	if ordered == nil && len(words) > 0 && !strings.ContainsAny(words[0], "./:<") {
		if _, err := os.Stat(words[0]); err != nil {
			return title, nil, usagef("%q is neither a command nor a file; the nearest command is %q", words[0], nearestCommand(app, words[0]))
		}
	}
	for _, name := range names {
		if find(own, name) == nil {
			return title, nil, usagef("--%s does not apply to '%s'", name, title)
		}
	}
	if len(flags) > 0 && flags[len(flags)-1] == missingValue {
		return title, nil, usagef("--%s needs a value", names[len(names)-1])
	}
	files := slices.Concat(words, literal)
	if len(files) > 0 && slices.ContainsFunc(commands, func(c *cli.Command) bool { return c.HasName(files[0]) }) {
		files[0] = "./" + files[0] // a file after "--" that is named like a command
	}
	return title, slices.Concat(ordered, flags, []string{"--"}, files), nil
}

func withDescendants(commands []*cli.Command) (all []*cli.Command) {
	for _, command := range commands {
		all = slices.Concat(all, []*cli.Command{command}, withDescendants(command.Subcommands))
	}
	return all
}

// missingValue stands for the value of a flag that ends the line. No argument can hold a NUL.
const missingValue = "\x00"

// split sorts arguments into flags with their values, the flags' names, other words, and what follows "--".
func split(args []string, known []cli.Flag) (flags, names, words, literal []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return flags, names, words, args[i+1:]
		}
		if len(arg) < 2 || arg[0] != '-' {
			words = append(words, arg)
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flags, names = append(flags, arg), append(names, name)
		if flag, ok := find(known, name).(cli.DocGenerationFlag); ok && flag.TakesValue() && !hasValue {
			i++
			flags = append(flags, append(slices.Clip(args), missingValue)[i])
		}
	}
	return flags, names, words, nil
}

func find(flags []cli.Flag, name string) cli.Flag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func nearestCommand(app *cli.App, word string) string {
	suggestion := cli.SuggestCommand(app.Commands, word)
	for _, command := range app.Commands {
		if strings.Contains(suggestion, command.Name) {
			return command.Name
		}
	}
	return "help"
}

// inputsAndOutput splits the files into one or more inputs and the output.
func inputsAndOutput(c *cli.Context) (inputs []string, output string, err error) {
	files := c.Args().Slice()
	if len(files) < 2 || slices.Contains(files, "") {
		return nil, "", usagef("an input and an output are needed: %s", c.Command.UsageText)
	}
	return files[:len(files)-1], files[len(files)-1], nil
}
