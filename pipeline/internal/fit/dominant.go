package fit

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"pcraster/note"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// placesNamed is the most pixels that a warning locates.
const placesNamed = 5

// fewOf says how many of so many pixels are a few: a thousandth, but from 10 to 100, and never over a hundredth.
func fewOf(count int64) int { return int(min(100, max(10, count/1000), count/100)) }

// dominance judges whether a few pixels hold most of the variance of a model's leading components.
type dominance struct {
	scores  pixel.Op
	centres []float64
	totals  []float64 // each component's sum of squares over the fitted pixels
	few     int
}

func newDominance(model *transform.Model) dominance {
	numbers := model.Leading()
	d := dominance{scores: model.Scores(numbers), few: fewOf(model.Count)}
	for _, c := range model.Pick(numbers) {
		d.centres = append(d.centres, c.Centre)
		d.totals = append(d.totals, c.Variance*float64(model.Count-1))
	}
	return d
}

// farthestOf returns the few farthest of some stored pixels, for each component.
func (d dominance) farthestOf(chunks []*pixel.Chunk) [][]stats.FarPixel {
	farthest := stats.NewFarthest(d.centres, d.few)
	pixel.Feed(pixel.Through(d.scores, farthest), chunks)
	return farthest.Pixels
}

// isPossible reports whether a few pixels like the farthest of these would hold most of some component.
func (d dominance) isPossible(extremes []*pixel.Chunk) bool {
	for k, list := range d.farthestOf(extremes) {
		if len(list) > 0 && float64(d.few)*list[0].Square > d.totals[k]/2 {
			return true
		}
	}
	return false
}

// holding is the pixels that hold most of a component's variance. The zero value says that no few do.
type holding struct {
	count int
	share float64
}

// holdings judges each component by its farthest pixels.
func (d dominance) holdings(farthest [][]stats.FarPixel) []holding {
	const alike = 0.25 // a pixel with this share of the last needed one's square is of its kind, and is counted too
	holdings := make([]holding, len(farthest))
	for k, list := range farthest {
		var h holding
		var least float64
		for _, p := range list {
			if h.share <= 0.5 {
				least = alike * p.Square
			} else if p.Square < least {
				break
			}
			h.count++
			h.share += p.Square / d.totals[k]
		}
		if h.share > 0.5 {
			holdings[k] = h
		}
	}
	return holdings
}

// noteDominantPixels warns of each leading component whose variance lies mostly in a few pixels, and says where.
// Finding them takes another scan, so it first looks at pixels in hand: the bands' extremes, or a fit's sample.
func noteDominantPixels(ctx context.Context, sc *scene.Scene, model *transform.Model, found measured, isSampled bool) error {
	if len(model.Leading()) == 0 || fewOf(model.Count) == 0 {
		return nil
	}
	d := newDominance(model)
	var holdings []holding
	if isSampled {
		holdings = d.holdings(d.farthestOf(found.Sample))
		if !slices.ContainsFunc(holdings, func(h holding) bool { return h.count > 0 }) {
			return nil
		}
	} else if !d.isPossible(found.extremes) {
		return nil
	}
	farthest := stats.NewFarthest(d.centres, d.few)
	if err := sc.RescanFitted(ctx, "Outliers", pixel.Through(d.scores, farthest)); err != nil {
		return err
	}
	if !isSampled {
		holdings = d.holdings(farthest.Pixels)
	}
	for k, h := range holdings {
		if h.count == 0 {
			continue
		}
		subject := note.Counted(h.count, "pixel holds", "pixels hold")
		if isSampled {
			subject = "in the sample, " + subject
		}
		sc.Notes.Warn(transform.DominantPixels, "%s %.0f%% of the variance of %s, %s. "+
			"To keep hot pixels, fires or glints out of the fit, use --robust or --fit-mask; for a fill value, --nodata",
			subject, 100*h.share, model.Name(k+1), describePlaces(sc.Stack.Grid(), farthest.Pixels[k][:h.count]))
	}
	return nil
}

// describePlaces locates the first pixels of a list, and bounds all of a long one.
func describePlaces(grid raster.Grid, pixels []stats.FarPixel) string {
	var places []string
	var bounds image.Rectangle
	for i, p := range pixels {
		bounds = bounds.Union(image.Rectangle{Min: p.At, Max: p.At.Add(image.Pt(1, 1))})
		if i < placesNamed {
			places = append(places, describePlace(grid, p.At))
		}
	}
	text := "at " + strings.Join(places, "; ")
	if len(pixels) <= placesNamed {
		return text
	}
	return fmt.Sprintf("within columns %d-%d and rows %d-%d, the most extreme %s",
		bounds.Min.X, bounds.Max.X-1, bounds.Min.Y, bounds.Max.Y-1, text)
}

// describePlace gives a pixel's column and row, from 0, and the map coordinates of its centre if the grid has any.
func describePlace(grid raster.Grid, p image.Point) string {
	text := fmt.Sprintf("column %d, row %d", p.X, p.Y)
	t := grid.Transform
	if t == nil {
		return text
	}
	column, row := float64(p.X)+0.5, float64(p.Y)+0.5
	decimals := int(max(0, min(12, math.Ceil(1-math.Log10(min(grid.PixelSize())))))) // to a tenth of a pixel
	x, y := t[0]+column*t[1]+row*t[2], t[3]+column*t[4]+row*t[5]
	return fmt.Sprintf("%s (x %.*f, y %.*f)", text, decimals, x, decimals, y)
}
