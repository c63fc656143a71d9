package report

import (
	"fmt"
	"image"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"pcraster/stats"
	"pcraster/transform"
)

// layout is the words and figures that the page and the sheet share. Absent figures are nil.
type layout struct {
	*Report
	analysis       *analysis
	Title, Summary string

	Composite, Density, Scree, Spectrum    *figure
	Outliers                               *figure
	Cards                                  []card
	Tiles                                  []tile
	Correlations, Explained, Contribution  *figure
	Map, Spectra, Separability, Dendrogram *figure
	Dates                                  []*figure
	Scene, Compared                        *figure
	ClassCards                             []card
}

// figure is a plot or a picture. It is made only when it is shown, so that all can be made side by side.
type figure struct {
	Title, Caption string
	IsWide         bool // it takes two places of a card
	plot           func() drawing
	picture        func() image.Image
	embedded
}

// card shows one component or class in full.
type card struct {
	Colour               string // of a class
	Name, Share, Reading string
	Figures              []*figure
}

// tile shows a later component in small.
type tile struct {
	Name, Share        string
	Picture, Histogram *figure
}

func plotted(title, caption string, plot func() drawing) *figure {
	return &figure{Title: title, Caption: caption, plot: plot}
}

func pictured(title, caption string, picture func() image.Image) *figure {
	return &figure{Title: title, Caption: caption, picture: picture}
}

func (r *Report) layOut() *layout {
	l := &layout{Report: r, Title: "Classes"}
	if r.Model != nil {
		l.analysis, l.Title = analyse(r.Model), r.Model.Method.Title()
		l.addRotation(l.analysis)
	}
	if r.Product != nil {
		l.addProduct(r.Product)
	}
	if r.Look != nil {
		l.Scene = r.Look.figure()
	}
	if r.Change != nil {
		l.addChange(r.Change)
	} else if r.Classes.isFinished() {
		l.addMap(r.Classes)
	} else if r.Classes != nil {
		l.addClasses(r.Classes)
	}
	l.Title += r.subject()
	return l
}

// subject ends the title with the inputs' names.
func (r *Report) subject() string {
	names := r.Given
	isUnnamed := func(name string) bool { return strings.Trim(path.Base(name), "./") == "" }
	if len(names) == 0 || slices.ContainsFunc(names, isUnnamed) {
		names = r.Inputs()
	}
	short := func(i, length int) string { return shorten(path.Base(names[i]), length) }
	switch {
	case len(names) == 0:
		return ""
	case len(names) == 1:
		return " of " + short(0, 64)
	case len(names) == 2 && r.Change != nil:
		return " from " + short(0, 40) + " to " + short(1, 40)
	}
	return " of " + short(0, 64) + " and " + english.Plural(len(names)-1, "more file", "")
}

// Inputs names the files that the used bands come from.
func (r Run) Inputs() (names []string) {
	for _, b := range r.Bands {
		if b.Source != "" && !slices.Contains(names, b.Source) {
			names = append(names, b.Source)
		}
	}
	return names
}

func (l *layout) addRotation(a *analysis) {
	ofWhole := " of the " + a.Method.Measure()
	l.Summary = fmt.Sprintf("%d of %s kept, with %s.", len(a.kept), english.Plural(len(a.shares), "component", ""),
		percent(a.keptShare())+ofWhole)
	if n := a.judge("99%", ""); len(a.kept) == len(a.shares) && a.judged == a.Model && n.Count < len(a.kept) {
		l.Summary = fmt.Sprintf("All %d components kept; %d would hold %s.", len(a.kept), n.Count, percent(n.Share)+ofWhole)
	}
	l.Scree = plotted("Share"+ofWhole, "Each component’s share in percent, and the running total.", a.scree)
	l.Spectrum = plotted("Eigenvalues", "On a logarithmic scale. A rule keeps those above its line; "+
		"a flat tail is usually noise.", a.spectrum)
	switch a.Method {
	case transform.MNF:
		l.Spectrum.Caption = "On a logarithmic scale. A rule keeps those above its line; an eigenvalue of 1 is noise alone."
	case transform.ICA:
		l.Spectrum.Title = "Eigenvalues before unmixing"
	}
	l.Correlations = plotted("Correlation between bands", "Dark blocks are bands that say much the same.", a.correlationMap)
	l.Explained = plotted("Share of each band explained",
		"How much of a band’s variance the kept components give back.", func() drawing {
			return a.axis.profile(a.explained, interval{0, 1}, plotWidth, plotHeight)
		})
	l.Contribution = plotted("Contribution of each band",
		"Its squared weights in the kept components, averaged by their shares.", func() drawing {
			return a.axis.profile(a.contribution, interval{0, max(0.001, slices.Max(a.contribution))}, plotWidth, plotHeight)
		})
	if a.Kernel != nil {
		l.Explained.Caption = "How much of a band’s variance a linear fit to the kept components gives back."
		l.Contribution.Caption = "Its part of the squared correlations of the kept components, averaged by their shares."
	}
	for i, c := range a.kept[:min(len(a.kept), mostCards)] {
		var p stats.Picture
		if len(l.Scores) > 1 {
			p = l.Scores[1].Pictures[i]
		}
		meaning, strength := a.reading(c)
		l.Cards = append(l.Cards, card{
			Name: c.name, Share: percent(c.share) + ofWhole, Reading: strings.TrimSpace(meaning + " " + strength),
			Figures: a.cardFigures(c, p),
		})
	}
	if len(l.Scores) > 0 {
		l.addOverview(a.names(l.Scores[0].Numbers), l.Scores[0].Pictures)
	}
	if l.Kept.Values != nil {
		l.addOutliers()
	}
	if len(l.Scores) > 2 {
		for i, p := range l.Scores[2].Pictures {
			c := a.kept[mostCards+i]
			l.Tiles = append(l.Tiles, tile{c.name, percent(c.share),
				pictured(c.name, "", func() image.Image {
					if a.isPattern(c.number) {
						return signedMap(p, muted)
					}
					return grey(p, spreadOf(p).within(stretchTail), 15)
				}),
				plotted("Histogram of "+c.name, "", func() drawing { return sparkline(p, spreadOf(p)) })})
		}
	}
}

