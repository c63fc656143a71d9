package output

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// checkRoom finds a write that GDAL let fail in silence, as 3.12 does in a .ovr. Such a
// file is at the limit of its size or of the disk, so it cannot grow any further.
func (t *target) checkRoom() error {
	return filepath.WalkDir(t.private, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == filepath.Join(t.private, lockName) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = file.Write(make([]byte, 4096))
		return cmp.Or(err, file.Truncate(info.Size()), file.Close())
	})
}
