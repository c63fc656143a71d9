package transform

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform/robust"
)

// Robust records that outliers were set aside, and that the statistics are those of the rest of a sample.
type Robust struct {
	Sample   int64 `json:"sample"` // pixels
	SetAside int64 `json:"set_aside"`
	// Rule judges stored values. Only the run that fitted it has it.
	Rule *robust.Rule `json:"-"`
}

// RobustPixels is the size of the sample that a robust fit wants.
const RobustPixels = 50_000

// RobustMemory is what a robust fit takes besides its sample of so many pixels, in bytes.
func RobustMemory(bands, pixels int) int64 {
	const steps = 4 << 20
	return steps + 8*int64(bands+1)*int64(pixels+4*bands)
}

// SetOutliersAside replaces the sample by its pixels that are no outliers, and the moments by theirs, all but the extremes.
func (e *Evidence) SetOutliersAside(ctx context.Context, threads int) error {
	if e.Sample == nil {
		return errors.New("--robust needs pixels, which statistics files do not hold; " +
			"fit the parts with --robust, or with batch --fit-only, which saves some")
	}
	const leastPixels = 50
	count := pixelsIn(e.Sample)
	if count < leastPixels {
		return fmt.Errorf("--robust needs %d pixels to tell outliers from the rest, and there are %d", leastPixels, count)
	}
	rule, err := robust.Fit(ctx, e.Sample, threads)
	if err != nil {
		return fmt.Errorf("--robust: %w", err)
	}
	all := e.Sample
	e.Sample = rule.Kept(all)
	if err = e.refuseFlattened(all); err != nil {
		return err
	}
	// A pooled sample need not hold whole numbers.
	fold := stats.NewFold(slices.Repeat([]pixel.Type{pixel.Float64}, len(e.Bands)))
	pixel.Feed(fold, e.Sample)
	kept := fold.Moments()
	kept.Rescale(bands.Scaling(e.Bands, e.Raw))
	kept.Min, kept.Max = e.Moments.Min, e.Moments.Max
	e.Moments, e.Pixels = kept, kept.Count
	e.Robust = &Robust{Sample: count, SetAside: count - kept.Count, Rule: rule}
	return nil
}

// refuseFlattened finds a band that varies among all pixels of a sample, and hardly among those that were kept.
func (e *Evidence) refuseFlattened(all []*pixel.Chunk) error {
	const nearlyAll, most = 0.99, 0.95
	scale, offset := bands.Scaling(e.Bands, e.Raw)
	for i, b := range e.Bands {
		first := e.Sample[0]
		usual := slices.Sorted(slices.Values(first.Plane(i)[:first.Len]))[first.Len/2]
		shareIn := func(sample []*pixel.Chunk) float64 {
			count := 0
			for _, c := range sample {
				count += floats.Count(func(v float64) bool { return v == usual }, c.Plane(i)[:c.Len])
			}
			return float64(count) / float64(pixelsIn(sample))
		}
		if shareIn(e.Sample[:1]) >= nearlyAll && shareIn(all) < most {
			return fmt.Errorf("--robust would set aside the pixels in which %v is not %g, since most have that value; "+
				"give it with --nodata if it is fill, or leave out that band or --robust", b, usual*scale[i]+offset[i])
		}
	}
	return nil
}

func pixelsIn(sample []*pixel.Chunk) (count int64) {
	for _, c := range sample {
		count += int64(c.Count)
	}
	return count
}

// bearableShare is the share of outliers from which they may as well be the bulk.
const bearableShare = 0.4

// Share is the part of the pixels that was set aside.
func (r *Robust) Share() float64 { return float64(r.SetAside) / float64(r.Sample) }

// notes says how many of so many pixels were set aside. It is empty for nil.
func (r *Robust) notes(population int64) (notes note.List) {
	if r == nil {
		return nil
	}
	count, source := humanize.Comma(r.SetAside), ""
	if r.Sample < population {
		count = "about " + humanize.Comma(int64(r.Share()*float64(population)))
		source = ", judging by a sample of " + humanize.Comma(r.Sample)
	}
	notes.Add("robust", "set aside %s of %s pixels (%.1f%%) as outliers%s; all are still scored",
		count, humanize.Comma(population), 100*r.Share(), source)
	if r.Share() >= bearableShare {
		notes.Warn("many-outliers", "%.0f%% of the pixels are outliers, about as many as --robust can bear, "+
			"so the fit may describe the clouds, or only one kind of cover; --report shows which. "+
			"To choose the pixels yourself, use --fit-mask", 100*r.Share())
	}
	return notes
}
