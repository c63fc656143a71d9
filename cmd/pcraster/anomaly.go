package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func anomalyCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "anomaly",
		Usage:     "Score how unusual each pixel is, or how like a target.",
		UsageText: "pcraster anomaly [flags] IN... OUT",
		Flags: slices.Concat(inputFlags(), statsFlag("statistics `FILE` to read the background from (default: the input's own)"), []cli.Flag{
			text("score", "`KIND` of score: rx (default) or residual"),
			text("target", "score by the matched filter of the spectrum in this CSV `FILE`"),
			toggle("uncentered", "with --target, leave the mean in: constrained energy minimisation"),
		}, keepFlags(), methodFlag(), matrixFlag(), noiseMaskFlag(), gapsFlag(), samplingFlags(), rasterFlags("float32"), reportFlags("the scores"), jobFlags()),
		Description: `  pcraster anomaly cube.bil rx.tif
  pcraster anomaly --score residual --components 10 cube.bil residual.tif
  pcraster anomaly --target alunite.csv cube.bil alunite.tif`,
		Action: withFiles(func(o *options, inputs []string, output string) error {
			return perform(o, pipeline.Anomaly, c.showRaster, pipeline.AnomalyJob{
				Input: o.input(inputs), Stats: o.String("stats"), Score: parsed(o, "score", pipeline.ParseScore), Target: o.String("target"),
				Rotation: o.rotation(), Sampling: o.sampling(), Output: o.output(output), Reporting: o.reporting(c, o.StringSlice("report")), Settings: o.settings(c),
			})
		}),
	}
}

type rasterDocument struct {
	Output     string           `json:"output"`
	Pixels     pixel.Census     `json:"pixels"`
	Bands      []transform.Band `json:"bands"`
	Dropped    []bands.Dropped  `json:"dropped_bands"`
	Rank       int              `json:"rank"`
	Components []int            `json:"components,omitempty"`
	Notes      []transform.Note `json:"notes"`
	Reports    []string         `json:"reports,omitempty"`
}

// showRaster is for jobs whose result is a raster and not a rotation.
func (c *console) showRaster(r *pipeline.Result) error {
	m := r.Model
	return show(c, r.Notes, rasterDocument{r.Raster, r.Pixels, m.Bands, orEmpty(m.Dropped), m.Rank, r.Components, orEmpty(r.Notes), r.Reports}, func(p *page) {
		p.pixels(r.Pixels)
		p.line("Bands: %s, of rank %d", bandSummary(m.Used()), m.Rank)
		if r.Components != nil {
			p.line("Components: %s of %d", bands.FormatNumbers(r.Components), len(m.Bands))
		}
		p.wrote(append([]string{r.Raster}, r.Reports...)...)
	})
}
