// Package cluster keeps classes as signatures, and makes the operations that label pixels with them.
// Package iso, below it, finds classes.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"pcraster/bands"
	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Limits on classes.
const (
	MaxClasses = 1024
	MaxID      = math.MaxUint16
)

// Signatures describe classes by their means and covariances: the signature file.
type Signatures struct {
	FormatVersion int `json:"format_version"`
	// Bands are the bands that the classes were measured in, out of StackSize. A
	// .gsg file does not say, and then Bands is nil.
	Bands     []bands.Band `json:"bands,omitempty"`
	StackSize int          `json:"stack_size,omitempty"`
	Raw       bool         `json:"raw,omitempty"` // declared scales and offsets were ignored
	// Gaps fills the bands that a pixel lacks, if they were filled when the classes were measured.
	Gaps *gaps.Model `json:"gaps,omitempty"`
	// Rotation takes the place of those four where the classes were measured in components.
	Rotation *Rotation   `json:"rotation,omitempty"`
	Notes    []note.Note `json:"notes,omitempty"`
	Classes  []Class     `json:"classes"`
	// Model, if there is one, labels pixels. The means and covariances then only describe the classes.
	Model *Model `json:"model,omitempty"`
}

// Class is one class's signature.
type Class struct {
	ID         int         `json:"id"` // its value in a class raster, from 1
	Name       string      `json:"name"`
	Colour     Colour      `json:"colour"`
	Count      int64       `json:"count"` // of the pixels that it was measured on
	Mean       []float64   `json:"mean"`
	Covariance [][]float64 `json:"covariance"` // divided by Count-1
}

// Rotation is the way between a scene's bands and the components that classes were measured in.
type Rotation struct {
	*transform.Basis
	Components []transform.Component `json:"components"`
}

// NewClass returns a class with the default name and colour of its ID.
func NewClass(id int, m *stats.Moments) Class {
	return Class{id, DefaultName(id), defaultColour(id), m.Count, m.Mean, m.Covariance()}
}

// DefaultName is the name of a class that has no other.
func DefaultName(id int) string { return fmt.Sprint("Class ", id) }

// IsDefaultName reports whether a name is the default one of some id.
func IsDefaultName(name string) bool {
	id, _ := strconv.Atoi(strings.TrimPrefix(name, "Class "))
	return name == DefaultName(id)
}

func (c Class) String() string {
	if c.Name == DefaultName(c.ID) {
		return fmt.Sprint("class ", c.ID)
	}
	return fmt.Sprintf("class %d (%s)", c.ID, c.Name)
}

// pool returns the moments of all the classes' pixels together.
func pool(classes ...Class) *stats.Moments {
	all := classes[0].moments()
	for _, c := range classes[1:] {
		all.Merge(c.moments())
	}
	return all
}

func (c Class) moments() *stats.Moments {
	return stats.FromCovariance(c.Count, c.Mean, c.Mean, c.Mean, c.Covariance)
}

// joined returns the first class with the pixels of all.
func joined(classes ...Class) Class {
	c, all := classes[0], pool(classes...)
	c.Count, c.Mean, c.Covariance = all.Count, all.Mean, all.Covariance()
	return c
}

// Dimensions is the number of values in a mean.
func (s *Signatures) Dimensions() int { return len(s.Classes[0].Mean) }

// RecordsBands reports whether the signatures say what they were measured in, as a .gsg file does not.
func (s *Signatures) RecordsBands() bool { return s.Bands != nil || s.Rotation != nil }

// HighestID is the ID of the last class: they ascend.
func (s *Signatures) HighestID() int { return s.Classes[len(s.Classes)-1].ID }

// LayerNames names the dimensions.
func (s *Signatures) LayerNames() []string {
	names := make([]string, s.Dimensions())
	for i := range names {
		switch {
		case s.Rotation != nil:
			names[i] = s.Rotation.Method.Name(s.Rotation.Components[i].Number)
		case s.Bands != nil:
			names[i] = s.Bands[i].Label()
		default:
			names[i] = bands.DefaultName(i + 1)
		}
	}
	return names
}

