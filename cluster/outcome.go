package cluster

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// DefaultSample is how many pixels are clustered, unless the user says.
const DefaultSample = 50_000

// Outcome says how clustering went.
type Outcome struct {
	Sampled    int     `json:"sampled"`
	Outliers   int     `json:"outliers"`   // further sampled pixels, too few and too far off to be in any class
	Iterations int     `json:"iterations"` // of the last refinement
	Unchanged  float64 `json:"unchanged"`  // the share of the sample that kept its class in the last iteration
	Converged  bool    `json:"converged"`
	Splits     int     `json:"splits"`
	Merges     int     `json:"merges"`
	// Separate is true if the sample fell into groups that hardly overlap, and those are the classes.
	Separate bool `json:"separate"`
	// Shortfall says why there are fewer classes than were asked for, if so.
	Shortfall string `json:"shortfall,omitempty"`
}

// String says why clustering stopped.
func (o Outcome) String() string {
	sampled := humanize.Comma(int64(o.Sampled))
	if o.Separate {
		return fmt.Sprintf("the %s sampled pixels fall into groups that hardly overlap, and those are the classes", sampled)
	}
	stop := "settled after"
	if !o.Converged {
		stop = "were still moving at the limit of"
	}
	return fmt.Sprintf("the classes of %s sampled pixels %s %s, with %.2f%% keeping their class",
		sampled, stop, english.Plural(o.Iterations, "iteration", ""), 100*o.Unchanged)
}
