package raster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
)

// checkSideFiles finds the cut headers, masks and metadata that GDAL would do without, and say nothing.
func checkSideFiles(dataset *gdal.Dataset, files []string) error {
	main := dataset.Description()
	for _, file := range files {
		var err error
		switch name := strings.ToLower(file); {
		case name == strings.ToLower(main)+".aux.xml":
			err = readConfig().CheckXML(file)
		case strings.HasSuffix(name, ".hdr") && dataset.Driver().Description() == "ENVI":
			err = checkENVIHeader(dataset, file)
		}
		if err != nil {
			return fmt.Errorf("%s is truncated or corrupt: %w", path.Base(redact.Name(file)), err)
		}
	}
	if hasDamagedMask(dataset) {
		return fmt.Errorf("%s.msk is truncated or corrupt: GDAL finds no mask in it", path.Base(main))
	}
	return nil
}

// hasDamagedMask reports whether a .msk starts as GDAL's do, and yet is none. Other programs use that ending too.
func hasDamagedMask(dataset *gdal.Dataset) bool {
	name := dataset.Description() + ".msk"
	file, err := os.Open(name)
	if err != nil {
		return errors.Is(err, fs.ErrPermission) && isLocal(name)
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 3))
	if !slices.ContainsFunc([]string{"II*", "II+", "MM\x00"}, func(magic string) bool { return strings.HasPrefix(magic, string(head)) }) {
		return false
	}
	for i := range dataset.BandCount() {
		if dataset.Band(i+1).MaskKind() != gdal.NoMask {
			return false
		}
	}
	// The user may have told GDAL to look for no side files.
	mask, err := gdal.Open(name, readConfig())
	if err != nil {
		return true
	}
	defer func() { _ = mask.Close() }() // nothing was written
	return mask.Metadata("").Get("INTERNAL_MASK_FLAGS_1") == ""
}

var (
	enviComment    = regexp.MustCompile(`(?m)^[ \t]*[;#][^}\n]*$`)
	enviDataType   = regexp.MustCompile(`(?m)^[ \t]*data[ _]+type[ \t]*=[ \t]*\S`)
	enviInterleave = regexp.MustCompile(`(?m)^[ \t]*interleave[ \t]*=[ \t]*(bsq|bil|bip)`)
	// enviCutLine is a last line that ends in its key, or before a value that is never empty.
	enviCutLine = regexp.MustCompile(`^([^=}]+|(byte.order|header.offset|map.info|coordinate.system.string|data.*values?|band.names|wavelength|fwhm|bbl)\s*=)$`)
)

// checkENVIHeader cannot tell a header that has lost only optional lines, or the end of a last number, from a whole one.
func checkENVIHeader(dataset *gdal.Dataset, name string) error {
	data, err := fs.ReadFile(folder{}, name)
	if err != nil {
		return err
	}
	text := enviComment.ReplaceAllString(strings.ReplaceAll(strings.ToLower(string(data)), "\r", "\n"), "")
	unended := strings.Trim(text[strings.LastIndexByte(text, '\n')+1:], " \t\x00\x1a")
	switch {
	case strings.LastIndexByte(text, '{') > strings.LastIndexByte(text, '}'):
		return errors.New("its last list has no closing brace")
	case enviCutLine.MatchString(unended):
		return fmt.Errorf("it ends with %.40q", unended)
	case !enviDataType.MatchString(text):
		return errors.New(`it has no line like "data type = 2"`)
	case dataset.BandCount() > 1 && !enviInterleave.MatchString(text):
		return errors.New(`it has no line like "interleave = bsq"`)
	}
	return nil
}

// checkVectorFile refuses a file of polygons that is too large to load, or a CSV that ends within quotes.
func checkVectorFile(name string) error {
	if size, _, _ := readConfig().Stat(name); size > maxVectorBytes {
		return fmt.Errorf("it is no raster that GDAL can open, and is larger than the limit of %d GiB for polygons", maxVectorBytes>>30)
	}
	if !strings.EqualFold(path.Ext(name), ".csv") || !isLocal(name) {
		return nil
	}
	text, err := os.ReadFile(name)
	isOpen := func(part []byte) bool { return bytes.Count(part, []byte(`"`))%2 == 1 }
	if isOpen(text) && isOpen(text[bytes.LastIndexAny(text, "\r\n")+1:]) {
		return errors.New("it is truncated: its last line ends within quotes")
	}
	return err
}

// startsAsWKT does not match the empty .prj, or the one with a GUID, that stands for an unknown CRS.
var startsAsWKT = regexp.MustCompile(`^(\x{feff})?\s*[A-Za-z_]+\s*(\[|$)`)

func isUnclosed(wkt []byte) bool {
	return bytes.Count(wkt, []byte("[")) > bytes.Count(wkt, []byte("]"))
}

// checkProjectionFile finds a shapefile's cut .prj, without which its polygons would pass for being in the scene's CRS.
func checkProjectionFile(name string, isCut func(text []byte) bool) error {
	if extension := path.Ext(name); strings.EqualFold(extension, ".shp") {
		for _, ending := range []string{".prj", ".PRJ"} {
			file := strings.TrimSuffix(name, extension) + ending
			if text, err := os.ReadFile(file); isCut(text) || errors.Is(err, fs.ErrPermission) {
				return fmt.Errorf("%s is truncated or corrupt: GDAL finds no CRS in it", path.Base(file))
			}
		}
	}
	return nil
}