// toBands maps a point to the original bands' units. Components that were not kept stay at their mean.
func (s *Signatures) toBands() transform.Affine {
	if s.Rotation == nil {
		return transform.Identity(s.Dimensions())
	}
	return s.Rotation.Inverse(s.Rotation.Components)
}

// BandMeans returns the original bands and each class's mean in them.
func (s *Signatures) BandMeans() (list []bands.Band, means [][]float64) {
	list = s.Bands
	switch {
	case s.Rotation != nil:
		list = s.Rotation.Used()
	case list == nil:
		for i, name := range s.LayerNames() {
			list = append(list, bands.Band{Name: name, Number: i + 1, Type: pixel.Float64, Scale: 1})
		}
	}
	toBands := s.toBands()
	means = lists.Map(s.Classes, func(c Class) []float64 { return toBands.At(c.Mean) })
	return list, means
}

func (s *Signatures) index(id int) int {
	return slices.IndexFunc(s.Classes, func(c Class) bool { return c.ID == id })
}

// classError is a fault in the class of that index.
type classError struct {
	index int
	error
}

// Check finds what would make signatures from outside give a wrong result or a panic.
func (s *Signatures) Check() error {
	if len(s.Classes) == 0 || len(s.Classes) > MaxClasses {
		return fmt.Errorf("it has %d classes, not 1 to %d", len(s.Classes), MaxClasses)
	}
	n := s.Dimensions()
	for i, c := range s.Classes {
		err := c.check(n)
		if err == nil && s.index(c.ID) != i {
			err = errors.New("its id is used twice")
		}
		if err != nil {
			return classError{i, fmt.Errorf("%v: %w", c, err)}
		}
	}
	if s.Bands != nil && len(s.Bands) != n {
		return fmt.Errorf("it lists %d bands, and its means have %d values", len(s.Bands), n)
	}
	if err := s.Gaps.Check(n); err != nil {
		return err
	}
	if s.Model != nil {
		if err := s.Model.check(s); err != nil {
			return fmt.Errorf("its model is damaged: %w", err)
		}
	}
	if r := s.Rotation; r != nil {
		if r.Basis == nil || len(r.Components) != n {
			return fmt.Errorf("its rotation does not have the %d components of its means", n)
		}
		err := r.Check()
		for _, c := range r.Components {
			err = cmp.Or(err, r.Accept(transform.Mark{Basis: r.ID, Component: c}))
		}
		if err != nil {
			return fmt.Errorf("its rotation is damaged: %w", err)
		}
	}
	return nil
}

// maxMagnitude keeps squares and their sums finite.
const maxMagnitude = 1e100

func (c Class) check(n int) error {
	isOtherLength := func(row []float64) bool { return len(row) != n }
	isHuge := func(v float64) bool { return !(math.Abs(v) < maxMagnitude) }
	switch {
	case c.ID < 1 || c.ID > MaxID:
		return fmt.Errorf("its id must be from 1 to %d", MaxID)
	case c.Count < 1 || c.Count > 1<<50:
		return fmt.Errorf("its count is %d, not from 1 to the limit of 2^50", c.Count)
	case n == 0 || len(c.Mean) != n || len(c.Covariance) != n || slices.ContainsFunc(c.Covariance, isOtherLength):
		return fmt.Errorf("its mean and covariance are not for %d bands", max(n, 1))
	case slices.ContainsFunc(slices.Concat(append(slices.Clip(c.Covariance), c.Mean)...), isHuge):
		return errors.New("it has a value that is not finite, or beyond 1e100")
	}
	// Text files round, so a singular matrix may come back a little indefinite.
	const slack = 1e-3
	padded := mat.NewSymDense(n, nil)
	for i, row := range c.Covariance {
		for j, v := range row[:i+1] {
			if math.Abs(v-c.Covariance[j][i]) > slack*math.Sqrt(math.Abs(row[i]*c.Covariance[j][j])) {
				return fmt.Errorf("its covariance differs between row %d, column %d and its mirror image", i+1, j+1)
			}
			padded.SetSym(i, j, v)
		}
		padded.SetSym(i, i, row[i]*(1+slack*float64(n))+1e-200)
	}
	if _, ok := linalg.NewCholesky(padded); !ok {
		return errors.New("its covariance is impossible: it gives a negative variance in some direction")
	}
	return nil
}
