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
	if !slices.ContainsFunc(all, func(p profile) bool { return len(p.levels) > 2 }) { // layers of presence and absence
		return false
	}
	if declares {
		return slices.ContainsFunc(all, func(p profile) bool { return p.count(0) == black.Count && p.zeroIsCutOff() })
	}
	// In rainfall or cover, most bands have many zeros of their own too, and values that run on from them.
	const ownShare = 0.05
	withOwnZeros := 0
	for _, p := range all {
		if float64(p.count(0)-black.Count) > ownShare*float64(black.Count) && !p.mayBePicture() {
			withOwnZeros++
		}
	}
	return 2*withOwnZeros <= len(all) || slices.ContainsFunc(all, profile.zeroIsCutOff)
}

// mayBePicture tells a band whose own zeros may be clipped shadows from one of percentages or of a few codes.
func (p profile) mayBePicture() bool {
	return p.isByte() && core(p.levels).isRich() && p.levels[len(p.levels)-1].value > 100
}

// StackedCollars returns the bands in which 0 is fill, if the scene is really a stack of images, or of an image and
// layers such as heights. Then no pixel need be black in all bands. An image is three or more neighbouring bands of
// digital numbers that have just as many zeros. A band with zeros of its own speaks for rain or cover instead.
func StackedCollars(scene []Band) (collared []int) {
	const imageBands = 3
	all := profiles(scene)
	for start, end := 0, 0; start < len(all); start = end {
		zeros := all[start].count(0)
		for end < len(all) && all[end].count(0) == zeros {
			end++
		}
		if zeros == 0 {
			continue
		}
		image := all[start:end]
		if len(image) < imageBands || zeros < leastRepeats || slices.ContainsFunc(image, profile.isNoImageBand) {
			return nil
		}
		for i := range image {
			collared = append(collared, start+i)
		}
	}
	return collared
}

func (p profile) isNoImageBand() bool {
	return p.typ.Size() != 2 || p.typ.IsFloat() || !core(p.levels).isRich()
}

// zeroIsCutOff reports whether the band's other values, fill aside, lie clear above zero.
func (p profile) zeroIsCutOff() bool {
	fill := judge{profile: p}.fill()
	data := slices.DeleteFunc(slices.Clone(p.levels), func(l level) bool { return l.value == 0 || slices.Contains(fill, l.value) })
	return core(data).standsClearOf(0)
}
