package show

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/batch"
)

// ShowOutcome reports what needs attention. The notes of scenes that went well are in batch.jsonl.
func (c *Console) ShowOutcome(o batch.Outcome) {
	scene := strings.TrimSpace(o.Scene + " " + o.Window)
	for _, verb := range []string{"cannot open ", "cannot read "} { // the line starts with the scene's name already
		if rest, found := strings.CutPrefix(o.Reason, verb+o.Scene); found && strings.IndexAny(rest, ":,") == 0 {
			o.Reason = verb + "it" + rest
		}
	}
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
	r.Notes = orEmpty(r.Notes)
	err := emit(c, r.Notes, r, func(p *page) {
		p.line("Scenes: %d done, %d skipped as unchanged, %d empty, %d failed", r.Done, r.Skipped, r.Empty, r.Failed)
		p.line("Their outputs are in %s, named after them.", filepath.Dir(r.Log))
		p.wrote(slices.Concat([]string{r.Stats, r.Signatures}, r.Reports, []string{r.Log})...)
	})
	if err == nil && r.Failed > 0 {
		err = fmt.Errorf("%d of %d scenes failed; %s gives each reason", r.Failed, r.Done+r.Skipped+r.Empty+r.Failed, r.Log)
	}
	return err
}
