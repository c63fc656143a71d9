package report

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"pcraster/cluster"
	"pcraster/cluster/palette"
	"pcraster/stats"
)

// Look is a picture of the scene itself.
type Look struct {
	// Pictures are its red, green and blue or, unless IsNatural, its three leading components.
	Pictures  []stats.Picture
	IsNatural bool
}

func (k *Look) figure() *figure {
	if k.IsNatural {
		return pictured("Natural colour", "", k.picture)
	}
	return pictured("Leading components as red, green and blue",
		"No bands are known to be red, green and blue. "+stretchCaption, k.picture)
}

func (k *Look) picture() image.Image {
	if !k.IsNatural {
		return composite(k.Pictures)
	}
	return naturalColour(k.Pictures, k.Pictures)
}

// naturalColour shows red, green and blue with the stretch that suits another three, or the same.
func naturalColour(pictures, stretchedAs []stats.Picture) image.Image {
	var low, high []float64
	for _, p := range stretchedAs {
		tails := spreadOf(p).within(palette.Tail)
		low, high = append(low, tails.lo), append(high, tails.hi)
	}
	stretch, img := palette.Natural(low, high), image.NewRGBA(image.Rectangle{Max: pictures[0].Size})
	for channel, p := range pictures {
		// A table spares each pixel its power.
		const steps = 1024
		span, levels := interval{stretch.Low[channel], stretch.High[channel]}, [steps + 1]uint8{}
		for i := range levels {
			levels[i] = stretch.Level(channel, span.lo+(span.hi-span.lo)*float64(i)/steps)
		}
		for i, v := range p.Values {
			if isValid(v) {
				img.Pix[4*i+channel], img.Pix[4*i+3] = levels[int(steps*min(max(span.fraction(v), 0), 1))], 255
			}
		}
	}
	return img
}

const (
	mostClassCards = 32
	locatorSide    = 270
	// A locator has so many levels of grey, and of a class's share of a pixel.
	locatorGreys, locatorShares = 12, 4
)

func (l *layout) addClassCards(c *Classes) {
	list, means := c.Signatures.BandMeans()
	total, overall := c.total(), make([]float64, len(list))
	for i, mean := range means {
		floats.AddScaled(overall, ratio(c.cover(i).Pixels, total.Pixels), mean)
	}
	locator := sync.OnceValue(func() *locator { return newLocator(c, l.backdrop()) })
	for i, class := range c.Signatures.Classes[:min(len(means), mostClassCards)] {
		name := fullLabel(class)
		spectrum := func() drawing {
			chart, axis := spectrumChart(list, means, cardWidth)
			chart.add(func(in area) {
				axis.curve(in, overall, pale, 1.25)
				axis.curve(in, means[i], ink, 2)
			})
			return chart.drawn(cardWidth, cardHeight, 0)
		}
		l.ClassCards = append(l.ClassCards, card{
			Name: name, Colour: class.Colour.String(), Share: describeCover(c.cover(i), total),
			Figures: []*figure{
				pictured("Where "+name+" lies", "", func() image.Image { return locator().picture(i + 1) }),
				plotted("Mean spectrum of "+name, "", spectrum),
			},
		})
	}
}

func fullLabel(class cluster.Class) string {
	if class.Name == cluster.DefaultName(class.ID) {
		return class.Name
	}
	return fmt.Sprint(class.ID, " ", class.Name)
}

// areaUnit is [AreaUnit] for a page.
func areaUnit(total float64) (string, float64) {
	unit, size := AreaUnit(total)
	return strings.Replace(unit, "2", "²", 1), size
}

// describeAmount gives a cover in the unit that suits the total.
func describeAmount(c, total Cover) string {
	if unit, size := areaUnit(total.Area); total.Area > 0 {
		return rounded(c.Area/size) + " " + unit
	}
	return humanize.Comma(c.Pixels) + " pixels"
}

func describeCover(c, total Cover) string {
	return percent(ratio(c.Pixels, total.Pixels)) + ", " + describeAmount(c, total)
}

// backdrop returns a picture of the scene's brightness, or one without values.
func (l *layout) backdrop() stats.Picture {
	switch {
	case l.Look != nil:
		return l.Look.Pictures[0]
	case len(l.Scores) > 0:
		return l.Scores[0].Pictures[0]
	}
	return stats.Picture{}
}

// locator draws small pictures of where a class lies. Each of their pixels sums several of the map's, so that a
// scattered class still shows.
type locator struct {
	size   image.Point
	places []uint16 // of the classes, for each pixel of the map
	cells  []int32  // in which each of those lies
	valid  []uint16 // by cell, as is greys
	greys  []uint8
}

func newLocator(c *Classes, backdrop stats.Picture) *locator {
	from := c.Map.Size
	step := (max(from.X, from.Y) + locatorSide - 1) / locatorSide
	size := from.Add(image.Pt(step-1, step-1)).Div(step)
	k := &locator{size: size, places: c.places(), valid: make([]uint16, size.X*size.Y), greys: make([]uint8, size.X*size.Y)}
	stretch, sums := spreadOf(backdrop).within(stretchTail), make([]int, len(k.valid))
	for i, place := range k.places {
		cell := i/from.X/step*size.X + i%from.X/step
		k.cells = append(k.cells, int32(cell))
		if place == 0 {
			continue
		}
		k.valid[cell]++
		if backdrop.Size == from && isValid(backdrop.Values[i]) {
			sums[cell] += int(stretch.level(backdrop.Values[i], locatorGreys))
		}
	}
	for cell, sum := range sums {
		k.greys[cell] = uint8(sum / max(1, int(k.valid[cell])))
	}
	return k
}

func (k *locator) picture(place int) image.Image {
	counts := make([]uint16, len(k.valid))
	for i, own := range k.places {
		if int(own) == place {
			counts[k.cells[i]]++
		}
	}
	img := image.NewPaletted(image.Rectangle{Max: k.size}, locatorPalette())
	for cell, valid := range k.valid {
		if valid > 0 {
			share := math.Ceil(float64(counts[cell]) / float64(valid) * (locatorShares - 1))
			img.Pix[cell] = 1 + uint8(share)*locatorGreys + k.greys[cell]
		}
	}
	return img
}

func locatorPalette() color.Palette {
	p := color.Palette{color.Transparent}
	for share := range locatorShares {
		for level := range locatorGreys {
			grey := 175 + 75*level/(locatorGreys-1)
			mix := func(own uint8) uint8 { return uint8(grey + (int(own)-grey)*share/(locatorShares-1)) }
			p = append(p, color.RGBA{mix(vermilion.R), mix(vermilion.G), mix(vermilion.B), 255})
		}
	}
	return p
}
