package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
	"pcraster/raster"
)

// batchFlags are the batch's own. They take the place of the main job's of the same name.
func batchFlags() []cli.Flag {
	return []cli.Flag{
		flags.Folder("out-dir", "`DIR` for the outputs and their records"),
		flags.File("from", "read the scenes from the `LIST` file, one on each line; - for stdin"),
		flags.OneOf("basis", "`WHOSE` rotation and classes: each (default) scene's own, or shared by all",
			"each", "shared"),
		flags.File("stats", "apply the saved statistics in `FILE`"),
		flags.File("signatures", "label by the saved signatures in `FILE`"),
		flags.Toggle("fit-only", "write only each scene's statistics and a sample, for merge"),
		flags.Text("shard", "do only share `I/N` of the scenes, with I from 1 or from 0"),
		flags.Repeating("window", "take `COL,ROW,W,H` of each scene as a scene"),
		flags.Toggle("overwrite", "also replace files that the batch did not write, or that were changed since; never an input"),
	}
}

// withBatchFlags returns a batch's own flags, and then the rest of a command's.
func withBatchFlags(own []cli.Flag, command *cli.Command) []cli.Flag {
	return slices.Concat(own, slices.DeleteFunc(command.Flags, func(f cli.Flag) bool {
		return f.Names()[0] == "version" || flags.Find(own, f.Names()[0]) != nil
	}))
}

func batchCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "batch",
		Usage:     "Run the main job on many scenes; a FILE to write is an ending for each scene's name. Run it again to resume.",
		UsageText: "pcraster batch --out-dir DIR [flags] SCENE...",
		Flags:     withBatchFlags(batchFlags(), rotateCommand(c)),
		Description: `  pcraster batch --out-dir out --components 3 scenes/*.tif
  pcraster batch --out-dir out --basis shared --components 3 --classes 12 --from scenes.txt
  pcraster batch --out-dir parts --fit-only --shard 2/8 --from scenes.txt
  pcraster batch --out-dir out --stats basis.json --signatures basis.signatures.json --shard 2/8 --from scenes.txt`,
		Action: batchAction(c, func(*flags.Reader, *batch.Job) {}),
		Subcommands: []*cli.Command{
			derivedBatchCommand(c, stretchCommand(c), func(o *flags.Reader, job *batch.Job) {
				job.Stretch = &batch.Stretch{Clip: flags.Parsed(o, "clip", parseClip)}
			}, `  pcraster batch stretch --out-dir out --bands 6,4,2 scenes/*.tif
  pcraster batch stretch --out-dir out --basis shared --bands 6,4,2 tiles/*.tif`),
			derivedBatchCommand(c, anomalyCommand(c), func(o *flags.Reader, job *batch.Job) {
				job.Anomaly = &batch.Anomaly{Score: flags.Parsed(o, "score", pipeline.Scores.Parse)}
				job.Anomaly.Target, job.Anomaly.OtherTargets = targetsOf(o)
			}, `  pcraster batch anomaly --out-dir out scenes/*.bil
  pcraster batch anomaly --out-dir out --stats basis.json --target alunite.csv --shard 2/8 --from scenes.txt`),
			changeBatchCommand(c),
		},
	}
}

// derivedBatchCommand runs a command on many scenes. choose reads the flags that the main job lacks.
func derivedBatchCommand(c *show.Console, single *cli.Command, choose func(*flags.Reader, *batch.Job),
	examples string) *cli.Command {
	own := slices.DeleteFunc(batchFlags(), func(f cli.Flag) bool { return f.Names()[0] == "signatures" || f.Names()[0] == "fit-only" })
	own[slices.Index(own, flags.Find(own, "basis"))] = flags.OneOf("basis",
		"`WHOSE` statistics: each (default) scene's own, or shared by all", "each", "shared")
	return &cli.Command{
		Name:        single.Name,
		Usage:       "Run " + single.Name + " on many scenes, into each one's name + ." + single.Name + ".tif.",
		UsageText:   "pcraster batch " + single.Name + " --out-dir DIR [flags] SCENE...",
		Flags:       withBatchFlags(own, single),
		Description: examples,
		Action:      batchAction(c, choose),
	}
}

