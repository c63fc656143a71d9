package raster

import (
	"slices"

	"pcraster/internal/lists"
	"pcraster/raster/internal/fill"
	"pcraster/raster/pixel"
)

// role is what a member does in a scan.
type role uint8

const (
	roleData    role = iota
	roleOperand      // it is screened as data is, but only a formula takes its values
	roleMask         // an alpha band that hides pixels
	roleEmpty        // presumed to have no valid pixel; watched in case it has
	roleUnused       // flagged bad, constant, or a false alpha band that was not selected
)

// placesOf returns the members that have a role.
func placesOf(roles []role, wanted role) []int {
	return lists.Places(roles, func(r role) bool { return r == wanted })
}

// rules are the decisions that depend on the pixels. A probe makes them, and a
// whole scan confirms or corrects them.
type rules struct {
	roles []role // by member
	fill  fillRules
}

// Findings are the rules that a whole scan has corrected. A job that must start again hands them to its next stack.
type Findings struct {
	rules rules
	tiles []tileRules
}

// Findings returns the rules as they stand.
func (s *Stack) Findings() *Findings {
	found := &Findings{rules: s.rules}
	if s.mosaic != nil {
		found.tiles = lists.Map(s.mosaic.tiles, func(t *tile) tileRules { return t.rules })
	}
	return found
}

func (s *Stack) setRules(r rules) {
	s.rules, s.tally, s.cover = r, nil, make([]coverage, s.plan.Count())
}

// rulesFrom decides on the evidence of the pixels in t.
func (s *Stack) rulesFrom(t *tally) rules {
	r := rules{roles: make([]role, len(s.members))}
	anyValid := false
	for i, m := range s.members {
		switch seen := t.members[i]; {
		case m.isOperand && (m.excluded != "" || !m.selected):
			r.roles[i] = roleOperand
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
	for i, m := range s.members {
		// Where no band has a valid pixel, the error should name them all.
		if r.roles[i] == roleData && t.members[i].valid == 0 && anyValid && !s.selection.Fixed && !m.isOperand {
			r.roles[i] = roleEmpty
		}
	}
	r.fill = s.judgeFill(r.roles, t)
	return r
}

// provesMask reports whether an alpha band's values are those of a mask.
func (m *member) provesMask(seen memberTally) bool {
	if m.unmixed != nil {
		return m.unmixed.rules.roles[m.values.Index] == roleMask
	}
	return 2*(seen.nonzero-seen.atMaximum) <= seen.nonzero
}

// Settle checks the rules against the last whole scan. If that contradicts
// them it corrects them and returns false: the scan's results are void.
func (s *Stack) Settle() bool {
	if s.mosaic != nil && s.mosaic.surveying && !s.mosaic.settle() {
		s.plan.ForgetSupplied()
		s.setRules(s.rules)
		return false
	}
	return s.settle(s.tally)
}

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

// tally counts what a scan sees. It is the evidence for the rules.
type tally struct {
	pixel.Census
	members []memberTally
	hidden  []int64      // by filter
	passed  int64        // the pixels that reached the sinks as valid
	black   []fill.Black // by scene
}

type memberTally struct {
	valid     int64
	ends      fill.Ends
	tooBright int64 // of an index: the valid pixels in which an operand can be no reflectance
	// Of a band that may be a mask:
	nonzero, atMaximum int64
	maximum            float64
}

func (s *Stack) newTally() *tally {
	return &tally{
		members: make([]memberTally, len(s.members)),
		hidden:  make([]int64, len(s.filters)),
		black:   make([]fill.Black, len(s.scenes)),
	}
}

// add is exact, so the order of the parts does not matter.
func (t *tally) add(other *tally) {
	t.Add(other.Census)
	t.passed += other.passed
	for i, black := range other.black {
		t.black[i].Count += black.Count
		t.black[i].AtCorner = t.black[i].AtCorner || black.AtCorner
	}
	for i := range t.members {
		t.members[i].add(other.members[i])
		t.members[i].ends.Merge(&other.members[i].ends)
	}
	for i := range t.hidden {
		t.hidden[i] += other.hidden[i]
	}
}

func (m *memberTally) add(other memberTally) {
	m.valid += other.valid
	m.tooBright += other.tooBright
	m.nonzero += other.nonzero
	if other.maximum > m.maximum {
		m.maximum, m.atMaximum = other.maximum, 0
	}
	if other.maximum == m.maximum {
		m.atMaximum += other.atMaximum
	}
}

// ofAlphaOnly returns the evidence about alpha bands without the rest.
func (t *tally) ofAlphaOnly() *tally {
	only := &tally{members: make([]memberTally, len(t.members)), black: make([]fill.Black, len(t.black))}
	for i, m := range t.members {
		m.valid, m.ends = 0, fill.Ends{}
		only.members[i] = m
	}
	return only
}

// coverage is what a scan found out about a window.
type coverage uint8

const (
	unknown coverage = iota
	allInvalid
	allValid
	mixed
)

func coverageOf(valid, pixels int) coverage {
	switch valid {
	case 0:
		return allInvalid
	case pixels:
		return allValid
	}
	return mixed
}
