package bands

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Evidence is why two bands were taken to be the same.
type Evidence string

// The kinds of evidence, strongest first.
const (
	ByWavelength Evidence = "wavelength"
	ByName       Evidence = "name"
	ByPosition   Evidence = "position"
)

// Pair says which band corresponds to a fitted one.
type Pair struct {
	Index int // in the list that was searched
	By    Evidence
}

// Match finds each fitted band in have: by wavelength, else by a name that both
// files give, else by position. fittedStack and haveStack are the band counts
// of the two whole stacks; positions mean something only if these agree, or if
// have holds just as many bands as were fitted.
func Match(fitted []Band, fittedStack int, have []Band, haveStack int) ([]Pair, error) {
	m := matcher{fitted, have, make([]Pair, len(fitted)), make([]bool, len(have))}
	for i, want := range fitted {
		if want.Wavelength.Set {
			m.take(i, nearest(have, want.Wavelength.Value, m.tolerance(i)), ByWavelength)
		}
	}
	for i, want := range fitted {
		if m.pairs[i].By == "" && want.Named {
			m.take(i, m.where(func(b *Band) bool { return sameName(want, *b) }), ByName)
		}
	}
	for i, want := range fitted {
		switch {
		case m.pairs[i].By != "":
		case fittedStack == haveStack:
			m.take(i, m.where(func(b *Band) bool { return b.Number == want.Number }), ByPosition)
		case len(have) == len(fitted) && slices.IsSorted(NumbersOf(fitted)):
			m.take(i, []int{i}, ByPosition)
		default:
			return nil, fmt.Errorf("%v has no match by wavelength or name, and positions do not correspond: "+
				"the fit used %d of %d bands, and this has %d", want, len(fitted), fittedStack, haveStack)
		}
		if m.pairs[i].By == "" {
			return nil, fmt.Errorf("%v has no match by wavelength, name or position", want)
		}
		got := have[m.pairs[i].Index]
		if want.Wavelength.Set && got.Wavelength.Set && math.Abs(want.Wavelength.Value-got.Wavelength.Value) > m.tolerance(i) {
			return nil, fmt.Errorf("the wavelengths conflict: the fit's %v is at %v nm, and %v of %s is at %v nm",
				want, want.Wavelength, got, got.Source, got.Wavelength)
		}
	}
	return m.pairs, nil
}

type matcher struct {
	fitted, have []Band
	pairs        []Pair
	taken        []bool
}

func sameName(a, b Band) bool { return a.Named && b.Named && strings.EqualFold(a.Name, b.Name) }

// tolerance keeps a fitted band from being mistaken for its neighbour.
func (m matcher) tolerance(i int) float64 {
	centre := m.fitted[i].Wavelength.Value
	tolerance := sameBandTolerance * centre
	for _, other := range m.fitted {
		if gap := math.Abs(other.Wavelength.Value - centre); other.Wavelength.Set && gap > 0 {
			tolerance = min(tolerance, gap/2)
		}
	}
	return tolerance
}

func (m matcher) where(is func(*Band) bool) (found []int) {
	for i := range m.have {
		if is(&m.have[i]) {
			found = append(found, i)
		}
	}
	return found
}

// take pairs fitted band i with a free candidate. Ties, as between two dates of
// one sensor, go to the same name, then to the same number, then to the first.
func (m matcher) take(i int, candidates []int, by Evidence) {
	best, bestScore := -1, -1
	for _, c := range candidates {
		score := 0
		if sameName(m.fitted[i], m.have[c]) {
			score += 2
		}
		if m.fitted[i].Number == m.have[c].Number {
			score++
		}
		if !m.taken[c] && score > bestScore {
			best, bestScore = c, score
		}
	}
	if best >= 0 {
		m.pairs[i], m.taken[best] = Pair{best, by}, true
	}
}

// Doubt describes the first band that was matched by position although the names disagree, or returns "".
func Doubt(fitted, matched []Band, pairs []Pair) string {
	for i, pair := range pairs {
		if pair.By != ByPosition || fitted[i].Name == matched[i].Name {
			continue
		}
		elsewhere := slices.ContainsFunc(matched, func(b Band) bool { return b.Name == fitted[i].Name && b.Name != DefaultName(b.Number) })
		if elsewhere || fitted[i].Named && matched[i].Named {
			return fmt.Sprintf("%v of %s stands in for %v by position alone", matched[i], matched[i].Source, fitted[i])
		}
	}
	return ""
}

// CheckScaling refuses to compare stored values with scaled ones, band by band.
func CheckScaling(fitted, have []Band) error {
	for i, want := range fitted {
		if got := have[i]; want.IsScaled() != got.IsScaled() {
			return fmt.Errorf("the fit's %v has scale %g and offset %g, but %v of %s has scale %g and offset %g: "+
				"declare the missing scale, or fit with --raw", want, want.Scale, want.Offset, got, got.Source, got.Scale, got.Offset)
		}
	}
	return nil
}
