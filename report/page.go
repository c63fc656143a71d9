package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"image"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"pcraster/bands"
	"pcraster/classmap"
	"pcraster/internal/lists"
	"pcraster/internal/parallel"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	pageStyle string

	// It is parsed on first use, so that other runs do not pay for it.
	pageTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{
			"rounded": rounded, "percent": percent, "comma": humanize.Comma, "shell": shellWord, "ratio": ratio,
			"numbers": bands.Format, "join": strings.Join,
			"style": func() template.CSS { return template.CSS(pageStyle) },
		}).Parse(pageText))
	})
)

// embedded is a figure as the page holds it.
type embedded struct {
	SVG    template.HTML // whose text gonum has escaped
	Source template.URL
	Size   image.Point
	Ratio  float64 // of a picture's width to its height
	// Coarse says that the picture's pixels are large enough on the page to be drawn as squares.
	Coarse bool
}

func (f *figure) embed() {
	if f.plot != nil {
		svg := f.plot().svg()
		// The page's style sets the size and the font.
		svg = `<svg ` + svg[strings.Index(svg, "viewBox"):]
		bare := strings.NewReplacer(`xmlns="http://www.w3.org/2000/svg"`, "", `xmlns:xlink="http://www.w3.org/1999/xlink"`, "")
		f.SVG = template.HTML(bare.Replace(svg))
		return
	}
	img := f.picture()
	f.Source, f.Size = template.URL(dataURL(img)), img.Bounds().Size()
	f.Ratio = math.Round(1e4*float64(f.Size.X)/float64(f.Size.Y)) / 1e4
	f.Coarse = max(f.Size.X, f.Size.Y) < 200
}

func (l *layout) writePage(w io.Writer) error {
	figures := []*figure{l.Composite, l.Outliers, l.Map, l.Density, l.Scree, l.Spectrum, l.Correlations, l.Explained,
		l.Contribution, l.Spectra, l.Separability, l.Dendrogram, l.Scene, l.Compared}
	figures = append(figures, l.Dates...)
	for _, c := range slices.Concat(l.Cards, l.ClassCards) {
		figures = append(figures, c.Figures...)
	}
	for _, t := range l.Tiles {
		figures = append(figures, t.Picture, t.Histogram)
	}
	figures = slices.DeleteFunc(figures, func(f *figure) bool { return f == nil })
	parallel.Each(len(figures), min(4, runtime.GOMAXPROCS(0)), func(i int) { figures[i].embed() })
	return pageTemplate().Execute(w, l)
}

// What follows is called by the template.

// Verdicts says what each rule would keep.
func (l *layout) Verdicts() []verdict { return l.analysis.verdicts() }

type eigenvalueRow struct {
	Name                          string
	Kept                          bool
	Eigenvalue, Share, Cumulative float64
}

// Eigenvalues lists all components, as many at a time as fit across the page.
func (l *layout) Eigenvalues() [][]eigenvalueRow {
	a := l.analysis
	var rows []eigenvalueRow
	for i, eigenvalue := range a.Eigenvalues {
		rows = append(rows, eigenvalueRow{a.Name(i + 1), a.isKept(i + 1), eigenvalue, a.shares[i], a.cumulative[i]})
	}
	return slices.Collect(slices.Chunk(rows, screeLength))
}

// Unshown counts the kept components that have neither a card nor a tile.
func (l *layout) Unshown() int { return len(l.analysis.kept) - len(l.Cards) - len(l.Tiles) }

// IsLong reports whether a table of so many rows should start folded.
func (l *layout) IsLong(rows int) bool { return rows > fewBands }

// HasGaps reports whether curves over the bands are broken.
func (l *layout) HasGaps() bool { return !l.analysis.axis.isFew() && len(l.analysis.axis.runs) > 1 }

// Method says how the components were found.
func (l *layout) Method() string {
	m := l.Model
	text := fmt.Sprintf("%s of the %s matrix, of rank %d", strings.ToUpper(string(m.Method)), m.Matrix, m.Rank)
	if m.Anomalies != nil {
		text = fmt.Sprintf("EOFs of the anomalies, weighted by area, of rank %d", m.Rank)
	}
	if k := m.Kernel; k != nil {
		text = fmt.Sprintf("Kernel PCA with a gamma of %s and %d landmarks", rounded(k.Gamma), len(k.Landmarks))
	}
	if m.Noise != nil {
		text += "; noise by " + string(m.Noise.Estimate)
	}
	if m.Robust != nil {
		text += "; robust"
	}
	if m.Whiten {
		text += "; whitened"
	}
	if m.Uncentered {
		text += "; uncentered"
	}
	return text
}

// DroppedBands gives the numbers of the bands that each rule left out.
func (l *layout) DroppedBands() (lines []string) {
	for _, reason := range []bands.Reason{bands.Empty, bands.Flagged, bands.Constant} {
		if own := lists.Filter(l.Dropped, func(d bands.Dropped) bool { return d.Reason == reason }); len(own) > 0 {
			numbers := lists.Map(own, func(d bands.Dropped) int { return d.Number })
			lines = append(lines, fmt.Sprintf("%s (%s)", bands.FormatNumbers(numbers), reason))
		}
	}
	return lines
}

// bandTable has the contributions to the components that have cards.
type bandTable struct {
	HasWavelengths bool
	Components     []string
	Rows           []bandRow
}

type bandRow struct {
	bands.Band
	Statistics    []float64 // minimum, maximum, mean and standard deviation
	Contributions []float64
	Explained     float64
}

// BandTable lists the used bands.
func (l *layout) BandTable() bandTable {
	a := l.analysis
	t := bandTable{HasWavelengths: a.axis.unit == "nm", Components: a.names(a.Components[:len(l.Cards)])}
	for b, band := range a.Bands {
		row := bandRow{Band: band.Band, Statistics: []float64{band.Minimum, band.Maximum, a.Mean[b],
			math.Sqrt(a.Covariance[b][b])}, Explained: a.explained[b]}
		row.Contributions = lists.Map(a.kept[:len(l.Cards)], func(c component) float64 { return c.contributions[b] })
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Legend lists the classes with their areas.
func (l *layout) Legend() *classTable {
	c, total := l.Classes, l.Classes.total()
	unit, size := areaUnit(total.Area)
	t := &classTable{Title: c.coverTitle(), Columns: []string{"Pixels", "Share", unit}}
	if total.Area == 0 {
		t.Columns = t.Columns[:2]
	}
	for i, class := range c.Signatures.Classes {
		cover := c.cover(i)
		cells := []string{humanize.Comma(cover.Pixels), percent(ratio(cover.Pixels, total.Pixels)), rounded(cover.Area / size)}
		t.add(classmap.Class{ID: class.ID, Name: class.Name, Colour: class.Colour}, cells[:len(t.Columns)]...)
	}
	return t
}
