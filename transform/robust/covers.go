package robust

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"pcraster/raster/pixel"
)

const (
	// darkReach is how many times its limit a dark cover may lie from the most compact half.
	darkReach = 20
	refits    = 3
	// leastDark is the share of a dark cover that is darker than the median. Of other clusters it is a half or less.
	leastDark = 0.75
)

// withDarkCovers returns the limit of a core that takes in the dark covers, such as water. They lie as far from the most
// compact half as thin cloud does, so a few clouds would decide on which side of its limit they fall.
// What tells them apart is that clouds, smoke and fires are bright.
func withDarkCovers(
	ctx context.Context, half core, slack float64, brightness pixel.Op, sample []*pixel.Chunk,
) (within, error) {
	near, dark := half.bounded(slack, sample), nearerHalf(brightness, sample)
	narrow, err := refit(ctx, near, half.centre, slack, sample)
	if err != nil {
		return narrow, err
	}
	wide, err := refit(ctx, nearOrDark{near, dark}, half.centre, slack, sample)
	if err != nil {
		return wide, err
	}
	isAdded := valuesOf(wide, sample)
	for i, wasKept := range valuesOf(narrow, sample) {
		isAdded[i] *= 1 - wasKept
	}
	if floats.Dot(isAdded, valuesOf(dark, sample)) < leastDark*floats.Sum(isAdded) {
		return narrow, nil
	}
	return wide, nil
}

// refit fits a core to the chosen pixels, and then to those that it keeps. So distant pixels stay only if they are many.
func refit(
	ctx context.Context, choice pixel.Op, centre []float64, slack float64, sample []*pixel.Chunk,
) (kept within, err error) {
	for range refits {
		c, err := fitCore(ctx, choice, centre, sample)
		if err != nil {
			return kept, err
		}
		kept = c.bounded(slack, sample)
		choice = kept
	}
	return kept, nil
}

// nearOrDark weighs a pixel by 1 if it is near, or dark and within darkReach times that, and else by 0.
type nearOrDark struct{ near, dark within }

func (nearOrDark) Outputs() int { return 1 }

func (n nearOrDark) Apply(dst, src *pixel.Chunk) {
	covers := within{n.near.Op, darkReach * n.near.limit}.mask(dst, src)
	covers.Keep(n.dark.mask(dst, src))
	neither := covers.Invert()
	neither.Remove(n.near.mask(dst, src))
	flag(dst.Plane(0), neither.Invert())
}
