package integrity

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

func TestCutFilesThatGDALOpensAreFound(t *testing.T) {
	for driver, check := range map[string]func(*gdal.Dataset, []string) error{
		"ENVI": CheckENVI, "netCDF": CheckNetCDF, "PCIDSK": CheckPCIDSK,
	} {
		name := filepath.Join(t.TempDir(), "in.img")
		if err := synthetic.Correlated(90, 80, 1, pixel.Int16, 1).Write(name, driver); err != nil {
			t.Fatal(err)
		}
		dataset, err := vfs.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = dataset.Close() }()
		if err = check(dataset, dataset.Files()); err != nil {
			t.Errorf("a whole %s file: %v", driver, err)
		}
		size, _ := vfs.Stamp(name)
		if err = os.Truncate(name, size-1000); err != nil {
			t.Fatal(err)
		}
		if err = check(dataset, dataset.Files()); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("a cut %s file gives %v", driver, err)
		}
	}
}

func FuzzDeclaredLengths(f *testing.F) {
	name := filepath.Join(f.TempDir(), "in")
	for _, driver := range []string{"netCDF", "PCIDSK"} {
		err := synthetic.Correlated(4, 3, 1, pixel.Int16, 1).Write(name+driver, driver)
		data, readErr := os.ReadFile(name + driver)
		if err != nil || readErr != nil {
			f.Fatal(err, readErr)
		}
		f.Add(data[:min(len(data), 4096)])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, declaredBytes := range []func(*os.File) float64{classicNetCDFBytes, pcidskBytes} {
			if err := checkLocal(name, declaredBytes); err != nil && !strings.Contains(err.Error(), "truncated") {
				t.Error(err)
			}
		}
	})
}
