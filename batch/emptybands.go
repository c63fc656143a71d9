package batch

import (
	"cmp"
	"context"
	"slices"

	"pcraster/bands"
	"pcraster/batch/internal/folder"
	"pcraster/batch/internal/scene"
	"pcraster/internal/saved"
	"pcraster/pipeline"
)

// filledFolder, within the parts, holds the second fits of scenes that have an empty band.
const filledFolder = "filled"

// part is the statistics file of a scene.
type part struct {
	scene scene.Scene
	file  string
}

// fillEmptyBands replaces the parts that could not be pooled for want of a band. A scene knows nothing of a band
// that it lacks wholly, so it is fitted again, filled by the pooled model of the scenes that lack the fewest.
func (job Job) fillEmptyBands(ctx context.Context, parts []part, listed int) error {
	fullest, short, err := splitByEmptyBands(parts)
	if err != nil || short == nil {
		return err
	}
	out := folder.Folder(job.OutDir)
	complete := out.File(".batch/complete" + saved.StatsEnding)
	merge := pipeline.MergeJob{Parts: fullest, Stats: complete, SkipMisfits: true, Settings: job.Each.Settings}
	merge.Overwrite = true
	if _, err = pipeline.Merge(ctx, merge); err != nil {
		return err
	}
	job.OutDir, job.part.Filler = out.File(filledFolder), complete
	filled, err := job.runFit(ctx, short, listed)
	for _, p := range filled {
		parts[slices.IndexFunc(parts, func(first part) bool { return first.scene.ID == p.scene.ID })] = p
	}
	return err
}

// splitByEmptyBands looks at the parts of the commonest number of bands. It returns the files of those that
// share the set of used bands which lacks the fewest, and the scenes of the others that have an empty band.
func splitByEmptyBands(parts []part) (fullest []string, short []scene.Scene, err error) {
	type kind struct {
		stackSize, empty int
		used             string
	}
	kinds, ofKind, ofSize := make([]kind, len(parts)), map[kind]int{}, map[int]int{}
	for i, p := range parts {
		model, err := pipeline.ReadStats(p.file)
		if err != nil {
			return nil, nil, err
		}
		k := kind{stackSize: model.StackSize, used: bands.FormatNumbers(bands.NumbersOf(model.Used()))}
		for _, dropped := range model.Dropped {
			if dropped.Reason == bands.Empty {
				k.empty++
			}
		}
		kinds[i] = k
		ofKind[k]++
		ofSize[k.stackSize]++
	}
	best := slices.MaxFunc(kinds, func(a, b kind) int {
		return cmp.Or(ofSize[a.stackSize]-ofSize[b.stackSize], b.empty-a.empty, ofKind[a]-ofKind[b])
	})
	for i, k := range kinds {
		if k == best {
			fullest = append(fullest, parts[i].file)
		} else if k.stackSize == best.stackSize && k.empty > 0 {
			short = append(short, parts[i].scene)
		}
	}
	return fullest, short, nil
}
