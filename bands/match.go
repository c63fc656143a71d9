package bands

import (
	"cmp"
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
	ByFileName   Evidence = "file name"
	ByColour     Evidence = "colour tag"
	ByPosition   Evidence = "position"
)

// Pair says which band corresponds to a fitted one.
type Pair struct {
	Index int // in the list that was searched
	By    Evidence
}

// Match finds each fitted band in have by the strongest evidence that there is. fittedStack and haveStack
// are the band counts of the two whole stacks. Positions mean something only if these agree, or if have
// holds just as many bands as were fitted, and they never overrule evidence of another order.
func Match(fitted []Band, fittedStack int, have []Band, haveStack int) ([]Pair, error) {
	m := &matcher{
		fitted: fitted, have: have, fittedStack: fittedStack, haveStack: haveStack,
		pairs: make([]Pair, len(fitted)), taken: make([]bool, len(have)), files: pairFiles(fitted, have),
	}
	m.assign(ByWavelength, m.atWavelength)
	m.assign(ByName, func(i int) []int { return m.where(func(b *Band) bool { return sameName(&fitted[i], b) }) })
	if slices.Contains(m.pairs, Pair{}) {
		m.names = compareNames(fitted, have)
		m.assign(ByName, m.ofLikeName)
		m.assign(ByColour, m.ofColour)
		m.assign(ByColour, m.ofNamedColour)
		m.assign(ByFileName, m.inPairedFile)
	}
	for i, want := range fitted {
		if m.pairs[i].By == "" {
			if err := m.takePosition(i); err != nil {
				return nil, err
			}
		}
		got := have[m.pairs[i].Index]
		wanted, found := want.centre(), got.centre()
		if wanted.Set && found.Set && math.Abs(wanted.Value-found.Value) > m.tolerance(i) {
			return nil, fmt.Errorf("the wavelengths conflict: the fit's %v is at %v nm, and %v of %s is at %v nm",
				want, wanted, got, got.Source, found)
		}
	}
	return m.pairs, nil
}

type matcher struct {
	fitted, have           []Band
	fittedStack, haveStack int
	pairs                  []Pair
	taken                  []bool
	files                  filePairs
	names                  likeness
}

func sameName(a, b *Band) bool { return a.Named && b.Named && strings.EqualFold(a.Name, b.Name) }

func (m *matcher) atWavelength(i int) []int {
	if centre := m.fitted[i].centre(); centre.Set {
		return nearest(m.have, centre.Value, m.tolerance(i))
	}
	return nil
}

// tolerance keeps a fitted band from being mistaken for its neighbour.
func (m *matcher) tolerance(i int) float64 {
	centre := m.fitted[i].centre().Value
	tolerance := sameBandTolerance * centre
	for k := range m.fitted {
		if other := m.fitted[k].centre(); other.Set && other.Value != centre {
			tolerance = min(tolerance, math.Abs(other.Value-centre)/2)
		}
	}
	return tolerance
}

// ofLikeName returns the bands whose names are most like that of fitted band i. Only positions can choose among several.
func (m *matcher) ofLikeName(i int) []int {
	group := m.names.group(i)
	if len(group) > 1 && m.fittedStack != m.haveStack {
		return nil
	}
	return group
}

// compareNames compares the bands' names, unless none is given by a file: those that are made up repeat the files' names.
func compareNames(fitted, have []Band) likeness {
	isNamed := func(b Band) bool { return b.Named }
	if !slices.ContainsFunc(fitted, isNamed) && !slices.ContainsFunc(have, isNamed) {
		return likeness{}
	}
	return compare(tellingNames(fitted), tellingNames(have))
}

// tellingNames returns each band's name, or "" where that only counts the bands of a file.
func tellingNames(list []Band) []string {
	names := make([]string, len(list))
	for i, b := range list {
		if b.Named || !strings.HasPrefix(b.Name, "Band ") && !strings.Contains(b.Name, " band ") {
			names[i] = b.Name + " " + b.Common
		}
		if b.Variable != "" && b.Date != "" { // another year's dates are alike in ways that say nothing of their order
			names[i] = strings.TrimSpace(dateInName.ReplaceAllString(names[i], ""))
		}
	}
	return names
}

// ofColour returns the bands that have the colour tag of fitted band i, in the file that corresponds to its own.
func (m *matcher) ofColour(i int) []int {
	want := &m.fitted[i]
	if !want.isColoured() {
		return nil
	}
	input, paired := m.files.inputs[want.Input]
	if paired && m.files.have.sizes[input] == 1 {
		return nil // the file's name says more
	}
	found := m.where(func(b *Band) bool {
		switch {
		case !b.isColoured() || b.Colour != want.Colour:
			return false
		case paired:
			return b.Input == input
		}
		return b.Input == want.Input || !m.files.compared || m.files.have.sizes[b.Input] == 1
	})
	// Writers tag any three bands as red, green and blue. Two files that are both tagged so say nothing.
	return slices.DeleteFunc(found, func(c int) bool {
		return hasUsualColours(m.fitted, want.Input) && hasUsualColours(m.have, m.have[c].Input) &&
			(m.fittedStack != m.haveStack || m.have[c].Number == want.Number || paired)
	})
}

// ofNamedColour returns the bands whose tag is the name of fitted band i, or the reverse, if that tag is surely meant.
func (m *matcher) ofNamedColour(i int) (found []int) {
	want := &m.fitted[i]
	for c := range m.have {
		got := &m.have[c]
		if want.namesTagOf(got) && !mayBeTaggedUnasked(m.have, c) || got.namesTagOf(want) && !mayBeTaggedUnasked(m.fitted, i) {
			found = append(found, c)
		}
	}
	return found
}

