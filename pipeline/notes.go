package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// The kinds of note that later jobs look for in a statistics file.
const (
	noteAlphaMask  = "alpha-mask"
	noteNoDataFlag = "nodata-replaced"
)

const noteUnits = "units"

// ErrTooFewPixels is in the error of a job whose input has too few valid pixels.
var ErrTooFewPixels = errors.New("too few valid pixels")

// ErrNoPixels is also in that error if there is none at all.
var ErrNoPixels = errors.New("no valid pixel")

// noPixels is [ErrTooFewPixels] that is [ErrNoPixels] too.
type noPixels struct{ error }

func (noPixels) Is(target error) bool { return target == ErrNoPixels || target == ErrTooFewPixels }

// tooFew returns the error to wrap where only so many pixels are valid.
func tooFew(valid int64) error {
	if valid == 0 {
		return noPixels{ErrTooFewPixels}
	}
	return ErrTooFewPixels
}

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(n) + " " + many
}

// listed names bands for a note: "band 4 (NIR)" or "6 bands (130-135)".
func listed(list []bands.Band) string {
	if len(list) == 1 {
		return list[0].String()
	}
	return fmt.Sprintf("%d bands (%s)", len(list), bands.FormatNumbers(bands.NumbersOf(list)))
}

func where(list []bands.Band, is func(bands.Band) bool) []bands.Band {
	return slices.DeleteFunc(slices.Clone(list), func(b bands.Band) bool { return !is(b) })
}

// noteStack records what the rules made of the bands.
func (r *run) noteStack(noData raster.NoData, raw bool) {
	r.noteInputs()
	used := r.stack.Bands()
	r.notes = append(r.notes, droppedNotes(r.stack.Dropped())...)
	for _, b := range r.stack.AlphaMasks() {
		r.note(noteAlphaMask, "%v is tagged alpha and serves as a mask; name it in --bands to make it data", b)
	}
	for _, b := range r.stack.FalseAlphas() {
		r.note("alpha-data", "%v is tagged alpha, but most of its values are below its maximum, so it is data and hides nothing", b)
	}
	if noData.Replace {
		r.note(noteNoDataFlag, "nodata is %v in all bands, whatever the inputs declare", noData.Value)
	}
	impossible := where(used, func(b bands.Band) bool {
		_, _, ok := raster.NoDataRange(b.NoData.Value, b.Type)
		return b.NoData.Set && !ok && !b.Type.Holds(b.NoData.Value)
	})
	if len(impossible) > 0 {
		r.note("nodata-unusable", "the nodata value of %s is %v, which %v cannot hold, so it marks no pixel", listed(impossible), impossible[0].NoData, impossible[0].Type)
	}
	if scaled := where(used, bands.Band.IsScaled); len(scaled) > 0 && !raw {
		r.note("scale", "the declared scale and offset of %s are applied; --raw would use the stored values", listed(scaled))
	}
}

func droppedNotes(dropped []bands.Dropped) (notes []transform.Note) {
	for _, rule := range []struct {
		reason bands.Reason
		why    string
	}{
		{bands.Flagged, "flagged as bad in the file; --bands overrules that"},
		{bands.Empty, "no valid pixel"},
		{bands.Constant, "constant, and the method divides by the variance"},
	} {
		var list []bands.Band
		for _, d := range dropped {
			if d.Reason == rule.reason {
				list = append(list, d.Band)
			}
		}
		if list != nil {
			notes = append(notes, transform.Note{Kind: string(rule.reason) + "-bands", Text: "dropped " + listed(list) + ": " + rule.why})
		}
	}
	return notes
}

// notePixels records which pixels the last scan dropped.
func (r *run) notePixels() {
	census := r.stack.Census()
	r.notes = append(r.notes, censusNotes(census)...)
	r.notes = append(r.notes, r.maskNotes()...)
	if census.Valid*10 < census.Total && census.NoData+census.NonFinite+census.Masked > 0 {
		r.warn("few-pixels", "under a tenth of the pixels are valid in all bands. %s", r.whatTookPixels())
	}
}

