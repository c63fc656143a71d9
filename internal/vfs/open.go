package vfs

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/sidefile"
)

// Open opens a raster for reading, with [Config].
//
// GDAL looks for no side file of a URL that has a query, and would lose a scale, a mask or the raster's place.
// If there is one, the raster is opened by a name that hides the query. Others keep GDAL's faster way.
func Open(name string) (*gdal.Dataset, error) {
	if file, query := splitQuery(name); query != "" && hasSideFile(file, query) {
		name = gdal.HideQuery(file, query)
	}
	return gdal.Open(name, Config())
}

// usuallyWhole matches the formats of products, whose many files should cost few requests.
var usuallyWhole = regexp.MustCompile(`(?i)^\.(tiff?|jp2)$`)

// hasSideFile asks a server for the files that change how a raster is read.
func hasSideFile(file, query string) bool {
	extension := path.Ext(file)
	stem, names := strings.TrimSuffix(file, extension), []string{file + sidefile.Auxiliary, file + ".msk", file + ".vat.dbf"}
	if len(extension) > 2 { // as .tfw goes with .tif
		names = append(names, stem+extension[:2]+extension[len(extension)-1:]+"w")
	}
	if !usuallyWhole.MatchString(extension) {
		names = append(names, stem+sidefile.Header, file+sidefile.Header, stem+".wld", file+"w")
	}
	return slices.ContainsFunc(names, func(name string) bool {
		size, _, exists := Config().Stat(name + query)
		if !exists {
			return false
		}
		ownSize, _, _ := Config().Stat(file + query)
		return size != ownSize // where the query chooses the file, every name gives the raster
	})
}

// IsGzippedRaster reports whether a file ends in .gz, and GDAL takes its content for a raster.
func IsGzippedRaster(name string) bool {
	return strings.EqualFold(path.Ext(name), ".gz") && Config().IsRaster(Gzip+name)
}

var packedName = regexp.MustCompile(`^(?:/vsi(?:zip|tar|gzip)/\{?)+(.*)`)

// ContainerOf returns the local archive or gzipped file that a name of GDAL's reaches into, or "".
func ContainerOf(name string) string {
	m := packedName.FindStringSubmatch(name)
	if m == nil {
		return ""
	}
	for file := m[1]; file != path.Dir(file); file = path.Dir(file) {
		unbraced := strings.TrimRight(file, "}")
		if info, err := os.Stat(unbraced); err == nil && !info.IsDir() {
			return unbraced
		}
	}
	return ""
}
