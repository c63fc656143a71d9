package flags

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/show"
	"pcraster/internal/lists"
	"pcraster/internal/manual"
)

// Line is a command line, sorted into its parts. Flags may stand anywhere in it, which the cli package does not allow.
type Line struct {
	Command                 manual.Command
	WantsHelp, WantsVersion bool

	flags []givenFlag
	files []string
}

// givenFlag is a flag on the command line.
type givenFlag struct {
	name, value string
	hasValue    bool
}

// Parse finds the command, and checks the flags and the number of files against its definition.
// The line names the command even if there is an error.
func Parse(program manual.Program, args []string) (Line, error) {
	var everyFlag List
	for _, command := range program.Commands {
		everyFlag = append(everyFlag, command.Flags...)
	}
	flags, words, literal := splitArguments(args, everyFlag)
	l := Line{Command: program.Commands[0], flags: flags}
	l.WantsHelp, l.WantsVersion = l.has("help") || l.has("h"), l.has("version")
	if len(words) > 0 && words[0] == "help" {
		words, l.WantsHelp = words[1:], true
	}
	for ; len(words) > 0; words = words[1:] {
		below, found := program.Find(strings.TrimSpace(l.Command.Name + " " + words[0]))
		if !found || below.Word() != words[0] || words[0] == "" {
			break
		}
		l.Command = below
	}
	l.files = slices.Concat(words, literal)
	if l.WantsHelp || l.WantsVersion {
		return l, nil
	}
	for _, given := range flags {
		if _, found := manual.FindFlag(everyFlag, given.name); !found {
			return l, unknownFlag(l.Command, given.name)
		}
	}
	if err := checkCommand(program, l.Command, words); err != nil {
		return l, err
	}
	if err := l.checkFlags(); err != nil {
		return l, err
	}
	return l, l.checkComplete()
}

func (l *Line) has(name string) bool {
	return slices.ContainsFunc(l.flags, func(given givenFlag) bool { return given.name == name })
}

// splitArguments sorts arguments into flags, other words, and what follows "--".
func splitArguments(args []string, known List) (flags []givenFlag, words, literal []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return flags, words, args[i+1:]
		}
		if len(arg) < 2 || arg[0] != '-' {
			words = append(words, arg)
			continue
		}
		var given givenFlag
		given.name, given.value, given.hasValue = strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flag, found := manual.FindFlag(known, given.name)
		if found && flag.Kind != manual.Toggle && !given.hasValue && i+1 < len(args) {
			i++
			given.value, given.hasValue = args[i], true
		}
		flags = append(flags, given)
	}
	return flags, words, nil
}

// unknownFlag suggests the command's flag that was probably meant.
func unknownFlag(command manual.Command, name string) error {
	if len(name) < 2 {
		return Usagef("there is no flag -%s; flags are whole words, and files need none\nUsage: %s", name, command.Synopsis())
	}
	nearest := cli.SuggestFlag(lists.Map(command.Flags, parserFlag), name, true)
	if nearest == "" {
		return Usagef("there is no flag --%s", name)
	}
	return Usagef("there is no flag --%s; the nearest is %s", name, nearest)
}

// checkCommand refuses a command that only gathers others, and a first word that looks like a misspelt command.
func checkCommand(program manual.Program, command manual.Command, words []string) error {
	below := lists.Map(program.Below(command), manual.Command.Word)
	if len(below) > 0 && len(command.Arguments) == 0 {
		return Usagef("%s needs one of %s", command.Name, english.WordSeries(below, "and"))
	}
	if command.Name != "" || len(words) == 0 || words[0] == "" || strings.ContainsAny(words[0], "./:<") {
		return nil
	}
	if _, err := os.Stat(words[0]); err == nil {
		return nil
	}
	candidates := lists.Map(below, func(name string) *cli.Command { return &cli.Command{Name: name} })
	hint := cli.SuggestCommand(candidates, words[0])
	if strings.Contains(hint, `""`) { // it resembles no command, so it may be the second of a flag's values
		hint = "A list has commas and no spaces, as in --bands 1,2,3."
	}
	return Usagef("%q is neither a command nor a file. %s", words[0], hint)
}

