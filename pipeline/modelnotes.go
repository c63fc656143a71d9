package pipeline

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/transform"
)

// noteUnits is the kind of the note that suggests the correlation matrix.
const noteUnits = "units"

// dominantShare is the share of the variance from which one band is said to hold nearly all.
const dominantShare = 0.9

// modelNotes says what may surprise in a fitted rotation.
func modelNotes(m *transform.Model) (notes []note.Note) {
	used, shares := m.Used(), transform.Shares(m.Variances())
	if m.Matrix == transform.Covariance && m.Method != transform.MNF && len(used) > 1 {
		declared := where(used, func(b bands.Band) bool { return b.Unit != "" })
		if other := where(declared, func(b bands.Band) bool { return !strings.EqualFold(b.Unit, declared[0].Unit) }); len(other) > 0 {
			notes = append(notes, note.New(noteUnits, "the bands have different units (%s, %s); consider --matrix correlation", declared[0].Unit, other[0].Unit))
		} else if top := floats.MaxIdx(shares); shares[top] >= dominantShare {
			notes = append(notes, note.New(noteUnits, "%v holds %.1f%% of the variance; consider --matrix correlation", used[top], 100*shares[top]))
		}
	}
	if m.Rank < len(used) {
		var whitening string
		if m.Whiten {
			whitening = ", and are not whitened"
		}
		notes = append(notes, note.New("rank", "the %d bands have rank %d: later components hold only rounding error%s", len(used), m.Rank, whitening))
	}
	return append(notes, methodNotes(m)...)
}

// methodNotes says what a method found that may surprise.
func methodNotes(m *transform.Model) (notes []note.Note) {
	if m.Noise != nil {
		notes = noiseNotes(m)
	} else if m.NoiseRequest() != "" {
		notes = append(notes, note.New("noise", "this part cannot estimate the noise by itself, so it holds principal components "+
			"until it is merged"))
	}
	if m.Noise != nil && m.Rank < len(m.Bands) {
		notes = append(notes, note.New("singular-noise", "the noise matrix is singular, because earlier bands determine %s; MNF leaves out what repeats", listed(m.Redundant())))
	}
	switch u := m.Unmixing; {
	case u == nil:
	case u.Unsettled > 0:
		notes = append(notes, note.Warning("unmixed", "ICA did not converge: %d of %d components still moved after %d iterations, so they are uncorrelated but may not be independent. "+
			"Components that are nearly normal, as noise is, never settle: try fewer --components, or another --seed", u.Unsettled, u.Components, u.Iterations))
	default:
		notes = append(notes, note.New("unmixed", "ICA unmixed %d components in %d iterations, on %s", u.Components, u.Iterations, counted(int64(u.Sample), "pixel", "pixels")))
	}
	return append(notes, gapNotes(m.Gaps, m.Matrix)...)
}

// noiseNotes says which estimate of the noise MNF took, and why.
func noiseNotes(m *transform.Model) []note.Note {
	noise := m.Noise
	if noise.Estimate == transform.ShiftNoise {
		text := "the noise is estimated by shift, from " + counted(noise.Count, "pair", "pairs") + " of neighbouring pixels"
		if noise.Objection != "" {
			text += ", and not by regression: " + noise.Objection
		}
		return []note.Note{{Kind: "noise", Text: text}}
	}
	notes := []note.Note{note.New("noise", "the noise is estimated by regression of each band on the others, over %s",
		counted(noise.Count, "pixel", "pixels"))}
	if len(noise.Dependent) > 0 {
		dependent := where(m.Used(), func(b bands.Band) bool { return slices.Contains(noise.Dependent, b.Number) })
		notes = append(notes, note.New("dependent-noise", "the noise of %s is taken from the other bands, "+
			"which share it, as smoothed, interpolated or repeated bands do", listed(dependent)))
	}
	if noise.Objection != "" {
		notes = append(notes, note.Warning("weak-regression", "regression takes signal for noise here: %s; "+
			"consider --noise shift", noise.Objection))
	}
	return notes
}
