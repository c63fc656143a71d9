package transform

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
)

// maxStackSize bounds what a damaged file can make us allocate.
const maxStackSize = 1 << 16

// maxCount is the most pixels that statistics can stand for: a thousand of the largest scenes. Sums of such counts cannot overflow.
const maxCount = 1 << 50

func (s Source) check() error {
	if len(s.Bands) == 0 || len(s.Mean) != len(s.Bands) {
		return fmt.Errorf("it has %d bands and %d means", len(s.Bands), len(s.Mean))
	}
	if s.StackSize > maxStackSize {
		return fmt.Errorf("its stack_size is more than the limit of %d", maxStackSize)
	}
	all, placed := s.Used(), 0
	for _, d := range s.Dropped {
		if d.Position <= placed || d.Position > len(s.Bands)+len(s.Dropped) {
			return fmt.Errorf("dropped %v has no proper position", d.Band)
		}
		all, placed = append(all, d.Band), d.Position
	}
	for _, b := range all {
		if b.Type == 0 || b.Scale == 0 || b.Number < 1 || b.Number > s.StackSize {
			return fmt.Errorf("%v lacks a type, a scale, or a number within stack_size", b)
		}
	}
	return nil
}

// check finds what would make a file from outside give a wrong result or a panic.
func (m *Model) check() error {
	if err := m.Source.check(); err != nil {
		return err
	}
	n, count := len(m.Bands), len(m.Eigenvalues)
	isLinear := m.Kernel == nil
	isSquare := func(matrix [][]float64) bool { return isMatrix(matrix, n, n) }
	switch {
	case !slices.Contains(Methods, m.Method):
		return fmt.Errorf("its method is %q, which this release does not know", m.Method)
	case m.Matrix != Covariance && m.Matrix != Correlation:
		return fmt.Errorf("its matrix is %q, neither covariance nor correlation", m.Matrix)
	case (m.Method == Kernel) == isLinear:
		return fmt.Errorf("its kernel, or its lack, does not go with its method, %s", m.Method)
	case m.Count < 2 || m.Population < m.Count:
		return fmt.Errorf("its count is %d and its population %d", m.Count, m.Population)
	case m.Population > maxCount || m.Noise != nil && m.Noise.Count > 4*maxCount:
		return errors.New("its count is more than the limit of 2^50 pixels")
	case !isSquare(m.Covariance) || count == 0 || isLinear && (!isSquare(m.Eigenvectors) || count != n):
		return fmt.Errorf("its covariance, eigenvalues and eigenvectors are not all for %d bands", n)
	case isLinear && (!m.Method.traits().isOrthogonal || m.Loadings != nil) && !isSquare(m.Loadings):
		return fmt.Errorf("its loadings are not for %d bands", n)
	case (m.Method == MNF) != (m.Noise != nil) || (m.Method == ICA) != (m.Unmixing != nil):
		return fmt.Errorf("its noise or unmixing does not go with its method, %s", m.Method)
	case m.Method.WeighsAreas() != (m.Anomalies != nil):
		return fmt.Errorf("its anomalies, or their lack, do not go with its method, %s", m.Method)
	case m.Noise != nil && m.Noise.Estimate != ShiftNoise && m.Noise.Estimate != RegressionNoise:
		return fmt.Errorf("its noise's estimate is %q, which this release does not know", m.Noise.Estimate)
	case m.Noise != nil && m.Noise.Requested != AutoNoise && m.Noise.Requested != m.Noise.Estimate:
		return fmt.Errorf("its noise is by %s, and %q was requested", m.Noise.Estimate, m.Noise.Requested)
	case m.Differences != nil && (m.Differences.Count < 0 || m.Differences.Count > 4*maxCount),
		m.Differences != nil && (len(m.Differences.Mean) != n || !isSquare(m.Differences.Covariance)):
		return fmt.Errorf("its differences are not for %d bands", n)
	case m.Noise != nil && (m.Noise.Count < 2 || !isSquare(m.Noise.Covariance)),
		m.Noise != nil && m.Noise.Estimate == ShiftNoise && len(m.Noise.Mean) != n:
		return fmt.Errorf("its noise is not for %d bands", n)
	case m.Robust != nil && (m.Robust.SetAside < 0 || m.Robust.SetAside >= m.Robust.Sample || m.Robust.Sample > maxCount):
		return fmt.Errorf("it sets aside %d of %d pixels", m.Robust.SetAside, m.Robust.Sample)
	case m.Rank < 0 || m.Rank > count || m.Orient < 0 || m.Orient > n:
		return fmt.Errorf("its rank or orient is outside 0 to %d", n)
	case slices.ContainsFunc(m.Components, func(c int) bool { return c < 1 || c > count }):
		return fmt.Errorf("its components, %s, are not within 1 to %d", bands.FormatNumbers(m.Components), count)
	}
	for i, variance := range m.Variances() {
		if variance < 0 || variance == 0 && m.Matrix == Correlation {
			return fmt.Errorf("the variance of %v is %g", m.Bands[i].Band, variance)
		}
	}
	for i, eigenvalue := range m.Eigenvalues {
		if eigenvalue < 0 || i > 0 && eigenvalue > m.Eigenvalues[i-1] {
			return errors.New("its eigenvalues must descend and not be negative")
		}
	}
	return cmp.Or(m.Gaps.Check(n), m.Method.traits().check(m))
}

