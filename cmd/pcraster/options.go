package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// options reads flags into a job's types and remembers the first mistake.
type options struct {
	*cli.Context
	console *console
	err     error
}

// options starts reading a command's flags, with those that concern the console.
func (c *console) options(ctx *cli.Context) *options {
	c.json, c.quiet = ctx.Bool("json"), ctx.Bool("quiet")
	return &options{Context: ctx, console: c}
}

// refuse records a mistake, unless there was an earlier one.
func (o *options) refuse(format string, args ...any) {
	if o.err == nil {
		o.err = usagef(format, args...)
	}
}

// parsed returns a flag's value, or the zero value, which is the default, if it was not given.
func parsed[T any](o *options, name string, parse func(string) (T, error)) (value T) {
	if !o.IsSet(name) {
		return value
	}
	value, err := parse(strings.TrimSpace(o.String(name)))
	if err != nil {
		o.refuse("--%s: %w", name, err)
	}
	return value
}

func (o *options) input(files []string) pipeline.Input {
	return pipeline.Input{
		Files: files, Bands: parsed(o, "bands", bands.Parse), Exclude: parsed(o, "exclude-bands", bands.Parse),
		NoData: o.noData(), Raw: o.Bool("raw"), View: o.view(),
	}
}

func (o *options) noData() raster.NoData {
	return parsed(o, "nodata", func(text string) (raster.NoData, error) {
		if strings.EqualFold(text, "none") {
			return raster.NoData{Replace: true}, nil
		}
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			err = fmt.Errorf("%q is not a number, nan or none", text)
		}
		return raster.NoData{Replace: true, Value: bands.Some(value)}, err
	})
}

func (o *options) keep() transform.Keep {
	if !o.IsSet("pick") {
		return parsed(o, "components", transform.ParseKeep)
	}
	if o.IsSet("components") {
		o.refuse("give --components or --pick, not both")
	}
	return parsed(o, "pick", transform.ParsePick)
}

func (o *options) orient() bands.Selection { return parsed(o, "orient", bands.Parse) }

func (o *options) gaps() pipeline.Gaps { return parsed(o, "gaps", gaps.Policies.Parse) }

func (o *options) rotation() pipeline.Rotation {
	return pipeline.Rotation{
		Matrix: parsed(o, "matrix", transform.Matrices.Parse), Whiten: o.Bool("whiten"), Uncentered: o.Bool("uncentered"),
		Orient: o.orient(), Keep: o.keep(), Method: parsed(o, "method", transform.Methods.Parse), Gaps: o.gaps(),
		Noise: parsed(o, "noise", transform.NoiseEstimates.Parse), NoiseMask: raster.Overlay{File: o.String("noise-mask")},
	}
}

func (o *options) output(file string) pipeline.Output {
	return pipeline.Output{
		File: file, Format: output.Format{Driver: o.String("format"), Options: o.StringSlice("co"), Overviews: o.Bool("overviews")},
		Type: parsed(o, "type", func(text string) (t pixel.Type, err error) {
			offered := []pixel.Type{pixel.Float32, pixel.Float64, pixel.Int16, pixel.Uint16, pixel.Uint8}
			if t.UnmarshalText([]byte(text)) != nil || !slices.Contains(offered, t) {
				err = fmt.Errorf("%q is not float32, float64, int16, uint16 or uint8", text)
			}
			return t, err
		}),
	}
}

func (o *options) settings() pipeline.Settings {
	return pipeline.Settings{
		Overwrite: o.Bool("overwrite"), Scratch: o.String("scratch"), Progress: o.console.progress(),
		Threads: parsed(o, "threads", countWithin(1, 1024)), Memory: parsed(o, "memory", parseMemory),
		Warn: func(text string) { o.console.say("warning", text) },
	}
}

func countWithin(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return n, nil
	}
}

// either parses a choice of two words, as false and true.
func either(no, yes string) func(string) (bool, error) {
	return func(text string) (bool, error) {
		if !strings.EqualFold(text, no) && !strings.EqualFold(text, yes) {
			return false, fmt.Errorf("%q is not %s or %s", text, no, yes)
		}
		return strings.EqualFold(text, yes), nil
	}
}

// parseMemory reads a small bare number as MiB, as GDAL does.
func parseMemory(text string) (int64, error) {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n < 100000 {
		text += "MiB"
	}
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size such as 512MiB or 2GB", text)
	}
	return int64(bytes), nil
}

// withFiles is the action of a command that takes inputs and then an output.
func (c *console) withFiles(action func(o *options, inputs []string, output string) error) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		files := ctx.Args().Slice()
		if len(files) < 2 || slices.Contains(files, "") {
			return usagef("an input and an output are needed: %s", ctx.Command.UsageText)
		}
		return action(c.options(ctx), files[:len(files)-1], files[len(files)-1])
	}
}

// perform runs a job and shows its result, unless reading its flags went wrong.
func perform[Job, Result any](o *options, do func(context.Context, Job) (Result, error), show func(Result) error, job Job) error {
	if o.err != nil {
		return o.err
	}
	result, err := do(o.Context.Context, job)
	if err != nil {
		return err
	}
	return show(result)
}
