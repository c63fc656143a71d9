package pipeline

import (
	"strings"

	"pcraster/cluster"
)

// Labelling says how pixels get their classes, and what else to write about that.
type Labelling struct {
	Rule cluster.Rule
	// Priors is "equal", the default; "sample", in proportion to the signatures' counts; or a file.
	Priors string
	// Reject leaves unclassified the pixels in this outermost fraction of their class.
	Reject float64
	// Confidence and Probability are further rasters to write, or "".
	Confidence, Probability string
}

// PriorsFile returns the file that Priors names, or "".
func (l Labelling) PriorsFile() string {
	if strings.EqualFold(l.Priors, "equal") || strings.EqualFold(l.Priors, "sample") {
		return ""
	}
	return l.Priors
}
