package pipeline

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/fileset"
	"pcraster/internal/saved"
	"pcraster/internal/vfs"
	"pcraster/raster"
	"pcraster/raster/output"
)

// claimRaster checks the output's name and format, and sets disk space aside for it.
func (r *run) claimRaster(ctx context.Context, out Output, sample output.Spec, mostBands int) (*output.Raster, error) {
	if err := r.refuseForgottenOutput(out, sample); err != nil {
		return nil, err
	}
	target, err := r.outputs.ClaimRaster(ctx, out.File, out.Format, sample)
	if err != nil {
		return nil, err
	}
	if target.IsLossy() {
		r.note("lossy", "%s is written with lossy compression, as asked, so its values are not exact", out.File)
	}
	bytes := r.stack.Grid().Pixels() * int64(mostBands*sample.Type.Size()) * 9 / 8
	if target.NeedsDraft() {
		bytes *= 3 // the draft, the output, and a COG's overviews
	}
	if out.Format.Overviews {
		bytes += bytes / 3
	}
	r.needs.Disk += bytes
	return target, nil
}

// refuseForgottenOutput spares a file that was meant as the last input.
func (r *run) refuseForgottenOutput(out Output, sample output.Spec) error {
	if _, err := os.Stat(out.File); err == nil && raster.StandsForScene(out.File) {
		return fmt.Errorf("%s looks like one more input; add the name of the output at the end", out.File)
	}
	if r.outputs.Reads(out.File) {
		return nil // claiming refuses it, and names the cause
	}
	// A batch makes up its outputs' names, and keeps a record of which files are its own.
	if r.settings.Admit != nil && !fileset.LiesBeside(out.File, r.input.Files) {
		return nil
	}
	writesComponents := slices.ContainsFunc(sample.Metadata, func(item string) bool {
		return strings.HasPrefix(item, basisKey+"=")
	})
	isInputKind := func(tag func(key string) string) bool {
		holdsComponents := tag(basisKey) != ""
		return holdsComponents != writesComponents && slices.ContainsFunc(r.inputs.Bands, func(b bands.Band) bool {
			return r.inputs.FileTag(b, vfs.OutputTag) != "" && (r.inputs.FileTag(b, basisKey) != "") == holdsComponents
		})
	}
	job := output.Replacing{Inputs: r.input.Files, Format: out.Format, IsInputKind: isInputKind}
	return job.RefuseForgottenOutput(out.File)
}

// refuseForgottenOutput spares one scene's statistics, which were meant as the last part.
func (job MergeJob) refuseForgottenOutput(ctx context.Context) error {
	isBatch := job.Staging != "" // it makes up the name itself
	if !job.Overwrite || isBatch && !fileset.LiesBeside(job.Stats, job.Parts) {
		return nil
	}
	old, err := saved.ReadStats(ctx, job.Stats)
	if err != nil || len(old.Parts) != 1 {
		return nil //nolint:nilerr // what cannot be read is no part
	}
	// An earlier merge of the first part alone holds nothing of its own.
	if first, err := saved.ReadStats(ctx, job.Parts[0]); err == nil && slices.Equal(first.Parts, old.Parts) {
		return nil
	}
	return fmt.Errorf("%s is one scene's statistics, so it looks like one more part; "+
		"add the name of the output at the end, or delete that file yourself", job.Stats)
}
