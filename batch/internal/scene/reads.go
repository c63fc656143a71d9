package scene

import (
	"os"
	"path/filepath"
	"strings"

	"pcraster/raster"
)

// ReadIn returns the names in a folder that the rasters read, also through a link, a VRT or a subdataset.
// It opens them all, so it is only for when a file is at stake.
func ReadIn(outDir string, sources []string) map[string]bool {
	names := map[string]bool{}
	out, err := os.Stat(outDir)
	if err != nil {
		return names
	}
	for _, source := range sources {
		if strings.Contains(source, "://") && !strings.Contains(source, `"`) { // a URL, and not HDF5:"file"://layer
			continue
		}
		files := []string{source}
		if inputs, err := raster.Open(raster.View{}, source); err == nil {
			files = append(files, inputs.Files()...)
			inputs.Close()
		}
		for _, file := range files {
			target, err := filepath.EvalSymlinks(file)
			if err != nil {
				continue
			}
			for _, name := range []string{file, target} {
				if folder, err := os.Stat(filepath.Dir(name)); err == nil && os.SameFile(folder, out) {
					names[filepath.Base(name)] = true
				}
			}
		}
	}
	return names
}
