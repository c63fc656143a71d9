package product

import (
	"io/fs"
	"regexp"
	"strings"

	"pcraster/bands"
)

var planetScope = sensor{marks: planetID, read: readPlanetScope, identify: identifyPlanetScope}

// The wavelengths are SuperDove's. The four bands of the older Doves are wider, and lie up to 45 nm lower.
var (
	superDove = []Identity{
		{"B1", "coastal", 443, false}, {"B2", "blue", 490, false}, {"B3", "green1", 531, false}, {"B4", "green", 565, false},
		{"B5", "yellow", 610, false}, {"B6", "red", 665, false}, {"B7", "rededge1", 705, false}, {"B8", "nir", 865, false},
	}
	dove = []Identity{
		{"B1", "blue", 490, false}, {"B2", "green", 565, false}, {"B3", "red", 665, false}, {"B4", "nir", 865, false},
	}
)

var (
	planetName = regexp.MustCompile(`^((\d{8})_\d{6}(?:_\d+)?_[0-9a-f]{4}_[13]B)_(\w+)\.[\w.]+$`)
	// planetImage ends in the tools that an order has applied. Those that move pixels name the mask too.
	planetImage = regexp.MustCompile(`^AnalyticMS(_SR)?(_8b)?((?:_harmonized|_toar)*)((?:_clip|_reproject|_file_format)*)$`)
	planetLayer = regexp.MustCompile(`udm|metadata|RPC`)
)

func planetID(name string) string {
	if f, known := identifyPlanetScope(name); known && !f.Ancillary {
		return strings.TrimSuffix(name, ".tif")
	}
	return ""
}

func identifyPlanetScope(name string) (File, bool) {
	m := planetName.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	f, image := File{Scene: m[1], Date: dashed(m[2])}, planetImage.FindStringSubmatch(m[3])
	if f.Ancillary = image == nil || name != m[1]+"_"+m[3]+".tif"; f.Ancillary {
		return f, image != nil || planetLayer.MatchString(m[3])
	}
	f.Quality = []string{m[1] + "_udm2" + image[4] + ".tif", m[1] + "_udm2" + image[3] + image[4] + ".tif"}
	return f, true
}

// readPlanetScope needs only a name, which says what the values are.
func readPlanetScope(folder fs.FS, name string) (*Product, error) {
	own, _ := identifyPlanetScope(name)
	image := planetImage.FindStringSubmatch(planetName.FindStringSubmatch(name)[3])
	p, table, scale := &Product{Kind: "PlanetScope", Date: own.Date}, dove, 1e-4
	if image[2] != "" {
		table = superDove
	}
	if image[1] == "" && !strings.Contains(image[3], "toar") {
		scale, p.Remarks = 0.01, append(p.Remarks, "the values are radiance, in W/(m² sr µm)")
	}
	for i, identity := range table {
		p.Bands = append(p.Bands, Band{
			Identity: identity, File: name, Layer: i + 1, Layers: len(table), Scale: scale, Fill: bands.Some(0),
		})
	}
	if mask, found := firstPresent(folder, own.Quality...); found {
		notClear := Rule{Meaning: "cloud, haze, shadow and snow", Values: []int64{0}}
		p.Quality = []Quality{{Files: []string{mask}, Band: 1, Clouds: notClear}}
	} else {
		p.Remarks = append(p.Remarks, "clouds are not masked, since "+mask+" is not beside it")
	}
	return p, nil
}
