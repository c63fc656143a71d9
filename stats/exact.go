package stats

import (
	"math/big"
	"math/bits"
)

// exactSums are the sums and cross products of small integers, without rounding.
// A window's own sums are exact in float64 up to 2^21 pixels.
type exactSums struct {
	sum      []int64
	products []int128 // the lower triangle, row after row
}

func newExactSums(bands int) *exactSums {
	e := &exactSums{make([]int64, bands), make([]int128, bands*(bands+1)/2)}
	clear(e.products) // to write its pages first, as in newWindowSums
	return e
}

// add takes the shift out of a window's sums and adds them.
func (e *exactSums) add(s *windowSums) {
	products, others := e.products, make([]struct{ shift, sum int64 }, len(e.sum))
	for i := range e.sum {
		shift, shiftedSum := int64(s.shift[i]), int64(s.sum[i])
		others[i].shift, others[i].sum = shift, shiftedSum
		sum := shiftedSum + s.count*shift
		e.sum[i] += sum
		row, ownProducts := s.row(i), products[:i+1]
		for j, other := range others[:len(row)] {
			ownProducts[j].add(int64(row[j]) + shift*other.sum + sum*other.shift)
		}
		products = products[i+1:]
	}
}

// fewPixels is the count up to which count²·covariance fits in 64 bits, whatever its terms overflow on the way.
// It matters where a small scene has thousands of bands.
const fewPixels = 90_000

// finish sets the means and scatter of m, whose count is already set.
func (e *exactSums) finish(m *Moments) {
	if m.Count == 0 {
		return
	}
	var product, left, right, correction big.Int
	count, products := big.NewInt(m.Count), e.products
	for i, sum := range e.sum {
		m.Mean[i] = float64(sum) / float64(m.Count)
		for j := range m.row(i) {
			// count·Σxy − Σx·Σy, where cancellation costs nothing.
			if m.Count <= fewPixels {
				m.row(i)[j] = float64(m.Count*int64(products[j].low)-sum*e.sum[j]) / float64(m.Count)
				continue
			}
			left.Lsh(left.SetInt64(products[j].high), 64)
			product.Mul(count, left.Add(&left, right.SetUint64(products[j].low)))
			correction.Mul(left.SetInt64(sum), right.SetInt64(e.sum[j]))
			scatter, _ := product.Sub(&product, &correction).Float64()
			m.row(i)[j] = scatter / float64(m.Count)
		}
		products = products[i+1:]
	}
}

type int128 struct {
	high int64
	low  uint64
}

func (x *int128) add(v int64) {
	var carry uint64
	x.low, carry = bits.Add64(x.low, uint64(v), 0)
	x.high += int64(carry) + v>>63
}
