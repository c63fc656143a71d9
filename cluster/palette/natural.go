package palette

import (
	"image/color"
	"math"

	"github.com/lucasb-eyer/go-colorful"
)

// Stretch turns three values into a colour. Each is black at its Low and full at its High.
type Stretch struct {
	Low, High [3]float64
	// Gamma above 1 lightens the middle.
	Gamma float64
}

// Tail is the share of the pixels that a stretch clips at each end.
const Tail = 0.02

// Plain stretches each of three bands between its own tails.
func Plain(low, high []float64) Stretch { return Stretch{[3]float64(low), [3]float64(high), 1} }

// Natural is [Plain] for red, green and blue. The dark end of each is mostly haze, and is taken off; less of green,
// which even the darkest leaves and water reflect. The three share some of their gain, so that a scene of one colour
// keeps it, and the dark land that most scenes show is lightened.
func Natural(low, high []float64) Stretch {
	const ownShare, headroom, gamma = 0.75, 0.06, 1.4
	s := Stretch{Gamma: gamma}
	widest := max(high[0]-low[0], high[1]-low[1], high[2]-low[2])
	for i, footroom := range [3]float64{0.035, 0.09, 0.05} {
		span := ownShare*(high[i]-low[i]) + (1-ownShare)*widest
		s.Low[i], s.High[i] = low[i]-footroom*span, low[i]+(1+headroom)*span
	}
	return s
}

// Level returns how bright a value of one channel is. A channel without any spread is mid-grey.
func (s Stretch) Level(channel int, value float64) uint8 {
	low, high := s.Low[channel], s.High[channel]
	if !(high > low) {
		return 128
	}
	return uint8(math.Round(255 * math.Pow(min(max((value-low)/(high-low), 0), 1), 1/s.Gamma)))
}

// Colour returns the colour of a pixel.
func (s Stretch) Colour(values [3]float64) color.RGBA {
	return color.RGBA{s.Level(0, values[0]), s.Level(1, values[1]), s.Level(2, values[2]), 255}
}

// Vivid makes the colour of a mean, which is duller than the pixels behind it, fit for a map: of the same hue,
// stronger, and neither black nor white.
func Vivid(c color.RGBA) color.RGBA {
	const darkest, lightest, strength, mostGain = 0.18, 0.93, 1.9, 0.14
	// In CIELUV a blue stays blue as it grows lighter.
	own, _ := colorful.MakeColor(c)
	l, u, v := own.Luv()
	gain := min(strength, 1+mostGain/max(math.Hypot(u, v), 0.01))
	r, g, b := colorful.Luv(darkest+(lightest-darkest)*l, gain*u, gain*v).Clamped().RGB255()
	return color.RGBA{r, g, b, 255}
}
