package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func completionCommand(app *cli.App, root *cli.Command) *cli.Command {
	command := &cli.Command{
		Name:      "completion",
		Usage:     "Print the completion script for a shell.",
		UsageText: "pcraster completion bash|zsh|fish",
		Description: `  source <(pcraster completion bash)
  pcraster completion fish > ~/.config/fish/completions/pcraster.fish`,
		Action: func(*cli.Context) error { return flags.Usagef("completion needs one of bash, zsh and fish") },
	}
	for _, shell := range manual.Shells() {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name:        shell.Name,
			Usage:       "Print the completion script for " + shell.Name + ".",
			UsageText:   "pcraster completion " + shell.Name,
			Description: "  " + shell.Loading,
			Action:      printing(app, root, shell.Script),
		})
	}
	return command
}

func manPageCommand(app *cli.App, root *cli.Command) *cli.Command {
	return &cli.Command{
		Name:        "man-page",
		Usage:       "Print the man page.",
		UsageText:   "pcraster man-page",
		Description: "  pcraster man-page | man -l -",
		Action:      printing(app, root, func(program manual.Command) string { return manual.ManPage(program, pipeline.Version) }),
	}
}

// printing is the action that prints a text made from the definitions of all commands.
func printing(app *cli.App, root *cli.Command, render func(manual.Command) string) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		if ctx.NArg() > 0 {
			return flags.Usagef("this takes no file: %s", ctx.Command.UsageText)
		}
		program := *root
		program.Name, program.Subcommands = app.Name, app.Commands
		_, err := io.WriteString(app.Writer, render(manual.Describe(&program)))
		return err
	}
}
