package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/internal/manual"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/transform"
)

type resultDocument struct {
	Output       string            `json:"output,omitempty"`
	Stats        string            `json:"stats,omitempty"`
	Coefficients string            `json:"coefficients,omitempty"`
	Pixels       pixel.Census      `json:"pixels"`
	Bands        []transform.Band  `json:"bands"`
	Dropped      []bands.Dropped   `json:"dropped_bands"`
	Mean         []float64         `json:"mean"`
	Rank         int               `json:"rank"`
	Components   []componentRow    `json:"components"`
	ClassMap     *classMapDocument `json:"class_map,omitempty"`
	Notes        []note.Note       `json:"notes"`
	Reports      []string          `json:"reports,omitempty"`
}

type componentRow struct {
	Number     int       `json:"number"`
	Name       string    `json:"name"`
	Kept       bool      `json:"kept"`
	Eigenvalue float64   `json:"eigenvalue"`
	Share      float64   `json:"share"`
	Cumulative float64   `json:"cumulative"`
	Weights    []float64 `json:"weights"`
	Meaning    string    `json:"meaning,omitempty"`

	areCorrelations bool
}

// ShowResult prints a rotation that was fitted.
func (c *Console) ShowResult(r *pipeline.Result) error { return c.showRotation(r, "") }

// ShowApplied prints a rotation that was read from a file.
func (c *Console) ShowApplied(r *pipeline.Result) error {
	return c.showRotation(r, "The means, standard deviations and shares below are the saved fit's, not this scene's.")
}

func (c *Console) showRotation(r *pipeline.Result, caveat string) error {
	m, rows := r.Model, componentRows(r)
	document := resultDocument{r.Raster, r.Stats, r.Coefficients, r.Pixels, m.Bands, orEmpty(m.Dropped), m.Mean, m.Rank, rows,
		describeClassMap(r.Classes), orEmpty(r.Notes), r.Reports}
	return emit(c, r.Notes, document, func(p *page) {
		used := m.Used()
		p.pixels(r.Pixels)
		p.line("Bands: %s", bandSummary(used))
		if caveat != "" {
			p.line("%s", caveat)
		}
		p.gap()
		p.bandTable(used, append(scaleColumns(used),
			column{"mean", func(i int) string { return number(m.Mean[i]) }},
			column{"std dev", func(i int) string { return number(math.Sqrt(m.Covariance[i][i])) }})...)
		p.gap()
		p.rotation(m, r.Components, rows)
		p.gap()
		p.meanings(m.Method, r.Components, rows)
		p.classTable(document.ClassMap, r.Pixels.Valid)
		p.wrote(slices.Concat([]string{r.Raster, r.Stats, r.Coefficients}, document.ClassMap.files(), r.Reports)...)
	})
}

// componentRows has a row for every component. The kept ones have their meaning, or just the first few if they are many.
func componentRows(r *pipeline.Result) (rows []componentRow) {
	m, cumulative := r.Model, 0.0
	for i, share := range m.Shares() {
		cumulative += share
		rows = append(rows, componentRow{
			Number: i + 1, Name: m.Name(i + 1), Kept: slices.Contains(r.Components, i+1),
			Eigenvalue: m.Eigenvalues[i], Share: share, Cumulative: cumulative, Weights: m.Eigenvectors[i],
		})
	}
	explained := r.Components
	if len(explained) > mostComponents {
		explained = explained[:fewMeanings]
	}
	for i, meaning := range report.Meanings(m, explained) {
		rows[explained[i]-1].Meaning = meaning
	}
	return rows
}

// rotation prints what a reader needs to compute a score by hand.
func (p *page) rotation(m *transform.Model, kept []int, rows []componentRow) {
	share := 0.0
	for _, number := range kept {
		share += rows[number-1].Share
	}
	p.line("%s. Kept: %s (*), with %s of the %s.", heading(m), bands.FormatNumbers(kept), percent(share), m.Method.Measure())
	p.line("score = %s", formula(m))
	p.gap()
	if m.Kernel != nil { // its weights are for landmarks
		p.line("In place of its weights, each component shows its correlations with the bands.")
		rows = slices.Clone(rows[:min(len(rows), max(leadingRows, slices.Max(kept)))])
		for i := range rows {
			rows[i].Weights, rows[i].areCorrelations = m.BandCorrelations(m.Component(i+1)), true
		}
	}
	p.componentTable(rows, m.Used())
}

