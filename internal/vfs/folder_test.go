package vfs_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

// The test runs itself, since curl prints in C, and only if the process's first call of GDAL was no read.
func TestListingPrintsNoCredentials(t *testing.T) {
	if url := os.Getenv("FOLDER_TO_LIST"); url != "" {
		if err := synthetic.Correlated(9, 7, 1, pixel.Uint8, 1).Write(filepath.Join(t.TempDir(), "a.tif"), "GTiff"); err != nil {
			t.Fatal(err)
		}
		vfs.Config().List("/vsicurl/" + url)
		return
	}
	asked := make(chan string, 16)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { asked <- r.Header.Get("Authorization") }))
	defer server.Close()
	self := exec.Command(os.Args[0], "-test.run", t.Name())
	self.Env = append(os.Environ(), "FOLDER_TO_LIST="+server.URL, "GDAL_HTTP_HEADERS=Authorization: Bearer SECRET")
	printed, err := self.CombinedOutput()
	if err != nil || len(asked) == 0 || <-asked != "Bearer SECRET" || strings.Contains(string(printed), "SECRET") {
		t.Errorf("%v: %s", err, printed)
	}
}
