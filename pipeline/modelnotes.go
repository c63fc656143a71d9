package pipeline

import (
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/transform"
)

// noteUnits is the kind of the note that suggests the correlation matrix.
const noteUnits = "units"

// dominantShare is the share of the variance from which one band is said to hold nearly all.
const dominantShare = 0.9

// modelNotes says what may surprise in a fitted rotation.
func modelNotes(m *transform.Model) (notes []transform.Note) {
	used, shares := m.Used(), transform.Shares(m.Variances())
	if m.Matrix == transform.Covariance && m.Method != transform.MNF && len(used) > 1 {
		declared := where(used, func(b bands.Band) bool { return b.Unit != "" })
		if other := where(declared, func(b bands.Band) bool { return !strings.EqualFold(b.Unit, declared[0].Unit) }); len(other) > 0 {
			notes = append(notes, note(noteUnits, "the bands have different units (%s, %s); consider --matrix correlation", declared[0].Unit, other[0].Unit))
		} else if top := floats.MaxIdx(shares); shares[top] >= dominantShare {
			notes = append(notes, note(noteUnits, "%v holds %.1f%% of the variance; consider --matrix correlation", used[top], 100*shares[top]))
		}
	}
	if m.Rank < len(used) {
		var whitening string
		if m.Whiten {
			whitening = ", and are not whitened"
		}
		notes = append(notes, note("rank", "the %d bands have rank %d: later components hold only rounding error%s", len(used), m.Rank, whitening))
	}
	return append(notes, methodNotes(m)...)
}

// methodNotes says what a method found that may surprise.
func methodNotes(m *transform.Model) (notes []transform.Note) {
	if m.Noise != nil {
		notes = append(notes, note("noise", "the noise is estimated from %s of neighbouring pixels", counted(m.Noise.Count, "pair", "pairs")))
	}
	if m.Noise != nil && m.Rank < len(m.Bands) {
		notes = append(notes, note("singular-noise", "the noise matrix is singular, because earlier bands determine %s; MNF leaves out what repeats", listed(m.Redundant())))
	}
	switch u := m.Unmixing; {
	case u == nil:
	case u.Unsettled > 0:
		notes = append(notes, warning("unmixed", "ICA did not converge: %d of %d components still moved after %d iterations, so they are uncorrelated but may not be independent. "+
			"Components that are nearly normal, as noise is, never settle: try fewer --components, or another --seed", u.Unsettled, u.Components, u.Iterations))
	default:
		notes = append(notes, note("unmixed", "ICA unmixed %d components in %d iterations, on %s", u.Components, u.Iterations, counted(int64(u.Sample), "pixel", "pixels")))
	}
	return append(notes, gapNotes(m.Gaps, m.Matrix)...)
}
