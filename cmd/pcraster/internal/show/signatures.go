package show

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/note"
	"pcraster/pipeline"
)

type signaturesDocument struct {
	Output       string            `json:"output,omitempty"`
	Layers       []string          `json:"layers"`
	Bands        []bands.Band      `json:"bands"`
	Classes      []signatureRow    `json:"classes"`
	Separability [][]float64       `json:"separability,omitempty"`
	Dendrogram   []cluster.Join    `json:"dendrogram,omitempty"`
	Model        cluster.ModelKind `json:"model"`
	Holdout      *holdoutDocument  `json:"holdout,omitempty"`
	Notes        []note.Note       `json:"notes"`

	model *cluster.Model
}

type signatureRow struct {
	classRow
	Mean     []float64 `json:"mean"`
	BandMean []float64 `json:"band_mean"`
}

func describeSignatures(r *pipeline.SignatureResult) signaturesDocument {
	list, means := r.Signatures.BandMeans()
	d := signaturesDocument{Output: r.File, Layers: r.Signatures.LayerNames(), Bands: list, Notes: orEmpty(r.Notes)}
	d.Model, d.model, d.Holdout = cluster.Gaussian, r.Signatures.Model, describeHoldout(r)
	if d.model != nil {
		d.Model = d.model.Kind
	}
	for i, c := range r.Signatures.Classes {
		class := classRow{ID: c.ID, Name: c.Name, Colour: c.Colour, Count: c.Count}
		d.Classes = append(d.Classes, signatureRow{class, c.Mean, means[i]})
	}
	return d
}

// ShowSignatures prints the classes of a file that was written.
func (c *Console) ShowSignatures(r *pipeline.SignatureResult) error {
	d := describeSignatures(r)
	return emit(c, r.Notes, d, func(p *page) {
		p.signatureTable(d)
		p.holdoutTable(d.Holdout)
		p.wrote(r.File)
	})
}

// ShowSignaturesInFull also prints their separability and dendrogram.
func (c *Console) ShowSignaturesInFull(r *pipeline.SignatureResult, meansOnly bool) error {
	d := describeSignatures(r)
	d.Separability, d.Dendrogram = r.Signatures.Separability(), r.Signatures.Dendrogram(meansOnly)
	return emit(c, r.Notes, d, func(p *page) {
		p.signatureTable(d)
		if len(d.Classes) < 2 {
			return
		}
		p.gap()
		p.separability(d)
		p.gap()
		if meansOnly {
			p.line("Dendrogram, in which classes with close means join at small distances:")
		} else {
			p.line("Dendrogram, in which classes that are alike join at small (Bhattacharyya) distances:")
		}
		p.branch(d, d.Dendrogram, d.Classes[0].ID, "  ", "  ")
	})
}

const (
	mostMeans = 8 // of the bands, evenly spaced, get a column each
	mostPairs = 30
)

func (p *page) signatureTable(d signaturesDocument) {
	rows, shown := d.Classes, min(len(d.Bands), mostMeans)
	columns := classColumns("pixels", func(i int) classRow { return rows[i].classRow })
	for n := range shown {
		b := n * (len(d.Bands) - 1) / max(1, shown-1)
		columns = append(columns, column{d.Bands[b].Label(),
			func(i int) string { return strconv.FormatFloat(rows[i].BandMean[b], 'g', 5, 64) }})
	}
	p.line("%s, with the mean of each in the original bands:", note.Counted(len(rows), "class", "classes"))
	p.wideTable(len(rows), 2, columns...)
	if shown < len(d.Bands) {
		p.line("  (%d of %d bands; --json has all)", shown, len(d.Bands))
	}
	if d.model != nil {
		p.line("Pixels are labelled by %v.", d.model)
	}
}

// separability prints the matrix, or the closest pairs where that would be too wide.
func (p *page) separability(d signaturesDocument) {
	p.line("Jeffries-Matusita separability, from 0 (the same) to 2 (no overlap):")
	id := func(i int) string { return strconv.Itoa(d.Classes[i].ID) }
	cell := func(i, j int) string { return fmt.Sprintf("%.2f", d.Separability[i][j]) }
	if len(d.Classes) <= fewBands {
		columns := []column{{"", func(i int) string { return id(i + 1) }}}
		for j := range len(d.Classes) - 1 {
			columns = append(columns, column{id(j), func(i int) string {
				if j > i {
					return ""
				}
				return cell(i+1, j)
			}})
		}
		p.table(len(d.Classes)-1, columns...)
		return
	}
	var pairs [][2]int
	for i := range d.Classes {
		for j := range i {
			pairs = append(pairs, [2]int{j, i})
		}
	}
	slices.SortStableFunc(pairs, func(a, b [2]int) int {
		return cmp.Compare(d.Separability[a[0]][a[1]], d.Separability[b[0]][b[1]])
	})
	p.table(mostPairs,
		column{"classes", func(i int) string { return id(pairs[i][0]) + " and " + id(pairs[i][1]) }},
		column{"separability", func(i int) string { return cell(pairs[i][0], pairs[i][1]) }})
	p.line("  (the closest %d of %d pairs; --json has all)", mostPairs, len(pairs))
}

// branch draws the group with that lowest ID as it stands after the joins.
// lead starts its first line, and indent the others.
func (p *page) branch(d signaturesDocument, joins []cluster.Join, id int, lead, indent string) {
	for last, join := range slices.Backward(joins) {
		if join.Into == id {
			p.line("%s%.4g", lead, join.Distance)
			p.branch(d, joins[:last], join.Into, indent+"├─ ", indent+"│  ")
			p.branch(d, joins[:last], join.From, indent+"└─ ", indent+"   ")
			return
		}
	}
	i := slices.IndexFunc(d.Classes, func(c signatureRow) bool { return c.ID == id })
	p.line("%s[%d] %s", lead, id, d.Classes[i].Name)
}
