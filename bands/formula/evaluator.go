package formula

import "pcraster/internal/kernel"

// Evaluator computes formulas on planes of up to some length. It serves one goroutine.
type Evaluator struct {
	capacity  int
	free      [][]float64
	constants map[float64][]float64
}

// NewEvaluator returns one for planes of at most so many pixels, a multiple of 64.
func NewEvaluator(capacity int) *Evaluator {
	return &Evaluator{capacity: capacity, constants: map[float64][]float64{}}
}

// Evaluate sets dst to the formula's value. operands has a plane for each of its Names, and stays as it is.
func (e *Evaluator) Evaluate(dst []float64, f *Formula, operands [][]float64) {
	if result := e.value(dst, f.root, operands); f.root.operation == nil {
		copy(dst, result)
	}
}

// value returns a node's plane, which is dst if it had to be computed.
func (e *Evaluator) value(dst []float64, n *node, operands [][]float64) []float64 {
	switch {
	case n.operand >= 0:
		return operands[n.operand][:len(dst)]
	case n.operation == nil:
		return e.constant(n.constant)[:len(dst)]
	}
	var arguments, borrowed [3][]float64
	for i, argument := range n.arguments {
		into := dst // the first can be computed in place
		if i > 0 && argument.operation != nil {
			borrowed[i] = e.borrow()
			into = borrowed[i][:len(dst)]
		}
		arguments[i] = e.value(into, argument, operands)
	}
	n.operation.apply(dst, arguments)
	for _, plane := range borrowed {
		if plane != nil {
			e.free = append(e.free, plane)
		}
	}
	return dst
}

func (e *Evaluator) borrow() []float64 {
	if len(e.free) == 0 {
		return kernel.Aligned[float64](e.capacity)
	}
	plane := e.free[len(e.free)-1]
	e.free = e.free[:len(e.free)-1]
	return plane
}

func (e *Evaluator) constant(value float64) []float64 {
	plane := e.constants[value]
	if plane == nil {
		plane = kernel.Aligned[float64](e.capacity)
		for i := range plane {
			plane[i] = value
		}
		e.constants[value] = plane
	}
	return plane
}
