package raster

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pcraster/internal/gdal"
)

var (
	subdatasetSource = regexp.MustCompile(`<SourceFilename relativeToVRT="([01])"[^>]*>(\w{2,}:[^/<][^<]*|\w+:/[^/<][^<]*)<`)
	subdatasetField  = regexp.MustCompile(`"[^"]*"|[^:,"]+`)
)

// subdatasetsOf names a VRT's sources such as NETCDF:"a.nc":rain, which GDAL leaves out of its files.
// One that is relative to the VRT cannot be opened by that name, so its file stands for it.
func subdatasetsOf(vrt *gdal.Dataset) (names []string) {
	for _, m := range subdatasetSource.FindAllStringSubmatch(strings.Join(vrt.Metadata("xml:VRT"), ""), -1) {
		if name := html.UnescapeString(m[2]); m[1] == "0" {
			names = append(names, name)
		} else if file, found := fileBeside(vrt.Description(), name); found {
			names = append(names, file)
		}
	}
	return names
}

// fileBeside returns the field of a subdataset's name that is a local file, as seen from a VRT. Which one that is depends on the driver.
func fileBeside(vrt, subdataset string) (file string, found bool) {
	if target, err := filepath.EvalSymlinks(vrt); err == nil { // a link's sources are relative to its target
		vrt = target
	}
	folder, _ := filepath.Split(vrt)
	for _, field := range subdatasetField.FindAllString(subdataset, -1)[1:] {
		if file = strings.Trim(field, `"`); !filepath.IsAbs(file) {
			file = folder + file
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file, true
		}
	}
	return "", false
}
