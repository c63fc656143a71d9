package flags

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/bands/index"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/internal/choice"
	"pcraster/internal/manual"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Reader reads flags into a job's types and remembers the first mistake.
type Reader struct {
	*cli.Context
	Console *show.Console
	Mistake error
	Files   []string // as many as the command's arguments allow
	line    Line
}

// Inputs returns the files before the last.
func (o *Reader) Inputs() []string { return o.Files[:len(o.Files)-1] }

// Last returns the last file, which is the output of most commands.
func (o *Reader) Last() string { return o.Files[len(o.Files)-1] }

// Synopsis shows what the command must be given.
func (o *Reader) Synopsis() string { return o.line.Command.Synopsis() }

// definition returns the command's flag of that name, or else a zero one.
func (o *Reader) definition(name string) manual.Flag {
	flag, _ := manual.FindFlag(o.line.Command.Flags, name)
	return flag
}

// Refuse records a mistake, unless there was an earlier one.
func (o *Reader) Refuse(format string, args ...any) {
	if o.Mistake == nil {
		o.Mistake = Usagef(format, args...)
	}
}

// Parsed returns a flag's value, or the zero value, which is the default, if it was not given.
func Parsed[T any](o *Reader, name string, parse func(string) (T, error)) (value T) {
	if !o.IsSet(name) {
		return value
	}
	value, err := parse(strings.TrimSpace(o.String(name)))
	if err != nil {
		o.Refuse("--%s: %w", name, err)
	}
	return value
}

// ParsedAll is [Parsed] for a flag that repeats.
func ParsedAll[T any](o *Reader, name string, parse func(string) (T, error)) (values []T) {
	o.Each(name, func(text string) error {
		value, err := parse(text)
		values = append(values, value)
		return err
	})
	return values
}

// Each hands every value of a flag that repeats to take, and records the first error.
func (o *Reader) Each(name string, take func(text string) error) {
	for _, text := range o.StringSlice(name) {
		if err := take(text); err != nil {
			o.Refuse("--%s: %w", name, err)
		}
	}
}

// Chosen returns which of its choices a flag was given, in lower case, or "".
func (o *Reader) Chosen(name string) string {
	return Parsed(o, name, choice.List[string](o.definition(name).Choices).Parse)
}

// Input reads the flags of [Input].
func (o *Reader) Input(files []string) pipeline.Input {
	return pipeline.Input{
		Files: files, Bands: Parsed(o, "bands", bands.Parse), Exclude: Parsed(o, "exclude-bands", bands.Parse),
		Indices: ParsedAll(o, "index", index.Parse), NoData: o.noData(), Raw: o.Bool("raw"), View: o.view(),
	}
}

func (o *Reader) noData() raster.NoData {
	return Parsed(o, "nodata", func(text string) (raster.NoData, error) {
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

// Keep reads the flags of [Keep].
func (o *Reader) Keep() transform.Keep {
	if !o.IsSet("pick") {
		return Parsed(o, "components", transform.ParseKeep)
	}
	if o.IsSet("components") {
		o.Refuse("give --components or --pick, not both")
	}
	return Parsed(o, "pick", transform.ParsePick)
}

// Orient reads the flags of [Orient].
func (o *Reader) Orient() bands.Selection { return Parsed(o, "orient", bands.Parse) }

// Gaps reads the flags of [Gaps].
func (o *Reader) Gaps() pipeline.Gaps { return Parsed(o, "gaps", gaps.Policies.Parse) }

// Rotation reads the flags of [Rotation].
func (o *Reader) Rotation() pipeline.Rotation {
	return pipeline.Rotation{
		Matrix: Parsed(o, "matrix", transform.Matrices.Parse), Whiten: o.Bool("whiten"), Uncentered: o.Bool("uncentered"),
		Orient: o.Orient(), Keep: o.Keep(), Method: Parsed(o, "method", transform.Methods.Parse), Gaps: o.Gaps(),
		Noise: Parsed(o, "noise", transform.NoiseEstimates.Parse), NoiseMask: raster.Overlay{File: o.String("noise-mask")},
		Robust: o.Bool("robust"), Gamma: Parsed(o, "gamma", ParsePositive),
	}
}

// Output reads the flags of [Raster].
func (o *Reader) Output(file string) pipeline.Output {
	out := pipeline.Output{
		File:   file,
		Format: output.Format{Driver: o.String("format"), Options: o.StringSlice("co"), Overviews: o.Bool("overviews")},
	}
	out.Type = Parsed(o, "type", func(text string) (t pixel.Type, err error) {
		if t.UnmarshalText([]byte(text)) == nil { // it knows GDAL's names too
			text = t.String()
		}
		_, err = outputTypes.Parse(text)
		return t, err
	})
	return out
}

// Settings reads the flags of [Job].
func (o *Reader) Settings() pipeline.Settings {
	return pipeline.Settings{
		Overwrite: o.Bool("overwrite"), Scratch: o.String("scratch"), Progress: o.Console.Progress(),
		Threads: Parsed(o, "threads", countWithin(1, 1024)), Memory: Parsed(o, "memory", parseMemory),
		Warn: func(text string) { o.Console.Say("warning", text) },
	}
}

// ParsePositive reads a finite number above 0.
func ParsePositive(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value > 0) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%q is not a number above 0", text)
	}
	return value, nil
}

func countWithin(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		switch {
		case err == nil && n >= least && n <= most:
			return n, nil
		case most == math.MaxInt:
			return 0, fmt.Errorf("%q is not a whole number of %d or more", text, least)
		}
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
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

// Reporting reads the flags of [Report].
func (o *Reader) Reporting() pipeline.Reporting { return o.ReportingTo(o.StringSlice("report")) }

// ReportingTo is Reporting with other files.
func (o *Reader) ReportingTo(files []string) pipeline.Reporting {
	reporting := pipeline.Reporting{Files: files, Preview: o.String("preview"), Command: o.Console.Command}
	if o.definition("legend").Kind != manual.Input { // 'classes edit' reads its legend
		reporting.Legend = o.String("legend")
	}
	return reporting
}

// RotateJob reads the main job's flags, for it and for a batch.
func (o *Reader) RotateJob(inputs []string, output string) pipeline.RotateJob {
	return pipeline.RotateJob{
		Input: o.Input(inputs), Rotation: o.Rotation(), Output: o.Output(output), Stats: o.String("stats"), Settings: o.Settings(),
		Sampling: o.Sampling(), Clustering: o.Clustering(), Labelling: o.Labelling(), Reporting: o.Reporting(),
	}
}

// Usagef formats the error of a command line that is wrong whatever the files hold.
func Usagef(format string, args ...any) error {
	return pipeline.OptionError(fmt.Errorf(format, args...).Error())
}
