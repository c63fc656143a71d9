package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func inverseCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "inverse",
		Usage:     "Rotate components back to the original bands.",
		UsageText: "pcraster inverse [flags] PC... OUT",
		Flags: slices.Concat(statsFlag("statistics `FILE` to read, for components that have lost their metadata"),
			[]cli.Flag{text("orient", "with --stats: the `BAND` that apply was given as --orient")},
			sceneFlags(), keepFlags(), rasterFlags("the source's"), jobFlags()),
		Description: `  pcraster inverse out.tif back.tif
  pcraster inverse --pick 1-10 out.tif denoised.tif
  pcraster inverse --stats out.stats.json edited.tif back.tif`,
		Action: c.withFiles(func(o *options, inputs []string, output string) error {
			return perform(o, pipeline.Inverse, c.showInverse, pipeline.InverseJob{
				Input: o.input(inputs), Stats: o.String("stats"), Orient: o.orient(), Keep: o.keep(),
				Output: o.output(output), Settings: o.settings(),
			})
		}),
	}
}

type inverseDocument struct {
	Output        string           `json:"output"`
	Pixels        pixel.Census     `json:"pixels"`
	Bands         []bands.Band     `json:"bands"`
	Components    []int            `json:"components"`
	RMSError      float64          `json:"rms_error"`
	BandRMSErrors []float64        `json:"band_rms_errors"`
	Notes         []transform.Note `json:"notes"`
}

func (c *console) showInverse(r *pipeline.InverseResult) error {
	document := inverseDocument{r.Raster, r.Pixels, r.Bands, r.Components, r.RMSError, r.BandRMSErrors, orEmpty(r.Notes)}
	return show(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.line("Components: %s of %d", bands.FormatNumbers(r.Components), len(r.Bands))
		if len(r.Components) < len(r.Bands) {
			p.line("RMS error: %.6g over the fitted pixels", r.RMSError)
			p.gap()
			p.bandTable(r.Bands, column{"RMS error", func(i int) string { return number(r.BandRMSErrors[i]) }})
		}
		p.wrote(r.Raster)
	})
}
