package kernel

type affineRoutine func(dst, src *float64, stride, n int, w *float64, rowStride int, centre, bias *float64, bands int)

// quadraticRoutine starts from floor if row is 0, and else adds to dst.
type quadraticRoutine func(dst, src *float64, stride, n int, w *float64, rowStride int, centre *float64, bands int, floor float64, row int)

// Affine sets plane r of dst to bias[r] + Σ w[r*len(centre)+b]·(plane b of src − centre[b]).
// Planes are n long and stride apart. Subtracting first keeps the digits of
// data whose mean dwarfs its spread.
func Affine(dst, src []float64, stride, n int, w, centre, bias []float64) {
	mustBePadded(n)
	rows, bands := len(bias), len(centre)
	_, _, _ = dst[(rows-1)*stride+n-1], src[(bands-1)*stride+n-1], w[rows*bands-1]
	if active.affine[0] != nil {
		step := n
		if block := blockBytes / 8 / bands &^ (Word - 1); block > 0 && rows > len(active.affine) {
			step = block
		}
		for i := 0; i < n; i += step {
			for r := 0; r < rows; r += len(active.affine) {
				simd := active.affine[min(rows-r, len(active.affine))-1]
				simd(&dst[r*stride+i], &src[i], stride*8, min(step, n-i), &w[r*bands], bands*8, &centre[0], &bias[r], bands)
			}
		}
		return
	}
	for r, start := range bias {
		y := dst[r*stride:][:n]
		for i := range y {
			y[i] = start
		}
		for b, origin := range centre {
			weight := w[r*bands+b]
			for i, x := range src[b*stride:][:n] {
				y[i] += weight * (x - origin)
			}
		}
	}
}

// Quadratic sets dst to floor + |w·(x − centre)|² for each pixel x of src, whose
// planes are stride apart. w has len(centre) columns and one or more rows. If it
// is lower triangular, saying so skips its zeros.
func Quadratic(dst, src []float64, stride int, w, centre []float64, floor float64, triangular bool) {
	mustBePadded(len(dst))
	n, bands := len(dst), len(centre)
	_ = src[(bands-1)*stride+n-1]
	for r, rows := 0, len(w)/bands; r < rows; r += len(active.quadratic) {
		group, used := min(rows-r, len(active.quadratic)), bands
		if triangular {
			used = min(bands, r+group)
		}
		if simd := active.quadratic[group-1]; simd != nil {
			simd(&dst[0], &src[0], stride*8, n, &w[r*bands], bands*8, &centre[0], used, floor, r)
			continue
		}
		for i := range dst {
			sum := floor
			if r > 0 {
				sum = dst[i]
			}
			for row := r; row < r+group; row++ {
				y := 0.0
				for b, weight := range w[row*bands:][:used] {
					y += weight * (src[b*stride+i] - centre[b])
				}
				sum += y * y
			}
			dst[i] = sum
		}
	}
}

// Nearer sets dst to |x − centre|², or to bound where that is less, for each pixel x of src,
// whose planes are stride apart. It returns the sum of dst, which may be bound itself.
func Nearer(dst, bound, src []float64, stride int, centre []float64) (sum float64) {
	mustBePadded(len(dst))
	n := len(dst)
	bound, _ = bound[:n], src[(len(centre)-1)*stride+n-1]
	if active.nearer != nil {
		return active.nearer(&dst[0], &bound[0], &src[0], stride*8, n, &centre[0], len(centre))
	}
	for i := range dst {
		distance := 0.0
		for b, origin := range centre {
			d := src[b*stride+i] - origin
			distance += d * d
		}
		if dst[i] = bound[i]; distance < dst[i] {
			dst[i] = distance
		}
		sum += dst[i]
	}
	return sum
}
