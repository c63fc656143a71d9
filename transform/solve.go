package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform/gaps"
)

// Evidence is what the scans of a scene, or pooled parts, give a method.
type Evidence struct {
	Bands   []bands.Band   // that are used
	Moments *stats.Moments // after scale and offset
	// Differences are the moments of a [stats.Differences], after scale. Regression does without them.
	Differences *stats.Moments
	Anomalies   *Anomalies // for a method that weighs areas
	// Pixels counts those behind the moments. Of sampled parts they are fewer than the pooled moments stand for.
	Pixels int64
	Sample []*pixel.Chunk // of stored values
	Gaps   *gaps.Model    // by which the pixels were filled
	Robust *Robust        // if outliers were set aside
	// Raw, StackSize and Dropped are those of the model's [Source].
	Raw       bool
	StackSize int
	Dropped   []bands.Dropped
}

// Request says what to make of evidence.
type Request struct {
	Options  // but for Orient, which OrientBy decides
	OrientBy bands.Selection
	Keep     Keep
	Noise    NoiseEstimate
	Gamma    float64 // of a kernel, or 0 to take it from the pixels
	// IsPart says that the model is made to be merged, so it need not be able to estimate the noise by itself.
	IsPart  bool
	Seed    uint64
	Threads int
	// Progress, if set, hears when a long stage starts and ends.
	Progress func(stage string, done, total int)
}

// Solve finds the components by the requested method, orients them and chooses those to keep.
func Solve(ctx context.Context, e Evidence, r Request) (*Model, error) {
	method := r.Method.traits()
	if method.samplePixels > 0 && e.Sample == nil {
		return nil, errors.New(strings.ToLower(method.title) + " need pixels, which statistics files do not hold; " +
			"give --method pca to merge, or fit the parts with batch --fit-only, which saves some")
	}
	m, err := method.fit(ctx, e, r)
	if err != nil {
		return nil, err
	}
	m.FormatVersion = m.leastVersion()
	m.Raw, m.StackSize, m.Dropped, m.Gaps, m.Robust = e.Raw, e.StackSize, e.Dropped, e.Gaps, e.Robust
	orient, err := m.Orientation(r.OrientBy)
	if err != nil {
		return nil, err
	}
	m.Reorient(orient)
	m.Components, err = m.Choose(r.Keep)
	if err == nil && method.refine != nil {
		err = method.refine(ctx, m, e, r)
	}
	return m, err
}

func fitPCA(ctx context.Context, e Evidence, r Request) (*Model, error) {
	return Fit(ctx, e.Bands, e.Moments, r.Options, r.Threads)
}

// Orientation returns the place, from 1, of the band to orient by among those used, or 0 for none.
// Numbers are those of the fitted stack.
func (s Source) Orientation(band bands.Selection) (int, error) {
	if band.IsZero() {
		return 0, nil
	}
	stack := make([]bands.Band, s.StackSize)
	for _, b := range s.Bands {
		stack[b.Number-1] = b.Band
	}
	found, err := band.Resolve(stack)
	if err != nil {
		return 0, fmt.Errorf("--orient: %w", err)
	}
	if len(found) != 1 {
		return 0, fmt.Errorf("--orient: %s names %d bands, not one", band, len(found))
	}
	place := slices.IndexFunc(s.Bands, func(b Band) bool { return b.Number == found[0].Index+1 })
	if place < 0 {
		return 0, fmt.Errorf("--orient: band %s is not among the used bands, %s", band, bands.Format(s.Used()))
	}
	return place + 1, nil
}

// OrientBy flips a fitted model's components so that a band's weight is positive. The zero selection does nothing.
func (m *Model) OrientBy(band bands.Selection) error {
	if band.IsZero() {
		return nil
	}
	place, err := m.Orientation(band)
	if err = cmp.Or(m.Method.Refuse("--orient"), err); err == nil {
		m.Reorient(place)
	}
	return err
}

// NoteUnits is the kind of the note that suggests the correlation matrix.
const NoteUnits = "units"

// dominantShare is the share of the variance from which one band is said to hold nearly all.
const dominantShare = 0.9

// Remarks says what may surprise in a fitted rotation.
func (m *Model) Remarks() (notes note.List) {
	notes = m.Robust.notes(m.Population)
	used, shares := m.Used(), Shares(m.Variances())
	if m.Matrix == Covariance && !m.Method.MeasuresNoise() && m.Method.Refuse("--matrix") == nil && len(used) > 1 {
		const advice = "; consider --matrix correlation"
		declared := bands.Where(used, func(b bands.Band) bool { return b.Unit != "" })
		other := bands.Where(declared, func(b bands.Band) bool { return !strings.EqualFold(b.Unit, declared[0].Unit) })
		if len(other) > 0 {
			notes.Add(NoteUnits, "the bands have different units (%s, %s)"+advice, declared[0].Unit, other[0].Unit)
		} else if top := floats.MaxIdx(shares); shares[top] >= dominantShare {
			notes.Add(NoteUnits, "%v holds %.1f%% of the variance"+advice, used[top], 100*shares[top])
		}
	}
	if m.Rank < len(m.Eigenvalues) && !m.Method.IsMeanMap(m.Rank+1, len(used)) {
		text := "the %d bands have rank %d: later components hold only rounding error"
		if m.Whiten {
			text += ", and are not whitened"
		}
		notes.Add("rank", text, len(used), m.Rank)
	}
	notes = append(notes, m.Method.traits().remarks(m)...)
	return append(notes, m.Gaps.Notes(m.Matrix == Correlation)...)
}
