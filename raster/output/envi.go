package output

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/internal/gdal"
)

// completeENVI puts in the header what ENVI itself looks for, and GDAL keeps only in the .aux.xml.
func completeENVI(made *gdal.Dataset, spec Spec) error {
	var centres, widths, good, items []string
	for _, b := range spec.Bands {
		if b.Wavelength.Set {
			b.WavelengthUnit = spec.Bands[0].WavelengthUnit
			centres = append(centres, b.InFileUnit(b.Wavelength.Value))
		}
		if b.FWHM.Set {
			widths = append(widths, b.InFileUnit(b.FWHM.Value))
		}
		good = append(good, b.goodFlag())
	}
	list := func(key string, values []string, wanted bool) {
		if wanted && len(values) == len(spec.Bands) {
			items = append(items, key+"={"+strings.Join(values, ", ")+"}")
		}
	}
	list("wavelength", centres, true)
	list("fwhm", widths, true)
	list("bbl", good, slices.Contains(good, "0"))
	if unit := spec.Bands[0].WavelengthUnit; unit != "" {
		items = append(items, "wavelength_units="+enviText.Replace(unit))
	}
	return made.AddMetadata("ENVI", items...)
}

// enviText replaces what would end an item of a header's list, which has no escapes.
var enviText = strings.NewReplacer(",", ";", "{", "(", "}", ")", "\n", " ", "\r", " ")

// removeFolderFromHeader takes our private folder out of the description that GDAL gives an ENVI file.
func removeFolderFromHeader(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := filepath.Join(folder, entry.Name()); err == nil && filepath.Ext(name) == ".hdr" {
			var text []byte
			if text, err = os.ReadFile(name); err == nil {
				err = os.WriteFile(name, bytes.ReplaceAll(text, []byte(folder+"/"), nil), 0o666)
			}
		}
	}
	return err
}
