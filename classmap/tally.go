package classmap

import (
	"fmt"
	"image"
	"math"

	"pcraster/cluster"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Tally is a [pixel.Sink] that finds a map's classes and their cover, also by the labels in an extra plane.
type Tally struct {
	Classes map[int]Cover
	// Pairs has the pixels that have both a class and a label, and Unmapped those with a label alone.
	Pairs    map[Pair]Cover
	Unmapped map[int]Cover

	area func(row int) float64
}

// Pair is a class on the map and a label in the extra plane.
type Pair struct{ Class, Label int }

// ValueError says why a raster's values are no classes.
type ValueError struct {
	InLabels bool // and not on the map
	Reason   string
}

func (e ValueError) Error() string { return e.Reason }

// NewTally returns an empty tally. The area of a pixel in each row may be nil.
func NewTally(area func(row int) float64) *Tally {
	return &Tally{Classes: map[int]Cover{}, Pairs: map[Pair]Cover{}, Unmapped: map[int]Cover{}, area: area}
}

// PartBytes implements [pixel.Sink].
func (t *Tally) PartBytes(int, int) int { return 2 * 3 * commonIDs }

// NewPart implements [pixel.Sink].
func (t *Tally) NewPart() pixel.Part {
	return &tallyPart{Tally: t, window: map[cell]Cover{}}
}

// register numbers ids from 1 as they are met.
type register struct {
	numbering
	ids    []int
	reason string // why some value is no id
	lookup
}

// numberAll returns the number of each of a plane's first n values, or 0 for NaN. It is good until the next call.
func (r *register) numberAll(plane []float64, n int) []uint16 {
	numbers, left := r.lookUp(&r.numbering, plane)
	for i := range left.All() {
		numbers[i] = 0
		if i < n && !math.IsNaN(plane[i]) {
			numbers[i] = r.number(plane[i])
		}
	}
	return numbers
}

// number returns 0 for a value that cannot be an id.
func (r *register) number(value float64) uint16 {
	id := int(value)
	if number := r.of(id); number != 0 && float64(id) == value {
		return number
	}
	switch {
	case r.reason != "":
	case value != math.Trunc(value) || math.Abs(value) > math.MaxUint32:
		r.reason = fmt.Sprintf("it has the value %.7g, and classes are whole numbers of at most 32 bits", value)
	case len(r.ids) == cluster.MaxClasses:
		r.reason = tooMany
	default:
		r.ids = append(r.ids, id)
		r.set(id, uint16(len(r.ids)))
		return uint16(len(r.ids))
	}
	return 0
}

var tooMany = fmt.Sprintf("it has more than %d different values, the limit of classes", cluster.MaxClasses)

// cell is a class and a label by their numbers. 0 is none.
type cell struct{ class, label uint16 }

type tallyPart struct {
	*Tally
	classes, labels register
	lanes           [cluster.MaxClasses + 1][4]int32
	// pending counts, by class and label, the pixels that each cover pendingArea. Touched are its cells above 0.
	pending     [cluster.MaxClasses + 1][]int32
	pendingArea float64
	touched     []cell
	// window has the cells in met, whose order does not depend on the part's earlier windows. So no sum of areas does.
	window map[cell]Cover
	met    []cell
}

func (p *tallyPart) Add(c *pixel.Chunk) {
	if c.Count == 0 && len(c.Extra) == 0 {
		return
	}
	classes, labels := p.classes.numberAll(c.Blank(0, math.NaN()), c.Len), []uint16(nil)
	if len(c.Extra) > 0 && p.hasValues(c.Extra[0][:c.Padded()]) {
		labels = p.labels.numberAll(c.Extra[0][:c.Padded()], c.Len)
	}
	for row := range c.Rows() {
		if p.area != nil && p.area(row.At.Y) != p.pendingArea {
			p.flush()
			p.pendingArea = p.area(row.At.Y)
		}
		if labels == nil {
			p.addClasses(classes[row.Start:][:row.Len])
		} else {
			p.addPairs(classes[row.Start:][:row.Len], labels[row.Start:][:row.Len])
		}
	}
}

// hasValues reports whether a plane has more than NaN. That of a survey's points seldom does.
func (p *tallyPart) hasValues(plane []float64) bool {
	known := pixel.Mask(p.labels.test[:kernel.Words(len(plane))])
	kernel.Within(known, plane, math.Inf(-1), math.Inf(1))
	return !known.IsEmpty()
}

// addClasses gives each class four counters, which the processor can raise at once where neighbours are alike.
func (p *tallyPart) addClasses(classes []uint16) {
	lanes := p.lanes[:len(p.classes.ids)+1]
	for i, class := range classes {
		lanes[class][i&3]++
	}
	for class, counts := range lanes {
		p.add(cell{class: uint16(class)}, counts[0]+counts[1]+counts[2]+counts[3])
	}
	clear(lanes)
}

func (p *tallyPart) addPairs(classes, labels []uint16) {
	for i, class := range classes {
		counts, label := p.pending[class], labels[i]
		if int(label) < len(counts) && counts[label] > 0 {
			counts[label]++
		} else {
			p.add(cell{class, label}, 1)
		}
	}
}

func (p *tallyPart) add(at cell, pixels int32) {
	for int(at.label) >= len(p.pending[at.class]) {
		p.pending[at.class] = append(p.pending[at.class], 0)
	}
	count := &p.pending[at.class][at.label]
	if *count == 0 && pixels > 0 {
		p.touched = append(p.touched, at)
	}
	*count += pixels
}

func (p *tallyPart) flush() {
	for _, at := range p.touched {
		count := &p.pending[at.class][at.label]
		if p.window[at].Pixels == 0 {
			p.met = append(p.met, at)
		}
		addTo(p.window, at, Cover{int64(*count), float64(*count) * p.pendingArea})
		*count = 0
	}
	p.touched = p.touched[:0]
}

func addTo[Key comparable](covers map[Key]Cover, key Key, more Cover) {
	more.Add(covers[key])
	covers[key] = more
}

func (p *tallyPart) Commit(image.Rectangle) error {
	p.flush()
	for _, at := range p.met {
		cover := p.window[at]
		if at.class > 0 {
			addTo(p.Classes, p.classes.ids[at.class-1], cover)
		}
		if at.class > 0 && at.label > 0 {
			addTo(p.Pairs, Pair{p.classes.ids[at.class-1], p.labels.ids[at.label-1]}, cover)
		} else if at.label > 0 {
			addTo(p.Unmapped, p.labels.ids[at.label-1], cover)
		}
	}
	clear(p.window)
	p.met = p.met[:0]
	switch {
	case p.classes.reason != "":
		return ValueError{Reason: p.classes.reason}
	case p.labels.reason != "":
		return ValueError{InLabels: true, Reason: p.labels.reason}
	case len(p.Classes) > cluster.MaxClasses:
		return ValueError{Reason: tooMany}
	}
	return nil
}
