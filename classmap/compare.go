package classmap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"pcraster/accuracy"
	"pcraster/cluster"
	"pcraster/internal/lists"
	"pcraster/note"
)

// Labels are the classes of a reference, or of a later map.
type Labels struct {
	Legend
	// ByID says that the user chose the ids. ByName says that they are made up, and only the names count.
	// With neither, as for a raster, names are tried first.
	ByID, ByName bool
}

// Comparison sets a map's classes against labels.
type Comparison struct {
	// Classes are the map's, and the labels that are none of those. Only the map's have a cover.
	Classes Legend
	// Pairs has a row for each class on the map, and a column for each class as a label.
	Pairs [][]Cover
	// Unknown are the labels that are no class of the map.
	Unknown []Class
	Notes   note.List
}

// Compare matches labels with a map's classes, by name or by id, and sums a tally's pairs under them.
func Compare(classes Legend, labels Labels, pairs map[Pair]Cover) (*Comparison, error) {
	c := &Comparison{Classes: slices.Clone(classes)}
	ids, err := c.match(labels)
	if err != nil {
		return nil, err
	}
	for _, label := range labels.Legend {
		if _, isKnown := ids[label.ID]; isKnown {
			continue
		}
		added := Class{ID: label.ID, Name: label.Name, Colour: label.Colour}
		if _, isTaken := c.Classes.Find(added.ID); isTaken || labels.ByName {
			added.ID = c.Classes[len(c.Classes)-1].ID + 1
		}
		ids[label.ID], c.Classes, c.Unknown = added.ID, c.Classes.With(added), append(c.Unknown, added)
	}
	c.Classes.Complete()
	for range c.Classes {
		c.Pairs = append(c.Pairs, make([]Cover, len(c.Classes)))
	}
	for _, pair := range sortedPairs(pairs) {
		if id, isLabel := ids[pair.Label]; isLabel {
			row, _ := c.Classes.Find(pair.Class)
			column, _ := c.Classes.Find(id)
			c.Pairs[row][column].Add(pairs[pair])
		}
	}
	return c, nil
}

func sortedPairs(pairs map[Pair]Cover) []Pair {
	return slices.SortedFunc(maps.Keys(pairs), func(a, b Pair) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Label, b.Label))
	})
}

// match returns the id on the map of each label that is a class there. Names decide where they can.
// Ids decide the rest, unless the names have shown that they are not the map's.
func (c *Comparison) match(labels Labels) (map[int]int, error) {
	ids, idsAgree := map[int]int{}, !labels.ByName
	for _, label := range labels.Legend {
		if labels.ByID || !label.IsNamed() && !labels.ByName {
			continue
		}
		namesakes := slices.DeleteFunc(slices.Clone(c.Classes), func(class Class) bool {
			return nameKey(class.Name) != nameKey(label.Name)
		})
		switch _, hasItsID := namesakes.Find(label.ID); {
		case hasItsID && !labels.ByName:
			ids[label.ID] = label.ID
		case len(namesakes) == 1:
			ids[label.ID], idsAgree = namesakes[0].ID, false
		case len(namesakes) > 1:
			return nil, fmt.Errorf("the name %q belongs to %s; merge them with 'classes edit' first",
				label.Name, Listed(namesakes))
		}
	}
	if !idsAgree && !labels.ByName {
		c.Notes.Add("matched", "classes are matched by name, since their ids differ")
	}
	for _, label := range labels.Legend {
		i, isOnMap := c.Classes.Find(label.ID)
		if _, isMatched := ids[label.ID]; isMatched || !isOnMap || !idsAgree {
			continue
		}
		ids[label.ID] = label.ID
		if class := c.Classes[i]; class.IsNamed() && label.IsNamed() && nameKey(class.Name) != nameKey(label.Name) {
			c.Notes.Warn("matched", "%v is matched by its id with the label %q", class, label.Name)
		}
	}
	return ids, nil
}

// Counts returns the pixels of each pair.
func (c *Comparison) Counts() accuracy.Matrix {
	m := accuracy.NewMatrix(len(c.Classes))
	for i, row := range c.Pairs {
		for j, cover := range row {
			m[i][j] = cover.Pixels
		}
	}
	return m
}

// AsClass is the cover of the pairs that have the class at that index on the map.
func (c *Comparison) AsClass(class int) (sum Cover) {
	for _, pair := range c.Pairs[class] {
		sum.Add(pair)
	}
	return sum
}

// AsLabel is the cover of the pairs that have the class at that index as their label.
func (c *Comparison) AsLabel(class int) (sum Cover) {
	for _, row := range c.Pairs {
		sum.Add(row[class])
	}
	return sum
}

// Estimate weights the pairs by the map's areas: in square metres or, if those are unknown, in pixels.
func (c *Comparison) Estimate() accuracy.Estimate {
	return c.Counts().Estimate(lists.Map(c.Classes, Class.Amount))
}

// minorityShare is the share of a class's reference pixels below which its label is doubtful.
const minorityShare = 0.6

// LabelBy returns the edit that gives each class the label of most of its reference pixels; of equals, the first.
// A class without any stays apart, under a new id if a label has its own.
func (l Legend) LabelBy(labels Legend, pairs map[Pair]Cover) (e cluster.Edit, notes note.List) {
	e = cluster.Edit{NewIDs: map[int]int{}, Names: map[int]string{}, Colours: map[int]cluster.Colour{}}
	nextID, isUsed := max(l[len(l)-1].ID, labels[len(labels)-1].ID)+1, map[int]bool{}
	var unlabelled, mixed []Class
	for _, class := range l {
		var best Class
		var most, all int64
		for _, label := range labels {
			n := pairs[Pair{class.ID, label.ID}].Pixels
			if all += n; n > most {
				best, most = label, n
			}
		}
		if all == 0 {
			if _, isTaken := labels.Find(class.ID); isTaken {
				e.NewIDs[class.ID], class.Name = nextID, fmt.Sprint("now ", nextID)
				nextID++
			}
			unlabelled = append(unlabelled, class)
			continue
		}
		if float64(most) < minorityShare*float64(all) {
			mixed = append(mixed, class)
		}
		isUsed[best.ID] = true
		e.NewIDs[class.ID], e.Names[class.ID] = best.ID, cmp.Or(best.Name, cluster.DefaultName(best.ID))
		if best.Colour != (cluster.Colour{}) {
			e.Colours[class.ID] = best.Colour
		}
	}
	if unlabelled != nil {
		notes.Warn("unlabelled", "left as classes of their own, for want of any reference pixel: %s", Listed(unlabelled))
	}
	if mixed != nil {
		notes.Warn("mixed-classes", "under %.0f%% of the reference pixels agree in %s; more clusters may part them",
			100*minorityShare, Listed(mixed))
	}
	if unused := slices.DeleteFunc(slices.Clone(labels), func(c Class) bool { return isUsed[c.ID] }); len(unused) > 0 {
		notes.Warn("unused-labels", "not on the new map, as they lead in no class: the reference's %s", Listed(unused))
	}
	return e, notes
}

// DropEmpty removes the classes that have no pixel and are in no pair.
func (c *Comparison) DropEmpty() {
	for i := len(c.Classes) - 1; i >= 0; i-- {
		if c.Classes[i].Pixels > 0 || c.AsLabel(i).Pixels > 0 {
			continue
		}
		c.Classes, c.Pairs = slices.Delete(c.Classes, i, i+1), slices.Delete(c.Pairs, i, i+1)
		for k, row := range c.Pairs {
			c.Pairs[k] = slices.Delete(row, i, i+1)
		}
	}
}
