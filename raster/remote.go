package raster

import (
	"os"
	"regexp"
	"strings"

	"pcraster/internal/gdal"
)

// virtualName turns a URL into GDAL's path for it.
func virtualName(name string) string {
	// GDAL looks for side files by appending to the name. Unless the URL comes last, it finds them all, without end.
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

var urlOption = regexp.MustCompile(`^(/vsicurl\?(?:[^&]*&)*?)(url=[^&]*)&(.+)$`)

var remotePath = regexp.MustCompile(`/vsi(curl|s3|gs|az|adls|oss|swift|webhdfs)(_streaming)?[/?][^}]*`)

func isRemote(name string) bool {
	return strings.Contains(name, "/vsi") && remotePath.MatchString(name)
}

const defaultRetryDelay = "0.5" // seconds

// remoteDefaults bound the wait for a server. The user's environment overrides them.
func remoteDefaults() (config gdal.Config) {
	for _, option := range []string{
		"GDAL_HTTP_MAX_RETRY=3", "GDAL_HTTP_RETRY_DELAY=" + defaultRetryDelay,
		"GDAL_HTTP_CONNECTTIMEOUT=30", "GDAL_HTTP_LOW_SPEED_TIME=60", "GDAL_HTTP_LOW_SPEED_LIMIT=1",
	} {
		if key, _, _ := strings.Cut(option, "="); os.Getenv(key) == "" {
			config = append(config, option)
		}
	}
	return append(config, gdal.TraceRequests, gdal.DiscardLog)
}
