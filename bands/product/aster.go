package product

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"pcraster/bands"
)

var aster = sensor{marks: asterID, read: readASTER, identify: identifyASTER}

// asterBands have their telescope before their names in a file's name. The thermal ones are extra.
var asterBands = []Identity{
	{"B01", "green", 560, false}, {"B02", "red", 660, false}, {"B03N", "nir", 820, false},
	{"B04", "swir1", 1650, false}, {"B05", "swir2165", 2165, false}, {"B06", "swir2", 2205, false},
	{"B07", "swir2260", 2260, false}, {"B08", "swir2330", 2330, false}, {"B09", "swir2395", 2395, false},
	{"B10", "tir8300", 8300, true}, {"B11", "tir8650", 8650, true}, {"B12", "tir9100", 9100, true},
	{"B13", "tir10600", 10600, true}, {"B14", "tir11300", 11300, true},
}

var (
	// asterName has the month and the day before the year.
	asterName = regexp.MustCompile(`^(AST_(\w{2,4})_\d{3}(\d{4})(\d{4})\d{6}_\d{14}(?:_\d+)?` +
		`(?:_S[RI][FAR])?)(?:_(\w+))?\.[\w.]+$`)
	asterBand = regexp.MustCompile(`^(?:VNIR|SWIR|TIR)_(B\d\dN?)$`)
	// asterLayer is what comes with a scene besides bands: quality planes and browse pictures.
	asterLayer = regexp.MustCompile(`^(|.*QA.*|VNIR|TIR|V|T|BR)$`)
)

func asterID(name string) string {
	if f, _ := identifyASTER(name); f.Name != "" && strings.HasSuffix(name, ".tif") {
		return f.Scene
	}
	return ""
}

func identifyASTER(name string) (File, bool) {
	m := asterName.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	band := asterBand.FindStringSubmatch(m[5])
	if band == nil {
		return File{Scene: m[1], Date: dashed(m[4] + m[3]), Ancillary: true}, asterLayer.MatchString(m[5])
	}
	return loose(m[1], dashed(m[4]+m[3]), band[1], name, asterBands), true
}

// readASTER takes the bands that are there: a scene may lack any telescope, and all since April 2008 lack SWIR.
func readASTER(folder fs.FS, name string) (*Product, error) {
	m := asterName.FindStringSubmatch(name)
	p := &Product{Kind: "ASTER " + m[2], Date: dashed(m[4] + m[3]), Remarks: []string{noCloudLayer}}
	var scale float64
	if strings.HasPrefix(m[2], "07") {
		scale = 0.001
	} else if strings.HasPrefix(m[2], "L1") {
		p.Remarks = append(p.Remarks, "each band has a gain of its own, so consider --matrix correlation")
	}
	isAllThermal := true
	for i, identity := range asterBands {
		telescope := "TIR"
		if i < 3 {
			telescope = "VNIR"
		} else if !identity.Extra {
			telescope = "SWIR"
		}
		file := fmt.Sprintf("%s_%s_%s.tif", m[1], telescope, identity.Name)
		if exists(folder, file) || file == name {
			isAllThermal = isAllThermal && identity.Extra
			identity.Extra = identity.Extra && !isAllThermal
			p.Bands = append(p.Bands, Band{Identity: identity, File: file, Scale: scale, Fill: bands.Some(0)})
		}
	}
	if p.Bands == nil {
		return nil, fmt.Errorf("ASTER has no band %s", m[5])
	}
	return p, nil
}
