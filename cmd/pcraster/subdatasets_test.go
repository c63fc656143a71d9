package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestAFileIsNotReplacedWhileAVRTReadsAVariableOfIt(t *testing.T) {
	withChips(t)
	noError(t, os.Mkdir("in", 0o777))
	noError(t, chip(0).Pick(0).Write("in/a.nc", "netCDF"))
	noError(t, os.Symlink("in/a.vrt", "link.vrt"))
	before := bytesOf(t, "in/a.nc")
	for _, source := range []string{`NETCDF:"a.nc":Band1`, `NETCDF:a.nc:Band1`, `NETCDF:"../in/a.nc":Band1`} {
		band := `<VRTRasterBand dataType="UInt16"><SimpleSource><SourceFilename relativeToVRT="1">` + source + `</SourceFilename></SimpleSource></VRTRasterBand>`
		noError(t, os.WriteFile("in/a.vrt", []byte(`<VRTDataset rasterXSize="45" rasterYSize="31">`+band+band+`</VRTDataset>`), 0o600))
		for _, vrt := range []string{"in/a.vrt", "link.vrt"} {
			_, stderr := command(t, 1, "--overwrite --components 1 "+vrt+" in/a.nc")
			if !strings.Contains(stderr, "this run reads it") || !bytes.Equal(bytesOf(t, "in/a.nc"), before) {
				t.Fatalf("%s in %s: %s", source, vrt, stderr)
			}
		}
	}
}
