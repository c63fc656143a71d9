package manual

import (
	"slices"
	"strings"

	"pcraster/internal/lists"
)

// Flag is a flag of one command.
type Flag struct {
	Name    string    `json:"name"` // without dashes
	Aliases []string  `json:"aliases,omitempty"`
	Value   string    `json:"value,omitempty"` // the word that stands for its value, such as FILE
	Group   string    `json:"group"`           // its purpose, under which the help lists it
	Help    string    `json:"help"`
	Kind    Kind      `json:"kind"`
	Holds   []Content `json:"holds,omitempty"` // of an Input or an Output, the usual one first
	// Choices are all the values of a Choice. With another kind they are suggestions.
	Choices  []string `json:"choices,omitempty"`
	Default  string   `json:"default,omitempty"` // in words
	Repeats  bool     `json:"repeats,omitempty"`
	Required bool     `json:"required,omitempty"`
	Common   bool     `json:"common,omitempty"` // a form shows it at once, and not among the advanced
}

// Kind is the kind of a flag's value, or of an argument.
type Kind string

// The kinds.
const (
	Toggle  Kind = "toggle" // takes no value
	Text    Kind = "text"
	Integer Kind = "integer"
	Number  Kind = "number"
	Choice  Kind = "choice"
	Input   Kind = "input"  // a file to read
	Output  Kind = "output" // a file to write
	Folder  Kind = "folder" // a folder to work in
)

// Content is what a file holds.
type Content string

// The contents.
const (
	Scene      Content = "scene" // a raster, a product, an archive or a folder of bands
	Raster     Content = "raster"
	Classes    Content = "classes" // a raster of classes
	Vector     Content = "vector"
	Statistics Content = "statistics"
	Signatures Content = "signatures"
	Table      Content = "table" // CSV
	Lines      Content = "text"
	Report     Content = "report"
	Picture    Content = "picture"
	Files      Content = "folder"
)

// WithDefault returns the flag with words for what happens without it.
func (f Flag) WithDefault(words string) Flag {
	f.Default = words
	return f
}

// WithAlias returns the flag with another spelling.
func (f Flag) WithAlias(name string) Flag {
	f.Aliases = []string{name}
	return f
}

// Suggesting returns the flag with some of the values that it takes.
func (f Flag) Suggesting(values ...string) Flag {
	f.Choices = values
	return f
}

// Repeated returns the flag as one of which every use counts.
func (f Flag) Repeated() Flag {
	f.Repeats = true
	return f
}

// AsCommon returns the flag as one that most users need.
func (f Flag) AsCommon() Flag {
	f.Common = true
	return f
}

// AsRequired returns the flag as one that the command cannot do without.
func (f Flag) AsRequired() Flag {
	f.Required, f.Common = true, true
	return f
}

// FindFlag returns the flag of that name or alias.
func FindFlag(flags []Flag, name string) (f Flag, found bool) {
	i := slices.IndexFunc(flags, func(f Flag) bool { return f.Name == name || slices.Contains(f.Aliases, name) })
	if i < 0 {
		return f, false
	}
	return flags[i], true
}

// TakesFolder reports whether the value is always a folder.
func (f Flag) TakesFolder() bool { return f.Kind == Folder || slices.Equal(f.Holds, []Content{Files}) }

// TakesFile reports whether the value can be a file.
func (f Flag) TakesFile() bool { return len(f.Holds) > 0 && !f.TakesFolder() }

// Spellings returns the name and the aliases, with their dashes.
func (f Flag) Spellings() []string {
	return lists.Map(append([]string{f.Name}, f.Aliases...), func(name string) string { return "--" + name })
}

// usage is the flag as a list shows it: "--bands LIST".
func (f Flag) usage() string { return strings.TrimSpace("--" + f.Name + " " + f.Value) }

// explanation is the help, with what the other fields tell a reader.
func (f Flag) explanation() string {
	text := f.Help
	for _, alias := range f.Aliases {
		text += " Also spelled --" + alias + "."
	}
	if f.Required {
		text += " Required."
	}
	if f.Repeats {
		text += " May be repeated."
	}
	if f.Default != "" {
		text += " Default: " + f.Default + "."
	}
	return text
}
