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
	"syscall"

	"github.com/urfave/cli/v2"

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

// usageError is a command line that is wrong whatever the files hold.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run carries out one command line and returns the exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	redact.Remember(args...)
	console := &console{stdout: stdout, stderr: stderr, command: append([]string{"pcraster"}, args...)}
	app := newApp(console)
	command, ordered, err := reorder(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, ordered...))
	}
	if err == nil {
		return 0
	}
	console.say("pcraster", err.Error())
	var stopped interrupted
	switch {
	case errors.As(err, &stopped):
		return exitSignal + int(stopped.signal)
	case errors.As(err, new(usageError)), errors.As(err, new(output.FormatError)), errors.As(err, new(pipeline.OptionError)):
		_, _ = fmt.Fprintf(stderr, "Try '%s --help'.\n", command)
		return exitUsage
	}
	return exitFailure
}

func newApp(c *console) *cli.App {
	root := rotateCommand(c)
	onUsageError := func(_ *cli.Context, err error, _ bool) error { return usageError{err} }
	app := &cli.App{
		Name: "pcraster", Usage: root.Usage, UsageText: root.UsageText, Flags: root.Flags, Action: root.Action,
		Commands: []*cli.Command{
			infoCommand(c), fitCommand(c), applyCommand(c), inverseCommand(c), mergeCommand(c), reportCommand(c),
			stretchCommand(c), anomalyCommand(c), clusterCommand(c), classifyCommand(c), signaturesCommand(c),
			batchCommand(c),
		},
		CustomAppHelpTemplate: helpTemplate(root, true),
		HideHelpCommand:       true, DisableSliceFlagSeparator: true,
		Writer: c.stdout, ErrWriter: c.stderr, OnUsageError: onUsageError, ExitErrHandler: func(*cli.Context, error) {},
	}
	app.Commands = append(app.Commands, completionCommand(app, root), manPageCommand(app, root))
	for _, command := range withDescendants(app.Commands) {
		command.OnUsageError, command.HideHelpCommand, command.CustomHelpTemplate = onUsageError, true, helpTemplate(command, command.Subcommands != nil)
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

func printVersion(c *console) error {
	gdal, kernels := pipeline.Backends()
	_, err := fmt.Fprintf(c.stdout, "pcraster %s (GDAL %s, %s kernels)\n", pipeline.Version, gdal, kernels)
	return err
}