func (b *Band) namesTagOf(other *Band) bool {
	return other.isColoured() && b.Named && strings.EqualFold(b.Name, other.Colour)
}

// contradictsTagOf reports whether the band is named as one colour, and the other is only tagged, as another.
func (b *Band) contradictsTagOf(other *Band) bool {
	isNamedAsColour := b.Named && slices.Contains(usualColours, strings.ToLower(b.Name))
	return isNamedAsColour && !b.isColoured() && other.isColoured() && !b.namesTagOf(other)
}

var usualColours = []string{"red", "green", "blue"}

func (b *Band) isColoured() bool {
	return !b.ColourIsDisplay && slices.Contains(usualColours, b.Colour)
}

// hasUsualColours reports whether the colour tags of an input are where a writer puts them unasked.
func hasUsualColours(list []Band, input int) bool {
	return !slices.ContainsFunc(list, func(b Band) bool {
		return b.Input == input && b.isColoured() && slices.Index(usualColours, b.Colour) != b.SourceBand-1
	})
}

// inPairedFile returns the band that has the place of fitted band i, in the file whose name corresponds.
func (m *matcher) inPairedFile(i int) []int {
	want := &m.fitted[i]
	input, paired := m.files.inputs[want.Input]
	if !paired || m.fittedStack != m.haveStack && m.files.have.sizes[input] != m.files.fitted.sizes[want.Input] {
		return nil
	}
	return m.where(func(b *Band) bool { return b.Input == input && b.Page == want.Page && b.SourceBand == want.SourceBand })
}

// takePosition pairs fitted band i with the band in its place, if nothing speaks against that.
func (m *matcher) takePosition(i int) error {
	want, at := m.fitted[i], i
	if m.fittedStack == m.haveStack {
		at = slices.IndexFunc(m.have, func(b Band) bool { return b.Number == want.Number })
	} else if len(m.have) != len(m.fitted) || !slices.IsSorted(NumbersOf(m.fitted)) {
		return fmt.Errorf("%v has no match by wavelength or name, and positions do not correspond: "+
			"the fit used %d of %d bands, and this has %d", want, len(m.fitted), m.fittedStack, m.haveStack)
	}
	if at < 0 {
		return fmt.Errorf("%v has no match by wavelength, name or position", want)
	}
	got := m.have[at]
	coloursDiffer := want.contradictsTagOf(&got) || got.contradictsTagOf(&want)
	if m.taken[at] || coloursDiffer || m.names.opposes(i, at) || m.files.opposes(want.Input, got.Input) {
		return fmt.Errorf("%v has no match by wavelength, name or position: the wavelengths, names or colour tags show "+
			"another order, in which %v of %s is not that band; name the files or bands as the fit's were named, "+
			"or stack them in the fit's order without names, as gdalbuildvrt -separate does", want, got, got.Source)
	}
	m.pairs[i], m.taken[at] = Pair{at, ByPosition}, true
	return nil
}

func (m *matcher) where(is func(*Band) bool) (found []int) {
	for i := range m.have {
		if is(&m.have[i]) {
			found = append(found, i)
		}
	}
	return found
}

// assign pairs each fitted band that is still alone with one of its candidates, in the order of the fit's stack.
func (m *matcher) assign(by Evidence, candidatesOf func(i int) []int) {
	var waiting []int
	candidates := make([][]int, len(m.fitted))
	rivals := map[int]int{} // by their first candidate
	for i := range m.fitted {
		if m.pairs[i].By != "" {
			continue
		}
		if candidates[i] = candidatesOf(i); len(candidates[i]) > 0 {
			waiting = append(waiting, i)
			rivals[candidates[i][0]]++
		}
	}
	slices.SortStableFunc(waiting, func(a, b int) int { return cmp.Compare(m.fitted[a].Number, m.fitted[b].Number) })
	for _, i := range waiting {
		m.take(i, candidates[i], by, rivals[candidates[i][0]] < len(candidates[i]))
	}
}

// take pairs fitted band i with a free candidate. Ties, as between two dates of one sensor, go to the same name,
// then to the corresponding file, then to the same number if some candidates are spare, and then to the first.
func (m *matcher) take(i int, candidates []int, by Evidence, someAreSpare bool) {
	want := &m.fitted[i]
	best, bestScore := -1, -1
	for _, c := range candidates {
		score := 0
		if sameName(want, &m.have[c]) {
			score += 4
		}
		if m.files.correspond(want, &m.have[c]) {
			score += 2
		}
		if someAreSpare && want.Number == m.have[c].Number {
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

// Doubt describes the first band whose match rests on weak evidence, or returns "".
func Doubt(fitted, matched []Band, pairs []Pair) string {
	for i, pair := range pairs {
		want, got := fitted[i], matched[i]
		switch {
		case pair.By == ByPosition && want.Name != got.Name && (want.Named && got.Named || got.Holds != ""):
			return fmt.Sprintf("%v of %s stands in for %v by position alone", got, got.Source, want)
		case pair.By == ByColour && want.Number != got.Number && (mayBeTaggedUnasked(fitted, i) || mayBeTaggedUnasked(matched, i)):
			return fmt.Sprintf("%v of %s stands in for %v as both are tagged %s; GDAL tags any three bytes as red, green and blue, "+
				"so correct the tags if they are not meant", got, got.Source, want, want.Colour)
		}
	}
	return ""
}

func mayBeTaggedUnasked(list []Band, i int) bool {
	return list[i].Type.Size() == 1 && hasUsualColours(list, list[i].Input)
}
