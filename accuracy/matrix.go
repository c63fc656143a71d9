// Package accuracy compares a map's classes with reference labels: the confusion matrix, the accuracies that follow
// from its counts, and the area-weighted estimates of Olofsson and others (2014).
//
// A figure that the counts do not define, such as the accuracy of a class without a sample, is NaN.
package accuracy

// Matrix counts samples. It has a row for each class on the map and a column for each class in the reference,
// both in the same order.
type Matrix [][]int64

// NewMatrix returns an empty matrix for so many classes.
func NewMatrix(classes int) Matrix {
	m := make(Matrix, classes)
	for i := range m {
		m[i] = make([]int64, classes)
	}
	return m
}

// Mapped counts the samples that the map puts in a class.
func (m Matrix) Mapped(class int) (n int64) {
	for _, count := range m[class] {
		n += count
	}
	return n
}

// Referenced counts the samples that the reference puts in a class.
func (m Matrix) Referenced(class int) (n int64) {
	for _, row := range m {
		n += row[class]
	}
	return n
}

// Count is the number of samples.
func (m Matrix) Count() (n int64) {
	for class := range m {
		n += m.Mapped(class)
	}
	return n
}

// Overall is the share of the samples on which map and reference agree.
func (m Matrix) Overall() float64 {
	var agreed int64
	for class, row := range m {
		agreed += row[class]
	}
	return float64(agreed) / float64(m.Count())
}

// Kappa is Cohen's: the agreement beyond chance, as a share of the most that there could be.
func (m Matrix) Kappa() float64 {
	n, chance := float64(m.Count()), 0.0
	for class := range m {
		chance += float64(m.Mapped(class)) / n * float64(m.Referenced(class)) / n
	}
	return (m.Overall() - chance) / (1 - chance)
}

// Users is the user's accuracy of a class: the share of the samples mapped as it that are right.
func (m Matrix) Users(class int) float64 { return float64(m[class][class]) / float64(m.Mapped(class)) }

// Producers is the producer's accuracy of a class: the share of its reference samples that the map found.
func (m Matrix) Producers(class int) float64 {
	return float64(m[class][class]) / float64(m.Referenced(class))
}
