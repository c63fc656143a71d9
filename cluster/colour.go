package cluster

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/lucasb-eyer/go-colorful"
	"golang.org/x/image/colornames"

	"pcraster/cluster/palette"
)

// Colour is a class's colour; in text, "#rrggbb". The zero value means that none was given.
type Colour color.RGBA

func (c Colour) String() string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// MarshalText implements [encoding.TextMarshaler].
func (c Colour) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads "#rrggbb" or "#rgb", where the # is optional, or the name of a colour on the web.
func (c *Colour) UnmarshalText(text []byte) error {
	if named, isName := colornames.Map[strings.ToLower(strings.ReplaceAll(string(text), " ", ""))]; isName {
		*c = Colour(named)
		return nil
	}
	digits := strings.TrimPrefix(strings.TrimSpace(string(text)), "#")
	parsed, err := colorful.Hex("#" + digits)
	if err != nil || len(digits) != 3 && len(digits) != 6 {
		return fmt.Errorf("%q is not a colour such as #228b22", text)
	}
	*c = opaque(parsed)
	return nil
}

func opaque(c colorful.Color) Colour {
	r, g, b := c.Clamped().RGB255()
	return Colour{r, g, b, 255}
}

// firstColours differ in hue or lightness from all others, and most from their neighbours in the list.
var firstColours = []uint32{
	0x24589c, 0x1f7a3d, 0xe8a33c, 0x8e4fa8, 0x8fd16a, 0xc8402f, 0x5cc4d6, 0xf2e35e, 0x7a4a28, 0xec9cc4,
	0x12303f, 0xd9d4c5, 0x8a8f1f, 0x9fb0f0, 0x7d1238, 0x18a58c, 0xf5c79c, 0x6d7278, 0xe038a0, 0xbff0dc,
}

func defaultColour(id int) Colour {
	if id >= 1 && id <= len(firstColours) {
		return Colour(palette.Hex(firstColours[id-1]))
	}
	// Irrational steps never come back to the same hue, saturation and value.
	fraction := func(step float64) float64 { return math.Mod(float64(id)*step, 1) }
	return opaque(colorful.Hsv(360*fraction(math.Phi), 0.35+0.6*fraction(math.Sqrt2), 0.45+0.55*fraction(math.E)))
}

// Complete gives the classes that lack a name their default one, and those that lack a colour the usual one for
// their name. Where any takes such a colour, all new ones are kept apart from the others.
func Complete(classes []Class) {
	var wanted, fixed []color.RGBA
	var named, others []int
	for i, c := range classes {
		classes[i].Name = cmp.Or(c.Name, DefaultName(c.ID))
		if c.Colour != (Colour{}) {
			fixed = append(fixed, color.RGBA(c.Colour))
		} else if usual, isUsual := palette.Usual(c.Name); isUsual {
			wanted, named = append(wanted, usual), append(named, i)
		} else {
			others = append(others, i)
		}
	}
	for _, i := range others {
		wanted = append(wanted, color.RGBA(defaultColour(classes[i].ID)))
	}
	if named != nil {
		wanted = palette.Apart(wanted, fixed)
	}
	for k, i := range append(named, others...) {
		classes[i].Colour = Colour(wanted[k])
	}
}
