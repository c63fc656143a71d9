package raster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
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
	if !isLocal(main + ".msk") {
		return nil
	}
	for i := range dataset.BandCount() {
		if dataset.Band(i+1).MaskKind() != gdal.NoMask {
			return nil
		}
	}
	return fmt.Errorf("%s.msk is truncated or corrupt: GDAL finds no mask in it", path.Base(main))
}

// checkENVIHeader cannot tell a header that has lost only optional lines, or the end of a last number, from a whole one.
func checkENVIHeader(dataset *gdal.Dataset, name string) error {
	file, err := readConfig().OpenFile(name)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size))
	if err != nil {
		return err
	}
	text, items := strings.ToLower(string(data)), map[string]string{}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "=")
		items[strings.Join(strings.Fields(strings.ReplaceAll(key, "_", " ")), " ")] = strings.TrimSpace(value)
	}
	unended := strings.Trim(text[strings.LastIndexAny(text, "\r\n")+1:], " \t\x00\x1a")
	_, value, _ := strings.Cut(unended, "=")
	t, _ := dataset.Band(1).Type()
	switch {
	case strings.LastIndexByte(text, '{') > strings.LastIndexByte(text, '}'):
		return errors.New("its last list has no closing brace")
	case unended != "" && value == "" && unended[0] != ';' && !strings.HasSuffix(unended, "}"):
		return fmt.Errorf("it ends with %.40q", unended)
	case items["data type"] == "":
		return errors.New(`it has no line like "data type = 2"`)
	case dataset.BandCount() > 1 && !slices.ContainsFunc([]string{"bsq", "bil", "bip"}, func(s string) bool { return strings.HasPrefix(items["interleave"], s) }):
		return errors.New(`it has no line like "interleave = bsq"`)
	case t != 0 && t.Size() > 1 && items["byte order"] == "":
		return errors.New(`it has no line like "byte order = 0"`)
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

// checkProjectionFile finds a shapefile's cut .prj, without which its polygons would pass for being in the scene's CRS.
func checkProjectionFile(name string, layer *gdal.VectorLayer) error {
	if extension := path.Ext(name); strings.EqualFold(extension, ".shp") && layer.CRS.WKT == "" {
		for _, ending := range []string{".prj", ".PRJ"} {
			if file := strings.TrimSuffix(name, extension) + ending; isLocal(file) {
				return fmt.Errorf("%s is truncated or corrupt: GDAL finds no CRS in it", path.Base(file))
			}
		}
	}
	return nil
}
