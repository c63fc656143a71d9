package raster

import (
	"fmt"
	"os"
)

// checkUnchanged finds a local raster that was replaced or cut since it was opened. Workers open
// their own handles by name, so some would have read the old pixels and some the new.
func (in *Inputs) checkUnchanged() error {
	for _, s := range in.sources {
		if s.opened == nil {
			continue
		}
		if now, err := os.Stat(s.name); err == nil && (now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime())) {
			return fmt.Errorf("%s changed while it was read; wait for the program that writes it, and run again", s.label)
		}
	}
	return nil
}
