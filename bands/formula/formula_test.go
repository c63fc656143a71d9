package formula

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// at computes a formula where a is 3 and b is 4, and any other band is NaN.
func at(f *Formula) float64 {
	var operands [][]float64
	for _, name := range f.Names {
		value, known := map[string]float64{"a": 3, "b": 4, "near infrared": 5}[name]
		if !known {
			value = math.NaN()
		}
		operands = append(operands, slices.Repeat([]float64{value}, 64))
	}
	result := make([]float64, 64)
	NewEvaluator(128).Evaluate(result, f, operands)
	return result[63]
}

// The expected values are worked out by hand.
func TestArithmetic(t *testing.T) {
	for text, want := range map[string]float64{
		"a":                             3,
		"(b - a) / (b + a)":             1.0 / 7,
		"a - b - 1":                     -2,
		"a / 2":                         1.5,
		"1 / 2 * a":                     1.5,
		"1 + a ^ 2 * 2":                 19,
		"-a ** 2":                       -9,
		"sqrt(a * a + pow(b, 2))":       5,
		"(a + b) * (a - b) / (a * b)":   -7.0 / 12,
		"min(a, b) + max(a, 1e1)":       13,
		"a > b ? a : 2 * b":             8,
		"where(a < b and b < 5, a, -b)": 3,
		"LOG(exp(a)) + abs(-b)":         7,
		`"near infrared" - a`:           2,
		"gap > 0 ? a : b":               math.NaN(),
		"max(gap, a)":                   math.NaN(),
		"gap ^ 0":                       math.NaN(),
		"1 ^ gap":                       math.NaN(),

		"(a <= 3) + 2*(a >= 3) + 4*(a == 3) + 8*(a != 3) + 16*(a < 3) + 32*(a > 3)": 7,
		"(b <= 3) + 2*(b >= 3) + 4*(b == 3) + 8*(b != 3) + 16*(b < 3) + 32*(b > 3)": 42,
		"(a <= 4) + 2*(a >= 4) + 4*(a == 4) + 8*(a != 4) + 16*(a < 4) + 32*(a > 4)": 25,

		"where(-a, 1, 2) + log10(250 * b)": 4,
		"a < b < 5":                        1,
	} {
		f, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := at(f); !(math.Abs(got-want) < 1e-14) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestFaultsAreNamedWithTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"(a + b":                               "at character 6",
		"a + * b":                              "at character 5",
		"a + foo(b)":                           "at character 5: there is no foo",
		"sqrt(a, b)":                           "takes 1",
		"a.b":                                  "not arithmetic",
		"a // b":                               "at character 3",
		"1 + 2":                                "no band",
		" ":                                    "empty",
		"a" + strings.Repeat("+a", MaxDepth+1): "deeper than the limit",
		strings.Repeat("a", MaxLength+1):       "more than the limit",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s gave %v, want %q", text, err, want)
		}
	}
}

func TestChainedComparisonsDoNotDoubleTheWorkWithoutEnd(t *testing.T) {
	nested := strings.Repeat("a<(", 60) + "a" + strings.Repeat(")<a", 60)
	for _, text := range []string{nested, "[" + nested + "]", "(" + nested + ").f(a)"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%.20s was accepted", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("where(a < b, (b - a) / (b + a), -sqrt(a) ^ 2)")
	f.Fuzz(func(_ *testing.T, text string) {
		if parsed, err := Parse(text); err == nil {
			at(parsed)
		}
	})
}
