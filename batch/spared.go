package batch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/raster"
)

// readInOutDir returns the names in the output folder that any scene or mask of the whole list reads,
// through a link, a VRT or a subdataset. It opens them all, so it is only for when a file is at stake.
func (job Job) readInOutDir() map[string]bool {
	names := map[string]bool{}
	out, err := os.Stat(job.OutDir)
	if err != nil {
		return names
	}
	sources := slices.Clone(job.Scenes)
	for _, mask := range job.Each.Input.Masks {
		sources = append(sources, mask.File)
	}
	if noise := job.Each.Rotation.NoiseMask.File; noise != "" {
		sources = append(sources, noise)
	}
	for _, scene := range sources {
		if strings.Contains(scene, "://") && !strings.Contains(scene, `"`) { // a URL, and not HDF5:"file"://layer
			continue
		}
		files := []string{scene}
		if inputs, err := raster.Open(raster.View{}, scene); err == nil {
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
