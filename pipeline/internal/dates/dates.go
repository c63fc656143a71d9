// Package dates makes one stack of two dates of a scene: the earlier date's bands, and then their partners in the later.
package dates

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"pcraster/bands"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/pipeline/internal/match"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// Select makes the stack of a scene whose two files are the dates. The input's choice of bands applies to the first.
func Select(sc *scene.Scene, outputBytesPerBand int) error {
	if err := sc.AddThermalIfNamed(); err != nil {
		return err
	}
	storedBands := len(sc.Inputs.Bands)
	earlier, earlierAt := match.Alone(sc.Inputs.Bands, func(b bands.Band) bool { return sc.Inputs.ArgumentOf(b) == 0 })
	later, laterAt := match.Alone(sc.Inputs.Bands, func(b bands.Band) bool { return sc.Inputs.ArgumentOf(b) == 1 })
	if earlier == nil || later == nil {
		return errors.New("one of the dates is a quality or metadata file, and has no bands to compare")
	}
	all, chosen, err := sc.Input.ChooseAmong(earlier)
	if err != nil {
		return err
	}
	chosen = slices.DeleteFunc(chosen, func(c bands.Choice) bool { return !c.Named && !isData(all[c.Index]) })
	if len(chosen) < 2 {
		return errors.New("change needs two bands or more on each date; for one band, take the second component of the two")
	}
	wanted := lists.Map(chosen, func(c bands.Choice) bands.Band { return all[c.Index] })

	stored := bands.Stored(wanted)
	pairs, err := bands.Match(stored, bands.CountWithoutAlpha(earlier), later, bands.CountWithoutAlpha(later))
	if err != nil {
		return fmt.Errorf("%s lacks the bands of %s, which serves as the fit: %w; choose those that both have with --bands",
			redact.Name(sc.Input.Files[1]), redact.Name(sc.Input.Files[0]), err)
	}
	inEarlier, inLater := map[int]int{}, map[int]int{}
	for i, b := range stored {
		inEarlier[b.Number], inLater[b.Number] = earlierAt[b.Number-1], laterAt[pairs[i].Index]
	}
	var first, second []bands.Choice
	for i, b := range wanted {
		partner := sc.IndexOf(b, inLater, storedBands)
		if chosen[i].Named || !sc.Inputs.Bands[partner].Bad {
			first = append(first, bands.Choice{Index: sc.IndexOf(b, inEarlier, storedBands), Named: true})
			second = append(second, bands.Choice{Index: partner, Named: true})
		}
	}
	selection := raster.Selection{Bands: append(first, second...), Fixed: true, OutputBytes: outputBytesPerBand * len(first)}
	return sc.Select(selection, sc.Input.Raw)
}

func isData(b bands.Band) bool { return !b.Bad && b.Colour != "alpha" }

// Whole is a [pixel.Op] for a stack with gaps. It applies Op to a run of bands, at the pixels that have them all.
type Whole struct {
	pixel.Op
	First, Count int
}

// scratch is what [Whole] needs for a chunk.
type scratch struct {
	run     pixel.Chunk
	present [pixel.MaxCapacity / kernel.Word]uint64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Apply implements [pixel.Op].
func (w Whole) Apply(dst, src *pixel.Chunk) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.run = *src
	s.run.Bands, s.run.Values = w.Count, src.Values[w.First*src.Stride:]
	w.Op.Apply(dst, &s.run)
	for b := range w.Count {
		kernel.Within(s.present[:], s.run.Plane(b), math.Inf(-1), math.Inf(1))
		dst.Valid.Keep(s.present[:])
	}
	dst.Count = dst.Valid.Count()
}
