package show

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"pcraster/accuracy"
	"pcraster/bands"
	"pcraster/pipeline"
)

type holdoutDocument struct {
	Unit    string          `json:"unit"`
	Held    int             `json:"held"`
	Units   int             `json:"units"`
	Count   int64           `json:"count"`
	Matrix  accuracy.Matrix `json:"matrix"`
	Overall float64         `json:"overall"`
	Kappa   bands.Optional  `json:"kappa"`
	Classes []holdoutRow    `json:"classes"`
}

type holdoutRow struct {
	ID        int            `json:"id"`
	Name      string         `json:"name"`
	Users     bands.Optional `json:"users"`
	Producers bands.Optional `json:"producers"`
}

func ifDefined(v float64) bands.Optional { return bands.Optional{Value: v, Set: !math.IsNaN(v)} }

func describeHoldout(r *pipeline.SignatureResult) *holdoutDocument {
	if r.Holdout == nil {
		return nil
	}
	h, m := r.Holdout, r.Holdout.Matrix
	d := &holdoutDocument{h.Unit, h.Held, h.Units, m.Count(), m, m.Overall(), ifDefined(m.Kappa()), nil}
	for i, c := range r.Signatures.Classes {
		d.Classes = append(d.Classes, holdoutRow{c.ID, c.Name, ifDefined(m.Users(i)), ifDefined(m.Producers(i))})
	}
	return d
}

// holdoutTable prints the accuracies, if there was a holdout.
func (p *page) holdoutTable(d *holdoutDocument) {
	if d == nil {
		return
	}
	kappa := ""
	if d.Kappa.Set {
		kappa = fmt.Sprintf(", kappa %.3f", d.Kappa.Value)
	}
	p.gap()
	p.line("Holdout: %d of %d %s, with %s pixels. Overall accuracy %s%s.",
		d.Held, d.Units, d.Unit, humanize.Comma(d.Count), percent(d.Overall), kappa)
	p.table(len(d.Classes),
		column{"class", func(i int) string { return strconv.Itoa(d.Classes[i].ID) }},
		column{"name", func(i int) string { return d.Classes[i].Name }},
		column{"pixels", func(i int) string { return humanize.Comma(d.Matrix.Referenced(i)) }},
		column{"user's", func(i int) string { return shareOrDash(d.Matrix.Users(i)) }},
		column{"producer's", func(i int) string { return shareOrDash(d.Matrix.Producers(i)) }})
	p.explainAccuracies()
}
