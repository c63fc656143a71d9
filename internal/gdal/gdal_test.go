package gdal

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"pcraster/internal/cf"
	"pcraster/raster/pixel"
)

// HDF5 prints each failure, also those that netCDF expects, on every thread where nobody has told it not to.
func TestWritingNetCDFPrintsNothingOnAnyThread(t *testing.T) {
	folder := t.TempDir()
	printed, err := os.Create(filepath.Join(folder, "stderr"))
	saved, dupErr := unix.Dup(unix.Stderr)
	if err = cmp.Or(err, dupErr, unix.Dup2(int(printed.Fd()), unix.Stderr)); err != nil {
		t.Fatal(err)
	}
	write := func(name string) error {
		runtime.LockOSThread() // never unlocked, so the thread ends and the next file gets another
		driver, _ := DriverNamed("netCDF")
		v := &cf.Variable{Path: "/v", Type: pixel.Float64, Dimensions: []cf.Dimension{{Name: "x", Size: 2}}}
		v.Attributes = cf.Attributes{cf.Text("units", "m"), cf.Number("_FillValue", -1)}
		file, err := driver.CreateArrays(name, &cf.File{Variables: []*cf.Variable{v}}, nil, nil, nil)
		if err != nil {
			return err
		}
		return cmp.Or(file.WriteNumbers(v, []float64{1, 2}), file.Close())
	}
	results := make(chan error)
	for _, name := range []string{"a.nc", "b.nc", "c.nc"} {
		go func() { results <- write(filepath.Join(folder, name)) }()
		err = cmp.Or(err, <-results)
	}
	err = cmp.Or(err, unix.Dup2(saved, unix.Stderr), unix.Close(saved), printed.Close())
	text, readErr := os.ReadFile(printed.Name())
	if err = cmp.Or(err, readErr); err != nil || len(text) > 0 {
		t.Errorf("got %v, and on stderr: %.300s", err, text)
	}
}
