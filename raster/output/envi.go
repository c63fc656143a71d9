package output

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/internal/gdal"
)

// configForENVI lets whole bands bypass GDAL's cache. That shortcut is not safe for interleaved ones in GDAL 3.6.
func configForENVI(f format) gdal.Config {
	if cmp.Or(f.choice("INTERLEAVE"), "BSQ") != "BSQ" {
		return nil
	}
	return gdal.Config{"GDAL_ONE_BIG_READ=YES"}
}

func finishENVI(made *gdal.Dataset, spec Spec) error {
	folder := filepath.Dir(made.Description())
	return cmp.Or(completeENVI(made, spec), made.Close(), removeFolderFromHeader(folder))
}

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
	return made.AddMetadata("ENVI", append(items, reflectanceItems(spec.Bands)...)...)
}

// reflectanceItems declares the bands' scales as ENVI's reflectance, if that is what they were read as.
func reflectanceItems(list []Band) []string {
	var gains, offsets []string
	isOneFactor := true
	for _, b := range list {
		if b.ScaleFrom != bands.FromReflectanceFactor && b.ScaleFrom != bands.FromReflectanceGains || !b.IsScaled() {
			return nil
		}
		isOneFactor = isOneFactor && b.ScaleFrom == bands.FromReflectanceFactor && b.Scale == list[0].Scale && b.Offset == 0
		gains = append(gains, strconv.FormatFloat(b.Scale, 'g', -1, 64))
		offsets = append(offsets, strconv.FormatFloat(b.Offset, 'g', -1, 64))
	}
	if isOneFactor {
		return []string{"reflectance_scale_factor=" + strconv.FormatFloat(1/list[0].Scale, 'g', 15, 64)}
	}
	return []string{
		"data_reflectance_gain_values={" + strings.Join(gains, ", ") + "}",
		"data_reflectance_offset_values={" + strings.Join(offsets, ", ") + "}",
	}
}

var (
	reflectanceLine = regexp.MustCompile(`(?m)^(reflectance scale factor|data reflectance gain values) *=`)
	dataGainLines   = regexp.MustCompile(`(?m)^data (gain|offset) values *= *\{[^}]*\}\n`)
)

// withOneScale takes out the gains in which GDAL repeats a scale to reflectance. A reader might apply both.
func withOneScale(header []byte) []byte {
	if !reflectanceLine.Match(header) {
		return header
	}
	return dataGainLines.ReplaceAll(header, nil)
}

// enviText replaces what would end an item of a header's list, which has no escapes.
var enviText = strings.NewReplacer(",", ";", "{", "(", "}", ")", "\n", " ", "\r", " ")

// removeFolderFromHeader takes our private folder out of the description that GDAL gives an ENVI file, and any second scale.
func removeFolderFromHeader(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := filepath.Join(folder, entry.Name()); err == nil && filepath.Ext(name) == ".hdr" {
			var text []byte
			if text, err = os.ReadFile(name); err == nil {
				err = os.WriteFile(name, withOneScale(bytes.ReplaceAll(text, []byte(folder+"/"), nil)), 0o666)
			}
		}
	}
	return err
}
