package cluster

import "fmt"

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
	if o.Separate {
		return fmt.Sprintf("the %d sampled pixels fall into groups that hardly overlap, and those are the classes", o.Sampled)
	}
	stop := "converged in"
	if !o.Converged {
		stop = "stopped at the limit,"
	}
	return fmt.Sprintf("clustering of %d sampled pixels %s iteration %d, with %.2f%% keeping their class; splits: %d, merges: %d",
		o.Sampled, stop, o.Iterations, 100*o.Unchanged, o.Splits, o.Merges)
}
