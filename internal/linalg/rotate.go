package linalg

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
)

const (
	panelWidth = len(kernel.PanelRow{})
	// batchSweeps are applied in one pass over a panel, in pieces of waveRows that stay in the L1 cache.
	batchSweeps, waveRows = 64, 96
	// A row's scale shrinks by the cosine of each rotation, and is multiplied into it below leastScale.
	// A cosine is taken as at least leastCosine, which is far below rounding. So nothing overflows.
	leastScale, leastCosine = 0x1p-400, 0x1p-200
)

// panels are a square matrix cut into strips of columns, which rotations of rows treat apart.
// Its row i is scales[i] times what the strips hold.
type panels struct {
	strips [][]kernel.PanelRow
	scales []float64
}

// newPanels copies the rows of m in that order.
func newPanels(m Matrix, order []int, run each) panels {
	p := panels{make([][]kernel.PanelRow, ints.CeilDiv(m.Columns, panelWidth)), slices.Repeat([]float64{1}, m.Rows)}
	run(len(p.strips), func(j int) {
		p.strips[j] = unsafe.Slice((*kernel.PanelRow)(kernel.Aligned[float64](m.Rows*panelWidth)), m.Rows)
		for i, from := range order {
			copy(p.strips[j][i][:], m.Row(from)[j*panelWidth:])
		}
	})
	return p
}

// scatterRow sets dst[places[j]] to entry (i, j).
func (p panels) scatterRow(dst []float64, places []int, i int) {
	for j, place := range places {
		dst[place] = p.scales[i] * p.strips[j/panelWidth][i][j%panelWidth]
	}
}

// diagonalise finds the eigenvalues of t, and applies the rotations that do so to p.
func diagonalise(ctx context.Context, t tridiagonal, p panels, run each) error {
	q := iteration{tridiagonal: t, last: len(t.beside)}
	ready, coming := &schedule{}, &schedule{}
	// The next batch is planned while this one is applied.
	for ready.plan(q.next(batchSweeps), p.scales); len(ready.stretches) > 0; ready, coming = coming, ready {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		run(1+len(p.strips), func(task int) {
			if task == 0 {
				coming.plan(q.next(batchSweeps), p.scales)
			} else {
				ready.apply(p.strips[task-1])
			}
		})
	}
	if q.last > 0 {
		return ErrNoConvergence
	}
	return nil
}

// schedule is a batch of sweeps as calls of [kernel.Sweep].
type schedule struct {
	stretches []stretch
	shears    []kernel.Shear // of all stretches, in turn
}

// stretch is one call: it scales a row, and applies so many shears from there on.
type stretch struct {
	row, shears int
	scale       float64
}

// plan orders the rotations in waves: each takes a piece of every sweep, one row behind that of the sweep before.
func (s *schedule) plan(sweeps []sweep, scales []float64) {
	s.stretches, s.shears = s.stretches[:0], slices.Grow(s.shears[:0], len(sweeps)*len(scales))
	for top := 0; top < len(scales)+len(sweeps); top += waveRows {
		for lag, w := range sweeps {
			if lo, hi := max(top-lag, w.first), min(top-lag+waveRows, w.first+len(w.rotations)); lo < hi {
				s.add(lo, w.rotations[lo-w.first:hi-w.first], scales)
			}
		}
	}
}

// add plans rotations from a row on.
func (s *schedule) add(row int, rotations []rotation, scales []float64) {
	current := stretch{row, 0, 1}
	for _, r := range rotations {
		x, y := scales[row], scales[row+1]
		if math.Abs(x) < leastScale || math.Abs(y) < leastScale {
			s.stretches = append(s.stretches, current, stretch{row + 1, 0, y})
			current, x, y = stretch{row, 0, x}, 1, 1
		}
		if math.Abs(r.cos) < leastCosine {
			r.cos = leastCosine
		}
		scales[row], scales[row+1] = r.cos*x, r.cos*y
		s.shears = append(s.shears, kernel.Shear{Up: r.sin * y / scales[row], Down: -r.sin * x / scales[row+1]})
		current.shears++
		row++
	}
	s.stretches = append(s.stretches, current)
}

func (s *schedule) apply(strip []kernel.PanelRow) {
	shears := s.shears
	for _, r := range s.stretches {
		kernel.Sweep(strip[r.row:], r.scale, shears[:r.shears])
		shears = shears[r.shears:]
	}
}
