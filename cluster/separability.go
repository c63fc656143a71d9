package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pcraster/internal/linalg"
	"pcraster/internal/lists"
)

// bhattacharyya returns gapᵀ·C⁻¹·gap/8 + ln(det C / √(det A·det B))/2, where C is the average of the covariances A and B.
func bhattacharyya(a, b gaussian) float64 {
	var average mat.SymDense
	average.AddSym(a.covariance, b.covariance)
	average.ScaleSym(0.5, &average)
	factor, _ := linalg.NewCholesky(&average) // both are regular
	gap := linalg.Minus(a.mean, b.mean)
	return max(0, floats.Dot(gap, factor.Solve(gap))/8+(factor.LogDet()-(a.logDet+b.logDet)/2)/2)
}

// pairwise returns a symmetric matrix of the classes' Bhattacharyya distances, or of those between their means.
func (s *Signatures) pairwise(meansOnly bool) [][]float64 {
	sp, matrix := s.space(), make([][]float64, len(s.Classes))
	var gaussians []gaussian
	for i, c := range s.Classes {
		gaussians, matrix[i] = append(gaussians, sp.gaussianOf(c)), make([]float64, len(matrix))
		for j := range i {
			if meansOnly {
				matrix[i][j] = floats.Distance(c.Mean, s.Classes[j].Mean, 2)
			} else {
				matrix[i][j] = bhattacharyya(gaussians[i], gaussians[j])
			}
			matrix[j][i] = matrix[i][j]
		}
	}
	return matrix
}

// Separability returns the Jeffries-Matusita distance between each two classes:
// 2·(1 − exp(−B)) for their Bhattacharyya distance B, from 0 for the same to 2 for no overlap.
func (s *Signatures) Separability() [][]float64 {
	matrix := s.pairwise(false)
	for _, row := range matrix {
		for j, b := range row {
			row[j] = math.Abs(2 * math.Expm1(-b))
		}
	}
	return matrix
}

// Join is a step of a dendrogram. A group goes by the lowest ID in it.
type Join struct {
	Into     int     `json:"into"`
	From     int     `json:"from"`
	Distance float64 `json:"distance"`
}

// Dendrogram joins the closest two groups again and again. Groups are as far apart
// as their classes on average, so distances never fall: Bhattacharyya's, or if
// meansOnly those between the means.
func (s *Signatures) Dendrogram(meansOnly bool) (joins []Join) {
	distances, sizes := s.pairwise(meansOnly), slices.Repeat([]float64{1}, len(s.Classes))
	alive := lists.Indexes(0, len(sizes))
	for len(alive) > 1 {
		into, from := ClosestPair(len(alive), func(i, j int) float64 { return distances[alive[i]][alive[j]] })
		a, b := alive[into], alive[from]
		joins = append(joins, Join{s.Classes[a].ID, s.Classes[b].ID, distances[a][b]})
		alive = slices.Delete(alive, from, from+1)
		for _, other := range alive {
			distances[a][other] = (sizes[a]*distances[a][other] + sizes[b]*distances[b][other]) / (sizes[a] + sizes[b])
			distances[other][a] = distances[a][other]
		}
		sizes[a] += sizes[b]
	}
	return joins
}

// ClosestPair returns the first i < j < n of least distance.
func ClosestPair(n int, distance func(i, j int) float64) (first, second int) {
	least := math.Inf(1)
	first, second = 0, 1
	for i := range n {
		for j := i + 1; j < n; j++ {
			if d := distance(i, j); d < least {
				first, second, least = i, j, d
			}
		}
	}
	return first, second
}
