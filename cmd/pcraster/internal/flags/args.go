package flags

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/internal/lists"
)

// Reorder lets flags stand anywhere, which the parser does not: it returns the
// command's name, then its flags, then "--" and the files. It also rejects a
// flag that the command lacks, or that is repeated in vain. title is the command as the user would type it.
func Reorder(app *cli.App, args []string) (title string, ordered []string, err error) {
	everyFlag := slices.Clone(app.Flags)
	for _, command := range WithDescendants(app.Commands) {
		everyFlag = append(everyFlag, command.Flags...)
	}
	flags, words, literal := splitArguments(args, everyFlag)
	names := lists.Map(flags, func(flag givenFlag) string { return flag.name })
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
		if Find(everyFlag, name) == nil {
			return title, nil, Usagef("there is no flag --%s", name)
		}
	}
	if ordered == nil && len(words) > 0 && !strings.ContainsAny(words[0], "./:<") {
		if _, err := os.Stat(words[0]); err != nil {
			return title, nil, Usagef("%q is neither a command nor a file; the nearest command is %q", words[0],
				nearestCommand(app, words[0]))
		}
	}
	for _, name := range names {
		if Find(own, name) == nil {
			return title, nil, Usagef("--%s does not apply to '%s'", name, title)
		}
	}
	if len(flags) > 0 && flags[len(flags)-1].lacksValue {
		return title, nil, Usagef("--%s needs a value", flags[len(flags)-1].name)
	}
	typed, err := underFirstNames(flags, own)
	if err != nil {
		return title, nil, err
	}
	files := slices.Concat(words, literal)
	if len(files) > 0 && slices.ContainsFunc(commands, func(c *cli.Command) bool { return c.HasName(files[0]) }) {
		files[0] = "./" + files[0] // a file after "--" that is named like a command
	}
	return title, slices.Concat(ordered, typed, []string{"--"}, files), nil
}

// underFirstNames returns the flags' arguments without aliases, which the parser cannot mix.
// It refuses a second use of a flag that does not repeat, of which the parser would keep only the last.
func underFirstNames(flags []givenFlag, own []cli.Flag) (typed []string, err error) {
	seen := map[string]bool{}
	for _, given := range flags {
		flag := Find(own, given.name)
		name := flag.Names()[0]
		if seen[name] && !repeats(flag) {
			return nil, Usagef("--%s is given twice, and does not repeat", name)
		}
		seen[name] = true
		if name == "mask" || name == "fit-mask" { // each mask has a band of its own
			seen["mask-band"] = false
		}
		typed = append(typed, strings.Replace(given.typed[0], given.name, name, 1))
		typed = append(typed, given.typed[1:]...)
	}
	return typed, nil
}

// repeats reports whether every use of a flag counts. See [Reader.masks] for those that are no lists.
func repeats(flag cli.Flag) bool {
	_, isList := flag.(*cli.StringSliceFlag)
	return isList || slices.Contains([]string{"mask", "fit-mask", "mask-bits", "mask-values"}, flag.Names()[0])
}

// WithDescendants returns the commands and all below them.
func WithDescendants(commands []*cli.Command) (all []*cli.Command) {
	for _, command := range commands {
		all = slices.Concat(all, []*cli.Command{command}, WithDescendants(command.Subcommands))
	}
	return all
}

// givenFlag is a flag on the command line.
type givenFlag struct {
	name, value string
	typed       []string // its one or two arguments
	lacksValue  bool     // it ends the line, where its value should follow
}

// splitArguments sorts arguments into flags, other words, and what follows "--".
func splitArguments(args []string, known []cli.Flag) (flags []givenFlag, words, literal []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return flags, words, args[i+1:]
		}
		if len(arg) < 2 || arg[0] != '-' {
			words = append(words, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		given := givenFlag{name: name, value: value, typed: []string{arg}}
		if flag, ok := Find(known, name).(cli.DocGenerationFlag); ok && flag.TakesValue() && !hasValue {
			if i++; i < len(args) {
				given.value, given.typed = args[i], []string{arg, args[i]}
			} else {
				given.lacksValue = true
			}
		}
		flags = append(flags, given)
	}
	return flags, words, nil
}

// Find returns the flag of that name or alias, or nil.
func Find(flags []cli.Flag, name string) cli.Flag {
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
