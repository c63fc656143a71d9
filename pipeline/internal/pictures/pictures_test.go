package pictures

import (
	"path/filepath"
	"testing"

	"pcraster/raster/output"
)

func TestOnlyReportsThatShowPixelsWantFigures(t *testing.T) {
	for name, want := range map[string]bool{"a.html": true, "a.csv": false} {
		outputs := output.NewSet(nil, false)
		files, err := ClaimFiles(outputs, Request{Files: []string{filepath.Join(t.TempDir(), name)}})
		if err != nil || files.hasFigures != want {
			t.Errorf("%s gave %v, %v", name, files.hasFigures, err)
		}
		outputs.Close()
	}
}
