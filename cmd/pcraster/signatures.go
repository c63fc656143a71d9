package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func signaturesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:        "signatures",
		Usage:       "Create, edit or show signatures. A name ending in .gsg is in ArcGIS's format.",
		UsageText:   "pcraster signatures create|edit|show ...",
		Subcommands: []*cli.Command{createSignaturesCommand(c), editSignaturesCommand(c), showSignaturesCommand(c)},
		Description: `  pcraster signatures create --training fields.gpkg --field crop in.tif crops.json
  pcraster signatures edit --merge 3,4 --name 3=Forest out.signatures.json edited.json
  pcraster signatures show edited.json`,
		Action: func(*cli.Context) error { return flags.Usagef("signatures needs one of create, edit and show") },
	}
}

func createSignaturesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "create",
		Usage:     "Measure the classes of training polygons, points or a class raster, and train a model on them.",
		UsageText: "pcraster signatures create --training FILE [flags] IN... OUT",
		Flags: slices.Concat([]cli.Flag{
			flags.File("training", "`FILE` of polygons or points in any CRS, or a class raster on any grid"),
			flags.Text("field", "the features' attribute `NAME` that holds each class's number or name"),
			flags.OneOf("model", "`KIND` of classifier: gaussian (default), svm or forest", cluster.ModelKinds.Names()...),
			flags.Text("holdout", "keep this `SHARE` of the polygons, points or patches out of training, and print their accuracy"),
			flags.Text("sample", "train an svm or a forest on at most `N` pixels (default: 50000)"),
			flags.Text("seed", "`N` chooses another holdout, sample and forest (default: 0)"),
		}, flags.Input(), flags.Gaps(), flags.Job()),
		Description: `  pcraster signatures create --training fields.gpkg --field crop in.tif crops.json
  pcraster signatures create --training survey.csv --field cover --model forest --holdout 30% in.tif forest.json
  pcraster signatures create --training last-year.tif components.tif classes.gsg`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			if o.String("training") == "" {
				return flags.Usagef("create needs --training, a file of polygons or points, or a class raster")
			}
			return perform(o, pipeline.CreateSignatures, c.ShowSignatures, pipeline.CreateSignaturesJob{
				Input: o.Input(inputs), Training: o.String("training"), Field: o.String("field"), Gaps: o.Gaps(), File: output,
				Model: flags.Parsed(o, "model", cluster.ModelKinds.Parse), Holdout: flags.Parsed(o, "holdout", flags.ParseFraction),
				Sampling: o.Sampling(), Settings: o.Settings(),
			})
		}),
	}
}

func editSignaturesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "edit",
		Usage:     "Merge, delete, renumber, name and colour classes. All ids are those of IN.",
		UsageText: "pcraster signatures edit [flags] IN OUT",
		Flags:     slices.Concat(editFlags(), flags.Overwrite(), flags.Messages()),
		Description: `  pcraster signatures edit --merge 3,4 --delete 9-12 --renumber in.json out.json
  pcraster signatures edit --name 1=Water --colour 1=#2458c0 in.json out.json
  pcraster signatures edit in.json for-arcgis.gsg`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			if len(inputs) > 1 {
				return flags.Usagef("edit takes one signature file and its output")
			}
			return perform(o, pipeline.EditSignatures, c.ShowSignatures, pipeline.EditSignaturesJob{
				From: inputs[0], To: output, Edit: readEdit(o), Remap: o.String("remap"), Settings: o.Settings(),
			})
		}),
	}
}

// editFlags are shared with 'classes edit'.
func editFlags() []cli.Flag {
	return []cli.Flag{
		flags.Repeating("merge", "merge this `LIST` of classes into its first"),
		flags.Repeating("delete", "delete this `LIST` of classes"),
		flags.File("remap", "`FILE` of 'old : new' lines; a shared new id merges, and -9999 deletes"),
		flags.Repeating("name", "name a class: `ID=TEXT`"),
		flags.Repeating("colour", "colour a class: `ID=#RRGGBB`", "color"),
		flags.Toggle("renumber", "then number the classes from 1"),
	}
}

// parseIDs reads a list such as "2,4-6". A map from elsewhere may have a class 0, which can stand in it alone.
func parseIDs(text string) (ids []int, err error) {
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "0" {
			ids = append(ids, 0)
			continue
		}
		list, err := bands.ParseNumbers(item)
		if err != nil {
			return nil, err
		}
		some, err := list.Expand(cluster.MaxID, "class")
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(ids, func(id int) bool { return slices.Contains(some, id) }); i >= 0 {
			return nil, fmt.Errorf("class %d is listed twice", ids[i])
		}
		ids = append(ids, some...)
	}
	return ids, nil
}

func readEdit(o *flags.Reader) cluster.Edit {
	e := cluster.Edit{Renumber: o.Bool("renumber"), Names: map[int]string{}, Colours: map[int]cluster.Colour{}}
	each := func(flag string, take func(value string) error) {
		for _, value := range o.StringSlice(flag) {
			if err := take(value); err != nil {
				o.Refuse("--%s: %w", flag, err)
			}
		}
	}
	move := func(to func(ids []int) int) func(string) error {
		return func(value string) error {
			ids, err := parseIDs(value)
			for i := 0; i < len(ids) && err == nil; i++ {
				err = e.Move(ids[i], to(ids))
			}
			return err
		}
	}
	assign := func(set func(id int, value string) error) func(string) error {
		return func(text string) error {
			left, value, _ := strings.Cut(text, "=")
			id, err := strconv.Atoi(strings.TrimSpace(left))
			if value = strings.TrimSpace(value); err != nil || value == "" {
				return fmt.Errorf("%q is not ID=VALUE", text)
			}
			return set(id, value)
		}
	}
	each("merge", move(func(ids []int) int { return ids[0] }))
	each("delete", move(func([]int) int { return cluster.Deleted }))
	each("name", assign(func(id int, name string) error { e.Names[id] = name; return nil }))
	each("colour", assign(func(id int, text string) error {
		var colour cluster.Colour
		err := colour.UnmarshalText([]byte(text))
		e.Colours[id] = colour
		return err
	}))
	return e
}

func showSignaturesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "Print counts, means in the original bands, separability and the dendrogram.",
		UsageText: "pcraster signatures show [flags] FILE",
		Flags:     slices.Concat([]cli.Flag{flags.Toggle("means-only", "build the dendrogram from the means alone")}, flags.Messages()),
		Description: `  pcraster signatures show out.signatures.json
  pcraster signatures show --means-only --json crops.gsg`,
		Action: func(ctx *cli.Context) error {
			if ctx.NArg() != 1 {
				return flags.Usagef("one signature file is needed: %s", ctx.Command.UsageText)
			}
			o := flags.NewReader(c, ctx)
			return perform(o, pipeline.InspectSignatures, func(r *pipeline.SignatureResult) error {
				return c.ShowSignaturesInFull(r, o.Bool("means-only"))
			}, ctx.Args().First())
		},
	}
}
