// Package classmap works on finished class rasters: their legends, their areas, and the filters that clean them.
//
// Its filters and its survey take pixels as places in a [Legend], counted from 1, whatever their ids are.
package classmap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"pcraster/cluster"
	"pcraster/internal/lists"
)

// Cover is how much of a map something takes.
type Cover struct {
	Pixels int64
	Area   float64 // in square metres, or 0 if unknown
}

// Add adds other's pixels and area.
func (c *Cover) Add(other Cover) {
	c.Pixels += other.Pixels
	c.Area += other.Area
}

// Amount is the area or, where that is unknown, the pixels.
func (c Cover) Amount() float64 { return cmp.Or(c.Area, float64(c.Pixels)) }

// Class is a row of a map's legend.
type Class struct {
	ID     int
	Name   string
	Colour cluster.Colour
	Cover
}

// IsNamed reports whether the class has a name that says more than its id.
func (c Class) IsNamed() bool { return c.Name != "" && !cluster.IsDefaultName(c.Name) }

func (c Class) String() string {
	if !c.IsNamed() {
		return fmt.Sprint("class ", c.ID)
	}
	return fmt.Sprintf("class %d (%s)", c.ID, c.Name)
}

// Legend is the classes of a map. Their ids ascend.
type Legend []Class

// Find returns the index of the class with that id.
func (l Legend) Find(id int) (index int, found bool) {
	return slices.BinarySearchFunc(l, id, func(c Class, id int) int { return cmp.Compare(c.ID, id) })
}

// With returns the legend with a class in it, unless it has one of that id.
func (l Legend) With(c Class) Legend {
	i, found := l.Find(c.ID)
	if found {
		return l
	}
	return slices.Insert(slices.Clip(l), i, c)
}

// Total is the cover of all classes.
func (l Legend) Total() (sum Cover) {
	for _, c := range l {
		sum.Add(c.Cover)
	}
	return sum
}

// Identities returns the classes as signatures without any statistics.
func (l Legend) Identities() []cluster.Class {
	return lists.Map(l, func(c Class) cluster.Class { return cluster.Class{ID: c.ID, Name: c.Name, Colour: c.Colour} })
}

// Complete gives a name and a colour to the classes that lack them.
func (l Legend) Complete() {
	classes := l.Identities()
	cluster.Complete(classes)
	for i, c := range classes {
		l[i].Name, l[i].Colour = c.Name, c.Colour
	}
}

// Edited returns the legend that an edit makes, and for each old class its place in that, or 0 if it is deleted.
func (l Legend) Edited(e cluster.Edit) (edited Legend, places []int, err error) {
	groups, err := e.Regroup(l.Identities())
	places = make([]int, len(l))
	for i, g := range groups {
		edited = append(edited, Class{ID: g.ID, Name: g.Name, Colour: g.Colour})
		for _, member := range g.Members {
			places[member] = i + 1
			edited[i].Add(l[member].Cover)
		}
	}
	return edited, places, err
}

// nameKey is the same for names that differ only in case, spacing, a last full stop, or how letters are encoded.
func nameKey(name string) string {
	name = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(name)), "_", " ")
	return strings.TrimSuffix(strings.Join(strings.Fields(name), " "), ".")
}

// Listed names a few classes, for a message.
func Listed(classes []Class) string {
	return strings.Join(lists.Few(lists.Map(classes, Class.String), 8), ", ")
}