// cardFigures show one component. Its picture may have no values.
func (a *analysis) cardFigures(c component, p stats.Picture) (figures []*figure) {
	if a.isPattern(c.number) {
		return a.patternFigures(c, p)
	}
	if p.Values != nil {
		s := spreadOf(p)
		figures = []*figure{
			pictured("Scores", "", func() image.Image { return grey(p, s.within(stretchTail), 63) }),
			plotted("Histogram", "", func() drawing { return histogram(p, s, s.within(stretchTail), greys(256)) }),
		}
	}
	profile := func(title string, values []float64, reach float64) *figure {
		return plotted(title, "", func() drawing { return a.axis.profile(values, interval{-reach, reach}, cardWidth, cardHeight) })
	}
	largest, strongest := floats.Norm(c.eigenvector, math.Inf(1)), 1.0
	if !a.axis.isFew() { // a curve has no labels, so a faint one is enlarged
		strongest = min(1, max(0.01, 1.5*floats.Norm(c.correlations, math.Inf(1))))
	}
	correlations := profile("Correlation with each band", c.correlations, strongest)
	switch a.Method {
	case transform.EOF: // its mean map
		return figures
	case transform.Kernel:
		return append(figures, correlations)
	case transform.PCA:
		return append(figures, profile("Eigenvector", c.eigenvector, largest), correlations)
	}
	return append(figures, profile("Weights, scaled to unit length", c.eigenvector, largest), correlations)
}

// stretchCaption tells of [stretchTail].
const stretchCaption = "Each is stretched from its 2nd to its 98th percentile."

func compositeTitle(names []string) string {
	return listed(names) + " as " + []string{"grey", "orange and blue", "red, green and blue"}[len(names)-1]
}

func (l *layout) addOverview(names []string, pictures []stats.Picture) {
	l.Composite = pictured(compositeTitle(names), stretchCaption, func() image.Image { return composite(pictures) })
	if l.analysis.isPattern(1) {
		l.Composite = pictured(names[0], signedCaption, func() image.Image { return signedMap(pictures[0], muted) })
	}
	if len(names) > 1 {
		l.Density = plotted(names[1]+" against "+names[0],
			"The picture’s pixels by their scores, shaded on a logarithmic scale. Clumps are often kinds of cover.", func() drawing {
				return density(pictures[0], pictures[1], names)
			})
	}
}

func (l *layout) addClasses(c *Classes) {
	s := c.Signatures
	dimensions := english.Plural(s.Dimensions(), "band", "")
	caption := "Each class’s mean in each band."
	if s.Rotation != nil {
		dimensions = english.Plural(s.Dimensions(), "component", "")
		caption = "Each class’s mean, taken back from the components to the bands."
	}
	if len(s.Classes) > mostSpectra {
		caption += fmt.Sprintf(" The first %d classes only.", mostSpectra)
	}
	l.Summary = strings.TrimSpace(fmt.Sprintf("%s %s, found in %s.", l.Summary,
		english.Plural(len(s.Classes), "class", "classes"), dimensions))
	l.Spectra = plotted("Mean spectra", caption, c.spectra)
	if c.Map.Values != nil {
		l.Map = pictured("Class map", "", c.picture)
		l.addClassCards(c)
	}
	if c.arePaired() {
		l.Separability = plotted("Separability",
			"Jeffries–Matusita distance, from 0 to 2. Dark pairs overlap, and may be one class.", c.separability)
		l.Dendrogram = plotted("Dendrogram", "Classes that join early are most alike.", c.dendrogram)
	}
}
