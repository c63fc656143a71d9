package scene

import (
	"strings"

	"github.com/dustin/go-humanize"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// The kinds of note that later jobs look for in a statistics file.
const (
	NoteAlphaMask  = "alpha-mask"
	NoteNoDataFlag = "nodata-replaced"
)

// NoteStack records what the rules made of the bands.
func (sc *Scene) NoteStack() {
	sc.NoteInputs()
	used := sc.Stack.Bands()
	sc.Notes = append(sc.Notes, DroppedNotes(sc.Stack.Dropped())...)
	for _, b := range sc.Stack.AlphaMasks() {
		sc.Notes.Add(NoteAlphaMask, "%v is tagged alpha and serves as a mask; name it in --bands to make it data", b)
	}
	for _, b := range sc.Stack.FalseAlphas() {
		sc.Notes.Add("alpha-data", "%v is tagged alpha, but most of its values are below its maximum, "+
			"so it is data and hides nothing", b)
	}
	if noData := sc.Input.NoData; noData.Replace {
		sc.Notes.Add(NoteNoDataFlag, "nodata is %v in all bands, whatever the inputs declare", noData.Value)
	}
	impossible := bands.Where(used, func(b bands.Band) bool {
		_, _, ok := pixel.NoDataRange(b.NoData.Value, b.Type)
		return b.NoData.Set && !ok && !b.Type.Holds(b.NoData.Value)
	})
	if len(impossible) > 0 {
		sc.Notes.Add("nodata-unusable", "the nodata value of %s is %v, which %v cannot hold, so it marks no pixel",
			bands.Listed(impossible), impossible[0].NoData, impossible[0].Type)
	}
	if scaled := bands.Where(used, bands.Band.IsScaled); len(scaled) > 0 && !sc.Raw {
		which := bands.Listed(scaled)
		if len(scaled) == len(used) {
			which = "every band"
		}
		sc.Notes.Add("scale", "the declared scale and offset of %s are applied; --raw would use the stored values", which)
	}
}

// DroppedNotes says why bands were dropped.
func DroppedNotes(dropped []bands.Dropped) (notes note.List) {
	for _, rule := range []struct {
		reason bands.Reason
		why    string
	}{
		{bands.Flagged, "flagged as bad in the file; --bands overrules that"},
		{bands.Empty, "no valid pixel"},
		{bands.Constant, "constant, and the method divides by the variance"},
	} {
		if own := lists.Filter(dropped, func(d bands.Dropped) bool { return d.Reason == rule.reason }); len(own) > 0 {
			list := lists.Map(own, func(d bands.Dropped) bands.Band { return d.Band })
			notes.Add(string(rule.reason)+"-bands", "dropped %s: %s", bands.Listed(list), rule.why)
		}
	}
	return notes
}

// NotePixels records which pixels the last scan dropped.
func (sc *Scene) NotePixels() {
	census := sc.Stack.Census()
	sc.Notes = append(sc.Notes, CensusNotes(census)...)
	for _, m := range sc.Stack.Masks() { // several may hide the same pixel
		kind := "mask"
		if m.Clouds {
			kind = "clouds"
		}
		if !m.FitOnly && (m.Hidden > 0 || !m.Saturation) {
			sc.Notes.Add(kind, "%s hides %s: %s", m.Name, note.Counted(m.Hidden, "pixel", "pixels"), m.Drops)
		}
	}
	if census.Valid*10 < census.Total && census.NoData+census.NonFinite+census.Masked > 0 {
		sc.Notes.Warn("few-pixels", "under a tenth of the pixels are valid in all bands. %s", sc.whatTookPixels())
	}
}

// CensusNotes says why pixels were dropped.
func CensusNotes(census pixel.Census) (notes note.List) {
	add := func(kind string, n int64, format string) {
		if n > 0 {
			notes.Add(kind, format, note.Counted(n, "pixel", "pixels"))
		}
	}
	add("masked", census.Masked, "dropped %s: hidden by a mask or alpha band")
	add("nodata", census.NoData, "dropped %s: nodata in a used band")
	add("non-finite", census.NonFinite, "dropped %s: NaN or infinite in a used band")
	add("fill", census.Fill, "dropped %s: fill that nothing declares, such as 0 in all bands of a scene; "+
		"--nodata none keeps them")
	if census.Unfilled > 0 {
		notes.Add("unfilled", "%s some bands, but too few to fill the rest from",
			note.Counted(census.Unfilled, "dropped pixel has", "dropped pixels have"))
	}
	add("filled", census.Filled, "filled the gaps in %s")
	return notes
}

// NoteInputs records what was decided about products, files and the grid, and which features mark no pixel.
func (sc *Scene) NoteInputs() {
	sc.Notes = append(sc.Notes, sc.Stack.Notes()...)
	for _, text := range sc.Inputs.SkippedFeatures() {
		sc.Notes.Warn("skipped-features", "%s", text)
	}
}

// FitMasks names the fit-only masks, or returns "".
func (sc *Scene) FitMasks() string {
	masks := lists.Filter(sc.Stack.Masks(), func(m raster.MaskUse) bool { return m.FitOnly })
	return strings.Join(lists.Map(masks, func(m raster.MaskUse) string { return m.File }), " and ")
}

// NoteFitted records how many pixels the fit-only masks left.
func (sc *Scene) NoteFitted() {
	if masks := sc.FitMasks(); masks != "" {
		sc.Notes.Add("fit-mask", "the statistics come from the %s of %s valid pixels that pass %s",
			humanize.Comma(sc.Stack.Fitted()), humanize.Comma(sc.Stack.Census().Valid), masks)
	}
}
