package accuracy

import "math"

// z95 is the normal quantile of a 95% interval, rounded as Olofsson and others round it.
const z95 = 1.96

// Interval is an estimate with half the width of its 95% confidence interval.
type Interval struct{ Value, Margin float64 }

var unknown = Interval{math.NaN(), math.NaN()}

// Estimate is what a probability sample says about the whole map.
type Estimate struct {
	Overall Interval
	Classes []ClassEstimate
	// Unsampled is the area of the map classes without a sample. Their figures are NaN, and all others leave it out.
	Unsampled float64
}

// ClassEstimate has a class's accuracies, and its true area in the unit of the mapped areas.
type ClassEstimate struct{ Users, Producers, Area Interval }

// Estimate treats the map's classes as strata, and weights each one's samples by its mapped area, in any unit.
func (m Matrix) Estimate(mapped []float64) Estimate {
	e := Estimate{Classes: make([]ClassEstimate, len(m))}
	var sampled, overallVariance float64
	areas, variances := make([]float64, len(m)), make([]float64, len(m))
	right, rightVariances := make([]float64, len(m)), make([]float64, len(m))
	for i, row := range m {
		n := m.Mapped(i)
		if n == 0 {
			e.Unsampled += mapped[i]
			e.Classes[i].Users = unknown
			continue
		}
		for j, count := range row {
			share, variance := proportion(count, n)
			areas[j] += mapped[i] * share
			variances[j] += mapped[i] * mapped[i] * variance
		}
		share, variance := proportion(row[i], n)
		e.Classes[i].Users = interval(share, variance)
		right[i], rightVariances[i] = mapped[i]*share, mapped[i]*mapped[i]*variance
		sampled += mapped[i]
		e.Overall.Value += right[i]
		overallVariance += rightVariances[i]
	}
	e.Overall = interval(e.Overall.Value/sampled, overallVariance/(sampled*sampled))
	for j := range m {
		if m.Mapped(j) == 0 && mapped[j] > 0 { // most of it probably lies where nobody looked
			e.Classes[j].Producers, e.Classes[j].Area = unknown, unknown
			continue
		}
		found := right[j] / areas[j]
		missedVariance := max(0, variances[j]-rightVariances[j])
		variance := (1-found)*(1-found)*rightVariances[j] + found*found*missedVariance
		e.Classes[j].Producers = interval(found, variance/(areas[j]*areas[j]))
		e.Classes[j].Area = interval(areas[j], variances[j])
	}
	return e
}

// proportion estimates a share and its variance. One sample shows no spread, so it gets the most that there can be.
func proportion(count, n int64) (share, variance float64) {
	share = float64(count) / float64(n)
	if n == 1 {
		return share, 0.25
	}
	return share, share * (1 - share) / float64(n-1)
}

func interval(value, variance float64) Interval { return Interval{value, z95 * math.Sqrt(variance)} }
