package kernel

import "math/bits"

// Within sets bit i of mask where lo <= x[i] <= hi and clears it elsewhere,
// so NaN is never within.
func Within(mask []uint64, x []float64, lo, hi float64) {
	mustBePadded(len(x))
	mask = mask[:len(x)/Word]
	if active.within != nil {
		active.within(&mask[0], &x[0], len(x), lo, hi)
		return
	}
	for w := range mask {
		var word uint64
		for i, v := range x[w*Word:][:Word] {
			if lo <= v && v <= hi {
				word |= 1 << i
			}
		}
		mask[w] = word
	}
}

// Differ sets bit i of mask where x[i] differs from whole[i], and clears it elsewhere. For NaN it may do either.
func Differ(mask []uint64, x []float64, whole []int16) {
	mustBePadded(len(x))
	mask, whole = mask[:len(x)/Word], whole[:len(x)]
	if active.differ != nil {
		active.differ(&mask[0], &x[0], &whole[0], len(x))
		return
	}
	clear(mask)
	for i, v := range x {
		if v != float64(whole[i]) {
			mask[i/Word] |= 1 << (i % Word)
		}
	}
}

// Blank sets x[i] to value where bit i of keep is clear.
func Blank(x []float64, keep []uint64, value float64) {
	mustBePadded(len(x))
	keep = keep[:len(x)/Word]
	if active.blank != nil {
		active.blank(&x[0], &keep[0], len(x), value)
		return
	}
	for w, word := range keep {
		for drop := ^word; drop != 0; drop &= drop - 1 {
			x[w*Word+bits.TrailingZeros64(drop)] = value
		}
	}
}

// Unequal sets bit i of mask where a[i] differs from b[i], and clears it elsewhere. It fills the whole mask.
func Unequal(mask []uint64, a, b []uint16) {
	a, b = a[:len(mask)*Word], b[:len(mask)*Word]
	if active.unequal != nil {
		active.unequal(&mask[0], &a[0], &b[0], len(a))
		return
	}
	for w := range mask {
		var word uint64
		for i, v := range a[w*Word:][:Word] {
			word |= uint64(-uint32(v^b[w*Word+i])>>31) << i
		}
		mask[w] = word
	}
}
