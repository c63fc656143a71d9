package bands

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Computed says how a band is made from others.
type Computed struct {
	Formula string `json:"formula"`
	// Operands are the bands that the formula names, in the order of their first use. They may be computed too.
	Operands []Band `json:"operands"`
	// StoredBands counts the bands of the stack that are not computed. Those come first.
	StoredBands int `json:"stored_bands"`
}

// UnmarshalJSON refuses a band of a damaged file that is made from nothing.
func (c *Computed) UnmarshalJSON(text []byte) error {
	type fields Computed
	if err := json.Unmarshal(text, (*fields)(c)); err != nil {
		return err
	}
	if len(c.Operands) == 0 {
		return fmt.Errorf("the formula %.40q has no operands", c.Formula)
	}
	return nil
}

// IsComputed reports whether a formula makes the band.
func (b Band) IsComputed() bool { return b.Computed != nil }

// Stored returns, each once, the bands that are read to make those of a list.
func Stored(list []Band) (stored []Band) {
	seen := map[int]bool{}
	var visit func(list []Band)
	visit = func(list []Band) {
		for _, b := range list {
			if b.IsComputed() {
				visit(b.Computed.Operands)
			} else if !seen[b.Number] {
				stored, seen[b.Number] = append(stored, b), true
			}
		}
	}
	visit(list)
	return stored
}

// CheckFormulas returns an error if a band and its match are computed in different ways.
func CheckFormulas(fitted, matched []Band) error {
	for i, want := range fitted {
		got := matched[i]
		if !want.IsComputed() || !got.IsComputed() {
			continue
		}
		if want.Computed.Formula != got.Computed.Formula || len(want.Computed.Operands) != len(got.Computed.Operands) {
			return fmt.Errorf("%s is %s in one, and %s in the other", want.Name, want.Computed.Formula, got.Computed.Formula)
		}
		if err := CheckFormulas(want.Computed.Operands, got.Computed.Operands); err != nil {
			return err
		}
	}
	return nil
}

// Names returns the items of a selection without the inputs that they are limited to.
func (s Selection) Names() []string {
	names := slices.Clone(s.items)
	for i, item := range names {
		if m := inputPattern.FindStringSubmatch(item); m != nil {
			names[i] = m[2]
		}
	}
	return names
}

// Nearest returns the places of the bands that lie nearest to a wavelength in nanometres, and within that share of it.
func Nearest(list []Band, wavelength, share float64) []int {
	return nearest(list, wavelength, share*wavelength)
}
