package scene

import "testing"

func TestStems(t *testing.T) {
	for file, want := range map[string]string{
		"in/a.b.TIF": "a.b", "LC08_X.tar.gz": "LC08_X", "S2A_X.SAFE/": "S2A_X", "S2A_X.SAFE.zip": "S2A_X", "S2A_X.SAFE/MTD_MSIL2A.xml": "S2A_X",
		"HLS.L30.T33UUP.v2.0": "HLS.L30.T33UUP.v2.0", "https://me:pw@example.org/a.tif?sig=1": "a", `NETCDF:"a.nc":sst`: "NETCDF_a.nc_sst", "..": "scene",
	} {
		if got := stemOf(file); got != want {
			t.Errorf("%s: %s, want %s", file, got, want)
		}
	}
}
