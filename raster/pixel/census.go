package pixel

import "github.com/dustin/go-humanize"

// Census counts a raster's pixels. An invalid one counts under the first reason that applies.
type Census struct {
	Total     int64 `json:"total"`
	Valid     int64 `json:"valid"`
	Masked    int64 `json:"masked"`     // hidden by a mask or alpha band
	NoData    int64 `json:"nodata"`     // nodata in a used band
	NonFinite int64 `json:"non_finite"` // an undeclared NaN or an infinity in a used band
	Fill      int64 `json:"fill"`       // fill that nothing declares
	// Where gaps are filled: the valid pixels that lacked some bands, and the invalid ones that had some but too few.
	Filled   int64 `json:"filled,omitempty"`
	Unfilled int64 `json:"unfilled,omitempty"`
}

// Reasons gives the count of invalid pixels for each reason that applied, as in "1,200 nodata".
func (c Census) Reasons() (reasons []string) {
	for i, n := range []int64{c.Masked, c.NoData, c.NonFinite, c.Fill} {
		if n > 0 {
			reasons = append(reasons, humanize.Comma(n)+" "+[]string{"masked", "nodata", "not finite", "fill"}[i])
		}
	}
	return reasons
}

// Add adds other's counts.
func (c *Census) Add(other Census) {
	c.Total += other.Total
	c.Valid += other.Valid
	c.Masked += other.Masked
	c.NoData += other.NoData
	c.NonFinite += other.NonFinite
	c.Fill += other.Fill
	c.Filled += other.Filled
	c.Unfilled += other.Unfilled
}
