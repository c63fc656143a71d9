package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/cluster/palette"
	"pcraster/internal/textfile"
)

// Deleted is the new id of a class that is to go, as in ArcGIS's remap files.
const Deleted = -9999

// Edit is a change to signatures, or to a map's classes. Every id that it looks up is one from before the change.
type Edit struct {
	Names   map[int]string
	Colours map[int]Colour
	// NewIDs moves classes. Those that end up with one id are merged, under the
	// name and colour of the one that had it, else of the first.
	NewIDs map[int]int
	// Renumber makes the ids run from 1 afterwards, in their order.
	Renumber bool

	lines    map[int]int // on which a remap file gave a class its new id
	headings headings    // of that file
}

// Headings returns the lines of the remap file that were not read as rows.
func (e *Edit) Headings() []textfile.Line { return e.headings }

// Move gives a class a new id, or Deleted. It refuses a second, different one.
func (e *Edit) Move(id, to int) error {
	if earlier, moved := e.NewIDs[id]; moved && earlier != to {
		return fmt.Errorf("class %d is merged, deleted or remapped twice", id)
	}
	// A map from elsewhere may have a class 0, which stays, and can take in those that are merged into it.
	zerosID, isListed := e.NewIDs[0]
	mayBeZero := to == 0 && (id == 0 || isListed && zerosID == 0)
	if to != Deleted && !mayBeZero && (to < 1 || to > MaxID) {
		return fmt.Errorf("%d is not an id from 1 to %d, nor %d to delete", to, MaxID, Deleted)
	}
	if e.NewIDs == nil {
		e.NewIDs = map[int]int{}
	}
	e.NewIDs[id] = to
	return nil
}

var newFirst = regexp.MustCompile(`(?i)^["']?(new|to)([ _]?(id|class|value|code))?["']?[\s:;,]+["']?(old|from)`)

func isNewFirst(heading textfile.Line) bool { return newFirst.MatchString(heading.Text) }

// WithRemap returns e with the moves of a remap file added, whose lines are "old : new".
func (e Edit) WithRemap(r io.Reader) (Edit, error) {
	pairs, skipped, err := readPairs(r, "3 : 5")
	if i := slices.IndexFunc(skipped, isNewFirst); i >= 0 {
		return e, skipped[i].Errorf("%.60q puts the new id first; the columns must be old, then new", skipped[i].Text)
	}
	e.headings = skipped
	e.NewIDs, e.lines = maps.Clone(e.NewIDs), map[int]int{}
	for _, p := range pairs {
		whole, decimals, _ := strings.Cut(p.value, ".")
		to, err := strconv.Atoi(whole)
		if err != nil || strings.Trim(decimals, "0") != "" {
			return e, p.Errorf("%s is not a class's id", p.value)
		}
		if err = e.Move(p.id, to); err != nil {
			return e, p.Errorf("%w", err)
		}
		e.lines[p.id] = p.Number
	}
	return e, err
}

// Over returns e on top of an earlier edit of the same classes. A class that e merges into another follows that
// one's earlier move, and a name or colour of e's holds for all that its class ends up with.
func (e Edit) Over(earlier Edit, classes []Class) Edit {
	moves := map[int]int{}
	maps.Copy(moves, earlier.NewIDs)
	for id, to := range e.NewIDs {
		if stays, isMoved := e.NewIDs[to]; isMoved && stays == to {
			to = earlier.target(to)
		}
		moves[id] = to
	}
	e.NewIDs = moves
	e.Names, e.Colours = overlaid(e, classes, e.Names, earlier.Names), overlaid(e, classes, e.Colours, earlier.Colours)
	return e
}

func overlaid[T comparable](e Edit, classes []Class, later, earlier map[int]T) map[int]T {
	all, isSettled := map[int]T{}, map[int]bool{}
	for id, value := range later {
		all[id], isSettled[e.target(id)] = value, true
	}
	for _, c := range classes {
		if value, isGiven := earlier[c.ID]; isGiven && !isSettled[e.target(c.ID)] {
			all[c.ID] = value
		}
	}
	return all
}