func censusNotes(census pixel.Census) (notes []transform.Note) {
	add := func(kind string, n int64, why string) {
		if n > 0 {
			notes = append(notes, transform.Note{Kind: kind, Text: "dropped " + counted(n, "pixel", "pixels") + ": " + why})
		}
	}
	add("masked", census.Masked, "hidden by a mask or alpha band")
	add("nodata", census.NoData, "nodata in a used band")
	add("non-finite", census.NonFinite, "NaN or infinite in a used band")
	add("fill", census.Fill, "0 in all bands, and no nodata is declared; --nodata none keeps them")
	if census.Unfilled > 0 {
		notes = append(notes, transform.Note{Kind: "unfilled", Text: counted(census.Unfilled, "dropped pixel has", "dropped pixels have") + " some bands, but too few to fill the rest from"})
	}
	if census.Filled > 0 {
		notes = append(notes, transform.Note{Kind: "filled", Text: "filled the gaps in " + counted(census.Filled, "pixel", "pixels")})
	}
	return notes
}

// validByBand lists the valid count of each band, or of the worst if there are many.
func (r *run) validByBand() string {
	const most = 12
	used, counts := r.stack.Bands(), r.stack.ValidByBand()
	order, lead := make([]int, len(used)), "Valid pixels by band: "
	for i := range order {
		order[i] = i
	}
	if len(order) > most {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[a], counts[b]) })
		order, lead = order[:most], "The bands with the fewest valid pixels: "
	}
	items := make([]string, len(order))
	for i, b := range order {
		items[i] = fmt.Sprintf("%v has %s", used[b], humanize.Comma(counts[b]))
	}
	return lead + strings.Join(items, ", ")
}

func (r *run) requireValid(least int64) error {
	census := r.stack.Census()
	if census.Valid >= least {
		return nil
	}
	if err := r.explainMasked(); err != nil {
		return err
	}
	var reasons []string
	for _, note := range censusNotes(census) {
		reasons = append(reasons, "\n  "+note.Text)
	}
	return fmt.Errorf("%w: %s of %s in %s are valid in all bands, and %d are needed%s\n  %s", tooFew(census.Valid),
		humanize.Comma(census.Valid), humanize.Comma(census.Total), r.inputs.Bands[0].Source, least, strings.Join(reasons, ""), r.whatTookPixels())
}

// dominantShare is the share of the variance from which one band is said to hold nearly all.
const dominantShare = 0.9

// modelNotes says what may surprise in a fitted rotation.
func modelNotes(m *transform.Model) (notes []transform.Note) {
	add := func(kind, format string, args ...any) {
		notes = append(notes, transform.Note{Kind: kind, Text: fmt.Sprintf(format, args...)})
	}
	used, shares := m.Used(), transform.Shares(m.Variances())
	if m.Matrix == transform.Covariance && m.Method != transform.MNF && len(used) > 1 {
		declared := where(used, func(b bands.Band) bool { return b.Unit != "" })
		if other := where(declared, func(b bands.Band) bool { return !strings.EqualFold(b.Unit, declared[0].Unit) }); len(other) > 0 {
			add(noteUnits, "the bands have different units (%s, %s); consider --matrix correlation", declared[0].Unit, other[0].Unit)
		} else if top := floats.MaxIdx(shares); shares[top] >= dominantShare {
			add(noteUnits, "%v holds %.1f%% of the variance; consider --matrix correlation", used[top], 100*shares[top])
		}
	}
	if m.Rank < len(used) {
		var whitening string
		if m.Whiten {
			whitening = ", and are not whitened"
		}
		add("rank", "the %d bands have rank %d: later components hold only rounding error%s", len(used), m.Rank, whitening)
	}
	return append(notes, methodNotes(m)...)
}

// noteMatching says how a saved fit's bands were found.
func (r *run) noteMatching(fitted, matched []bands.Band, pairs []bands.Pair) {
	for _, by := range []bands.Evidence{bands.ByWavelength, bands.ByName, bands.ByPosition} {
		var list []bands.Band
		for i, pair := range pairs {
			if pair.By == by {
				list = append(list, matched[i])
			}
		}
		if list != nil {
			r.note("matched", "matched %s to the fit by %s", listed(list), by)
		}
	}
	if doubt := bands.Doubt(fitted, matched, pairs); doubt != "" {
		r.warn("matched", "%s", doubt)
	}
}
