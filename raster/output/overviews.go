package output

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
)

// smallestOverview is the side within which a raster needs no further overview.
const smallestOverview = 256

// overviewFactors halves the raster until it fits within side.
func overviewFactors(size image.Point, side int) (factors []int) {
	for factor := 1; ints.CeilDiv(max(size.X, size.Y), factor) > side; factors = append(factors, factor) {
		factor *= 2
	}
	return factors
}

// cogOverviewOptions make the COG driver's own choice of overviews matter.
var cogOverviewOptions = []string{"OVERVIEWS", "OVERVIEW_COUNT", "RESAMPLING", "TILING_SCHEME", "TARGET_SRS", "RES", "EXTENT"}

// draftOverviews returns the overviews to build in the draft, for the output to copy. There they
// are made band by band and uncompressed, in a third of the time and in little memory.
func (f format) draftOverviews(spec Spec) (factors []int) {
	switch {
	case f.is("GTiff") && f.overviews && !strings.EqualFold(f.option("COPY_SRC_OVERVIEWS"), "NO"):
		return overviewFactors(spec.Grid.Size, smallestOverview)
	case f.is("COG") && !slices.ContainsFunc(cogOverviewOptions, func(key string) bool { return f.option(key) != "" }):
		tuned := f.tunedFor(spec, 1)
		side, _ := strconv.Atoi(tuned.option("BLOCKSIZE"))
		if side > 0 && strings.EqualFold(tuned.option("OVERVIEW_RESAMPLING"), spec.resampling()) {
			return overviewFactors(spec.Grid.Size, side)
		}
	}
	return nil
}

// addOverviews gives pyramids to a finished file that had none to copy: inside an HFA file, and else in a .ovr beside it.
func (f format) addOverviews(ctx context.Context, name string, spec Spec, progress func(permille int)) error {
	if !f.overviews || f.is("COG") || f.draftOverviews(spec) != nil {
		return nil
	}
	open := gdal.Open
	if f.innerOverviews {
		open = gdal.Edit
	}
	return buildOverviews(ctx, open, name, spec, overviewFactors(spec.Grid.Size, smallestOverview), progress)
}

func buildOverviews(ctx context.Context, open func(string, gdal.Config) (*gdal.Dataset, error),
	name string, spec Spec, factors []int, progress func(permille int)) error {
	if factors == nil {
		return nil
	}
	makeRoomForGDAL(spec)
	dataset, err := open(name, append(gdal.Config{"INTERLEAVE_OVERVIEW=BAND", "BIGTIFF_OVERVIEW=IF_SAFER"}, writeConfig...))
	if err != nil {
		return err
	}
	return cmp.Or(dataset.BuildOverviews(ctx, spec.resampling(), factors, progress), dataset.Close())
}
