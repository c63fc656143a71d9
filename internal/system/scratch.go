package system

import "os"

// NewScratch returns a file in a folder, with room for so many bytes. It has no name, so the space comes back
// however the process ends.
func NewScratch(folder string, bytes int64) (*os.File, error) {
	file, err := os.CreateTemp(folder, ".pcraster-scratch-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // at worst a hidden file is left
	if err = Reserve(file, bytes); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
