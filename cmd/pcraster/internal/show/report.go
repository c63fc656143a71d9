package show

import (
	"strings"

	"pcraster/note"
	"pcraster/report"
)

// ShowReport prints a report's tables, unless it was written to files.
func (c *Console) ShowReport(r *report.Report, written []string) error {
	document := struct {
		Reports []string       `json:"reports,omitempty"`
		Tables  []report.Table `json:"tables,omitempty"`
		Notes   []note.Note    `json:"notes"` // always empty: every command's document has the key
	}{Reports: written, Notes: []note.Note{}}
	if len(written) > 0 {
		return emit(c, nil, document, func(p *page) { p.line("Wrote %s", strings.Join(written, ", ")) })
	}
	if !c.JSON {
		return r.Write(c.Stdout, report.Text)
	}
	document.Tables = r.Tables()
	return emit(c, nil, document, nil)
}
