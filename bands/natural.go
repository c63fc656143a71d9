package bands

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// primaries are red, green and blue, with the wavelengths in nanometres that can stand for each.
var primaries = [3]struct {
	name             string
	best, from, upTo float64
	sentinel2        string // its band there
}{{"red", 650, 615, 695, "4"}, {"green", 555, 520, 590, "3"}, {"blue", 475, 430, 515, "2"}}

// sentinel2Name matches the names that Sentinel-2's bands keep outside their products. Landsat's have no leading 0.
var sentinel2Name = regexp.MustCompile(`(?:^|_)B(0?)(\d|8A)(?:_\d0m)?$`)

func sentinel2Band(list []Band, number string) int {
	hasOwnName := slices.ContainsFunc(list, func(b Band) bool {
		m := sentinel2Name.FindStringSubmatch(b.Name)
		return m != nil && (m[1] == "0" || m[2] == "8A")
	})
	return slices.IndexFunc(list, func(b Band) bool {
		m := sentinel2Name.FindStringSubmatch(b.Name)
		return hasOwnName && m != nil && m[2] == number && !b.Wavelength.Set
	})
}

// NaturalColour returns the indexes of the bands that show red, green and blue as the eye sees them, if the list has all
// three. Of several scenes it takes the first.
func NaturalColour(list []Band) (indexes []int, found bool) {
	for _, primary := range primaries {
		i := slices.IndexFunc(list, func(b Band) bool { return b.Common == primary.name })
		if i < 0 {
			i = nearestWithin(list, primary.best, primary.from, primary.upTo)
		}
		if i < 0 {
			i = slices.IndexFunc(list, func(b Band) bool { return b.isKnownOnlyAs(primary.name) })
		}
		if i < 0 {
			i = sentinel2Band(list, primary.sentinel2)
		}
		if i < 0 {
			return nil, false
		}
		indexes = append(indexes, i)
	}
	return indexes, true
}

func nearestWithin(list []Band, best, from, upTo float64) int {
	found := -1
	for i, b := range list {
		if nm := b.Wavelength.Value; b.Wavelength.Set && nm >= from && nm <= upTo {
			if found < 0 || math.Abs(nm-best) < math.Abs(list[found].Wavelength.Value-best) {
				found = i
			}
		}
	}
	return found
}

// isKnownOnlyAs reports whether a band without a wavelength has that colour as its name or, if it has none, as its tag.
func (b Band) isKnownOnlyAs(colour string) bool {
	isTagged := b.Colour == colour && !b.ColourIsDisplay && !b.Named
	return !b.Wavelength.Set && (strings.EqualFold(b.Name, colour) || isTagged)
}
