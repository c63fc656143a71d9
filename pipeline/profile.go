package pipeline

import (
	"context"
	"fmt"
	"strings"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/pipeline/internal/components"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/focal"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
	"pcraster/transform/morphology"
)

// ProfileJob makes the morphological profile of each band.
type ProfileJob struct {
	Input Input
	// Radii are those of the discs, in pixels; by default 2, 4, 6 and 8.
	Radii []int
	// Output is always Float32, in the bands' own units.
	Output Output
	Settings
}

// ProfileResult is what [Profile] did.
type ProfileResult struct {
	Raster string
	// Bands are those of the input, and Names those of the raster's.
	Bands  []bands.Band
	Names  []string
	Radii  []int
	Pixels pixel.Census
	Notes  []note.Note
}

// Profile writes each band, and then its opening and its closing for each radius, as [morphology.Profile] defines them.
func Profile(ctx context.Context, job ProfileJob) (*ProfileResult, error) {
	if job.Radii == nil {
		job.Radii = []int{2, 4, 6, 8}
	}
	profile, err := morphology.NewProfile(job.Radii)
	if err != nil {
		return nil, OptionError("--radii: " + err.Error())
	}
	return scene.Do(job.setup(job.Input, job.Output.File), func(sc *scene.Scene) (*ProfileResult, error) {
		return job.on(ctx, sc, profile)
	})
}

func (job ProfileJob) on(ctx context.Context, sc *scene.Scene, profile morphology.Profile) (*ProfileResult, error) {
	if err := sc.SelectChosen(raster.Selection{}); err != nil {
		return nil, err
	}
	most := sc.Stack.Candidates()
	spec := profileSpec(sc, profile, most)
	if len(spec.Bands) > raster.MaxBands {
		return nil, fmt.Errorf("the profiles of %d bands would have %d, and the limit is %d; "+
			"take fewer --bands or --radii, or the leading components", len(most), len(spec.Bands), raster.MaxBands)
	}
	target := sc.ClaimRaster(ctx, scene.Output(job.Output), spec, len(spec.Bands))
	sc.Declare(raster.Needs{Disk: focal.SpoolBytes[float32](spec.Grid.Size, len(most))})
	if err := sc.Prepare(ctx); err != nil {
		return nil, err
	}

	used := sc.Stack.Bands()
	spec = profileSpec(sc, profile, used)
	spool, err := scene.NewSpool[float32](sc, len(used))
	if err != nil {
		return nil, err
	}
	sc.Feed(transform.Before(sc.Unscaling(), spool))
	sc.Then(func(ctx context.Context) error {
		source := spool.Through(profile.Of(len(used)))
		writer, err := sc.CreateInWindows(target, spec, source.Window)
		if err != nil {
			return err
		}
		return sc.ScanSource(ctx, "Writing", source, writer)
	})
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}
	sc.NoteStack()
	sc.NotePixels()
	result := &ProfileResult{Raster: job.Output.File, Bands: used, Radii: profile, Pixels: sc.Stack.Census(), Notes: sc.Notes}
	result.Names = lists.Map(spec.Bands, func(b output.Band) string { return b.Name })
	if err = sc.Outputs.Commit(ctx); err != nil {
		return nil, err
	}
	return result, nil
}

func profileSpec(sc *scene.Scene, profile morphology.Profile, used []bands.Band) output.Spec {
	spec := sc.NewMapping(pixel.Float32, 0).Spec
	for _, b := range used {
		for _, name := range profile.Names(shortName(b, used)) {
			made := bands.Band{Name: name, Scale: 1, Unit: b.Unit}
			spec.Bands = append(spec.Bands, output.Band{Band: made, Metadata: components.MadeFrom(sc, b)})
		}
	}
	return spec
}

// shortName leaves out what would differ in the profiles of another scene, unless only that tells the bands apart.
func shortName(b bands.Band, used []bands.Band) string {
	if len(bands.Where(used, func(other bands.Band) bool { return other.Name == b.Name })) > 1 {
		return b.Label()
	}
	if _, isComponent := components.NumberInName(b); isComponent {
		return strings.Fields(b.Name)[0] // without its share
	}
	return b.Name
}
