package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"pcraster/internal/lists"
	"pcraster/transform"
)

// Meanings says in a sentence what each of those components follows, in the words of the report.
func Meanings(m *transform.Model, numbers []int) []string {
	a := &analysis{Model: m, axis: newBandAxis(m.Used())}
	return lists.Map(m.Pick(numbers), func(axis transform.Component) string {
		meaning, _ := a.reading(componentOf(m, axis))
		return strings.ReplaceAll(meaning, "\u00a0", " ")
	})
}

// reading says in a sentence which bands a component follows, and in another, if any, how closely.
func (a *analysis) reading(c component) (meaning, strength string) {
	strongest := floats.Norm(c.correlations, math.Inf(1))
	closest := slices.IndexFunc(c.correlations, func(r float64) bool { return math.Abs(r) == strongest })
	switch {
	case a.Method.IsMeanMap(c.number, len(a.Bands)):
		return "Each pixel’s mean over the dates, which the patterns leave out.", ""
	case c.number > a.Rank || closest < 0:
		return "It lies beyond the rank of the data, and holds only rounding error.", ""
	case a.isPattern(c.number):
		return a.patternReading(c), ""
	}
	pattern := c.eigenvector
	if a.Method != transform.PCA { // these weights mostly cancel noise or other sources, and say little of this one
		pattern = c.correlations
	}
	high, low := a.axis.standingOut(pattern, 1), a.axis.standingOut(pattern, -1)
	switch {
	case len(high)+len(low) > mostStretches && !a.axis.isFew() && strongest < 0.3:
		meaning = "It swings from band to band, as noise often does."
	case len(a.Bands) > 1 && 3*slices.Min(pattern) >= slices.Max(pattern):
		meaning = "High where all bands are high."
	case len(low) == 0:
		meaning = "High where " + listed(high) + " " + be(high) + " high."
	case len(high) == 0:
		meaning = "High where " + listed(low) + " " + be(low) + " low."
	default:
		meaning = "High where " + listed(high) + " " + be(high) + " high, and where " + listed(low) + " " + be(low) + " low."
	}
	if strongest < 0.1 {
		return meaning, "It is almost uncorrelated with every band."
	}
	return meaning, fmt.Sprintf("Its strongest correlation is with %s (%s).", a.axis.describe(closest, closest),
		signed(c.correlations[closest]))
}

const (
	mostStretches = 9 // of bands that stand out, for a shape rather than noise
	mostListed    = 4
)

func be(items []string) string {
	if len(items) == 1 && !strings.HasPrefix(items[0], "bands ") {
		return "is"
	}
	return "are"
}

func listed(items []string) string {
	if len(items) > mostListed {
		items = append(slices.Clip(items[:mostListed-1]), fmt.Sprint(len(items)-mostListed+1, " others"))
	}
	return english.WordSeries(items, "and")
}
