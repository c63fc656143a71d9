package manual

import (
	"embed"
	"strings"
	"text/template"
)

// Each script first finds the command among the words typed so far, and then
// offers that command's flags, a flag's values, its subcommands or files.
//
//go:embed *.tmpl
var templates embed.FS

// Shell is one that has a completion script.
type Shell struct {
	Name    string
	Loading string // the line that turns completion on
}

// Shells lists them.
func Shells() []Shell {
	return []Shell{
		{"bash", "source <(pcraster completion bash)"},
		{"zsh", "source <(pcraster completion zsh)"},
		{"fish", "pcraster completion fish | source"},
	}
}

// Script returns the shell's completion script for a program.
func (s Shell) Script(program Command) string {
	functions := template.FuncMap{
		"all": Command.all, "takesFiles": Command.takesFiles, "valueFlags": Command.valueFlags,
		"spellings": Flag.spellings,
		"join":      strings.Join,
		"quote":     func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" },
		"fishQuote": func(text string) string { return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'" },
	}
	name := s.Name + ".tmpl"
	var script strings.Builder
	if err := template.Must(template.New(name).Funcs(functions).ParseFS(templates, name)).Execute(&script, program); err != nil {
		panic(err) // the templates are our own, and a Builder cannot fail
	}
	return script.String()
}
