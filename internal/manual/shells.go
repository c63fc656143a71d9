package manual

import (
	"embed"
	"slices"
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
func (s Shell) Script(p Program) string {
	fishEscapes := strings.NewReplacer(`\`, `\\`, "'", `\'`)
	functions := template.FuncMap{
		"all": p.listed, "below": p.Below, "valueFlags": p.valueFlags, "join": strings.Join,
		"quote":     func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" },
		"fishQuote": func(text string) string { return "'" + fishEscapes.Replace(text) + "'" },
	}
	name := s.Name + ".tmpl"
	var script strings.Builder
	if err := template.Must(template.New(name).Funcs(functions).ParseFS(templates, name)).Execute(&script, nil); err != nil {
		panic(err) // the templates are our own, and a Builder cannot fail
	}
	return script.String()
}

// valueFlags returns the spellings of the flags that take a value in any command.
// A flag may stand before its command, and its value must not be taken for one.
func (p Program) valueFlags() (spellings []string) {
	for _, command := range p.Commands {
		for _, flag := range command.Flags {
			if flag.Kind != Toggle {
				spellings = append(spellings, flag.Spellings()...)
			}
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}
