// Package manual holds the form in which the program defines its commands, and writes from those definitions
// the help, the man page, the shells' completion scripts and the JSON that other programs build forms from.
// The command line is parsed by the same definitions, so none of these can fall behind.
package manual

import (
	"encoding/json"
	"slices"
	"strings"

	"pcraster/internal/lists"
)

// programName starts every command line.
const programName = "pcraster"

// Program is every command, in the order of the help. The first is the main job.
type Program struct {
	Version  string
	Commands []Command
}

// Command is the main job or a command.
type Command struct {
	Name      string     `json:"name"`    // the words after the program's name: "signatures edit", or "" for the main job
	Title     string     `json:"title"`   // for a menu
	Group     string     `json:"group"`   // its purpose, under which the help lists it
	Summary   string     `json:"summary"` // one short sentence
	Details   string     `json:"details,omitempty"`
	Examples  []Example  `json:"examples"`
	Arguments []Argument `json:"arguments,omitempty"`
	Flags     []Flag     `json:"flags"`
	Hidden    bool       `json:"-"` // it is for programs, and no list shows it
}

// Example is a command line, and what it is for.
type Example struct {
	Purpose string `json:"purpose"`
	Line    string `json:"line"`
}

// Argument is a file on the command line.
type Argument struct {
	Name     string    `json:"name"`
	Help     string    `json:"help"`
	Kind     Kind      `json:"kind"` // Input or Output
	Holds    []Content `json:"holds"`
	Optional bool      `json:"optional,omitempty"`
	Repeats  bool      `json:"repeats,omitempty"`
}

// Repeated returns the argument as one that takes several files.
func (a Argument) Repeated() Argument {
	a.Repeats = true
	return a
}

// AsOptional returns the argument as one that may be left out.
func (a Argument) AsOptional() Argument {
	a.Optional = true
	return a
}

// usage is the argument as a synopsis shows it.
func (a Argument) usage() string {
	text := a.Name
	if a.Repeats {
		text += "..."
	}
	if a.Optional {
		return "[" + text + "]"
	}
	return text
}

// Path is the command as it is typed: "pcraster signatures edit".
func (c Command) Path() string { return strings.TrimSpace(programName + " " + c.Name) }

// Word is the last word of the name.
func (c Command) Word() string { return c.Name[strings.LastIndex(c.Name, " ")+1:] }

// Synopsis shows what the command must be given.
func (c Command) Synopsis() string {
	words := []string{c.Path()}
	for _, flag := range c.Flags {
		if flag.Required {
			words = append(words, "--"+flag.Name, flag.Value)
		}
	}
	if len(c.Arguments) > 0 {
		words = append(words, "[flags]")
	}
	return strings.Join(append(words, lists.Map(c.Arguments, Argument.usage)...), " ")
}

// Find returns the command of that name.
func (p Program) Find(name string) (c Command, found bool) {
	i := slices.IndexFunc(p.Commands, func(c Command) bool { return c.Name == name })
	if i < 0 {
		return c, false
	}
	return p.Commands[i], true
}

// Below returns the listed commands whose name is that of parent and one more word.
func (p Program) Below(parent Command) []Command {
	return slices.DeleteFunc(p.listed()[1:], func(c Command) bool { return c.Path() != parent.Path()+" "+c.Word() })
}

func (p Program) listed() []Command {
	return slices.DeleteFunc(slices.Clone(p.Commands), func(c Command) bool { return c.Hidden })
}

// synopsis is [Command.Synopsis], or the choice of commands where c only gathers others.
func (p Program) synopsis(c Command) string {
	below := p.Below(c)
	if len(below) == 0 || len(c.Arguments) > 0 {
		return c.Synopsis()
	}
	return c.Path() + " " + strings.Join(lists.Map(below, Command.Word), "|") + " ..."
}

// JSON returns the definitions as one document.
func (p Program) JSON() string {
	document, _ := json.MarshalIndent(struct { // plain text and flags cannot fail
		Name     string    `json:"name"`
		Version  string    `json:"version"`
		Commands []Command `json:"commands"`
	}{programName, p.Version, p.listed()}, "", "  ")
	return string(document) + "\n"
}
