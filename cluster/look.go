package cluster

import (
	"cmp"
	"context"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/cluster/palette"
	"pcraster/internal/lists"
	"pcraster/transform"
)

// Look maps the signatures' dimensions to red, green and blue.
type Look struct {
	transform.Affine
	// IsNatural says that those are the bands of these colours. Else they are the leading components, of which two
	// show as orange and blue, and one as grey.
	IsNatural bool
}

// Look returns natural colour where the bands allow it.
func (s *Signatures) Look(ctx context.Context) (look Look, err error) {
	list, _ := s.BandMeans()
	if indexes, found := bands.NaturalColour(list); found {
		return Look{s.toBands().Rows(indexes...), true}, nil
	}
	axes := transform.Identity(s.Dimensions())
	if s.Rotation == nil {
		if axes, err = s.principalAxes(ctx, 3); err != nil {
			return look, err
		}
		for row := range slices.Chunk(axes.W, s.Dimensions()) { // bright ground stays bright
			floats.Scale(math.Copysign(1, floats.Sum(row)), row)
		}
	}
	last := axes.Outputs() - 1
	return Look{Affine: axes.Rows(0, min(1, last), min(2, last))}, nil
}

// ColourByLook gives the classes without a colour that of their mean, as a picture of all classes would show it.
// Where those are too alike, the smaller classes give way.
func (s *Signatures) ColourByLook(ctx context.Context) error {
	look, err := s.Look(ctx)
	if err != nil {
		return err
	}
	stretch := palette.Plain
	if look.IsNatural {
		stretch = palette.Natural
	}
	shown := lists.Map(s.Classes, func(c Class) Class { return c.Mapped(look.Affine) })
	colourOf := stretch(quantiles(shown, palette.Tail), quantiles(shown, 1-palette.Tail)).Colour
	var fixed, wanted []color.RGBA
	var uncoloured []*Class
	for i, c := range s.Classes {
		if c.Colour == (Colour{}) {
			uncoloured = append(uncoloured, &s.Classes[i])
		} else {
			fixed = append(fixed, color.RGBA(c.Colour))
		}
	}
	slices.SortStableFunc(uncoloured, func(a, b *Class) int { return cmp.Compare(b.Count, a.Count) })
	for _, c := range uncoloured {
		colour := colourOf([3]float64(look.At(c.Mean)))
		if look.IsNatural {
			colour = palette.Vivid(colour)
		} else if s.Dimensions() == 2 {
			colour.G = colour.R/2 + colour.B/2
		}
		wanted = append(wanted, colour)
	}
	for i, colour := range palette.Apart(wanted, fixed) {
		uncoloured[i].Colour = Colour(colour)
	}
	return nil
}

// quantiles returns for each dimension the value that so large a share of all pixels lies below, if each class is normal.
func quantiles(classes []Class, share float64) (values []float64) {
	all := pool(classes...)
	for d, row := range all.Covariance() {
		const reach, halvings = 8, 40 // by Chebyshev, under 2% lies beyond so many deviations
		low, high := all.Mean[d]-reach*math.Sqrt(max(0, row[d])), all.Mean[d]+reach*math.Sqrt(max(0, row[d]))
		for range halvings {
			middle, below := (low+high)/2, 0.0
			for _, c := range classes {
				below += float64(c.Count) * math.Erfc((c.Mean[d]-middle)/math.Sqrt(2*max(c.Covariance[d][d], 1e-300))) / 2
			}
			if below < share*float64(all.Count) {
				low = middle
			} else {
				high = middle
			}
		}
		values = append(values, low)
	}
	return values
}
