package stats

import (
	"math"

	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// witnesses keeps the whole pixels in which bands take their lowest and highest values. A record is seldom broken,
// and a fold finds each chunk's extremes anyway, so they cost next to nothing. Of equal values, the first stays.
type witnesses struct {
	step    int       // every step-th band is watched
	records []witness // the lowest and the highest of each watched band
}

type witness struct {
	record float64 // the band's value, negated for its lowest
	pixel  []float64
}

// witnessValues bounds the values kept for each end. It is enough to watch each of 512 bands.
const witnessValues = 1 << 18

func witnessStep(bands int) int { return 1 + max(0, bands*bands-1)/witnessValues }

func witnessBytes(bands int) int { return 16 * bands * (1 + bands/witnessStep(bands)) }

func newWitnesses(bands int) *witnesses {
	w := &witnesses{step: witnessStep(bands)}
	for b := 0; b < bands; b += w.step {
		w.records = append(w.records, witness{record: math.Inf(-1)}, witness{record: math.Inf(-1)})
	}
	return w
}

// see takes the record breakers from a chunk whose bands have those summaries.
func (w *witnesses) see(c *pixel.Chunk, summaries []kernel.Summary) {
	for i := 0; i < len(w.records); i += 2 {
		band := i / 2 * w.step
		if lowest := summaries[band].Min; -lowest > w.records[i].record {
			w.records[i].find(c, band, lowest, -lowest)
		}
		if highest := summaries[band].Max; highest > w.records[i+1].record {
			w.records[i+1].find(c, band, highest, highest)
		}
	}
}

// find keeps the first valid pixel that has the value in that band.
func (w *witness) find(c *pixel.Chunk, band int, value, record float64) {
	for i, v := range c.Plane(band) {
		if v == value && c.Valid.Has(i) {
			w.record, w.pixel = record, c.AppendPixel(w.pixel[:0], i)
			return
		}
	}
}

// merge takes the records that other, which saw later pixels, has broken.
func (w *witnesses) merge(other *witnesses) {
	for i, theirs := range other.records {
		if own := &w.records[i]; theirs.record > own.record {
			own.record, own.pixel = theirs.record, append(own.pixel[:0], theirs.pixel...)
		}
	}
}

// KeepExtremePixels makes [Fold.ExtremePixels] available. Call it before the scan.
func (f *Fold) KeepExtremePixels() { f.witnesses = newWitnesses(len(f.total.Mean)) }

// ExtremePixels returns the pixels, as stored, in which the bands take their lowest and highest values.
// One may come several times. Of more than 512 bands, only evenly spaced ones are watched.
func (f *Fold) ExtremePixels() []*pixel.Chunk {
	found := lists.Filter(f.witnesses.records, func(w witness) bool { return w.pixel != nil })
	return pixel.Gather(len(f.total.Mean), len(found), func(i, band int) float64 { return found[i].pixel[band] })
}
