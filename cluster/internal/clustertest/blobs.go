package clustertest

import "math/rand/v2"

// Blobs draws Gaussian classes of unit variance, whose means are spread by so much.
// The means have a source of their own, so that two draws can share their classes.
func Blobs(means, noise *rand.Rand, classes, each, bands int, spread float64) (byClass [][][]float64) {
	for range classes {
		pixels := make([][]float64, each)
		for range bands {
			mean := spread * means.NormFloat64()
			for i := range pixels {
				pixels[i] = append(pixels[i], mean+noise.NormFloat64())
			}
		}
		byClass = append(byClass, pixels)
	}
	return byClass
}
