package report

import (
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/lists"
)

// Table is a matrix of numbers whose rows have a number and a name.
type Table struct {
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// Row is a row of a table. Its number is that of a band, a component or a class, or else its place.
type Row struct {
	Number int       `json:"number"`
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Tables returns the band statistics, then the tables of ArcGIS's Principal
// Components data file in its order, then what follows from them, then the classes.
func (r *Report) Tables() (tables []Table) {
	if r.Model != nil {
		tables = analyse(r.Model).tables()
	}
	if r.Change != nil {
		return []Table{r.Classes.coverTable(), r.Change.table()}
	}
	if r.Classes != nil {
		tables = append(tables, r.Classes.tables()...)
	}
	if r.Comparison != nil {
		tables = append(tables, r.Comparison.tables()...)
	}
	return tables
}

func bandNames(list []bands.Band) []string {
	return lists.Map(list, bands.Band.Label)
}

func (a *analysis) tables() []Table {
	names := bandNames(a.axis.bands)
	byBand := func(title string, columns []string, value func(band, column int) float64) Table {
		t := Table{title, columns, make([]Row, len(names))}
		for b, name := range names {
			t.Rows[b] = Row{a.Bands[b].Number, name, make([]float64, len(columns))}
			for column := range columns {
				t.Rows[b].Values[column] = value(b, column)
			}
		}
		return t
	}
	shares := Table{Title: "Percent and cumulative eigenvalues", Columns: []string{"eigenvalue", "percent", "cumulative"}}
	var all []string
	for i, eigenvalue := range a.Eigenvalues {
		all = append(all, a.Name(i+1))
		shares.Rows = append(shares.Rows, Row{i + 1, all[i], []float64{eigenvalue, 100 * a.shares[i], 100 * a.cumulative[i]}})
	}
	rules := Table{Title: "What each rule would keep", Columns: []string{"components", "percent"}}
	for i, v := range a.verdicts() {
		rules.Rows = append(rules.Rows, Row{i + 1, v.Rule, []float64{float64(v.Count), 100 * v.Share}})
	}
	statistics := []string{"minimum", "maximum", "mean", "std dev"}
	if a.axis.unit != "" && a.Bands[0].Wavelength.Set {
		statistics = append(statistics, "wavelength")
	}
	kept, correlations := a.names(a.Components), a.Correlations()
	tables := []Table{
		byBand("Band statistics", statistics, func(b, column int) float64 {
			return []float64{a.Bands[b].Minimum, a.Bands[b].Maximum, a.Mean[b], math.Sqrt(a.Covariance[b][b]), a.axis.at[b]}[column]
		}),
		byBand("Covariance matrix", names, func(b, other int) float64 { return a.Covariance[b][other] }),
		byBand("Correlation matrix", names, func(b, other int) float64 { return correlations[b][other] }),
		{"Eigenvalues", all, []Row{{1, "eigenvalue", a.Eigenvalues}}},
	}
	weight := func(b, k int) float64 { return a.Eigenvectors[k][b] }
	if a.Anomalies != nil {
		tables = append(tables, byBand("Time coefficients", all, weight))
	} else if a.Kernel == nil { // whose weights are for landmarks
		tables = append(tables, byBand("Eigenvectors", all, weight))
	}
	return append(tables,
		shares,
		rules,
		byBand("Band-to-component correlations", kept, func(b, k int) float64 { return a.kept[k].correlations[b] }),
		byBand("Contributions in percent", append(slices.Clip(kept), "all kept"), func(b, k int) float64 {
			if k == len(kept) {
				return 100 * a.contribution[b]
			}
			return 100 * a.kept[k].contributions[b]
		}),
		byBand("Variance explained by the kept components", []string{"percent"}, func(b, _ int) float64 { return 100 * a.explained[b] }),
	)
}

func (c *Classes) table(title string, columns []string, values func(class int) []float64) Table {
	t := Table{Title: title, Columns: columns}
	for i, class := range c.Signatures.Classes {
		t.Rows = append(t.Rows, Row{class.ID, class.Name, values(i)})
	}
	return t
}

func (c *Classes) coverTable() Table {
	total, columns := c.total(), []string{"pixels", "percent", "area in m2"}
	if total.Area == 0 {
		columns = columns[:2]
	}
	return c.table(c.coverTitle(), columns, func(i int) []float64 {
		cover := c.cover(i)
		return []float64{float64(cover.Pixels), 100 * float64(cover.Pixels) / float64(max(1, total.Pixels)), cover.Area}[:len(columns)]
	})
}

func (c *Classes) tables() []Table {
	if c.isFinished() {
		return []Table{c.coverTable()}
	}
	names := lists.Map(c.Signatures.Classes, func(class cluster.Class) string { return class.Name })
	list, means := c.Signatures.BandMeans()
	tables := []Table{c.coverTable(), c.table("Class means", bandNames(list), func(i int) []float64 { return means[i] })}
	if !c.arePaired() {
		return tables
	}
	separability := c.Signatures.Separability()
	joins := Table{Title: "Dendrogram", Columns: []string{"class", "joins class", "Bhattacharyya distance"}}
	for i, join := range c.Signatures.Dendrogram(false) {
		joins.Rows = append(joins.Rows, Row{i + 1, "join", []float64{float64(join.From), float64(join.Into), join.Distance}})
	}
	return append(tables, c.table("Jeffries-Matusita separability", names, func(i int) []float64 { return separability[i] }), joins)
}
