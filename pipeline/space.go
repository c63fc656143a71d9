package pipeline

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/transform"
)

// space returns, once the stack's bands are settled, signatures that say what
// classes are measured in, and the map to that from the stack's stored values.
type space func() (*cluster.Signatures, transform.Affine, error)

// selectSpace makes the stack for new signatures, or for saved ones from the named file.
// Where those record their bands, it fills gaps as they did, if gaps allows it.
func (r *run) selectSpace(saved *cluster.Signatures, name string, gaps Gaps) (space, error) {
	if saved == nil {
		return func() (*cluster.Signatures, transform.Affine, error) {
			return r.ownSpace(), r.unscaling(), nil
		}, r.selectBands(false)
	}
	mismatch := func(err error) error {
		if err != nil {
			err = fmt.Errorf("the signatures in %s do not fit the input: %w", name, err)
		}
		return err
	}
	if !saved.RecordsBands() {
		return func() (*cluster.Signatures, transform.Affine, error) {
			own := r.ownSpace()
			if own.Classes = saved.Classes; len(r.stack.Bands()) != saved.Dimensions() {
				return nil, transform.Affine{}, mismatch(fmt.Errorf("they are for %d bands, and it has %d; choose them with --bands", saved.Dimensions(), len(r.stack.Bands())))
			}
			return own, r.unscaling(), nil
		}, r.selectBands(true)
	}
	if err := r.input.checkRecorded(name); err != nil {
		return nil, err
	}
	features, err := r.selectRecorded(saved, gaps)
	return func() (*cluster.Signatures, transform.Affine, error) { return saved, features, nil }, mismatch(err)
}

// checkRecorded refuses the options that the signatures in that file decide.
func (in Input) checkRecorded(name string) error {
	if !in.Bands.IsZero() || !in.Exclude.IsZero() || in.Raw {
		return fmt.Errorf("--bands, --exclude-bands and --raw do not apply: %s records its bands", name)
	}
	return nil
}

// ownSpace describes the stack's bands, by their rotation if they are all components of one.
func (r *run) ownSpace() *cluster.Signatures {
	used := r.stack.Bands()
	basis, err := r.findBasis(nil)
	rotation := &cluster.Rotation{Basis: basis}
	for _, b := range used {
		if mark, marked := r.markOf(b); err == nil && marked && basis.Accept(mark) == nil && (b.Type.IsFloat() || b.IsScaled() && !r.raw) {
			rotation.Components = append(rotation.Components, mark.Component)
		}
	}
	if len(rotation.Components) == len(used) {
		return &cluster.Signatures{Rotation: rotation}
	}
	for i, b := range used {
		if mark, marked := r.markOf(b); marked {
			used[i].Basis = mark.Basis
		}
	}
	return &cluster.Signatures{Bands: used, StackSize: len(r.inputs.Bands), Raw: r.raw}
}

func isMeasured(b bands.Band) bool { return b.Holds == "" }

// selectRecorded finds the bands or components that signatures record.
func (r *run) selectRecorded(s *cluster.Signatures, gaps Gaps) (transform.Affine, error) {
	holdsComponents := slices.ContainsFunc(r.inputs.Bands, isMeasured) && !slices.ContainsFunc(r.inputs.Bands, func(b bands.Band) bool {
		_, marked := r.markOf(b)
		_, named := numberInName(b)
		return !marked && !named && b.Colour != "alpha" && isMeasured(b)
	})
	if s.Rotation == nil {
		for _, b := range where(r.inputs.Bands, isMeasured) {
			if mark, marked := r.markOf(b); marked && !slices.ContainsFunc(s.Bands, func(own bands.Band) bool { return own.Basis == mark.Basis }) {
				return transform.Affine{}, fmt.Errorf("it holds components of a basis that they were not measured in: %v of %s", b, b.Source)
			}
		}
		r.inherit(givenNoData(s.Bands, s.Notes))
		if err := r.selectMatching(s.Bands, s.StackSize, s.Raw); err != nil {
			return transform.Affine{}, err
		}
		return r.unscaling(), r.fillAsSignatures(s.Gaps, gaps)
	}
	rotation := s.Rotation
	if !holdsComponents {
		r.forNoise = rotation.Method == transform.MNF
		r.inherit(givenNoData(rotation.Used(), s.Notes))
		err := r.selectMatching(rotation.Used(), rotation.StackSize, rotation.Raw)
		if err != nil {
			return transform.Affine{}, fmt.Errorf("%w; if it holds components that have lost their metadata, describe its bands as PC1, PC2 and so on", err)
		}
		r.note("rotated", "the input is taken as the original bands, and rotated as the signatures were")
		if err = r.fillAsSignatures(rotation.Gaps, gaps); err != nil {
			return transform.Affine{}, err
		}
		return rotation.Forward(rotation.Components).FromStored(r.scaling()), nil
	}
	if given := noDataInNotes(s.Notes); given != givenNoData(rotation.Used(), s.Notes) { // it was for the components themselves
		r.inherit(given)
	}
	return r.selectComponents(rotation)
}

// selectComponents finds each of the rotation's components by its mark, else by its name.
func (r *run) selectComponents(rotation *cluster.Rotation) (transform.Affine, error) {
	features := transform.Identity(len(rotation.Components))
	var chosen []bands.Choice
	held := map[int]int{} // the index of each component's band
	for i, b := range r.inputs.Bands {
		if mark, marked := r.markOf(b); marked {
			if err := rotation.Accept(mark); err != nil {
				return features, fmt.Errorf("band %d of %s: %w", b.SourceBand, b.Source, err)
			}
			held[mark.Number] = i
		} else if number, named := numberInName(b); named {
			held[number] = i
		}
	}
	for k, c := range rotation.Components {
		i, found := held[c.Number]
		if !found {
			return features, fmt.Errorf("it lacks %s", rotation.Method.Name(c.Number))
		}
		mark, marked := r.markOf(r.inputs.Bands[i])
		if marked && floats.Dot(mark.Loadings, c.Loadings) < 0 || !marked && isNamedAsFlipped(r.inputs.Bands[i], c) {
			features.W[k*len(rotation.Components)+k] = -1 // --orient has flipped it
		}
		if err := r.checkScores(r.inputs.Bands[i], c); err != nil {
			return features, fmt.Errorf("%v: %w", r.inputs.Bands[i], err)
		}
		chosen = append(chosen, bands.Choice{Index: i, Named: true})
	}
	if err := r.selectStack(chosen, true); err != nil {
		return features, err
	}
	return features.FromStored(r.scaling()), nil
}
