package fill

import "slices"

// Black is the evidence about the pixels that are 0 in all bands of a scene.
type Black struct {
	Count    int64
	AtCorner bool // of the whole raster
}

// BlackIsFill judges those pixels. declares says that the scene has a nodata value, a mask or an
// alpha band of its own. Without any black pixel, it returns what would most likely hold for one.
func BlackIsFill(scene []Band, black Black, declares bool) bool {
	isByte := !slices.ContainsFunc(scene, func(b Band) bool { return b.Type.Size() > 1 })
	if isByte && !black.AtCorner { // black is a real colour
		return false
	}
	if black.Count == 0 {
		return !declares
	}
	all := profiles(scene)
	if declares {
		return slices.ContainsFunc(all, func(p profile) bool { return p.count(0) == black.Count && p.zeroIsCutOff() })
	}
	// In rainfall or cover, most bands have many zeros of their own too, and values that run on from them.
	const ownShare = 0.05
	withOwnZeros := 0
	for _, p := range all {
		if float64(p.count(0)-black.Count) > ownShare*float64(black.Count) {
			withOwnZeros++
		}
	}
	return isByte || 2*withOwnZeros <= len(all) || slices.ContainsFunc(all, profile.zeroIsCutOff)
}

// zeroIsCutOff reports whether the band's other values, fill aside, lie clear above zero.
func (p profile) zeroIsCutOff() bool {
	fill := judge{profile: p}.fill()
	data := slices.DeleteFunc(slices.Clone(p.levels), func(l level) bool { return l.value == 0 || slices.Contains(fill, l.value) })
	return core(data).standsClearOf(0)
}
