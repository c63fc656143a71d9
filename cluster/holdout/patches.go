package holdout

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"pcraster/raster/pixel"
)

// MaxRuns bounds a class raster's runs: the stretches of one class along a row.
const MaxRuns = 1_000_000

// PatchesMemory is the most that the survey of a raster takes, in bytes.
const PatchesMemory = 64 * MaxRuns

// NewPatches returns the survey of a class raster. A patch is pixels of one class that touch, at sides or corners,
// whether or not the scene is valid there. So the scan must pass it every window.
func NewPatches() Survey { return &patches{} }

type patches struct{ runs []run }

type run struct {
	y, from, to int32
	class       float32
	// patch leads, through earlier runs, to the index of the patch's first.
	patch    int32
	hasValid bool
}

func inScanOrder(a, b run) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.from, b.from)) }

// appendRun joins r to the last run if it goes on from there.
func appendRun(runs []run, r run) []run {
	if n := len(runs) - 1; n >= 0 && runs[n].y == r.y && runs[n].to == r.from && runs[n].class == r.class {
		runs[n].to, runs[n].hasValid = r.to, runs[n].hasValid || r.hasValid
		return runs
	}
	return append(runs, r)
}

// tidy sorts the runs, and joins those that windows have cut.
func (p *patches) tidy() {
	slices.SortFunc(p.runs, inScanOrder)
	joined := p.runs[:0]
	for _, r := range p.runs {
		joined = appendRun(joined, r)
	}
	p.runs = joined
}

func (p *patches) units() map[int]float64 {
	p.tidy()
	above := 0 // the first run that can still touch
	for i := range p.runs {
		r := &p.runs[i]
		r.patch = int32(i)
		for p.runs[above].y < r.y-1 || p.runs[above].y == r.y-1 && p.runs[above].to < r.from {
			above++
		}
		for j := above; p.runs[j].y == r.y-1 && p.runs[j].from <= r.to; j++ {
			if p.runs[j].class == r.class {
				a, b := p.first(int32(i)), p.first(int32(j))
				p.runs[max(a, b)].patch = min(a, b)
			}
		}
	}
	classOf := map[int]float64{}
	for i := range p.runs {
		r := &p.runs[i]
		if r.patch = p.first(r.patch); r.hasValid {
			classOf[int(r.patch)] = float64(r.class)
		}
	}
	return classOf
}

// first returns the first run of a run's patch so far, and shortens the way there.
func (p *patches) first(i int32) int32 {
	for p.runs[i].patch != i {
		p.runs[i].patch = p.runs[p.runs[i].patch].patch
		i = p.runs[i].patch
	}
	return i
}

func (p *patches) unitsOf(dst []int, _ *pixel.Chunk, row pixel.Row) {
	x, y := row.At.X, int32(row.At.Y)
	i, _ := slices.BinarySearchFunc(p.runs, run{y: y, from: int32(x)}, inScanOrder)
	for i = max(0, i-1); i < len(p.runs) && p.runs[i].y <= y; i++ {
		r := p.runs[i]
		if r.y < y {
			continue
		}
		if int(r.from) >= x+row.Len {
			return
		}
		for at := max(int(r.from), x); at < min(int(r.to), x+row.Len); at++ {
			dst[at-x] = int(r.patch)
		}
	}
}

func (p *patches) PartBytes(int, int) int { return 0 }

func (p *patches) NewPart() pixel.Part { return &patchesPart{survey: p} }

type patchesPart struct {
	survey *patches
	runs   []run
}

func (p *patchesPart) Add(c *pixel.Chunk) {
	for row := range c.Rows() {
		for i, class := range c.Extra[0][row.Start:][:row.Len] {
			if x := int32(row.At.X + i); class > 0 {
				r := run{y: int32(row.At.Y), from: x, to: x + 1, class: float32(class), hasValid: c.Valid.Has(row.Start + i)}
				p.runs = appendRun(p.runs, r)
			}
		}
	}
}

func (p *patchesPart) Commit(image.Rectangle) error {
	s := p.survey
	s.runs, p.runs = append(s.runs, p.runs...), p.runs[:0]
	if len(s.runs) > MaxRuns+MaxRuns/4 {
		if s.tidy(); len(s.runs) > MaxRuns {
			return fmt.Errorf("--holdout takes a class raster with up to %d runs of pixels along its rows; "+
				"use points or polygons, or a --window", MaxRuns)
		}
	}
	return nil
}