func batchAction(c *show.Console, choose func(*flags.Reader, *batch.Job)) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		job, err := batchJob(flags.NewReader(c, ctx), choose)
		if err != nil {
			return err
		}
		result, err := batch.Run(ctx.Context, job)
		if stopped := (interrupted{}); errors.As(err, &stopped) {
			return batchInterrupted{stopped}
		} else if err != nil {
			return err
		}
		return c.ShowBatch(result)
	}
}

// batchInterrupted has other words, since a batch keeps what it has finished.
type batchInterrupted struct{ interrupted }

func (b batchInterrupted) Error() string {
	return b.signal.String() + "; the finished scenes are kept, and the same command does the rest"
}

func (b batchInterrupted) Unwrap() error { return b.interrupted }

func batchJob(o *flags.Reader, choose func(*flags.Reader, *batch.Job)) (job batch.Job, err error) {
	job = batch.Job{
		Scenes: o.Args().Slice(), OutDir: o.String("out-dir"),
		Shared: flags.Parsed(o, "basis", flags.Either("each", "shared")), FitOnly: o.Bool("fit-only"),
		Stats: o.String("stats"), Signatures: o.String("signatures"), Shard: flags.Parsed(o, "shard", batch.ParseShard),
		Windows: windows(o), Each: o.RotateJob(nil, ""), Finished: o.Console.ShowOutcome,
	}
	choose(o, &job)
	job.Each.Stats = "" // here --stats is a file to read
	if job.Signatures == "" {
		o.NeedClasses(slices.Concat(flags.Clustering(), flags.Labelling()))
	}
	if err = job.Check(); err != nil {
		o.Refuse("%w", err)
	}
	refuseUnused(o, job)
	if o.IsSet("from") == (len(job.Scenes) > 0) {
		o.Refuse("name the scenes or give --from, one of the two: %s", o.Command.UsageText)
	}
	if o.Mistake == nil && o.IsSet("from") {
		job.Scenes, o.Mistake = readList(o.String("from"), o.App.Reader)
	}
	return job, o.Mistake
}

// refuseUnused refuses the flags that the commands which this kind of batch stands for would refuse.
func refuseUnused(o *flags.Reader, job batch.Job) {
	var kind string
	c, used := o.Console, batchFlags()
	switch {
	case job.Stretch != nil, job.Anomaly != nil, job.Change != nil: // their flags are their commands' already
		return
	case job.FitOnly:
		kind, used = "--fit-only", append(used, fitCommand(c).Flags...)
	case job.Stats != "":
		kind, used = "--stats", slices.Concat(used, applyCommand(c).Flags, flags.Labelling())
	case job.Signatures != "":
		kind, used = "--signatures alone", append(used, classifyCommand(c).Flags...)
	default:
		return
	}
	for _, name := range o.LocalFlagNames() {
		if flags.Find(used, name) == nil {
			o.Refuse("--%s does not apply to a batch with %s", name, kind)
		}
	}
}

func windows(o *flags.Reader) (list []image.Rectangle) {
	for _, text := range o.StringSlice("window") {
		window, err := raster.ParseWindow(text)
		if err != nil {
			o.Refuse("--window: %w", err)
		}
		if slices.ContainsFunc(list, window.Overlaps) && (o.Bool("fit-only") || strings.EqualFold(o.String("basis"), "shared")) {
			o.Refuse("--window %s overlaps another, so its pixels would count twice", text)
		}
		list = append(list, window)
	}
	return list
}

func readList(name string, stdin io.Reader) (scenes []string, err error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("--from: %w", err)
		}
		defer func() { _ = file.Close() }()
		stdin = file
	}
	if scenes, err = batch.ReadList(stdin); err == nil && scenes == nil {
		err = errors.New("it names no scene")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the list in %s: %w", name, err)
	}
	return scenes, nil
}
