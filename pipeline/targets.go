package pipeline

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/redact"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/transform"
)

// target is a spectrum to look for, and the file that holds it.
type target struct {
	file string
	bands.Spectrum
}

func (job AnomalyJob) targetFiles() []string {
	return slices.DeleteFunc(append([]string{job.Target}, job.OtherTargets...), func(file string) bool { return file == "" })
}

// readTargets normalises the job, and reads the spectra of its targets.
func (job *AnomalyJob) readTargets(ctx context.Context) (targets []target, err error) {
	if err = job.Normalise(); err != nil {
		return nil, err
	}
	files := job.targetFiles()
	if len(files) > raster.MaxBands {
		return nil, OptionError(fmt.Sprintf("%d targets are more than the limit of %d", len(files), raster.MaxBands))
	}
	for _, file := range files {
		spectrum, err := saved.Read(ctx, "target spectrum", file, bands.ReadSpectrum)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target{file, spectrum})
	}
	return targets, nil
}

// valuesFor returns the target's value in each used band of a stack.
func (t target) valuesFor(used []bands.Band, stackSize int) ([]float64, error) {
	values, err := t.For(used, stackSize)
	if err != nil {
		err = fmt.Errorf("the target spectrum in %s does not fit the input: %w", t.file, err)
	}
	return values, err
}

// bandNames names the scores of several targets after their files, with the folders if the rest is the same.
func bandNames(targets []target) []string {
	if len(targets) == 1 {
		return []string{"Matched filter"}
	}
	var stems, whole []string
	for _, t := range targets {
		name := redact.Name(t.file)
		stems, whole = append(stems, strings.TrimSuffix(path.Base(name), path.Ext(name))), append(whole, name)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(stems)))) < len(stems) {
		return whole
	}
	return stems
}

// matchedFilters returns the map from stored values to each target's score, in the kept components or else in all bands.
func (job AnomalyJob) matchedFilters(
	ctx context.Context, sc *scene.Scene, targets []target, model *transform.Model, kept []int,
) (all transform.Affine, err error) {
	background, err := model.Background(ctx, kept, job.Rotation.Uncentered, job.workers())
	if err != nil {
		return all, err
	}
	for _, t := range targets {
		values, err := t.valuesFor(sc.Stack.Bands(), len(sc.Inputs.Bands))
		if err != nil {
			return all, err
		}
		outside := 0
		for i, b := range model.Bands {
			if values[i] < b.Minimum || values[i] > b.Maximum {
				outside++
			}
		}
		if 2*outside > len(values) {
			sc.Notes.Warn("target", "the target in %s lies outside the background's range in %d of %d bands; "+
				"it must be in the bands' units, after scale and offset", redact.Name(t.file), outside, len(values))
		}
		filter, err := background.MatchedFilter(values)
		if err != nil {
			return all, fmt.Errorf("%s: %w", t.file, err)
		}
		all.W, all.Centre, all.Bias = append(all.W, filter.W...), filter.Centre, append(all.Bias, filter.Bias...)
	}
	return all.FromStored(sc.Scaling()), nil
}