func isMatrix(matrix [][]float64, rows, columns int) bool {
	return len(matrix) == rows && !slices.ContainsFunc(matrix, func(row []float64) bool { return len(row) != columns })
}

// checkInverse is checkDecomposition for components that are not orthogonal: the loadings must undo
// the weights and, with the scores' variances, give the covariance. Bands count in standard deviations.
func (m *Model) checkInverse() error {
	n, deviations := len(m.Bands), m.divisorsFor(Correlation)
	z, dual, same, product := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	for i, deviation := range deviations {
		z[i], dual[i] = irregular(i)*deviation, irregular(i)/deviation
	}
	for k := range n {
		c := m.Component(k + 1)
		floats.AddScaled(same, floats.Dot(c.Weights, z), c.Loadings)
		floats.AddScaled(product, c.Variance*floats.Dot(c.Loadings, dual), c.Loadings)
	}
	for i, deviation := range deviations {
		if allowed := checkTolerance * float64(n) * deviation; !(math.Abs(same[i]-z[i]) <= allowed) {
			return errors.New("its loadings do not undo its eigenvectors")
		} else if !(math.Abs(product[i]-floats.Dot(m.Covariance[i], dual)) <= allowed) {
			return errors.New("its eigenvalues and loadings do not give its covariance")
		}
	}
	return nil
}

const checkTolerance = 1e-6

func irregular(i int) float64 { return 2 + math.Sin(float64(i)) }

// checkDecomposition tries the eigenvectors on one irregular vector z: they must
// give z back, and with the eigenvalues they must give the matrix times z.
func (m *Model) checkDecomposition() error {
	matrix, n := m.decomposed(), len(m.Bands)
	z, same, product := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range z {
		z[i] = irregular(i)
	}
	for k, v := range m.Eigenvectors {
		along := floats.Dot(v, z)
		floats.AddScaled(same, along, v)
		floats.AddScaled(product, along*m.Eigenvalues[k], v)
	}
	for i := range z {
		if !(math.Abs(same[i]-z[i]) <= checkTolerance) {
			return errors.New("its eigenvectors are not orthonormal")
		}
	}
	for i := range z {
		if !(math.Abs(product[i]-floats.Dot(matrix[i], z)) <= checkTolerance*m.Eigenvalues[0]) {
			return fmt.Errorf("its eigenvalues and eigenvectors are not those of its %s", m.Matrix)
		}
	}
	return nil
}
