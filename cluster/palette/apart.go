package palette

import (
	"image/color"
	"math"
	"sync"

	"github.com/lucasb-eyer/go-colorful"

	"pcraster/internal/lists"
)

// lab is a colour in CIELAB, where white has a lightness of 100. Its chroma is compressed, as in DIN 99, since
// strong colours look more alike than CIELAB has them.
type lab struct{ l, a, b float64 }

func labOf(c color.RGBA) lab {
	l, a, b := colorful.Color{R: float64(c.R) / 255, G: float64(c.G) / 255, B: float64(c.B) / 255}.Lab()
	const compression = 3
	chroma := compression * max(math.Hypot(a, b), 1e-9)
	scale := 100 * math.Log1p(chroma) / chroma
	return lab{100 * l, scale * a, scale * b}
}

func (c lab) squaredDistance(d lab) float64 {
	return (c.l-d.l)*(c.l-d.l) + (c.a-d.a)*(c.a-d.a) + (c.b-d.b)*(c.b-d.b)
}

// departure says how badly d stands in for c. A change of hue costs most: a green may grow lighter, but not blue.
func (c lab) departure(d lab) float64 {
	const hueCost = 4
	chroma := math.Sqrt(c.a*c.a+c.b*c.b) - math.Sqrt(d.a*d.a+d.b*d.b)
	hue := (c.a-d.a)*(c.a-d.a) + (c.b-d.b)*(c.b-d.b) - chroma*chroma
	return c.squaredDistance(d) + hueCost*hue
}

// Distance is how different two colours look. About 2 is just noticeable, and it is at most the ΔE of 1976.
func Distance(a, b color.RGBA) float64 { return math.Sqrt(labOf(a).squaredDistance(labOf(b))) }

// Gap is the distance that [Apart] keeps between so many colours.
func Gap(colours int) float64 { return min(16, 36/math.Cbrt(float64(colours))) }

type candidate struct {
	color.RGBA
	lab
}

// candidates are a lattice over all colours.
var candidates = sync.OnceValue(func() (list []candidate) {
	const levels = 18
	for i := range levels * levels * levels {
		level := func(n int) uint8 { return uint8(n % levels * 255 / (levels - 1)) }
		c := color.RGBA{level(i), level(i / levels), level(i / levels / levels), 255}
		list = append(list, candidate{c, labOf(c)})
	}
	return list
})

// Apart returns for each wanted colour the likest one that is [Gap] away from the fixed ones and from those before it.
func Apart(wanted, fixed []color.RGBA) []color.RGBA {
	gap := Gap(len(wanted) + len(fixed))
	taken := lists.Map(fixed, labOf)
	// The candidates are made, and struck out, only when a colour has to move.
	var isStruck []bool
	struckFor := 0
	chosen := make([]color.RGBA, len(wanted))
	for i, c := range wanted {
		best := candidate{c, labOf(c)}
		if isNear(best.lab, taken, gap) {
			if isStruck == nil {
				isStruck = make([]bool, len(candidates()))
			}
			for k, other := range candidates() {
				isStruck[k] = isStruck[k] || isNear(other.lab, taken[struckFor:], gap)
			}
			best, struckFor = likest(best, isStruck), len(taken)
		}
		chosen[i], taken = best.RGBA, append(taken, best.lab)
	}
	return chosen
}

func isNear(c lab, others []lab, gap float64) bool {
	for _, other := range others {
		if c.squaredDistance(other) < gap*gap {
			return true
		}
	}
	return false
}

// likest returns the wanted colour itself if every candidate is struck out.
func likest(wanted candidate, isStruck []bool) candidate {
	best, least := wanted, math.Inf(1)
	for k, c := range candidates() {
		if departure := wanted.departure(c.lab); !isStruck[k] && departure < least {
			best, least = c, departure
		}
	}
	return best
}
