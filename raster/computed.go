package raster

import (
	"fmt"
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/bands/formula"
	"pcraster/bands/index"
	"pcraster/internal/kernel"
)

// AddComputed adds a band that its formula makes of other Bands, and returns its index.
func (in *Inputs) AddComputed(b bands.Band) int {
	in.addBand(b, origin{})
	return len(in.Bands) - 1
}

// AddThermal adds the surface temperature of the products that have one. Only an index wants it.
func (in *Inputs) AddThermal() error {
	if in.hasThermal {
		return nil
	}
	in.hasThermal = true
	for _, m := range in.mosaic {
		if err := m.addThermal(); err != nil {
			return err
		}
	}
	for _, p := range in.products {
		if p.Temperature == nil {
			continue
		}
		if err := in.addProductBand(p, *p.Temperature); err != nil {
			return err
		}
		own := slices.IndexFunc(in.Bands, func(b bands.Band) bool { return b.Input == p.input })
		added := &in.Bands[len(in.Bands)-1]
		added.Unit, added.Scene = "K", in.Bands[own].Scene
	}
	return nil
}

// computation makes a member's plane from those of others.
type computation struct {
	formula          *formula.Formula
	operands         []int // members
	needsReflectance bool
}

// withOperands adds the members that the computed ones need and that are not selected. add makes the member of a band.
func (ms members) withOperands(add func(band int) (*member, error)) (members, error) {
	for i := 0; i < len(ms); i++ {
		c := ms[i].band.Computed
		if c == nil {
			continue
		}
		f, err := formula.Parse(c.Formula)
		if err == nil && len(f.Names) != len(c.Operands) {
			err = fmt.Errorf("it has %d operands, and its formula %d", len(c.Operands), len(f.Names))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot compute %s: %w", ms[i].band.Name, err)
		}
		ms[i].computation = &computation{formula: f, needsReflectance: index.NeedsReflectance(c.Formula)}
		for _, operand := range c.Operands {
			at := slices.IndexFunc(ms, func(m *member) bool { return m.band.Number == operand.Number })
			if at < 0 {
				m, err := add(operand.Number - 1)
				if err != nil {
					return nil, err
				}
				at, ms = len(ms), append(ms, m)
			}
			// A formula that names a band makes it data, as --bands does.
			ms[at].isOperand, ms[at].mayBeMask, ms[at].excluded = true, false, ""
			ms[i].computation.operands = append(ms[i].computation.operands, at)
		}
	}
	return ms, nil
}

// computeScreen is what a screen needs only for computed bands.
type computeScreen struct {
	computed  []int // members, each after its operands
	evaluator *formula.Evaluator
	scaled    map[int][]float64 // by member: the values of an operand that has a scale
	operands  [][]float64
}

func (s *Stack) newComputeScreen(pixels int) computeScreen {
	c := computeScreen{evaluator: formula.NewEvaluator(pixels), scaled: map[int][]float64{}}
	for i, m := range s.members {
		if m.computation != nil && s.rules.roles[i] != roleUnused {
			c.computed = append(c.computed, i)
		}
		if m.isOperand && m.band.IsScaled() {
			c.scaled[i] = kernel.Aligned[float64](pixels)
		}
	}
	slices.SortFunc(c.computed, func(a, b int) int { return s.members[a].band.Number - s.members[b].band.Number })
	return c
}

// compute fills the planes of the computed members from the others'. each, if set, then screens them.
func (sc *screen) compute(each func(member int)) {
	n := sc.chunk.Padded()
	for i, values := range sc.scaled {
		b := &sc.stack.members[i].band
		kernel.Affine(values, sc.plane(i), 0, n, []float64{b.Scale}, []float64{0}, []float64{b.Offset})
	}
	for _, i := range sc.computed {
		c := sc.stack.members[i].computation
		sc.operands = sc.operands[:0]
		for _, operand := range c.operands {
			values, isScaled := sc.scaled[operand]
			if !isScaled {
				values = sc.plane(operand)
			}
			sc.operands = append(sc.operands, values)
		}
		sc.evaluator.Evaluate(sc.plane(i), c.formula, sc.operands)
		if each != nil {
			each(i)
		}
	}
}

// screenComputed drops the pixels where a computed member is not finite, or too large for a Float32.
func (sc *screen) screenComputed(member, shown int) {
	plane := sc.plane(member)
	held := sc.within(plane, -math.MaxFloat32, math.MaxFloat32)
	if held.Covers(sc.shown) {
		sc.tally.members[member].valid += int64(shown)
		return
	}
	kernel.Blank(plane, held, math.NaN())
	if !sc.stack.allowsGaps() { // what comes of fill is counted as fill
		kernel.Blank(plane, sc.measured, 0)
	}
	sc.screenBand(member, plane, shown)
}

// mostReflectance is far above a saturated cloud's, and below most of a scene in percent or in ten-thousandths.
const mostReflectance = 10

// countTooBright gathers the evidence for [Stack.CheckIndices]. Only a band without a scale can mislead.
func (sc *screen) countTooBright() {
	for _, i := range sc.computed {
		c := sc.stack.members[i].computation
		if !c.needsReflectance || !sc.surveying {
			continue
		}
		plausible := sc.spareMask
		copy(plausible, sc.chunk.Valid)
		for _, operand := range c.operands {
			if sc.scaled[operand] == nil {
				plausible.Remove(sc.within(sc.plane(operand), mostReflectance, math.MaxFloat64))
			}
		}
		sc.tally.members[i].tooBright += int64(sc.chunk.Count - plausible.Count())
	}
}

// CheckIndices refuses, after a scan, an index that needs reflectance and has been given numbers on another scale.
func (s *Stack) CheckIndices() error {
	for i, m := range s.members {
		if 2*s.tally.members[i].tooBright > s.tally.Valid {
			return fmt.Errorf("%s needs reflectance from 0 to 1, but most pixels of %s have values above %d; "+
				"declare their scale, as with gdal_edit.py -scale 0.0001, or write a formula of your own that scales them",
				m.band.Name, m.band.Source, mostReflectance)
		}
	}
	return nil
}
