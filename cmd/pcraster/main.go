// Command pcraster computes the principal components of multiband rasters.
// It turns flags into calls of package pipeline and prints what comes back.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/internal/redact"
	"pcraster/pipeline"
	"pcraster/raster/output"
)

const (
	exitFailure = 1
	exitUsage   = 2
	exitSignal  = 128 // plus the signal's number
)

func main() {
	// The heap is mostly pixel buffers, which cost nothing to trace. Left to
	// double before each collection, it would break the memory promise.
	debug.SetGCPercent(25)
	os.Exit(run(untilSignal(), os.Args[1:], os.Stdout, os.Stderr))
}

type interrupted struct{ signal syscall.Signal }

func (i interrupted) Error() string { return i.signal.String() + "; no output was changed" }

// untilSignal returns a context that the first signal cancels. A second one kills the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup must go on working
			signal.Notify(signals, s)
		}
	}
	go func() {
		s, _ := (<-signals).(syscall.Signal)
		signal.Stop(signals)
		cancel(interrupted{s})
	}()
	return ctx
}

// run carries out one command line and returns the exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	redact.Remember(args...)
	c := &show.Console{Stdout: stdout, Stderr: stderr, Command: append([]string{"pcraster"}, args...)}
	app := newApp(c)
	command, ordered, err := flags.Reorder(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, ordered...))
	}
	if err == nil {
		return 0
	}
	c.Say("pcraster", err.Error())
	var stopped interrupted
	switch {
	case errors.As(err, &stopped):
		return exitSignal + int(stopped.signal)
	case errors.As(err, new(flags.UsageError)), errors.As(err, new(output.FormatError)), errors.As(err, new(pipeline.OptionError)):
		_, _ = fmt.Fprintf(stderr, "Try '%s --help'.\n", command)
		return exitUsage
	}
	return exitFailure
}

func newApp(c *show.Console) *cli.App {
	root := rotateCommand(c)
	onUsageError := func(_ *cli.Context, err error, _ bool) error { return flags.UsageError{Cause: err} }
	app := &cli.App{
		Name: "pcraster", Usage: root.Usage, UsageText: root.UsageText, Flags: root.Flags, Action: root.Action,
		Commands: []*cli.Command{
			infoCommand(c), fitCommand(c), applyCommand(c), inverseCommand(c), mergeCommand(c), reportCommand(c),
			stretchCommand(c), anomalyCommand(c), changeCommand(c), clusterCommand(c), classifyCommand(c), signaturesCommand(c),
			classesCommand(c), profileCommand(c), batchCommand(c),
		},
		CustomAppHelpTemplate: helpTemplate(root, true),
		HideHelpCommand:       true, DisableSliceFlagSeparator: true,
		Writer: c.Stdout, ErrWriter: c.Stderr, OnUsageError: onUsageError, ExitErrHandler: func(*cli.Context, error) {},
	}
	app.Commands = append(app.Commands, completionCommand(app, root), manPageCommand(app, root))
	for _, command := range flags.WithDescendants(app.Commands) {
		command.OnUsageError, command.HideHelpCommand = onUsageError, true
		command.CustomHelpTemplate = helpTemplate(command, command.Subcommands != nil)
	}
	return app
}

// helpTemplate puts a command's Description, which is its worked examples, last.
func helpTemplate(command *cli.Command, withCommands bool) string {
	text := "{{.Usage}}\n\nUsage:\n  {{.UsageText}}\n"
	if withCommands {
		text += "\nCommands:{{range .VisibleCommands}}\n  {{.Name}}\t{{.Usage}}{{end}}\n"
	}
	return text + "\nFlags:{{range .VisibleFlags}}\n  {{.}}{{end}}\n\nExamples:\n" + command.Description + "\n"
}

func printVersion(c *show.Console) error {
	gdal, kernels := pipeline.Backends()
	_, err := fmt.Fprintf(c.Stdout, "pcraster %s (GDAL %s, %s kernels)\n", pipeline.Version, gdal, kernels)
	return err
}

// withFiles is the action of a command that takes inputs and then an output.
func withFiles(c *show.Console, action func(o *flags.Reader, inputs []string, output string) error) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		files := ctx.Args().Slice()
		if len(files) < 2 || slices.Contains(files, "") {
			return flags.Usagef("an input and an output are needed: %s", ctx.Command.UsageText)
		}
		return action(flags.NewReader(c, ctx), files[:len(files)-1], files[len(files)-1])
	}
}

// perform runs a job and shows its result, unless reading its flags went wrong.
func perform[Job, Result any](
	o *flags.Reader, do func(context.Context, Job) (Result, error), showResult func(Result) error, job Job,
) error {
	if o.Mistake != nil {
		return o.Mistake
	}
	result, err := do(o.Context.Context, job)
	if err != nil {
		return err
	}
	return showResult(result)
}
