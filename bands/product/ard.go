package product

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands"
)

// landsatARD is a tile of Collection 2's U.S. Analysis Ready Data.
var landsatARD = sensor{marks: ardID, read: readARD, identify: identifyARD}

var ardName = regexp.MustCompile(`(?i)^(L[COTE]0([45789])_(?:CU|AK|HI)_\d{6}_(\d{8})_\d{8}_02)` +
	`(?:_(?:(SR|TOA|BT|ST)_)?(\w+))?\.[\w.]+$`)

func ardID(name string) string {
	m := ardName.FindStringSubmatch(name)
	if f, _ := identifyARD(name); f.Name != "" && strings.EqualFold(m[4], "SR") {
		return m[1]
	}
	return ""
}

func identifyARD(name string) (File, bool) {
	m := ardName.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	f := loose(m[1]+m[4], dashed(m[3]), m[5], name, slices.Concat(landsatBands(m[2][0], false), thermal))
	f.Quality = []string{m[1] + "_QA_PIXEL.TIF"}
	return f, !f.Ancillary || m[5] == "" || landsatLayer.MatchString(m[5])
}

// readARD needs only a name: every tile has the factors of Level 2.
func readARD(folder fs.FS, name string) (*Product, error) {
	m := ardName.FindStringSubmatch(name)
	extension := name[strings.LastIndexByte(name, '.'):]
	p := &Product{Kind: fmt.Sprintf("Landsat %s ARD", m[2]), Date: dashed(m[3]), Quality: qaPixel(m[1] + "_QA_PIXEL" + extension)}
	for _, identity := range landsatBands(m[2][0], false) {
		if !identity.Extra {
			file := m[1] + "_" + m[4] + "_" + identity.Name + extension
			p.Bands = append(p.Bands, Band{Identity: identity, File: file, Scale: 2.75e-5, Offset: -0.2, Fill: bands.Some(0)})
		}
	}
	var err error
	if m[2] < "8" {
		err = flagSaturation(p, m[1]+"_QA_RADSAT"+extension)
	}
	return p, cmp.Or(err, p.leaveOutAbsent(folder))
}
