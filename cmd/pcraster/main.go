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

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/internal/redact"
	"pcraster/internal/system"
	"pcraster/pipeline"
	"pcraster/raster/output"
)

const (
	exitFailure = 1
	exitUsage   = 2
	exitSignal  = 128 // plus the signal's number
)

// leastGarbage spares a job with a small heap most of its collections.
const leastGarbage = 4 << 20

func main() {
	// The heap is mostly pixel buffers, which cost nothing to trace. Left to
	// double before each collection, it would break the memory promise.
	debug.SetGCPercent(25)
	end := system.AllowGarbage(leastGarbage)
	code := run(untilSignal(), os.Args[1:], os.Stdout, os.Stderr)
	end()
	os.Exit(code)
}

// interrupted is the error of a job that a signal stopped.
type interrupted struct {
	signal  syscall.Signal
	outcome string // what became of its work
}

func (i interrupted) Error() string { return i.signal.String() + "; " + i.outcome }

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
		cancel(interrupted{s, "no output was changed"})
	}()
	return ctx
}

// run carries out one command line and returns the exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	redact.Remember(args...)
	c := &show.Console{Stdout: stdout, Stderr: stderr, Command: append([]string{"pcraster"}, args...)}
	line, err := flags.Parse(definitions(), args)
	if err == nil {
		err = carryOut(ctx, c, line)
	}
	if err == nil {
		return 0
	}
	c.Say("pcraster", err.Error())
	if stopped, ok := errors.AsType[interrupted](err); ok {
		return exitSignal + int(stopped.signal)
	}
	if errors.As(err, new(pipeline.OptionError)) || errors.As(err, new(output.FormatError)) {
		_, _ = fmt.Fprintf(stderr, "Try '%s --help'.\n", line.Command.Path())
		return exitUsage
	}
	return exitFailure
}

func carryOut(ctx context.Context, c *show.Console, line flags.Line) error {
	switch {
	case line.WantsHelp:
		return c.Print(definitions().Help(line.Command))
	case line.WantsVersion:
		gdal, kernels := pipeline.Backends()
		return c.Print(fmt.Sprintf("pcraster %s (GDAL %s, %s kernels)\n", pipeline.Version, gdal, kernels))
	}
	all := commands()
	i := slices.IndexFunc(all, func(own action) bool { return own.Name == line.Command.Name })
	return line.Run(ctx, c, all[i].run)
}