// target is the id that a class is moved to, or else its own.
func (e *Edit) target(id int) int {
	if to, isMoved := e.NewIDs[id]; isMoved {
		return to
	}
	return id
}

// Group is a class after an edit, without statistics, and the indexes of the classes that it is made of.
type Group struct {
	Class
	Members []int
}

// Regroup returns what the edit makes of the identities of some classes, in the order of the new ids.
// A class whose new name tells of another kind of cover takes the usual colour of that, unless it is given one.
func (e *Edit) Regroup(classes []Class) ([]Group, error) {
	if err := e.check(&Signatures{Classes: classes}); err != nil {
		return nil, err
	}
	members := map[int][]int{}
	for i, c := range classes {
		if to := e.target(c.ID); to == c.ID {
			members[to] = slices.Insert(members[to], 0, i)
		} else if to != Deleted {
			members[to] = append(members[to], i)
		}
	}
	if len(members) == 0 {
		return nil, errors.New("no class would be left")
	}
	var identities []Class
	ids := slices.Sorted(maps.Keys(members))
	for i, id := range ids {
		c := e.identity(classes, members[id])
		isUnnamed := c.Name == DefaultName(c.ID) || c.Name == DefaultName(id)
		if e.Renumber {
			id = i + 1
		}
		if isUnnamed {
			c.Name = DefaultName(id)
		}
		c.ID = id
		identities = append(identities, c)
	}
	Complete(identities)
	groups := make([]Group, len(ids))
	for i, id := range ids {
		groups[i] = Group{identities[i], members[id]}
	}
	return groups, nil
}

func (e *Edit) check(s *Signatures) error {
	if err := e.headings.check(s); err != nil {
		return fmt.Errorf("in the remap file, %w", err)
	}
	named, coloured := slices.Sorted(maps.Keys(e.Names)), slices.Sorted(maps.Keys(e.Colours))
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(e.NewIDs)), named, coloured) {
		if line := e.lines[id]; s.index(id) < 0 && line > 0 {
			return fmt.Errorf("line %d of the remap file: there is no class %d", line, id)
		} else if s.index(id) < 0 {
			return fmt.Errorf("there is no class %d", id)
		}
	}
	return nil
}

// identity is that of a group's first class. A name or colour given to any of them applies.
func (e *Edit) identity(classes []Class, members []int) Class {
	first := classes[members[0]]
	c := Class{ID: first.ID, Name: first.Name}
	for _, i := range slices.Backward(members) {
		c.Name = cmp.Or(e.Names[classes[i].ID], c.Name)
		c.Colour = cmp.Or(e.Colours[classes[i].ID], c.Colour)
	}
	before, _ := palette.Usual(first.Name)
	if after, isUsual := palette.Usual(c.Name); !isUsual || after == before {
		c.Colour = cmp.Or(c.Colour, first.Colour)
	}
	return c
}

// Apply returns the changed signatures. A merged class has the pixels of all its members.
func (e *Edit) Apply(s *Signatures) (*Signatures, error) {
	groups, err := e.Regroup(s.Classes)
	if err != nil {
		return nil, err
	}
	changed := *s
	changed.Classes = nil
	newIDs := map[int]int{}
	for _, g := range groups {
		var members []Class
		for _, i := range g.Members {
			members, newIDs[s.Classes[i].ID] = append(members, s.Classes[i]), g.ID
		}
		merged := members[0]
		if len(members) > 1 {
			merged = joined(members...)
		}
		merged.ID, merged.Name, merged.Colour = g.ID, g.Name, g.Colour
		changed.Classes = append(changed.Classes, merged)
	}
	if s.Model != nil {
		if changed.Model, err = s.Model.withIDs(newIDs); err != nil {
			return nil, err
		}
	}
	return &changed, nil
}
