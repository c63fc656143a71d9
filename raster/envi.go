package raster

import (
	"cmp"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
)

// enviHeader is what an ENVI file's .hdr says now.
type enviHeader struct {
	gdal.Metadata
	order order
}

// enviHeaderOf opens the file again without its .aux.xml, whose stale copy of
// the header GDAL would show although it reads the pixels by the real one.
func enviHeaderOf(dataset *gdal.Dataset) enviHeader {
	if bare, err := gdal.Open(dataset.Description(), slices.Concat(readConfig(), gdal.Config{"GDAL_PAM_ENABLED=NO"})); err == nil {
		defer func() { _ = bare.Close() }() // nothing was written
		dataset = bare
	}
	items := dataset.Metadata("ENVI")
	for i, item := range items { // a line that was pasted from a web page may have no-break spaces
		key, value, _ := strings.Cut(item, "=")
		items[i] = strings.Join(strings.Fields(key), "_") + "=" + value
	}
	return enviHeader{items, orderOf(dataset)}
}

// lacksByteOrder reports whether an ENVI header leaves it out, as it may, where that matters.
func (s *source) lacksByteOrder() bool {
	if s.driver != "ENVI" || s.header.Get("byte_order") != "" {
		return false
	}
	t, err := s.dataset.Band(1).Type()
	return err == nil && t.Size() > 1
}

func (h enviHeader) number(key string) (int64, error) {
	return strconv.ParseInt(cmp.Or(strings.TrimSpace(h.Get(key)), "0"), 10, 64)
}

// fileBytes is the least size of the data file, or 0 if it is compressed or complex.
func (h enviHeader) fileBytes(dataset *gdal.Dataset) float64 {
	t, err := dataset.Band(1).Type()
	if compression, _ := h.number("file_compression"); err != nil || compression != 0 {
		return 0
	}
	offset, _ := h.number("header_offset")
	return float64(offset) + float64(dataset.Size().X)*float64(dataset.Size().Y)*float64(dataset.BandCount()*t.Size())
}

// openFlat returns nil where the file is not just an array, or its header is odd: GDAL then reads it.
func (h enviHeader) openFlat(dataset *gdal.Dataset) *flatFile {
	offset, offsetErr := h.number("header_offset")
	byteOrder, orderErr := h.number("byte_order")
	if cmp.Or(offsetErr, orderErr) != nil || offset < 0 || h.fileBytes(dataset) == 0 || h.Get("major_frame_offsets") != "" {
		return nil
	}
	file, err := os.Open(dataset.Files()[0])
	if err != nil {
		return nil
	}
	f := &flatFile{file: file, block: dataset.Size(), bands: dataset.BandCount(), order: h.order, swapped: h.Get("byte_order") != "" && (byteOrder != 0) != hostIsBigEndian}
	t, _ := dataset.Band(1).Type()
	bandStride := int64(f.block.X * t.Size())
	if f.order == byBand {
		bandStride *= int64(f.block.Y)
	}
	f.locate = func(_ *gdal.Dataset, band int, _ image.Point, _ int64) (int64, bool) {
		return offset + int64(band-1)*bandStride, true
	}
	return f
}
