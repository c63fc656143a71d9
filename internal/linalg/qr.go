package linalg

import (
	"math"
	"slices"

	"pcraster/internal/lists"
)

const (
	epsilon = 0x1p-53
	// mostSweeps for each eigenvalue, on average; two is usual.
	mostSweeps = 30
)

// isNegligible reports whether entry i beside the diagonal is so small beside its own
// neighbours, not the whole matrix, that even small eigenvalues keep their digits without it.
func (t tridiagonal) isNegligible(i int) bool {
	const floor = 0x1p-1022
	return t.beside[i]*t.beside[i] <= epsilon*epsilon*math.Abs(t.diagonal[i])*math.Abs(t.diagonal[i+1])+floor
}

// largeEndsFirst reverses each independent block that ends larger than it starts, since sweeps must
// run from large entries to small ones. It returns the old place of each row.
func (t tridiagonal) largeEndsFirst() []int {
	n := len(t.diagonal)
	places := lists.Indexes(0, n)
	for start, last := 0, 0; last < n; last++ {
		if last < n-1 {
			if !t.isNegligible(last) {
				continue
			}
			t.beside[last] = 0
		}
		if math.Abs(t.diagonal[last]) > math.Abs(t.diagonal[start]) {
			slices.Reverse(t.diagonal[start : last+1])
			slices.Reverse(t.beside[start:last])
			slices.Reverse(places[start : last+1])
		}
		start = last + 1
	}
	return places
}

// rotation replaces two neighbouring rows x and y by cos·x + sin·y and cos·y − sin·x.
type rotation struct{ cos, sin float64 }

// sweep is a rotation of rows first and first+1, then one of the next two, and so on.
type sweep struct {
	first     int
	rotations []rotation
}

// iteration is the implicit QR algorithm with Wilkinson's shift. It leaves the eigenvalues on the diagonal.
type iteration struct {
	tridiagonal
	last      int // the rows after it are done
	sweeps    int
	batch     []sweep
	rotations []rotation
}

// next makes and returns up to so many sweeps, or none at the end. They last until the next call.
func (q *iteration) next(count int) []sweep {
	// An eigenvalue takes about two sweeps.
	q.batch, q.rotations = q.batch[:0], slices.Grow(q.rotations[:0], min(count, 3*q.last)*q.last)
	for q.last > 0 && len(q.batch) < count && q.sweeps < mostSweeps*len(q.diagonal) {
		first := q.last
		for first > 0 && !q.isNegligible(first-1) {
			first--
		}
		if first > 0 {
			q.beside[first-1] = 0
		}
		if first == q.last {
			q.last--
			continue
		}
		used := len(q.rotations)
		q.rotations = q.rotations[:used+q.last-first]
		chase(q.diagonal[first:q.last+1], q.beside[first:q.last], q.rotations[used:])
		q.batch, q.sweeps = append(q.batch, sweep{first, q.rotations[used:]}), q.sweeps+1
	}
	return q.batch
}

// chase makes one sweep down a block with diagonal d and e beside it, and records its rotations.
func chase(d, e []float64, rotations []rotation) {
	last := len(e)
	g := (d[last-1] - d[last]) / (2 * e[last-1])
	if last == 1 { // Jacobi's rotation solves two rows at once
		tan := 1 / (g + math.Copysign(math.Hypot(g, 1), g))
		cos := 1 / math.Sqrt(1+tan*tan)
		d[0], d[1], e[0], rotations[0] = d[0]+tan*e[0], d[1]-tan*e[0], 0, rotation{cos, tan * cos}
		return
	}
	g = d[0] - d[last] + e[last-1]/(g+math.Copysign(math.Hypot(g, 1), g))
	cos, sin, moved := 1.0, 1.0, 0.0
	for i := range e {
		bulge, b := sin*e[i], cos*e[i]
		length := math.Sqrt(g*g + bulge*bulge)
		if length > 0x1p-480 {
			cos, sin = g/length, bulge/length
		} else { // the squares may have underflowed
			cos, sin, length = lapack.Dlartg(g, bulge)
		}
		if i > 0 {
			e[i-1] = length
		}
		g = d[i] - moved
		r := (d[i+1]-g)*sin + 2*cos*b
		moved = sin * r
		d[i], g, rotations[i] = g+moved, cos*r-b, rotation{cos, sin}
		// What cancels is known only to within rounding. Taken as 0, it would make
		// the next rotation swap two rows, and the smaller of those lose its digits.
		if noise := epsilon * b; math.Abs(g) < math.Abs(noise) {
			g = noise
		}
	}
	d[last], e[last-1] = d[last]-moved, g
}
