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

// analysis is what follows from a model without its pixels.
type analysis struct {
	*transform.Model
	// judged is the model whose eigenvalues the rules go by: for ICA, the principal components that it starts from.
	judged             *transform.Model
	axis               bandAxis
	shares, cumulative []float64
	kept               []component
	// By band: the share of its variance that the kept components explain, and its contribution to them together.
	explained, contribution []float64
}

// component has a value for each band in each of its vectors.
type component struct {
	number int
	name   string
	share  float64
	// The eigenvector has unit length, and the contributions are its squares. Correlations are between band and score.
	eigenvector, correlations, contributions []float64
}

func analyse(m *transform.Model) *analysis {
	n := len(m.Bands)
	a := &analysis{Model: m, judged: m, axis: newBandAxis(m.Used()), shares: m.Shares(), explained: make([]float64, n),
		contribution: make([]float64, n)}
	a.cumulative = floats.CumSum(make([]float64, len(a.shares)), a.shares)
	if m.Method == transform.ICA {
		if pca, err := m.Spectrum(); err == nil {
			a.judged = pca
		}
	}
	keptShare := a.keptShare()
	for _, axis := range m.Pick(m.Components) {
		c := component{number: axis.Number, name: a.Name(axis.Number), share: a.shares[axis.Number-1],
			eigenvector: slices.Clone(m.Eigenvectors[axis.Number-1])}
		c.correlations, c.contributions = m.BandCorrelations(axis), make([]float64, n)
		if m.Kernel != nil { // its weights are for landmarks
			c.eigenvector = slices.Clone(c.correlations)
		}
		floats.Scale(1/max(floats.Norm(c.eigenvector, 2), 1e-300), c.eigenvector)
		for b, weight := range c.eigenvector {
			c.contributions[b] = weight * weight
			a.explained[b] = min(1, a.explained[b]+c.correlations[b]*c.correlations[b])
			if keptShare > 0 {
				a.contribution[b] += c.contributions[b] * c.share / keptShare
			}
		}
		a.kept = append(a.kept, c)
	}
	return a
}

func (a *analysis) names(numbers []int) []string {
	return lists.Map(numbers, a.Name)
}

func (a *analysis) isKept(number int) bool { return slices.Contains(a.Components, number) }

func (a *analysis) keptShare() (sum float64) {
	for _, number := range a.Components {
		sum += a.shares[number-1]
	}
	return sum
}

// verdict is what one value of --components would keep.
type verdict struct {
	Rule, Meaning string
	Count         int
	Share         float64
}

func (a *analysis) verdicts() []verdict {
	return []verdict{
		a.judge("90%", ""), a.judge("95%", ""), a.judge("99%", ""),
		a.judge("kaiser", "above the mean share"),
		a.judge("jolliffe", "above 0.7 of the mean"),
		a.judge("broken-stick", "above a random split"),
		a.judge("elbow", "before the sharpest bend"),
	}
}

func (a *analysis) judge(rule, meaning string) verdict {
	keep, _ := transform.ParseKeep(rule) // rules cannot fail
	numbers, _ := a.judged.Choose(keep)
	return verdict{rule, meaning, len(numbers), floats.Sum(a.judged.Shares()[:len(numbers)])}
}

// reading says in words which bands a component follows.
func (a *analysis) reading(c component) string {
	strongest := floats.Norm(c.correlations, math.Inf(1))
	closest := slices.IndexFunc(c.correlations, func(r float64) bool { return math.Abs(r) == strongest })
	switch {
	case a.Method.IsMeanMap(c.number, len(a.Bands)):
		return "Each pixel’s mean over the dates, which the patterns leave out."
	case c.number > a.Rank || closest < 0:
		return "It lies beyond the rank of the data, and holds only rounding error."
	case a.isPattern(c.number):
		return a.patternReading(c)
	}
	pattern := c.eigenvector
	if a.Method != transform.PCA { // these weights mostly cancel noise or other sources, and say little of this one
		pattern = c.correlations
	}
	high, low := a.axis.standingOut(pattern, 1), a.axis.standingOut(pattern, -1)
	var text string
	switch {
	case len(high)+len(low) > mostStretches && !a.axis.isFew() && strongest < 0.3:
		text = "It swings from band to band, as noise often does."
	case len(a.Bands) > 1 && 3*slices.Min(pattern) >= slices.Max(pattern):
		text = "High where all bands are high."
	case len(low) == 0:
		text = "High where " + listed(high) + " " + be(high) + " high."
	case len(high) == 0:
		text = "High where " + listed(low) + " " + be(low) + " low."
	default:
		text = "High where " + listed(high) + " " + be(high) + " high, and where " + listed(low) + " " + be(low) + " low."
	}
	if strongest < 0.1 {
		return text + " It is almost uncorrelated with every band."
	}
	return fmt.Sprintf("%s Its strongest correlation is with %s (%s).", text, a.axis.describe(closest, closest),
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
