package cluster

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/textfile"
)

// Deleted is the new id of a class that is to go, as in ArcGIS's remap files.
const Deleted = -9999

// Edit is a change to signatures. Every id that it looks up is one from before the change.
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
	if to != Deleted && (to < 1 || to > MaxID) {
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

// Apply returns the changed signatures.
func (e *Edit) Apply(s *Signatures) (*Signatures, error) {
	if err := e.headings.check(s); err != nil {
		return nil, fmt.Errorf("in the remap file, %w", err)
	}
	named, coloured := slices.Sorted(maps.Keys(e.Names)), slices.Sorted(maps.Keys(e.Colours))
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(e.NewIDs)), named, coloured) {
		if line := e.lines[id]; s.index(id) < 0 && line > 0 {
			return nil, fmt.Errorf("line %d of the remap file: there is no class %d", line, id)
		} else if s.index(id) < 0 {
			return nil, fmt.Errorf("there is no class %d", id)
		}
	}
	groups := map[int][]Class{}
	for _, c := range s.Classes {
		to, moved := e.NewIDs[c.ID]
		if !moved {
			to = c.ID
		}
		if to == c.ID {
			groups[to] = slices.Insert(groups[to], 0, c)
		} else if to != Deleted {
			groups[to] = append(groups[to], c)
		}
	}
	if len(groups) == 0 {
		return nil, errors.New("no class would be left")
	}
	changed := *s
	changed.Classes = nil
	newIDs := map[int]int{}
	for i, id := range slices.Sorted(maps.Keys(groups)) {
		group := groups[id]
		merged := e.merge(group)
		if e.Renumber {
			id = i + 1
		}
		if merged.Name == defaultName(merged.ID) {
			merged.Name = defaultName(id)
		}
		merged.ID = id
		changed.Classes = append(changed.Classes, merged)
		for _, c := range group {
			newIDs[c.ID] = id
		}
	}
	if s.Model != nil {
		var err error
		if changed.Model, err = s.Model.withIDs(newIDs); err != nil {
			return nil, err
		}
	}
	return &changed, nil
}

// merge pools a group under the identity of its first class. A name or colour given to any of them applies.
func (e *Edit) merge(group []Class) Class {
	merged := group[0]
	if len(group) > 1 {
		merged = joined(group...)
	}
	for _, c := range slices.Backward(group) {
		if name, given := e.Names[c.ID]; given {
			merged.Name = name
		}
		if colour, given := e.Colours[c.ID]; given {
			merged.Colour = colour
		}
	}
	return merged
}
