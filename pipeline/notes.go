package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/raster/pixel"
)

// The kinds of note that later jobs look for in a statistics file.
const (
	noteAlphaMask  = "alpha-mask"
	noteNoDataFlag = "nodata-replaced"
)

func (r *run) note(kind, format string, args ...any) {
	r.notes = append(r.notes, note.New(kind, format, args...))
}

func (r *run) warn(kind, format string, args ...any) {
	r.notes = append(r.notes, note.Warning(kind, format, args...))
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
func (r *run) noteStack() {
	r.noteInputs()
	used := r.stack.Bands()
	r.notes = append(r.notes, droppedNotes(r.stack.Dropped())...)
	for _, b := range r.stack.AlphaMasks() {
		r.note(noteAlphaMask, "%v is tagged alpha and serves as a mask; name it in --bands to make it data", b)
	}
	for _, b := range r.stack.FalseAlphas() {
		r.note("alpha-data", "%v is tagged alpha, but most of its values are below its maximum, so it is data and hides nothing", b)
	}
	if noData := r.input.NoData; noData.Replace {
		r.note(noteNoDataFlag, "nodata is %v in all bands, whatever the inputs declare", noData.Value)
	}
	impossible := where(used, func(b bands.Band) bool {
		_, _, ok := pixel.NoDataRange(b.NoData.Value, b.Type)
		return b.NoData.Set && !ok && !b.Type.Holds(b.NoData.Value)
	})
	if len(impossible) > 0 {
		r.note("nodata-unusable", "the nodata value of %s is %v, which %v cannot hold, so it marks no pixel", listed(impossible), impossible[0].NoData, impossible[0].Type)
	}
	if scaled := where(used, bands.Band.IsScaled); len(scaled) > 0 && !r.raw {
		r.note("scale", "the declared scale and offset of %s are applied; --raw would use the stored values", listed(scaled))
	}
}

func droppedNotes(dropped []bands.Dropped) (notes []note.Note) {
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
			notes = append(notes, note.Note{Kind: string(rule.reason) + "-bands", Text: "dropped " + listed(list) + ": " + rule.why})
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

func censusNotes(census pixel.Census) (notes []note.Note) {
	add := func(kind string, n int64, why string) {
		if n > 0 {
			notes = append(notes, note.Note{Kind: kind, Text: "dropped " + counted(n, "pixel", "pixels") + ": " + why})
		}
	}
	add("masked", census.Masked, "hidden by a mask or alpha band")
	add("nodata", census.NoData, "nodata in a used band")
	add("non-finite", census.NonFinite, "NaN or infinite in a used band")
	add("fill", census.Fill, "fill that nothing declares, such as 0 in all bands of a scene; --nodata none keeps them")
	if census.Unfilled > 0 {
		notes = append(notes, note.Note{Kind: "unfilled", Text: counted(census.Unfilled, "dropped pixel has", "dropped pixels have") + " some bands, but too few to fill the rest from"})
	}
	if census.Filled > 0 {
		notes = append(notes, note.Note{Kind: "filled", Text: "filled the gaps in " + counted(census.Filled, "pixel", "pixels")})
	}
	return notes
}

// noteInputs records what was decided about products, files and the grid.
func (r *run) noteInputs() {
	r.notes = append(r.notes, r.stack.Notes()...)
	r.noteSkippedFeatures()
}

// maskNotes says how many pixels each mask hid in the last scan. Several may hide the same one.
func (r *run) maskNotes() (notes []note.Note) {
	for _, m := range r.stack.Masks() {
		kind := "mask"
		if m.Clouds {
			kind = "clouds"
		}
		if !m.FitOnly {
			notes = append(notes, note.New(kind, "%s hides %s: %s", m.File, counted(m.Hidden, "pixel", "pixels"), m.Drops))
		}
	}
	return notes
}

func (r *run) fitMasks() string {
	var files []string
	for _, m := range r.stack.Masks() {
		if m.FitOnly {
			files = append(files, m.File)
		}
	}
	return strings.Join(files, " and ")
}

func (r *run) noteFitted() {
	if masks := r.fitMasks(); masks != "" {
		r.note("fit-mask", "the statistics come from the %s of %s valid pixels that pass %s", humanize.Comma(r.stack.Fitted()), humanize.Comma(r.stack.Census().Valid), masks)
	}
}
