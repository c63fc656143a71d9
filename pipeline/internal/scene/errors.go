package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"pcraster/internal/lists"
	"pcraster/note"
)

// ErrTooFewPixels is in the error of a job whose input has too few valid pixels.
var ErrTooFewPixels = errors.New("too few valid pixels")

// ErrNoPixels wraps it where there is none at all.
var ErrNoPixels = fmt.Errorf("%w", ErrTooFewPixels)

// tooFew returns the error to wrap where only so many pixels are valid.
func tooFew(valid int64) error {
	if valid == 0 {
		return ErrNoPixels
	}
	return ErrTooFewPixels
}

// requireValid also refuses values that an index cannot take.
func (sc *Scene) requireValid(least int64) error {
	census := sc.Stack.Census()
	if census.Valid >= least {
		return sc.Stack.CheckIndices()
	}
	if err := sc.explainMasked(); err != nil {
		return err
	}
	reasons := lists.Map(CensusNotes(census), func(n note.Note) string { return "\n  " + n.Text })
	return fmt.Errorf("%w: %s of %s in %s are valid in all bands, and the job needs %d%s\n  %s", tooFew(census.Valid),
		humanize.Comma(census.Valid), humanize.Comma(census.Total), sc.Inputs.Bands[0].Source, least,
		strings.Join(reasons, ""), sc.whatTookPixels())
}

// explainMasked returns an error if one mask alone hides the whole scene.
func (sc *Scene) explainMasked() error {
	total := sc.Stack.Census().Total
	for _, m := range sc.Stack.Masks() {
		switch {
		case m.Hidden < total || m.FitOnly:
		case m.Clouds && !sc.Input.KeepClouds:
			return fmt.Errorf("%w: the scene is all cloud or fill: %s marks all %s pixels as %s; "+
				"--clouds keep uses the cloudy ones", tooFew(0), m.File, humanize.Comma(total), m.Drops)
		default:
			return fmt.Errorf("%w: the mask %s hides all %s pixels: it drops %s",
				tooFew(0), m.File, humanize.Comma(total), m.Drops)
		}
	}
	return nil
}

// requireFitted checks how many valid pixels the fit-only masks left.
func (sc *Scene) requireFitted() error {
	count := sc.Stack.Fitted()
	if count >= 2 {
		return nil
	}
	return fmt.Errorf("%w: --fit-mask %s leaves %d of the %s valid pixels, and 2 are needed",
		tooFew(count), sc.FitMasks(), count, humanize.Comma(sc.Stack.Census().Valid))
}

// whatTookPixels names the masks and the bands that leave few pixels.
func (sc *Scene) whatTookPixels() string {
	var parts []string
	census := sc.Stack.Census()
	for _, m := range sc.Stack.Masks() {
		if m.Hidden > 0 && !m.FitOnly {
			parts = append(parts, fmt.Sprintf("%s hides %.1f%%", m.Name, 100*float64(m.Hidden)/float64(census.Total)))
		}
	}
	if parts == nil || census.NoData+census.NonFinite > 0 {
		parts = append(parts, sc.validByBand())
	}
	return strings.Join(parts, ". ")
}

// validByBand lists the valid count of each band, or of the worst if there are many.
func (sc *Scene) validByBand() string {
	const most = 12
	used, counts := sc.Stack.Bands(), sc.Stack.ValidByBand()
	if valid := sc.Stack.Census().Valid; valid > 0 && slices.Max(counts) == valid {
		return "The same pixels are missing from every band"
	}
	order, lead := lists.Indexes(0, len(used)), "Valid pixels by band: "
	if len(order) > most {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[a], counts[b]) })
		order, lead = order[:most], "The bands with the fewest valid pixels: "
	}
	items := lists.Map(order, func(b int) string {
		return fmt.Sprintf("%v has %s", used[b], humanize.Comma(counts[b]))
	})
	return lead + strings.Join(items, ", ")
}
