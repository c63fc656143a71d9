package pipeline

import (
	"fmt"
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

// Check returns an error for options that contradict each other.
func (l Labelling) Check() error {
	switch {
	case !(l.Reject >= 0 && l.Reject < 1):
		return OptionError("--reject must be a fraction from 0 to below 1")
	case !l.Rule.IsProbabilistic() && (l.Reject > 0 || l.Confidence+l.Probability != "" || l.Priors != "" && !strings.EqualFold(l.Priors, "equal")):
		return OptionError(fmt.Sprintf("--priors, --reject, --confidence and --probability need --rule likelihood or mahalanobis, not %s", l.Rule))
	}
	return nil
}

// PriorsFile returns the file that Priors names, or "".
func (l Labelling) PriorsFile() string {
	if strings.EqualFold(l.Priors, "equal") || strings.EqualFold(l.Priors, "sample") {
		return ""
	}
	return l.Priors
}
