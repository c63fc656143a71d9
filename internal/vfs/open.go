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
	file, query := splitQuery(name)
	if query == "" {
		return gdal.Open(name, Config())
	}
	if !servesAny(describingFiles(file), file, query) {
		dataset, err := gdal.Open(name, Config())
		if err != nil || dataset.Location().Transform != nil || !servesAny(worldFiles(file), file, query) {
			return dataset, err
		}
		_ = dataset.Close() // nothing was written
	}
	return gdal.Open(gdal.HideQuery(file, query), Config())
}

// needsNoHeader matches the formats of products, whose many files should cost few requests.
var needsNoHeader = regexp.MustCompile(`(?i)\.(tiff?|jp2)$`)

func describingFiles(file string) []string {
	names := []string{file + sidefile.Auxiliary, file + ".msk", file + ".vat.dbf"}
	if needsNoHeader.MatchString(file) {
		return names
	}
	return slices.Concat(names, bothCases(sidefile.Stem(file), sidefile.Header), bothCases(file, sidefile.Header))
}

// worldFiles are such as a.tfw, a.tifw and a.wld for a.tif, and MapInfo's a.tab.
func worldFiles(file string) []string {
	extension := path.Ext(file)
	endings := []string{extension + "w", ".wld", ".tab"}
	if len(extension) > 2 {
		endings = append(endings, extension[:2]+extension[len(extension)-1:]+"w")
	}
	return bothCases(sidefile.Stem(file), endings...)
}

func bothCases(start string, endings ...string) (names []string) {
	for _, ending := range endings {
		names = append(names, start+strings.ToLower(ending), start+strings.ToUpper(ending))
	}
	return names
}

// servesAny reports whether a server has any of those side files of a file.
func servesAny(names []string, file, query string) bool {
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
