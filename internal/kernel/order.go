package kernel

// Order exchanges lo[i] and hi[i] where lo[i] is the larger. Neither plane may hold NaN.
func Order(lo, hi []float64) {
	mustBePadded(len(lo))
	hi = hi[:len(lo)]
	if active.order != nil {
		active.order(&lo[0], &hi[0], len(lo))
		return
	}
	for i, a := range lo {
		lo[i], hi[i] = min(a, hi[i]), max(a, hi[i])
	}
}
