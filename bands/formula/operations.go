package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
)

// operation is an operator or a function. apply may be given one of its arguments as dst.
type operation struct {
	names []string
	arity int
	apply func(dst []float64, x [3][]float64)
}

// operations is all that a formula can do. Each gives NaN for NaN, so that a gap stays one.
var operations = []operation{
	{[]string{"+"}, 2, func(dst []float64, x [3][]float64) { floats.AddTo(dst, x[0], x[1]) }},
	{[]string{"-"}, 2, func(dst []float64, x [3][]float64) { floats.SubTo(dst, x[0], x[1]) }},
	{[]string{"*"}, 2, multiply},
	{[]string{"/"}, 2, func(dst []float64, x [3][]float64) { floats.DivTo(dst, x[0], x[1]) }},
	{[]string{"+"}, 1, func(dst []float64, x [3][]float64) { copy(dst, x[0]) }},
	{[]string{"-"}, 1, func(dst []float64, x [3][]float64) { floats.ScaleTo(dst, -1, x[0]) }},
	binary(power, "^", "**", "pow"),
	binary(func(a, b float64) float64 { return min(a, b) }, "min", "minimum"),
	binary(func(a, b float64) float64 { return max(a, b) }, "max", "maximum"),
	binary(math.Atan2, "atan2"),
	comparison("<", 1, 0, 0), comparison("<=", 1, 1, 0), comparison("==", 0, 1, 0),
	comparison(">", 0, 0, 1), comparison(">=", 0, 1, 1), comparison("!=", 1, 0, 1),
	test(func(a, b float64) bool { return a != 0 && b != 0 }, "&&", "and"),
	test(func(a, b float64) bool { return a != 0 || b != 0 }, "||", "or"),
	unary(math.Abs, "abs"),
	{[]string{"sqrt"}, 1, squareRoot},
	{[]string{"exp"}, 1, func(dst []float64, x [3][]float64) { kernel.Exp(dst, x[0]) }},
	{[]string{"log", "ln"}, 1, func(dst []float64, x [3][]float64) { kernel.Log(dst, x[0]) }},
	{[]string{"log10"}, 1, log10},
	unary(math.Log2, "log2"),
	unary(math.Sin, "sin"), unary(math.Cos, "cos"), unary(math.Tan, "tan"), unary(math.Tanh, "tanh"),
	unary(math.Asin, "asin"), unary(math.Acos, "acos"), unary(math.Atan, "atan"),
	unary(math.Floor, "floor"), unary(math.Ceil, "ceil"), unary(math.Round, "round"),
	{[]string{"where"}, 3, choose},
}

// multiply borrows a kernel whose last step is a product, since gonum's has no vector form.
func multiply(dst []float64, x [3][]float64) { kernel.Eliminate(dst, x[0], x[1], x[0], x[0], 0, 0, 0) }

// power differs from [math.Pow], to which NaN^0 and 1^NaN are 1.
func power(a, b float64) float64 {
	if b == 2 { // the usual case, which is slow there
		return a * a
	}
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.NaN()
	}
	return math.Pow(a, b)
}

func unary(f func(float64) float64, names ...string) operation {
	return operation{names, 1, func(dst []float64, x [3][]float64) {
		for i, v := range x[0] {
			dst[i] = f(v)
		}
	}}
}

func binary(f func(a, b float64) float64, names ...string) operation {
	return operation{names, 2, func(dst []float64, x [3][]float64) {
		for i, a := range x[0] {
			dst[i] = f(a, x[1][i])
		}
	}}
}

// test gives 1 where it holds, and else 0.
func test(holds func(a, b float64) bool, names ...string) operation {
	return binary(func(a, b float64) float64 {
		switch {
		case math.IsNaN(a) || math.IsNaN(b):
			return math.NaN()
		case holds(a, b):
			return 1
		}
		return 0
	}, names...)
}

// comparison has a result for each order of its arguments. Looking it up spares the processor a guess for each pixel.
func comparison(name string, less, equal, greater float64) operation {
	results := [4]float64{math.NaN(), less, greater, equal}
	return operation{[]string{name}, 2, func(dst []float64, x [3][]float64) {
		right := x[1][:len(dst)]
		for i, a := range x[0][:len(dst)] {
			dst[i] = results[bit(a <= right[i])+2*bit(a >= right[i])]
		}
	}}
}

func bit(isSet bool) int {
	if isSet {
		return 1
	}
	return 0
}

func choose(dst []float64, x [3][]float64) {
	sources := [4][]float64{x[0], x[1], x[1], x[2]} // by the condition's order against 0, as for a comparison
	for i, condition := range x[0][:len(dst)] {
		dst[i] = sources[bit(condition <= 0)+2*bit(condition >= 0)][i]
	}
}

func squareRoot(dst []float64, x [3][]float64) {
	for i, v := range x[0][:len(dst)] {
		dst[i] = math.Sqrt(v)
	}
}

func log10(dst []float64, x [3][]float64) {
	kernel.Log(dst, x[0])
	floats.Scale(1/math.Ln10, dst)
}

func lookUp(name string, arity int) (*operation, error) {
	var functions []string
	var err error
	for i, op := range operations {
		switch {
		case !slices.Contains(op.names, strings.ToLower(name)):
		case op.arity == arity:
			return &operations[i], nil
		default:
			err = fmt.Errorf("%s is given %d values, and takes %d", name, arity, op.arity)
		}
		if unicode.IsLetter(rune(op.names[0][0])) {
			functions = append(functions, op.names[0])
		}
	}
	if err == nil {
		err = fmt.Errorf("there is no %s; there are + - * / ^, comparisons, and %s", name, strings.Join(functions, ", "))
	}
	return nil, err
}
