// Package envi reads what GDAL passes over, or gets wrong, in the header of an ENVI file.
package envi

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/vfs"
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

// FileBytes is the least size of the data file, or 0 if it is compressed or complex.
func (h Header) FileBytes(dataset *gdal.Dataset) float64 {
	t, err := dataset.Band(1).Type()
	if compression, _ := h.Number("file_compression"); err != nil || compression != 0 {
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
			if slices.Contains(dataset.Files(), f.File(base)) {
				found = append(found, name)
			}
			_ = dataset.Close() // nothing was written
		}
	}
	switch len(found) {
	case 0:
		if f.Query != "" {
			return "", errors.New("GDAL cannot pair a header with its data file when the URL has a query; " +
				"leave that out, or download both files")
		}
		return "", errors.New("it is a header, and no data file beside it opens with it")
	case 1:
		return f.File(found[0]), nil
	}
	return "", fmt.Errorf("it could be the header of %s; name the data file", strings.Join(found, " or "))
}
