package cluster

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/lists"
	"pcraster/internal/textfile"
)

// Priors hold the prior probability of each class, in the signatures' order. nil means equal ones.
type Priors []float64

// SamplePriors returns priors in proportion to the classes' counts.
func (s *Signatures) SamplePriors() Priors {
	total := float64(pool(s.Classes...).Count)
	return lists.Map(s.Classes, func(c Class) float64 { return float64(c.Count) / total })
}

// PriorList is a priors file: lines of a class's id and its probability.
type PriorList struct {
	rows     []prior
	headings headings
}

// Headings returns the lines that were not read as rows. The list may be nil.
func (list *PriorList) Headings() []textfile.Line {
	if list == nil {
		return nil
	}
	return list.headings
}

type prior struct {
	pair
	probability float64
}

// priorSlack lets thirds written as 0.3334 add up to 1.
const priorSlack = 1e-3

// ReadPriors reads a priors file, and checks all that does not depend on the classes.
func ReadPriors(r io.Reader) (*PriorList, error) {
	pairs, skipped, err := readPairs(r, "3 0.25")
	if err != nil {
		return nil, err
	}
	list, sum := &PriorList{headings: skipped}, 0.0
	for _, p := range pairs {
		number, isPercent := strings.CutSuffix(p.value, "%")
		probability, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
		if isPercent {
			probability /= 100
		}
		if err != nil || probability < 0 || probability > 1 {
			return nil, p.Errorf("the prior of class %d is %s, and must be from 0 to 1", p.id, p.value)
		}
		if sum += probability; sum > 1+priorSlack {
			return nil, p.Errorf("with class %d the priors add up to %.6g, which is over 1", p.id, sum)
		}
		list.rows = append(list.rows, prior{p, probability})
	}
	return list, nil
}

// For returns the priors of the signatures' classes. Those not listed share what is left.
func (list *PriorList) For(s *Signatures) (Priors, error) {
	if err := list.headings.check(s); err != nil {
		return nil, err
	}
	const unlisted = -1
	priors, left := slices.Repeat(Priors{unlisted}, len(s.Classes)), 1.0
	for _, p := range list.rows {
		i := s.index(p.id)
		if i < 0 {
			return nil, p.Errorf("there is no class %d", p.id)
		}
		priors[i], left = p.probability, left-p.probability
	}
	if left < 1e-9 {
		left = 0
	}
	for i := range priors {
		if priors[i] == unlisted {
			priors[i] = left / float64(len(priors)-len(list.rows))
		}
	}
	if slices.Max(priors) == 0 {
		return nil, list.rows[len(list.rows)-1].Errorf("every class has a prior of 0")
	}
	return priors, nil
}
