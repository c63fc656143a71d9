package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pcraster/cluster/forest"
	"pcraster/cluster/svm"
	"pcraster/internal/choice"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// ModelKind is what is learnt from training pixels.
type ModelKind string

// The kinds. The zero value means Gaussian.
const (
	Gaussian ModelKind = "gaussian" // only the classes' means and covariances, for a [Rule] to use
	SVM      ModelKind = "svm"      // a linear support vector machine
	Forest   ModelKind = "forest"   // a random forest
)

// ModelKinds are the values of a ModelKind.
var ModelKinds = choice.List[ModelKind]{Gaussian, SVM, Forest}

// Model labels pixels in place of a [Rule]. Of SVM and Forest, it has the one that Kind names.
type Model struct {
	Kind ModelKind `json:"kind"`
	// IDs are the present ids of the classes that it was trained on. Classes that have been merged share one.
	IDs    []int          `json:"ids"`
	SVM    *svm.Machine   `json:"svm,omitempty"`
	Forest *forest.Forest `json:"forest,omitempty"`
}

// voter is what the kinds of models have in common.
type voter interface {
	Check(bands, classes int) error
	// Dissent gives the votes against each class.
	Dissent(classes int) pixel.Op
}

// voter returns nil if the model lacks the part of its kind.
func (m *Model) voter() voter {
	switch {
	case m.Kind == SVM && m.SVM != nil:
		return m.SVM
	case m.Kind == Forest && m.Forest != nil:
		return m.Forest
	}
	return nil
}

// MostClasses is the limit on the classes of that kind.
func (k ModelKind) MostClasses() int {
	if k == SVM {
		return svm.MaxClasses
	}
	return MaxClasses
}

// Train gives the signatures an SVM or a forest, from the pixels of each of their classes, which it may overwrite.
func (s *Signatures) Train(ctx context.Context, kind ModelKind, byClass [][][]float64, seed uint64, threads int) error {
	m := &Model{Kind: kind, IDs: lists.Map(s.Classes, func(c Class) int { return c.ID })}
	var err error
	if kind == SVM {
		m.SVM, err = svm.Train(ctx, byClass, threads)
	} else {
		m.Forest, err = forest.Train(ctx, byClass, seed, threads)
	}
	if err == nil {
		err = m.check(s)
	}
	if err == nil {
		s.Model = m
	}
	return err
}

func (m *Model) check(s *Signatures) error {
	switch {
	case m.Kind != SVM && m.Kind != Forest:
		return fmt.Errorf("its kind is %.20q, not svm or forest", m.Kind)
	case m.voter() == nil:
		return fmt.Errorf("it lacks the key %q", m.Kind)
	case len(m.IDs) > MaxClasses:
		return fmt.Errorf("it has %d classes, and the limit is %d", len(m.IDs), MaxClasses)
	case !s.RecordsBands():
		return errors.New("the file does not list the bands that it was trained on")
	}
	for _, id := range m.IDs {
		if s.index(id) < 0 {
			return fmt.Errorf("it gives the id %d, which no class has; change ids with 'signatures edit'", id)
		}
	}
	for _, c := range s.Classes {
		if !slices.Contains(m.IDs, c.ID) {
			return fmt.Errorf("it was not trained on %v", c)
		}
	}
	return m.voter().Check(s.Dimensions(), len(m.IDs))
}

// Memory estimates what the model takes while so many threads label pixels, in bytes. A nil model takes none.
func (m *Model) Memory(threads int) int64 {
	switch {
	case m == nil:
		return 0
	case m.Kind == Forest:
		return m.Forest.Memory(threads)
	}
	return 24 * int64(len(m.SVM.Weights)*len(m.SVM.Centre))
}

func (m *Model) String() string {
	if m.Kind == Forest {
		return fmt.Sprintf("a forest of %d trees with %d leaves", len(m.Forest.Trees), m.Forest.Leaves())
	}
	return "a linear SVM"
}

// classifier takes the votes against each class as its cost.
func (m *Model) classifier(s *Signatures) *Classifier {
	c := &Classifier{Classes: s.Classes, Costs: m.voter().Dissent(len(m.IDs))}
	c.ids = lists.Map(m.IDs, func(id int) float64 { return float64(id) })
	if m.Kind == Forest {
		// A class's share is that of the trees that do not dissent, summed over the classes merged into it.
		trees, trained := float64(len(m.Forest.Trees)), len(m.IDs)
		shares := transform.Affine{
			W: make([]float64, len(s.Classes)*trained), Bias: make([]float64, len(s.Classes)),
			Centre: slices.Repeat([]float64{trees}, trained),
		}
		for k, id := range m.IDs {
			shares.W[s.index(id)*trained+k] = -1 / trees
		}
		c.shares = shares
	}
	return c
}

// withIDs returns the model for classes whose ids have changed. It cannot do without a class.
func (m *Model) withIDs(newIDs map[int]int) (*Model, error) {
	changed := *m
	changed.IDs = nil
	for _, id := range m.IDs {
		if newIDs[id] == 0 {
			return nil, fmt.Errorf("class %d cannot be deleted from a trained %s; train it again without that class",
				id, m.Kind)
		}
		changed.IDs = append(changed.IDs, newIDs[id])
	}
	return &changed, nil
}
