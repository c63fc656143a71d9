// Package vfs reaches files by any name that GDAL takes: paths, URLs, and members of archives.
// It holds the options of all reading, and the one rule for servers that fail.
package vfs

import (
	"os"
	"regexp"
	"strings"
)

// OutputTag is the metadata item that marks the rasters which pcraster wrote.
const OutputTag = "PCRASTER_OUTPUT"

// Gzip goes before the name of a gzipped file to make that of its content.
const Gzip = "/vsigzip/"

// Path turns a URL into GDAL's path for it.
func Path(name string) string {
	// GDAL looks for side files by appending to the name. If an option came last, every such name would exist.
	if m := urlOption.FindStringSubmatch(name); m != nil {
		return m[1] + m[3] + "&" + m[2]
	}
	scheme, rest, _ := strings.Cut(name, "://")
	switch scheme = strings.ToLower(scheme); {
	case rest == "":
	case scheme == "http", scheme == "https":
		return "/vsicurl/" + scheme + "://" + rest
	case scheme == "s3", scheme == "gs":
		return "/vsi" + scheme + "/" + rest
	}
	return name
}

var (
	urlOption   = regexp.MustCompile(`^(/vsicurl\?(?:[^&]*&)*?)(url=[^&]*)&(.+)$`)
	remotePath  = regexp.MustCompile(`/vsi(curl|s3|gs|az|adls|oss|swift|webhdfs)(_streaming)?[/?][^}]*`)
	archiveName = regexp.MustCompile(`(?i)\.(zip|tar|tar\.gz|tgz)$`)
	sideName    = regexp.MustCompile(`(?i)\.(ovr|msk|lonlat|aux|rrd|sta|hdr|xml|json|geojson|txt|csv|md|html|pdf|svg|` +
		`prj|qml|tfw|wld|rpb|shp|shx|dbf|gpkg|kml|kmz|zip|tar|gz)$`)
)

// IsArchive reports whether a name ends as those do that [OpenArchive] takes.
func IsArchive(name string) bool { return archiveName.MatchString(name) }

// IsSideFile reports whether a name ends as those of files that lie beside rasters and are none.
func IsSideFile(name string) bool { return sideName.MatchString(name) }

// IsVirtual reports whether a name is a URL or one of GDAL's virtual files, and so no path on this machine.
func IsVirtual(name string) bool {
	return strings.HasPrefix(name, "/vsi") || strings.Contains(name, "://")
}

// IsLocal reports whether a name is that of an existing file or folder on this machine.
func IsLocal(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// IsRemote reports whether one of GDAL's paths leads to a server.
func IsRemote(name string) bool {
	return strings.Contains(name, "/vsi") && remotePath.MatchString(name)
}

// splitQuery separates a URL's query, which is no part of the file's name.
func splitQuery(name string) (file, query string) {
	if i := strings.IndexByte(name, '?'); i > 0 && strings.HasPrefix(name, "/vsicurl/") {
		return name[:i], name[i:]
	}
	return name, ""
}

// ShellQuoted returns a name as a user must type it, for messages that suggest a command.
func ShellQuoted(name string) string { return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'" }
