package match

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/pipeline/internal/components"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Features returns signatures that say what classes are measured in, and the map to that from the stack's stored
// values. Call it once the stack's bands are settled.
type Features func() (*cluster.Signatures, pixel.Op, error)

// Signatures makes the stack for the signatures from that file, or for new ones if s is nil.
// Where they record their bands, it fills gaps as they did, if asked allows it.
func Signatures(sc *scene.Scene, s *cluster.Signatures, file string, asked gaps.Policy, outputBytes int) (Features, error) {
	const misfit = "the signatures in %s do not fit the input: "
	selection := raster.Selection{OutputBytes: outputBytes, Fixed: s != nil}
	if s == nil || !s.RecordsBands() {
		return func() (*cluster.Signatures, pixel.Op, error) {
			own, count := Describe(sc), len(sc.Stack.Bands())
			if s != nil && count != s.Dimensions() {
				return nil, nil, fmt.Errorf(misfit+"they are for %d bands, and it has %d; "+
					"choose them with --bands", file, s.Dimensions(), count)
			}
			if s != nil {
				own.Classes = s.Classes
			}
			return own, sc.Unscaling(), nil
		}, sc.SelectChosen(selection)
	}
	if err := CheckRecorded(sc.Input, file); err != nil {
		return nil, err
	}
	features, err := selectRecorded(sc, selection, s, asked)
	if err != nil {
		return nil, fmt.Errorf(misfit+"%w", file, err)
	}
	return func() (*cluster.Signatures, pixel.Op, error) { return s, features, nil }, nil
}

// CheckRecorded refuses the options that the signatures in that file decide.
func CheckRecorded(in scene.Input, name string) error {
	if !in.Bands.IsZero() || !in.Exclude.IsZero() || in.Indices != nil || in.Raw {
		return fmt.Errorf("--bands, --exclude-bands, --index and --raw do not apply: %s records its bands", name)
	}
	return nil
}

// Describe returns signatures without classes for the stack's bands: by their rotation, if all are components of one.
func Describe(sc *scene.Scene) *cluster.Signatures {
	used := sc.Stack.Bands()
	basis, err := components.FindBasis(sc, nil)
	rotation := &cluster.Rotation{Basis: basis}
	for _, b := range used {
		mark, marked := components.MarkOf(sc, b)
		holdsScores := b.Type.IsFloat() || b.IsScaled() && !sc.Raw
		if err == nil && marked && holdsScores && basis.Accept(mark) == nil {
			rotation.Components = append(rotation.Components, mark.Component)
		}
	}
	if len(rotation.Components) == len(used) {
		return &cluster.Signatures{Rotation: rotation}
	}
	for i, b := range used {
		used[i].Basis = components.BasisBehind(sc, b)
	}
	return &cluster.Signatures{Bands: used, StackSize: len(sc.Inputs.Bands), Raw: sc.Raw}
}

func isMeasured(b bands.Band) bool { return b.Holds == "" }

// holdsComponents reports whether all measured bands of the input are marked or named as components.
func holdsComponents(sc *scene.Scene) bool {
	measured := bands.Where(sc.Inputs.Bands, isMeasured)
	return len(measured) > 0 && !slices.ContainsFunc(measured, func(b bands.Band) bool {
		_, marked := components.MarkOf(sc, b)
		_, named := components.NumberInName(b)
		return !marked && !named && b.Colour != "alpha"
	})
}

// selectRecorded finds the bands or components that signatures record, and returns the map from their stored values.
func selectRecorded(
	sc *scene.Scene, selection raster.Selection, s *cluster.Signatures, asked gaps.Policy,
) (_ pixel.Op, err error) {
	rotation := s.Rotation
	if rotation == nil {
		for _, b := range bands.Where(sc.Inputs.Bands, isMeasured) {
			basis := components.BasisBehind(sc, b)
			if basis != "" && !slices.ContainsFunc(s.Bands, func(own bands.Band) bool { return own.Basis == basis }) {
				return nil, fmt.Errorf("it holds components of a basis that they were not measured in: %v of %s", b, b.Source)
			}
		}
		if err = selectMatching(sc, selection, savedBands{s.Bands, s.StackSize, s.Raw, s.Notes}); err != nil {
			return nil, err
		}
		return sc.Unscaling(), fillAsSignatures(sc, s.Gaps, asked)
	}
	if holdsComponents(sc) {
		if given := noDataInNotes(s.Notes); given != givenNoData(rotation.Used(), s.Notes) {
			selection.Inherited = inherit(sc, given) // it was given for the components themselves
		}
		features, err := selectComponents(sc, selection, rotation)
		if err != nil {
			return nil, err
		}
		return features.FromStored(sc.Scaling()), nil
	}
	selection.ForNoise = rotation.Method.MeasuresNoise()
	err = selectMatching(sc, selection, savedBands{rotation.Used(), rotation.StackSize, rotation.Raw, s.Notes})
	if err != nil {
		return nil, fmt.Errorf("%w; if it holds components that have lost their metadata, "+
			"describe its bands as PC1, PC2 and so on", err)
	}
	sc.Notes.Add("rotated", "the input is taken as the original bands, and rotated as the signatures were")
	scale, offset := sc.Scaling()
	return rotation.Scores(rotation.Components, scale, offset), fillAsSignatures(sc, rotation.Gaps, asked)
}

func fillAsSignatures(sc *scene.Scene, model *gaps.Model, asked gaps.Policy) error {
	model, err := fill.AsSaved(sc, model, asked, "signatures")
	if model != nil {
		sc.Notes.Add("gaps", "gaps are filled as they were for the signatures: "+
			"at rank %d, in pixels that have %d or more bands", model.Rank, model.LeastBands())
	}
	return err
}

// selectComponents finds each of the rotation's components by its mark, else by its name.
func selectComponents(sc *scene.Scene, selection raster.Selection, rotation *cluster.Rotation) (transform.Affine, error) {
	features := transform.Identity(len(rotation.Components))
	held := map[int]int{} // the index of each component's band
	for i, b := range sc.Inputs.Bands {
		if mark, marked := components.MarkOf(sc, b); marked {
			if err := rotation.Accept(mark); err != nil {
				return features, fmt.Errorf("band %d of %s: %w", b.SourceBand, b.Source, err)
			}
			held[mark.Number] = i
		} else if number, named := components.NumberInName(b); named {
			held[number] = i
		}
	}
	for k, c := range rotation.Components {
		i, found := held[c.Number]
		if !found {
			return features, fmt.Errorf("it lacks %s", rotation.Method.Name(c.Number))
		}
		b := sc.Inputs.Bands[i]
		mark, marked := components.MarkOf(sc, b)
		if marked && floats.Dot(mark.Loadings, c.Loadings) < 0 || !marked && components.IsNamedAsFlipped(b, c) {
			features.W[k*len(rotation.Components)+k] = -1 // --orient has flipped it
		}
		if err := components.CheckScores(b); err != nil {
			return features, fmt.Errorf("%v: %w", b, err)
		}
		selection.Bands = append(selection.Bands, bands.Choice{Index: i, Named: true})
	}
	return features, sc.Select(selection, false)
}
