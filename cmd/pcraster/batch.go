package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/raster"
)

// batchFlags are the batch's own. They take the place of a command's flags of the same name.
func batchFlags() flags.List {
	outDir := manual.Flag{
		Name: "out-dir", Value: "DIR", Kind: manual.Output, Holds: []manual.Content{manual.Files},
		Help: "Write the outputs, and the record of what is done, in this folder.",
	}
	return slices.Concat(flags.Group("Scenes",
		outDir.AsRequired(),
		flags.Reads("from", "Read the scenes' names from this file, one on each line, or with - from stdin.", manual.Lines),
		flags.Text("shard", "I/N", "Do only part I of N, such as 2/8, so that N machines share the scenes."),
		flags.Text("window", "COL,ROW,W,H", "Treat this rectangle of pixels in each scene as a scene of its own.").Repeated(),
		flags.Toggle("overwrite", "Also replace files that the batch did not write, or that were changed since. "+
			"An input is never replaced."),
	), flags.Group("One fit or many",
		flags.OneOf("basis", "WHICH", "Fit each scene by itself (each), or all together (shared), so that results compare.",
			"each", "shared").WithDefault("each").AsCommon(),
		flags.Stats("Use this statistics file for every scene."),
		flags.Signatures("Map the classes of this signature file in every scene."),
		flags.Toggle("fit-only", "Write only each scene's statistics and a sample of its pixels, for 'merge'."),
	))
}

// withBatchFlags returns a batch's own flags, and then the rest of a command's.
// A flag that named an output gives the ending of each scene's.
func withBatchFlags(own flags.List, single action) flags.List {
	for _, flag := range flags.Without(single.Flags, "version") {
		if _, isTaken := manual.FindFlag(own, flag.Name); isTaken {
			continue
		}
		if flag.Kind == manual.Output {
			flag.Kind, flag.Holds, flag.Value = manual.Text, nil, "ENDING"
		}
		own = append(own, flag)
	}
	return own
}

const batchDetails = "Outputs are named after their scenes, so a flag for a further output takes an ending, " +
	"as in --report .html. Run the same command again to resume: finished scenes are skipped."

func batchArguments() []manual.Argument {
	help := "A raster or a product. Each is a scene of its own. Name them here or with --from."
	return []manual.Argument{reads("SCENE", help, manual.Scene).Repeated().AsOptional()}
}

func batchCommands() []action {
	return []action{batchCommand(), stretchBatchCommand(), anomalyBatchCommand(), changeBatchCommand()}
}

func batchCommand() action {
	return action{manual.Command{
		Name: "batch", Title: "Principal components of many scenes",
		Summary: "Compute components and classes for many scenes, and resume if stopped.",
		Details: batchDetails,
		Examples: examples(
			"Give each scene its own three components",
			"pcraster batch --out-dir out --components 3 scenes/*.tif",
			"Give all scenes the same components and classes",
			"pcraster batch --out-dir out --basis shared --components 3 --classes 12 --from scenes.txt",
			"On the second of eight machines, fit a share of the scenes for 'merge'",
			"pcraster batch --out-dir parts --fit-only --shard 2/8 --from scenes.txt",
			"Then apply the merged fit there",
			"pcraster batch --out-dir out --stats basis.json --shard 2/8 --from scenes.txt",
		),
		Arguments: batchArguments(),
		Flags:     withBatchFlags(batchFlags(), rotateCommand()),
	}, batchAction(func(*flags.Reader, *batch.Job) {})}
}

// batchOf runs a command on many scenes. choose reads the flags that the main job lacks.
func batchOf(single action, shown []manual.Example, choose func(*flags.Reader, *batch.Job)) action {
	return action{manual.Command{
		Name: "batch " + single.Name, Title: single.Title + " for many scenes",
		Summary: "Run '" + single.Name + "' on many scenes, writing NAME." + single.Name + ".tif for each.",
		Details: batchDetails, Examples: shown, Arguments: batchArguments(),
		Flags: withBatchFlags(flags.Without(batchFlags(), "signatures", "fit-only"), single),
	}, batchAction(choose)}
}

func batchAction(choose func(*flags.Reader, *batch.Job)) func(*flags.Reader) error {
	return func(o *flags.Reader) error {
		err := perform(o, batch.Run, o.Console.ShowBatch, batchJob(o, choose))
		if stopped, ok := errors.AsType[interrupted](err); ok {
			return interrupted{stopped.signal, "the finished scenes are kept, and the same command does the rest"}
		}
		return err
	}
}

func batchJob(o *flags.Reader, choose func(*flags.Reader, *batch.Job)) batch.Job {
	job := batch.Job{
		Scenes: o.Files, OutDir: o.String("out-dir"),
		Shared: o.Chosen("basis") == "shared", FitOnly: o.Bool("fit-only"),
		Stats: o.String("stats"), Signatures: o.String("signatures"), Shard: flags.Parsed(o, "shard", batch.ParseShard),
		Windows: flags.ParsedAll(o, "window", raster.ParseWindow), Each: o.RotateJob(nil, ""), Finished: o.Console.ShowOutcome,
	}
	refuseOverlaps(o, job)
	choose(o, &job)
	job.Each.Stats = "" // here --stats is a file to read
	if job.Signatures == "" {
		o.NeedClasses(slices.Concat(flags.Clustering(), flags.Labelling()))
	}
	if err := job.Check(); err != nil {
		o.Refuse("%w", err)
	}
	refuseUnused(o, job)
	if o.IsSet("from") == (len(job.Scenes) > 0) {
		o.Refuse("name the scenes or give --from, one of the two\nUsage: %s", o.Synopsis())
	}
	if o.Mistake == nil && o.IsSet("from") {
		job.Scenes, o.Mistake = readList(o.String("from"), o.App.Reader)
	}
	return job
}

// refuseUnused refuses the flags that the commands which this kind of batch stands for would refuse.
func refuseUnused(o *flags.Reader, job batch.Job) {
	var kind string
	used := batchFlags()
	switch {
	case job.Stretch != nil, job.Anomaly != nil, job.Change != nil: // their flags are their commands' already
		return
	case job.FitOnly:
		kind, used = "--fit-only", append(used, fitCommand().Flags...)
	case job.Stats != "":
		kind, used = "--stats", slices.Concat(used, applyCommand().Flags, flags.Labelling())
	case job.Signatures != "":
		kind, used = "--signatures alone", append(used, classifyCommand().Flags...)
	default:
		return
	}
	for _, name := range o.LocalFlagNames() {
		if _, isUsed := manual.FindFlag(used, name); !isUsed {
			o.Refuse("--%s does not apply to a batch with %s", name, kind)
		}
	}
}

// refuseOverlaps refuses windows whose pixels would count twice in one fit.
func refuseOverlaps(o *flags.Reader, job batch.Job) {
	for i, window := range job.Windows {
		if (job.FitOnly || job.Shared) && slices.ContainsFunc(job.Windows[:i], window.Overlaps) {
			o.Refuse("--window %s overlaps another, so its pixels would count twice", o.StringSlice("window")[i])
		}
	}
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
