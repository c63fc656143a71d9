package report

import (
	"slices"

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
		c := componentOf(m, axis)
		c.share, c.contributions = a.shares[axis.Number-1], make([]float64, n)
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

// componentOf gives the name, the eigenvector and the correlations.
func componentOf(m *transform.Model, axis transform.Component) component {
	c := component{number: axis.Number, name: m.Name(axis.Number), correlations: m.BandCorrelations(axis)}
	c.eigenvector = slices.Clone(m.Eigenvectors[axis.Number-1])
	if m.Kernel != nil { // its weights are for landmarks
		c.eigenvector = slices.Clone(c.correlations)
	}
	floats.Scale(1/max(floats.Norm(c.eigenvector, 2), 1e-300), c.eigenvector)
	return c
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
