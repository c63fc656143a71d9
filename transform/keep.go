package transform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/lists"
)

// Keep says which components to keep. The zero value keeps them all.
type Keep struct {
	count int
	rule  func(shares []float64) int
	label string // tells one rule from another
	pick  bands.Numbers
}

// First keeps the first n components.
func First(n int) Keep { return Keep{count: n} }

// Share keeps the fewest components whose share of the variance reaches the fraction.
func Share(fraction float64) Keep {
	return Keep{label: fmt.Sprint(fraction), rule: func(shares []float64) int {
		cumulative := floats.CumSum(make([]float64, len(shares)), shares)
		return 1 + slices.IndexFunc(cumulative, func(sum float64) bool { return sum >= fraction-1e-12 })
	}}
}

var rules = map[string]func(shares []float64) int{
	"all":          func(shares []float64) int { return len(shares) },
	"kaiser":       aboveMean(1),
	"jolliffe":     aboveMean(0.7),
	"broken-stick": brokenStick,
	"elbow":        elbow,
}

// ParseKeep reads a value of --components: "3", "99%", "all", "kaiser", "jolliffe", "broken-stick" or "elbow".
func ParseKeep(text string) (Keep, error) {
	if rule, ok := rules[strings.ToLower(text)]; ok {
		return Keep{rule: rule, label: strings.ToLower(text)}, nil
	}
	if n, err := strconv.Atoi(text); err == nil && n > 0 {
		return First(n), nil
	}
	if number, isShare := strings.CutSuffix(text, "%"); isShare {
		if percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil && percent > 0 && percent <= 100 {
			return Share(percent / 100), nil
		}
	}
	return Keep{}, fmt.Errorf("%q is not a count from 1, a share such as 99%%, or one of kaiser, jolliffe, broken-stick and elbow", text)
}

// ParsePick reads a value of --pick, such as "2,4-5".
func ParsePick(text string) (Keep, error) {
	pick, err := bands.ParseNumbers(text)
	return Keep{pick: pick}, err
}

// IsZero reports whether nothing was said.
func (k Keep) IsZero() bool { return k.count == 0 && k.rule == nil && k.pick == nil }

// IsFixed reports whether the count was given, rather than left to the data.
func (k Keep) IsFixed() bool { return k.count != 0 || k.pick != nil }

// IsPick reports whether particular components were named, rather than the leading ones.
func (k Keep) IsPick() bool { return k.pick != nil }

// Numbers returns the components to keep, counted from 1. A rule keeps at least one.
func (k Keep) Numbers(eigenvalues []float64) (numbers []int, err error) {
	n := len(eigenvalues)
	switch {
	case k.pick != nil:
		if numbers, err = k.pick.Expand(n, "component"); err != nil {
			return nil, fmt.Errorf("--pick: %w", err)
		}
		return numbers, nil
	case k.count > n || k.count < 0:
		return nil, fmt.Errorf("--components: %d components cannot come from %d usable bands", k.count, n)
	case k.count > 0:
		n = k.count
	case k.rule != nil:
		n = max(1, k.rule(Shares(eigenvalues)))
	}
	return lists.Indexes(1, n), nil
}

func aboveMean(times float64) func([]float64) int {
	return func(shares []float64) int {
		return floats.Count(func(share float64) bool { return share*float64(len(shares)) > times+1e-12 }, shares)
	}
}

// brokenStick counts the leading shares that exceed the expected lengths of a stick broken at random.
func brokenStick(shares []float64) int {
	for k, expected := range BrokenStick(len(shares)) {
		if shares[k] <= expected {
			return k
		}
	}
	return len(shares)
}

// BrokenStick returns the expected lengths, longest first, of a stick of length 1 broken at random into n pieces.
func BrokenStick(n int) []float64 {
	lengths, sum := make([]float64, n), 0.0
	for k := n; k > 0; k-- {
		sum += 1 / float64(k*n)
		lengths[k-1] = sum
	}
	return lengths
}

// elbow counts the shares before the one that lies farthest below the line from the first to the last.
func elbow(shares []float64) (count int) {
	last, farthest := len(shares)-1, 0.0
	for k := 1; k < last; k++ {
		line := shares[0] + (shares[last]-shares[0])*float64(k)/float64(last)
		if line-shares[k] > farthest {
			count, farthest = k, line-shares[k]
		}
	}
	return count
}