// checkFlags puts each flag under its first name. It refuses one that the command lacks,
// and a second use of one that does not repeat, of which only the last would count.
func (l *Line) checkFlags() error {
	seen := map[string]bool{}
	for i, given := range l.flags {
		flag, found := manual.FindFlag(l.Command.Flags, given.name)
		switch {
		case !found:
			return Usagef("--%s does not apply to '%s'", given.name, l.Command.Path())
		case flag.Kind != manual.Toggle && !given.hasValue:
			return Usagef("--%s needs a value", given.name)
		case flag.Kind == manual.Toggle && given.hasValue && !isBool(given.value):
			return Usagef("--%s takes no value", given.name)
		case seen[flag.Name] && !flag.Repeats:
			return Usagef("--%s is given twice, and does not repeat", flag.Name)
		}
		l.flags[i].name, seen[flag.Name] = flag.Name, true
		if flag.Name == "mask" || flag.Name == "fit-mask" { // each mask has a band of its own
			seen["mask-band"] = false
		}
	}
	return nil
}

func isBool(text string) bool {
	_, err := strconv.ParseBool(text)
	return err == nil
}

// checkComplete refuses too few or too many files, and the lack of a required flag.
func (l *Line) checkComplete() error {
	arguments, usage := l.Command.Arguments, "\nUsage: "+l.Command.Synopsis()
	needed := slices.DeleteFunc(slices.Clone(arguments), func(a manual.Argument) bool { return a.Optional })
	takesMany := slices.ContainsFunc(arguments, func(a manual.Argument) bool { return a.Repeats })
	switch {
	case len(l.files) < len(needed):
		return Usagef("%s is missing%s", needed[len(l.files)].Name, usage)
	case len(l.files) > len(arguments) && !takesMany:
		return Usagef("too many files, from %q on%s", l.files[len(arguments)], usage)
	case slices.Contains(l.files, ""):
		return Usagef("the name of a file is empty%s", usage)
	case len(l.files) > 0 && isMisnamed(arguments[len(arguments)-1], l.files[len(l.files)-1]):
		return Usagef("%s is a raster's name, but the last file is where '%s' saves its %s%s",
			l.files[len(l.files)-1], l.Command.Name, arguments[len(arguments)-1].Holds[0], usage)
	}
	for _, flag := range l.Command.Flags {
		isGiven := slices.ContainsFunc(l.flags, func(g givenFlag) bool { return g.name == flag.Name && g.value != "" })
		if flag.Required && !isGiven {
			return Usagef("%s needs --%s. %s%s", l.Command.Name, flag.Name, flag.Help, usage)
		}
	}
	return nil
}

// isMisnamed reports a raster's name for an output that is text. Most likely the output was forgotten.
func isMisnamed(argument manual.Argument, file string) bool {
	isText := slices.Contains(argument.Holds, manual.Statistics) || slices.Contains(argument.Holds, manual.Signatures)
	rasterEndings := []string{".tif", ".tiff", ".img", ".jp2", ".nc", ".vrt", ".bil", ".bip", ".bsq"}
	return argument.Kind == manual.Output && isText && slices.Contains(rasterEndings, strings.ToLower(filepath.Ext(file)))
}

// Run has the cli package read the flags' values, and hands them to action.
func (l *Line) Run(ctx context.Context, console *show.Console, action func(*Reader) error) error {
	args := []string{l.Command.Path()}
	for _, given := range l.flags {
		if given.hasValue {
			args = append(args, "--"+given.name+"="+given.value)
		} else {
			args = append(args, "--"+given.name)
		}
	}
	app := &cli.App{
		Flags: lists.Map(l.Command.Flags, parserFlag), HideHelp: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {},
		Action: func(values *cli.Context) error {
			console.JSON, console.Quiet, console.LogsProgress = values.Bool("json"), values.Bool("quiet"), values.Bool("progress")
			return action(&Reader{Context: values, Console: console, Files: l.files, line: *l})
		},
	}
	return app.RunContext(ctx, args)
}

func parserFlag(flag manual.Flag) cli.Flag {
	switch {
	case flag.Kind == manual.Toggle:
		return &cli.BoolFlag{Name: flag.Name}
	case flag.Repeats:
		return &cli.StringSliceFlag{Name: flag.Name}
	}
	return &cli.StringFlag{Name: flag.Name}
}
