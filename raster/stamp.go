package raster

import (
	"os"
	"strings"
	"time"
)

// Stamp returns the size of a file, local or not, and when it was last changed. The size is -1 if it is absent.
func Stamp(name string) (size int64, modified time.Time) {
	if info, err := os.Stat(name); err == nil {
		return info.Size(), info.ModTime()
	}
	if name = virtualName(name); strings.HasPrefix(name, "/vsi") {
		var exists bool
		err := persist(name, func(bool) error {
			size, modified, exists = readConfig().Stamp(name)
			return nil
		})
		if err != nil { // as from a server that gives no time, so that the scene is read again
			return 0, time.Unix(0, 0)
		}
		if exists {
			return size, modified
		}
	}
	return -1, time.Unix(0, 0)
}
