// Package envi reads what GDAL passes over, or gets wrong, in the header of an ENVI file.
package envi

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

// Header is what an ENVI file's .hdr says now. That of any other format is empty.
type Header struct {
	gdal.Metadata
	Interleave string // as [gdal.Dataset.Interleave] gives it
}

// HeaderOf opens the file again without its .aux.xml, whose stale copy of
// the header GDAL would show although it reads the pixels by the real one.
func HeaderOf(dataset *gdal.Dataset) Header {
	if bare, err := gdal.Open(dataset.Description(), append(vfs.Config(), "GDAL_PAM_ENABLED=NO")); err == nil {
		defer func() { _ = bare.Close() }() // nothing was written
		dataset = bare
	}
	items := dataset.Metadata("ENVI")
	for i, item := range items { // a line that was pasted from a web page may have no-break spaces
		key, value, _ := strings.Cut(item, "=")
		items[i] = strings.Join(strings.Fields(key), "_") + "=" + value
	}
	return Header{items, dataset.Interleave()}
}

// Number returns an item that is a whole number; 0 if it is absent.
func (h Header) Number(key string) (int64, error) {
	return strconv.ParseInt(cmp.Or(strings.TrimSpace(h.Get(key)), "0"), 10, 64)
}

// IsGzipped reports whether the data file is compressed.
func (h Header) IsGzipped() bool {
	compression, _ := h.Number("file_compression")
	return compression != 0
}

// FileBytes is the least size of the data file, or 0 if it is compressed or complex.
func (h Header) FileBytes(dataset *gdal.Dataset) float64 {
	t, err := dataset.Band(1).Type()
	if err != nil || h.IsGzipped() {
		return 0
	}
	offset, _ := h.Number("header_offset")
	return float64(offset) + float64(dataset.Size().X)*float64(dataset.Size().Y)*float64(dataset.BandCount()*t.Size())
}

// DataFileOf returns the raster that a .hdr describes; GDAL opens only the data file.
func DataFileOf(header string) (string, error) {
	f, base := vfs.FolderOf(header)
	if _, err := f.Stat(base); err != nil {
		return "", err
	}
	stem, names := strings.TrimSuffix(base, path.Ext(base)), f.List()
	if len(names) == 0 { // a server may not list its files
		names = []string{stem, stem + ".img", stem + ".dat", stem + ".bil", stem + ".bsq", stem + ".bip", stem + ".raw"}
	}
	var found []string
	for _, name := range names {
		if name != stem && strings.TrimSuffix(name, path.Ext(name)) != stem || vfs.IsSideFile(name) {
			continue
		}
		if dataset, err := vfs.Open(f.File(name)); err == nil {
			if slices.ContainsFunc(dataset.Files(), func(file string) bool { return path.Base(file) == base }) {
				found = append(found, name)
			}
			_ = dataset.Close() // nothing was written
		}
	}
	switch len(found) {
	case 0:
		return "", errors.New("it is a header, and no data file beside it opens with it")
	case 1:
		return f.File(found[0]), nil
	}
	return "", fmt.Errorf("it could be the header of %s; name the data file", strings.Join(found, " or "))
}

// The keys of an ENVI header that scale the values, as GDAL spells them.
const (
	dataGains          = "data_gain_values"
	dataOffsets        = "data_offset_values"
	reflectanceGains   = "data_reflectance_gain_values"
	reflectanceOffsets = "data_reflectance_offset_values"
	reflectanceFactor  = "reflectance_scale_factor"
)

// Lists is what an ENVI header says of each band.
type Lists struct {
	// items has a key for each list in the header, and nil for one that does not fit the bands.
	items  map[string][]string
	factor float64 // that divides the values to give reflectance, or 0
	// Misfits say what is wrong with those lists. The grave ones would change the values, or the choice of bands.
	Misfits, grave []string
}

