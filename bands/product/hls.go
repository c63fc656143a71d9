package product

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands"
)

var hls = sensor{marks: hlsID, read: readHLS, identify: identifyHLS}

// The same name can mean another wavelength in L30 and S30. Bands that are not surface reflectance are extra.
var hlsBands = map[string][]Identity{
	"L30": {{"B01", "coastal", 443, false}, {"B02", "blue", 482, false}, {"B03", "green", 561, false}, {"B04", "red", 655, false},
		{"B05", "nir", 865, false}, {"B06", "swir1", 1609, false}, {"B07", "swir2", 2201, false}, {"B09", "cirrus", 1373, true}},
	"S30": {{"B01", "coastal", 443, false}, {"B02", "blue", 482, false}, {"B03", "green", 561, false}, {"B04", "red", 655, false},
		{"B05", "rededge1", 704, false}, {"B06", "rededge2", 740, false}, {"B07", "rededge3", 783, false},
		{"B08", "nirbroad", 833, false}, {"B8A", "nir", 865, false}, {"B09", "nir09", 945, true}, {"B10", "cirrus", 1374, true},
		{"B11", "swir1", 1609, false}, {"B12", "swir2", 2201, false}},
}

var hlsName = regexp.MustCompile(`^(HLS\.([LS]30)\.T\w{5}\.(\d{7})T\d{6}\.v2\.\d)` +
	`(?:\.(B\d[\dA]|Fmask|[SV][AZ]A)\.tif|\.jpg|\.cmr\.xml|_stac\.json)$`)

func hlsID(name string) string {
	if m := hlsName.FindStringSubmatch(name); m != nil && strings.HasPrefix(m[4], "B") {
		return m[1]
	}
	return ""
}

func identifyHLS(name string) (File, bool) {
	m := hlsName.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	f := loose(m[1], fromOrdinal(m[3]), m[4], name, slices.Concat(hlsBands[m[2]], thermal))
	f.Quality = []string{m[1] + ".Fmask.tif"}
	return f, true
}

// readHLS needs only a name: a granule has no manifest, and its factors are fixed.
func readHLS(_ fs.FS, name string) (*Product, error) {
	m := hlsName.FindStringSubmatch(name)
	p := &Product{Kind: "HLS " + m[2], Date: fromOrdinal(m[3]), Quality: []Quality{{
		Files: []string{m[1] + ".Fmask.tif"}, Clouds: Rule{Meaning: "fill, cloud, its surroundings and shadow", Bits: 0b1110},
	}}}
	for _, identity := range hlsBands[m[2]] {
		p.Bands = append(p.Bands, Band{Identity: identity, File: m[1] + "." + identity.Name + ".tif", Scale: 1e-4,
			Fill: bands.Some(-9999)})
	}
	return p, nil
}
