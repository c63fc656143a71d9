package pipeline

import (
	"os"

	"pcraster/internal/system"
	"pcraster/internal/textfile"
	"pcraster/internal/unfinished"
)

// maxSavedBytes bounds a statistics or signature file. MNF's statistics of 4,096 bands take about 1.5 GiB.
const maxSavedBytes = 4 << 30

// checkLoadable refuses a file that a killed run left beside others of another run, or that is too large to load.
func checkLoadable(file *os.File) error {
	size, err := textfile.CheckSize(file, maxSavedBytes)
	if err == nil && size > 16<<20 {
		err = system.CheckMemory(3 * size) // the text, as it grows, and its numbers
	}
	if err != nil {
		return err
	}
	return unfinished.Check(file.Name())
}
