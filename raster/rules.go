package raster

import (
	"math"
	"slices"

	"pcraster/raster/pixel"
)

// role is what a member does in a scan.
type role uint8

const (
	roleData   role = iota
	roleMask        // an alpha band that hides pixels
	roleEmpty       // presumed to have no valid pixel; watched in case it has
	roleUnused      // flagged bad, constant, or a false alpha band that was not selected
)

// rules are the decisions that depend on the pixels. A probe makes them, and a
// whole scan confirms or corrects them.
type rules struct {
	roles []role // by member
	fill  fillRules
}

// Findings are the rules that a whole scan has corrected. A job that must start again hands them to its next stack.
type Findings struct{ rules rules }

// Findings returns the rules as they stand.
func (s *Stack) Findings() *Findings { return &Findings{s.rules} }

func (s *Stack) setRules(r rules) {
	s.rules, s.tally, s.cover = r, nil, make([]coverage, s.layout.count())
}

func (s *Stack) presumedRules() rules {
	if known := s.selection.Findings; known != nil {
		return known.rules
	}
	return s.rulesFrom(s.newTally())
}

// rulesFrom decides on the evidence of the pixels in t.
func (s *Stack) rulesFrom(t *tally) rules {
	r := rules{roles: make([]role, len(s.members))}
	anyValid := false
	for i, m := range s.members {
		switch seen := t.members[i]; {
		case m.excluded != "":
			r.roles[i] = roleUnused
		case m.mayBeMask && m.provesMask(seen):
			r.roles[i] = roleMask
		case !m.selected:
			r.roles[i] = roleUnused
		default:
			anyValid = anyValid || seen.valid > 0
		}
	}
	for i := range s.members {
		// Where no band has a valid pixel, the error should name them all.
		if r.roles[i] == roleData && t.members[i].valid == 0 && anyValid && !s.selection.Fixed {
			r.roles[i] = roleEmpty
		}
	}
	r.fill = s.judgeFill(r.roles, t)
	return r
}

// provesMask reports whether an alpha band's values are those of a mask.
func (m *member) provesMask(seen memberTally) bool {
	if o, i := m.mixedFrom(); o != nil {
		return o.rules.roles[i] == roleMask
	}
	return 2*(seen.nonzero-seen.atMaximum) <= seen.nonzero
}

// Settle checks the rules against the last whole scan. If that contradicts
// them it corrects them and returns false: the scan's results are void.
func (s *Stack) Settle() bool { return s.settle(s.tally) }

func (s *Stack) settle(t *tally) bool {
	next := s.rulesFrom(t)
	for i, m := range s.members {
		// What a mask hides says nothing about the other bands if it is no mask.
		if m.mayBeMask && (next.roles[i] == roleMask) != (s.rules.roles[i] == roleMask) {
			next = s.rulesFrom(t.ofAlphaOnly())
			break
		}
	}
	if slices.Equal(next.roles, s.rules.roles) && next.fill.equal(s.rules.fill) {
		return true
	}
	s.setRules(next)
	return false
}

// NoDataRange returns the stored values that a declared nodata value stands for
// in that type: none, with ok false, if it is NaN or the type cannot hold it.
func NoDataRange(value float64, t pixel.Type) (lo, hi float64, ok bool) {
	// Files declare -3.4e38 and store the lowest float32, and the like.
	for _, ends := range [][2]float64{{3.39999e38, 3.41e38}, {1.79e308, math.MaxFloat64}} {
		if size := math.Abs(value); t.IsFloat() && ends[0] <= size && size <= ends[1] {
			a, b := math.Copysign(ends[0], value), math.Copysign(ends[1], value)
			return min(a, b), max(a, b), true
		}
	}
	if !t.Holds(value) && (t < pixel.Uint64 || t.IsFloat()) || math.IsNaN(value) {
		return 0, 0, false
	}
	if t == pixel.Float32 {
		value = float64(float32(value))
	}
	return value, value, true
}
