package raster

import (
	"pcraster/raster/internal/fill"
	"pcraster/raster/pixel"
)

// tally counts what a scan sees. It is the evidence for the rules.
type tally struct {
	pixel.Census
	members []memberTally
	hidden  []int64      // by filter
	passed  int64        // the pixels that reached the sinks as valid
	black   []fill.Black // by scene
}

type memberTally struct {
	valid int64
	ends  fill.Ends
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
