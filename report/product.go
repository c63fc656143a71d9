package report

import (
	"image"

	"pcraster/internal/lists"
	"pcraster/stats"
)

// Product is a raster that was made by way of the rotation, and is not its components.
type Product struct {
	Title string
	// Names and Pictures are those of up to three of its bands.
	Names    []string
	Pictures []stats.Picture
	// IsColours says that the values are red, green and blue from 0 to 255 already.
	IsColours bool
}

// scoreTail is so small because what matters in a picture of anomalies is rare.
const scoreTail = 0.001

func (p *Product) picture() image.Image {
	switch {
	case p.IsColours:
		return compositeBy(p.Pictures, func(stats.Picture) interval { return interval{-0.5, 255.5} })
	case len(p.Pictures) == 1:
		return compositeBy(p.Pictures, func(scores stats.Picture) interval { return spreadOf(scores).within(scoreTail) })
	}
	return composite(p.Pictures)
}

func (l *layout) addProduct(p *Product) {
	l.Title, l.Summary = p.Title, "The result, and the components of the statistics that it was made with."
	if p.Pictures == nil {
		return
	}
	caption := stretchCaption
	if p.IsColours {
		caption = "As it was written."
	} else if len(p.Pictures) == 1 {
		caption = "High scores are bright. A thousandth of the pixels is clipped at each end."
	}
	names := lists.Map(p.Names, func(name string) string { return shorten(name, 2*labelLength) })
	l.Composite = pictured(compositeTitle(names), caption, p.picture)
}