func (p *page) meanings(method transform.Method, kept []int, rows []componentRow) {
	if method == transform.MNF || method == transform.ICA { // their weights can have other signs
		p.line("What the kept components show, by their correlations with the bands:")
	} else {
		p.line("What the kept components show:")
	}
	for i, number := range kept {
		row := rows[number-1]
		if row.Meaning == "" {
			p.line("  (the first %d of %d)", i, len(kept))
			return
		}
		lead := "  " + row.Name + ": "
		p.WriteString(lead + manual.Wrap(printable(row.Meaning), len(lead)) + "\n")
	}
}

func heading(m *transform.Model) string {
	switch m.Method {
	case transform.MNF:
		return "Minimum noise fraction components (an eigenvalue of 1 is noise alone)"
	case transform.EOF:
		return "Empirical orthogonal functions (the weights are the time coefficients)"
	case transform.Kernel:
		return "Kernel principal components"
	case transform.ICA:
		return fmt.Sprintf("Independent components of the %s matrix", m.Matrix)
	}
	return fmt.Sprintf("Components of the %s matrix", m.Matrix)
}

func formula(m *transform.Model) string {
	term := "value"
	if !m.Raw && slices.ContainsFunc(m.Used(), bands.Band.IsScaled) {
		term = "stored * scale + offset"
	}
	if m.Method == transform.EOF {
		term += " - the pixel's own mean"
	} else if !m.Uncentered {
		term += " - mean"
	}
	text := "sum of weight * (" + term + ")"
	if m.Kernel != nil {
		text = "sum over the landmarks of weight * (exp(-gamma * squared distance) - its mean)"
	}
	if m.Matrix == transform.Correlation && m.Method == transform.PCA {
		text += " / std dev"
	}
	if m.Whiten && m.Method != transform.ICA {
		text += ", all divided by sqrt(eigenvalue)"
	}
	return text
}

const (
	leadingRows    = 10 // components of many bands that are shown even if not kept
	mostComponents = 20 // that get a row or a meaning each
	fewMeanings    = 5  // are given where more components than that are kept
)

func (p *page) componentTable(all []componentRow, used []bands.Band) {
	rows := all
	if len(used) > fewBands {
		rows = slices.DeleteFunc(slices.Clone(all), func(r componentRow) bool { return !r.Kept && r.Number > leadingRows })
		rows = rows[:min(len(rows), mostComponents)]
	}
	columns := []column{
		{"", func(i int) string { return rows[i].label() }},
		{"eigenvalue", func(i int) string { return number(rows[i].Eigenvalue) }},
		{"share", func(i int) string { return percent(rows[i].Share) }},
		{"cumulative", func(i int) string { return percent(rows[i].Cumulative) }},
	}
	if len(used) > fewBands {
		extremes := func(i int) string { return rows[i].extremeWeights(used) }
		p.table(len(rows), append(columns, column{"highest and lowest weights (band: weight)", extremes})...)
		p.line("  (%d of %d components; --json and the statistics file have all, with every weight)", len(rows), len(all))
		return
	}
	for b, band := range used {
		columns = append(columns, column{bandHeading(band, used), func(i int) string { return rows[i].weight(b, "%.6f", "%.6g") }})
	}
	p.wideTable(len(rows), 1, columns...)
}

// bandHeading is the band's name, if the names of all used bands are short and tell them apart.
func bandHeading(b bands.Band, used []bands.Band) string {
	const longest = 20
	seen := map[string]bool{}
	for _, other := range used {
		label := other.Label()
		if label == bands.DefaultName(other.Number) || len(label) > longest || seen[label] {
			return "band " + bands.Format([]bands.Band{b})
		}
		seen[label] = true
	}
	return b.Label()
}

func (r componentRow) label() string {
	if r.Kept {
		return "* " + r.Name
	}
	return r.Name
}

// weight has fixed decimals in a unit vector, and else significant digits: those weights depend on the bands' units.
func (r componentRow) weight(band int, fixed, significant string) string {
	if r.areCorrelations || math.Abs(floats.Norm(r.Weights, 2)-1) < 1e-9 {
		return fmt.Sprintf(fixed, r.Weights[band])
	}
	return fmt.Sprintf(significant, r.Weights[band])
}

// extremeWeights shows the two highest and the two lowest, which tells a contrast from an average.
func (r componentRow) extremeWeights(used []bands.Band) string {
	order := lists.Order(len(used), func(a, b int) int { return cmp.Compare(r.Weights[b], r.Weights[a]) })
	var items []string
	for _, b := range slices.Concat(order[:2], order[len(order)-2:]) {
		items = append(items, fmt.Sprintf("%4s: %s", bands.Format(used[b:b+1]), r.weight(b, "%+.3f", "%+.2e")))
	}
	return strings.Join(items, " ")
}