// Lists returns what the header says of each of so many bands.
func (h Header) Lists(count int) Lists {
	lists := Lists{items: map[string][]string{}}
	lists.read(h, "band_names", count, false)
	lists.read(h, "wavelength", count, false)
	lists.read(h, "fwhm", count, false)
	for _, key := range []string{"bbl", dataGains, dataOffsets, reflectanceGains, reflectanceOffsets} {
		lists.read(h, key, count, true)
	}
	if text := strings.Trim(h.Get(reflectanceFactor), "{} \t\r"); text != "" {
		if factor, ok := finiteNumber(text); ok && factor >= 0 {
			lists.factor = factor
		} else {
			lists.reject(reflectanceFactor, fmt.Sprintf("is %q, not a positive number", text), true)
		}
	}
	return lists
}

func (l *Lists) read(h Header, key string, count int, isGrave bool) {
	text := strings.TrimSpace(strings.Trim(strings.TrimSpace(h.Get(key)), "{}"))
	if text == "" {
		return
	}
	items := strings.Split(text, ",")
	if key != "band_names" && len(items) == 1 && count > 1 {
		items = strings.Fields(text)
	}
	items = lists.Map(items, strings.TrimSpace)
	if last := len(items) - 1; items[last] == "" && len(items) != count { // after a last comma
		items = items[:last]
	}
	notNumber := slices.IndexFunc(items, func(item string) bool {
		_, ok := finiteNumber(item)
		return !ok
	})
	switch {
	case len(items) != count:
		l.reject(key, fmt.Sprintf("has %d values for %d bands", len(items), count), isGrave)
	case isGrave && notNumber >= 0:
		l.reject(key, fmt.Sprintf("holds %q, which is not a number", items[notNumber]), isGrave)
	default:
		l.items[key] = items
	}
}

func (l *Lists) reject(key, fault string, isGrave bool) {
	l.items[key] = nil
	text := fmt.Sprintf("%q %s", strings.ReplaceAll(key, "_", " "), fault)
	l.Misfits = append(l.Misfits, text)
	if isGrave {
		l.grave = append(l.grave, text)
	}
}

func finiteNumber(text string) (float64, bool) {
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil && pixel.IsFinite(v)
}

// Item returns what a list says of band i, from 0. Without such a list, the band's tags say.
func (l Lists) Item(key string, i int, tags gdal.Metadata) string {
	items, listed := l.items[key]
	switch {
	case !listed:
		return tags.Get(key)
	case items == nil: // GDAL copies even such a list into the tags
		return ""
	}
	return items[i]
}

// valueFor returns a list's value for b, or 0.
func (l Lists) valueFor(key string, b *bands.Band) float64 {
	v, _ := finiteNumber(l.Item(key, b.SourceBand-1, nil))
	return v
}

// Unclear returns why the file's bands cannot be used as they come, or "".
func (l Lists) Unclear(file string) string {
	if l.grave == nil {
		return ""
	}
	return fmt.Sprintf("in the header of %s, %s; correct or delete that line, "+
		"or do without it by naming the bands with --bands", file, l.grave[0])
}

// Rescale gives a band the header's scale to reflectance, which GDAL ignores. It overrides the gains to radiance.
func (l Lists) Rescale(b *bands.Band) {
	repeatsFactor := math.Abs(b.Scale*l.factor-1) < 1e-6
	dataGain, dataOffset := l.valueFor(dataGains, b), l.valueFor(dataOffsets, b)
	switch gain := l.valueFor(reflectanceGains, b); {
	case gain != 0:
		b.Rescale(gain, l.valueFor(reflectanceOffsets, b), bands.FromReflectanceGains)
	case l.factor > 0 && l.factor != 1 && repeatsFactor:
		b.Rescale(b.Scale, b.Offset, bands.FromReflectanceFactor)
	case l.factor > 0 && l.factor != 1:
		b.Rescale(1/l.factor, 0, bands.FromReflectanceFactor)
	case b.Scale == 1 && dataGain != 0 && dataGain != 1: // GDAL passes over a list that is oddly written
		b.Rescale(dataGain, dataOffset, bands.FromDataGains)
	case b.Offset == 0 && dataOffset != 0:
		b.Rescale(b.Scale, dataOffset, bands.FromDataGains)
	}
}
