package vfs

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"pcraster/internal/gdal"
)

const defaultRetryDelay = "0.5" // seconds

// Config returns the options of all reading. The user's environment overrides only those that bound a wait.
func Config() gdal.Config {
	config := gdal.Config{
		"GDAL_NUM_THREADS=1", // we read on all cores ourselves, and GDAL 3.6 can crash when it does too
		"VRT_NUM_THREADS=1",
		"GTIFF_DIRECT_IO=NO",
		"GTIFF_VIRTUAL_MEM_IO=NO",
		"GTIFF_IGNORE_READ_ERRORS=NO",
		"GDAL_ONE_BIG_READ=NO",              // that path reads the missing part of a cut file as zeros, and misreads BIL
		"GDAL_ERROR_ON_LIBJPEG_WARNING=YES", // a cut JPEG is only a warning otherwise
		"CPL_VSIL_GZIP_WRITE_PROPERTIES=NO", // it would leave a file beside the input
		fmt.Sprint("GDAL_MAX_DATASET_POOL_SIZE=", PoolSize()),
		gdal.TraceRequests, gdal.DiscardLog,
	}
	for _, option := range []string{
		"GDAL_HTTP_MAX_RETRY=3", "GDAL_HTTP_RETRY_DELAY=" + defaultRetryDelay,
		"GDAL_HTTP_CONNECTTIMEOUT=30", "GDAL_HTTP_LOW_SPEED_TIME=60", "GDAL_HTTP_LOW_SPEED_LIMIT=1",
	} {
		if key, _, _ := strings.Cut(option, "="); os.Getenv(key) == "" {
			config = append(config, option)
		}
	}
	return config
}

// UsualPool is the size of the one pool in which GDAL keeps the sources of all VRTs open.
const UsualPool = 24

var poolSize atomic.Int64

// PoolSize is how many sources of VRTs stay open.
func PoolSize() int { return cmp.Or(int(poolSize.Load()), UsualPool) }

// SetPoolSize takes effect when GDAL opens the first source of a VRT, and again only after every VRT was closed.
func SetPoolSize(size int) { poolSize.Store(int64(size)) }
