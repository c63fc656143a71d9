package report

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"slices"

	"pcraster/internal/lists"
	"pcraster/stats"
)

// The sizes of pictures in pixels. Even pictures of noise then keep a page of 500 bands under 5 MB.
const (
	// MapPixels is the size of the composite and of the class map.
	MapPixels  = 800 * 800
	cardPixels = 360 * 360
	tilePixels = 160 * 160
	allTiles   = 2_400_000

	mostCards = 10  // the kept components that are shown in full
	mostTiles = 500 // and those after them that get a small picture
)

// PictureBytes is the most memory that the pictures of a report take: the scene, the composite,
// the outliers, and a product or a class map.
const PictureBytes = 4 * (10*MapPixels + mostCards*cardPixels + allTiles)

// Pictures returns the scores, as yet without pictures, that a report shows of so many components.
// A preview needs only the first item.
func Pictures(components int, kept []int) []Scores {
	cards := min(len(kept), mostCards)
	wanted := []Scores{{Numbers: lists.Indexes(1, min(3, components)), Pixels: MapPixels}, {Numbers: kept[:cards], Pixels: cardPixels}}
	if tiles := kept[cards:min(len(kept), cards+mostTiles)]; len(tiles) > 0 {
		wanted = append(wanted, Scores{Numbers: tiles, Pixels: min(tilePixels, allTiles/len(tiles))})
	}
	return wanted
}

func isValid(v float32) bool { return !math.IsNaN(float64(v)) && !math.IsInf(float64(v), 0) }

// spread is a picture's valid values in order; of a large one, an even part of them.
type spread []float32

func spreadOf(p stats.Picture) (s spread) {
	const enough, step = 16384, 0.618 // an irrational step keeps clear of rows and columns
	valid := 0
	for _, v := range p.Values {
		if isValid(v) {
			valid++
		}
	}
	next, every, seen := 0.0, max(1, math.Floor(float64(valid)/enough)+step), 0
	for _, v := range p.Values {
		if isValid(v) {
			if seen++; float64(seen) > next {
				s, next = append(s, v), next+every
			}
		}
	}
	slices.Sort(s)
	return s
}

// interval is a range of values that is never empty.
type interval struct{ lo, hi float64 }

// within leaves out that share of the values at each end, unless only one value would remain.
func (s spread) within(tail float64) interval {
	if len(s) == 0 {
		return interval{-1, 1}
	}
	cut := int(tail * float64(len(s)))
	if s[cut] == s[len(s)-1-cut] {
		cut = 0
	}
	return widened(float64(s[cut]), float64(s[len(s)-1-cut]))
}

func widened(lo, hi float64) interval {
	if size := max(math.Abs(lo), math.Abs(hi)); hi-lo <= 1e-9*size || size < 1e-150 {
		return interval{lo - max(1, size/100), hi + max(1, size/100)}
	}
	return interval{lo, hi}
}

func (i interval) fraction(v float32) float64 { return (float64(v) - i.lo) / (i.hi - i.lo) }

// level is a value's step, of so many, and stays at the first or last outside the interval.
func (i interval) level(v float32, levels int) uint8 {
	return uint8(min(max(int(min(i.fraction(v), 1)*float64(levels)), 0), levels-1))
}

// bin is the same for counting: ok is false outside the interval, and for nodata.
func (i interval) bin(v float32, bins int) (bin int, ok bool) {
	f := i.fraction(v)
	return min(int(f*float64(bins)), bins-1), f >= 0 && f <= 1
}

// The tails that a picture saturates, and that a histogram leaves out.
const (
	stretchTail   = 0.02
	histogramTail = 0.002
)

func greys(levels int) (ramp color.Palette) {
	for level := range levels {
		ramp = append(ramp, color.Gray{uint8(255 * level / (levels - 1))})
	}
	return ramp
}

// grey stretches a picture over so many levels. Nodata is transparent.
func grey(p stats.Picture, stretch interval, levels int) *image.Paletted {
	return painted(p, stretch, greys(levels), color.Transparent)
}

// painted stretches a picture over a ramp, and gives nodata that colour.
func painted(p stats.Picture, stretch interval, ramp color.Palette, noData color.Color) *image.Paletted {
	img := image.NewPaletted(image.Rectangle{Max: p.Size}, append(color.Palette{noData}, ramp...))
	for i, v := range p.Values {
		if isValid(v) {
			img.Pix[i] = 1 + stretch.level(v, len(ramp))
		}
	}
	return img
}

// composite shows three pictures as red, green and blue; two as orange and blue; one as grey.
func composite(pictures []stats.Picture) image.Image {
	return compositeBy(pictures, func(p stats.Picture) interval { return spreadOf(p).within(stretchTail) })
}

// compositeBy is composite with the stretch that stretchOf gives each picture.
func compositeBy(pictures []stats.Picture, stretchOf func(stats.Picture) interval) image.Image {
	img := image.NewRGBA(image.Rectangle{Max: pictures[0].Size})
	for channel := range 3 {
		p := pictures[min(channel, len(pictures)-1)]
		stretch := stretchOf(p)
		for i, v := range p.Values {
			if isValid(pictures[0].Values[i]) {
				img.Pix[4*i+channel], img.Pix[4*i+3] = stretch.level(v, 256), 255
			}
		}
	}
	for i := 0; len(pictures) == 2 && i < len(img.Pix); i += 4 {
		img.Pix[i+1] = img.Pix[i]/2 + img.Pix[i+2]/2
	}
	return img
}

// places returns the place of each pixel's class among all, from 1, or 0 for nodata.
func (c *Classes) places() []uint16 {
	placeOf, places := map[float32]uint16{}, make([]uint16, len(c.Map.Values))
	for i, class := range c.Signatures.Classes {
		placeOf[float32(class.ID)] = uint16(i + 1)
	}
	for i, id := range c.Map.Values {
		if i > 0 && id == c.Map.Values[i-1] {
			places[i] = places[i-1]
		} else if isValid(id) {
			places[i] = placeOf[id]
		}
	}
	return places
}

// picture paints the map.
func (c *Classes) picture() image.Image {
	classes, bounds := c.Signatures.Classes, image.Rectangle{Max: c.Map.Size}
	palette, places := color.Palette{color.Transparent}, c.places()
	for _, class := range classes {
		palette = append(palette, color.RGBA(class.Colour))
	}
	if len(palette) > 256 {
		img := image.NewRGBA(bounds)
		for i := range c.Map.Values {
			img.Set(i%bounds.Dx(), i/bounds.Dx(), palette[places[i]])
		}
		return img
	}
	img := image.NewPaletted(bounds, palette)
	for i := range img.Pix {
		img.Pix[i] = uint8(places[i])
	}
	return img
}

func encodePNG(w io.Writer, img image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, img)
}

// dataURL embeds a picture: without loss, unless it is large and in full colour.
func dataURL(img image.Image) string {
	var data bytes.Buffer // which cannot fail
	kind, bounds := "png", img.Bounds()
	if _, isPaletted := img.(*image.Paletted); isPaletted || bounds.Dx()*bounds.Dy() <= cardPixels {
		_ = encodePNG(&data, img)
	} else {
		opaque := image.NewRGBA(bounds)
		draw.Draw(opaque, bounds, image.NewUniform(noData), image.Point{}, draw.Src)
		draw.Draw(opaque, bounds, img, image.Point{}, draw.Over)
		kind, _ = "jpeg", jpeg.Encode(&data, opaque, &jpeg.Options{Quality: 90})
	}
	return "data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(data.Bytes())
}
