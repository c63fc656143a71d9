// Package palette chooses colours that say what a class is, and that can be told apart.
package palette

import (
	"image/color"
	"regexp"
	"strings"
	"sync"
)

// covers has the words for each kind of cover, and its colour. The first row that a name matches counts, so the
// narrower kinds come first: a "flooded forest" is a wetland, and "urban trees" are trees.
var covers = []struct {
	words string
	rgb   uint32
}{
	{`shadow|shade`, 0x3a3a46},
	{`cloud`, 0xe4e0ee},
	{`snow|ice|glacier`, 0xeef6fb},
	{`burn(t|ed)?|fire|scar`, 0x54302a},
	{`deforest(ed|ation)|clear(ed|ing|cut)|logg(ed|ing)|felled`, 0xd98e5f},
	{`mangrove`, 0x1d9a78},
	{`wetland|marsh|swamp|bog|fen|peat(land)?|reed|flooded`, 0x62b0a8},
	{`rice|paddy|paddies`, 0xb5d99c},
	{`orchard|vineyard|plantation|olive`, 0x93a844},
	{`conifer(ous)?|evergreen|needleleaf|pine|spruce`, 0x175c36},
	{`deciduous|broadleaf|broadleaved`, 0x4f9e45},
	{`grass(land|es)?|meadow|pasture|rangeland|herbaceous|lawn|prairie|steppe|hay`, 0xa9d16e},
	{`(rain)?forest(ed)?|tree|wood(ed|land)?|jungle`, 0x24773a},
	{`shrub(land)?|scrub(land)?|bush(land|es)?|heath(land)?|savannah?`, 0xb3a955},
	{`sea|ocean`, 0x1f559e},
	{`water(body|bodies)?|lake|river|reservoir|pond|lagoon|stream`, 0x2f74c8},
	{`road|asphalt|highway|street|railway|pavement|paved`, 0x6e6e73},
	{`industr(y|ial)|commercial`, 0x9a4fa8},
	{`urban|built(up)?|building|city|town|village|settlement|residential|developed|impervious|roof`, 0xcf3f36},
	{`crop(land)?|agricultur(e|al)|farm(land)?|arable|cultivated|corn|maize|wheat|soy(bean)?|barley|oat`, 0xecc952},
	{`sand|beach(es)?|dune|desert`, 0xefdfb0},
	{`rock(y)?|quarry|mine|gravel`, 0xa39d97},
	{`bare(land|soil)?|barren|soil|dirt|fallow`, 0xbf9b6f},
	{`vegetat(ion|ed)`, 0x58a84e},
}

var patterns = sync.OnceValue(func() (list []*regexp.Regexp) {
	for _, cover := range covers {
		list = append(list, regexp.MustCompile(`(^|\PL)(`+cover.words+`)s?($|\PL)`))
	}
	return list
})

// denied matches a word that a name says is absent, as in "non-forest".
var denied = regexp.MustCompile(`(^|\PL)(non|not|no|without)\PL+\pL+`)

// Usual returns the colour that maps give to a class of that English name, such as blue for "Open water".
func Usual(name string) (colour color.RGBA, found bool) {
	name = denied.ReplaceAllString(strings.ToLower(name), " ")
	for i, pattern := range patterns() {
		if pattern.MatchString(name) {
			return Hex(covers[i].rgb), true
		}
	}
	return color.RGBA{}, false
}

// Hex returns the opaque colour 0xRRGGBB.
func Hex(rgb uint32) color.RGBA {
	return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255}
}
