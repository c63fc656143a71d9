package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/batch"
	"pcraster/internal/lists"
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

	areCorrelations bool
}

// ShowResult prints a rotation.
func (c *Console) ShowResult(r *pipeline.Result) error {
	m := r.Model
	var rows []componentRow
	cumulative := 0.0
	for i, share := range m.Shares() {
		cumulative += share
		rows = append(rows, componentRow{i + 1, m.Name(i + 1), slices.Contains(r.Components, i+1), m.Eigenvalues[i],
			share, cumulative, m.Eigenvectors[i], false})
	}
	document := resultDocument{r.Raster, r.Stats, r.Coefficients, r.Pixels, m.Bands, orEmpty(m.Dropped), m.Mean, m.Rank, rows,
		describeClassMap(r.Classes), orEmpty(r.Notes), r.Reports}
	return emit(c, r.Notes, document, func(p *page) {
		used, kept := m.Used(), 0.0
		for _, number := range r.Components {
			kept += rows[number-1].Share
		}
		p.pixels(r.Pixels)
		p.line("Bands: %s", bandSummary(used))
		p.gap()
		p.bandTable(used,
			column{"mean", func(i int) string { return number(m.Mean[i]) }},
			column{"std dev", func(i int) string { return number(math.Sqrt(m.Covariance[i][i])) }})
		p.gap()
		p.line("%s, rank %d. Kept: %s (*), with %s of the %s.",
			heading(m), m.Rank, bands.FormatNumbers(r.Components), percent(kept), m.Method.Measure())
		p.line("score = %s", formula(m))
		p.gap()
		if m.Kernel != nil { // its weights are for landmarks
			p.line("In place of its weights, each component shows its correlations with the bands.")
			rows = slices.Clone(rows[:min(len(rows), max(leadingRows, slices.Max(r.Components)))])
			for i := range rows {
				rows[i].Weights, rows[i].areCorrelations = m.BandCorrelations(m.Component(i+1)), true
			}
		}
		p.componentTable(rows, used)
		p.classTable(document.ClassMap, r.Pixels.Valid)
		p.wrote(slices.Concat([]string{r.Raster, r.Stats, r.Coefficients}, document.ClassMap.files(), r.Reports)...)
	})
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
	weightColumns = 8  // the most bands whose weights fit on a line
	leadingRows   = 10 // components of many bands that are shown even if not kept
	mostRows      = 30
)

func (p *page) componentTable(all []componentRow, used []bands.Band) {
	rows := all
	if len(used) > fewBands {
		rows = slices.DeleteFunc(slices.Clone(all), func(r componentRow) bool { return !r.Kept && r.Number > leadingRows })
		rows = rows[:min(len(rows), mostRows)]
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
	for first := 0; first < len(used); first += weightColumns {
		for b := first; b < min(len(used), first+weightColumns); b++ {
			columns = append(columns, column{bandHeading(used[b], used), func(i int) string { return rows[i].weight(b, "%.6f", "%.6g") }})
		}
		if first > 0 {
			p.gap()
		}
		p.table(len(rows), columns...)
		columns = columns[:1]
	}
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

type rasterDocument struct {
	Output     string           `json:"output"`
	Pixels     pixel.Census     `json:"pixels"`
	Bands      []transform.Band `json:"bands"`
	Dropped    []bands.Dropped  `json:"dropped_bands"`
	Rank       int              `json:"rank"`
	Components []int            `json:"components,omitempty"`
	Notes      []note.Note      `json:"notes"`
	Reports    []string         `json:"reports,omitempty"`
}

// ShowRaster is for jobs whose result is a raster and not a rotation.
func (c *Console) ShowRaster(r *pipeline.Result) error {
	m := r.Model
	document := rasterDocument{r.Raster, r.Pixels, m.Bands, orEmpty(m.Dropped), m.Rank, r.Components, orEmpty(r.Notes), r.Reports}
	return emit(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.line("Bands: %s, of rank %d", bandSummary(m.Used()), m.Rank)
		if r.Components != nil {
			p.line("Components: %s of %d", bands.FormatNumbers(r.Components), len(m.Bands))
		}
		p.wrote(append([]string{r.Raster}, r.Reports...)...)
	})
}

type inverseDocument struct {
	Output        string       `json:"output"`
	Pixels        pixel.Census `json:"pixels"`
	Bands         []bands.Band `json:"bands"`
	Components    []int        `json:"components"`
	RMSError      float64      `json:"rms_error"`
	BandRMSErrors []float64    `json:"band_rms_errors"`
	Notes         []note.Note  `json:"notes"`
}

// ShowInverse prints what was restored, and how well.
func (c *Console) ShowInverse(r *pipeline.InverseResult) error {
	document := inverseDocument{r.Raster, r.Pixels, r.Bands, r.Components, r.RMSError, r.BandRMSErrors, orEmpty(r.Notes)}
	return emit(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.line("Components: %s of %d", bands.FormatNumbers(r.Components), len(r.Bands))
		if len(r.Components) < len(r.Bands) {
			p.line("RMS error: %.6g over the fitted pixels", r.RMSError)
			p.gap()
			p.bandTable(r.Bands, column{"RMS error", func(i int) string { return number(r.BandRMSErrors[i]) }})
		}
		p.wrote(r.Raster)
	})
}

// ShowReport prints a report's tables, unless it was written to files.
func (c *Console) ShowReport(r *report.Report, written []string) error {
	document := struct {
		Reports []string       `json:"reports,omitempty"`
		Tables  []report.Table `json:"tables,omitempty"`
	}{Reports: written}
	if len(written) > 0 {
		return emit(c, nil, document, func(p *page) { p.line("Wrote %s", strings.Join(written, ", ")) })
	}
	if !c.JSON {
		return r.Write(c.Stdout, report.Text)
	}
	document.Tables = r.Tables()
	return emit(c, nil, document, nil)
}

// ShowOutcome reports what needs attention. The notes of scenes that went well are in batch.jsonl.
func (c *Console) ShowOutcome(o batch.Outcome) {
	scene := strings.TrimSpace(o.Scene + " " + o.Window)
	switch {
	case o.Fitting && o.Status == batch.Failed:
		c.Say("warning", "left out of the basis: "+scene+": "+o.Reason)
	case o.Fitting, o.Skipped:
		return
	case o.Status == batch.Failed:
		c.Say("failed", scene+": "+o.Reason)
	case o.Status == batch.Empty && !c.Quiet:
		c.Say("empty", scene+" has no valid pixel")
	}
	for _, n := range o.Notes {
		if n.Warning {
			c.Say("warning", scene+": "+n.Text)
		}
	}
}

// ShowBatch prints the counts, and returns an error if a scene failed.
func (c *Console) ShowBatch(r *batch.Result) error {
	err := emit(c, r.Notes, r, func(p *page) {
		p.line("Scenes: %d done, %d skipped as unchanged, %d empty, %d failed", r.Done, r.Skipped, r.Empty, r.Failed)
		p.wrote(slices.Concat([]string{r.Stats, r.Signatures}, r.Reports, []string{r.Log})...)
	})
	if err == nil && r.Failed > 0 {
		err = fmt.Errorf("%d of %d scenes failed; %s gives each reason", r.Failed, r.Done+r.Skipped+r.Empty+r.Failed, r.Log)
	}
	return err
}
