package main

import (
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/lists"
	"pcraster/internal/manual"
)

// manualCommands print the texts that are made from the definitions of all commands.
func manualCommands() []action {
	completion := gather(manual.Command{
		Name: "completion", Title: "Completion",
		Summary: "Print the script with which a shell completes commands and flags.",
	}, lists.Map(manual.Shells(), completionCommand)...)
	return append(completion, action{manual.Command{
		Name: "man-page", Title: "Man page",
		Summary:  "Print the man page.",
		Examples: examples("Read it without installing it", "pcraster man-page | man -l -"),
	}, printing(manual.Program.ManPage)}, action{manual.Command{
		Name: "definitions", Title: "Definitions", Hidden: true,
		Summary:  "Print every command with its files and flags as JSON, for programs that build forms.",
		Examples: examples("Save them", "pcraster definitions > commands.json"),
	}, printing(manual.Program.JSON)})
}

func completionCommand(shell manual.Shell) action {
	return action{manual.Command{
		Name: "completion " + shell.Name, Title: "Completion for " + shell.Name,
		Summary:  "Print the completion script for " + shell.Name + ".",
		Examples: examples("Turn completion on in "+shell.Name, shell.Loading),
	}, printing(shell.Script)}
}

func printing(render func(manual.Program) string) func(*flags.Reader) error {
	return func(o *flags.Reader) error { return o.Console.Print(render(definitions())) }
}
