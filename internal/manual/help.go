package manual

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	helpWidth = 100
	termWidth = 24 // of the column that holds the names of flags and commands
)

// section is a titled list, which the help and the man page each lay out in their own way.
type section struct {
	title   string
	entries []entry
}

type entry struct{ term, text string }

// sections are kept in the order of their first entries.
type sections []section

func (s *sections) add(title, term, text string) {
	i := slices.IndexFunc(*s, func(own section) bool { return own.title == title })
	if i < 0 {
		i, *s = len(*s), append(*s, section{title: title})
	}
	(*s)[i].entries = append((*s)[i].entries, entry{term, text})
}

// sections lists a command's files, the commands below it, and its flags, each by purpose.
func (p Program) sections(c Command) (list sections) {
	for _, argument := range c.Arguments {
		list.add("Files", argument.Name, argument.Help)
	}
	for _, below := range p.Below(c) {
		title := "Commands"
		if c.Name == "" {
			title += ": " + below.Group
		}
		list.add(title, below.Word(), below.Summary)
	}
	for _, flag := range c.Flags {
		list.add(flag.Group, flag.usage(), flag.explanation())
	}
	return list
}

// Help returns what --help prints for a command.
func (p Program) Help(c Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, "%s\n\nExamples:\n%s\n\nUsage: %s\n", c.Summary, c.exampleLines("  "), p.synopsis(c))
	if c.Details != "" {
		fmt.Fprintf(&page, "\n%s\n", Wrap(c.Details, 0))
	}
	for _, s := range p.sections(c) {
		fmt.Fprintf(&page, "\n%s\n", s.title)
		for _, e := range s.entries {
			fmt.Fprintf(&page, "  %-*s%s\n", termWidth, e.term+"  ", Wrap(e.text, 2+termWidth))
		}
	}
	if len(p.Below(c)) > 0 {
		fmt.Fprintf(&page, "\n'%s COMMAND --help' has each command's examples and flags.\n", c.Path())
	}
	return page.String()
}

// exampleLines gives each purpose as a shell's comment, so that the two lines can be pasted together.
func (c Command) exampleLines(indent string) string {
	var lines []string
	for _, example := range c.Examples {
		lines = append(lines, indent+"# "+example.Purpose, indent+example.Line)
	}
	return strings.Join(lines, "\n")
}

// Wrap breaks a text that starts at that column into lines that all start there, and are no wider than the help.
func Wrap(text string, column int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && column+utf8.RuneCountInString(lines[last]+" "+word) <= helpWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", column))
}
