package source

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

func TestMembersAreFoundFromTheirVRT(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.Mkdir("in", 0o700), os.WriteFile("in/a.nc", nil, 0o600), os.WriteFile("in/x.vrt", nil, 0o600))
	if err = errors.Join(err, os.Symlink("in/x.vrt", "link.vrt")); err != nil {
		t.Fatal(err)
	}
	for member, want := range map[string]string{
		`a.nc`:               `in/a.nc`,
		`NETCDF:"a.nc":a.nc`: `NETCDF:"in/a.nc":a.nc`,
		`GTIFF_DIR:2:a.nc`:   `GTIFF_DIR:2:in/a.nc`,
		`NETCDF:"b.nc":rain`: ``,
	} {
		for _, vrt := range []string{"in/x.vrt", "link.vrt"} {
			if name, file := localMember(vrt, member, true); name != want || (file == "in/a.nc") != (want != "") {
				t.Errorf("from %s, %s is %q in %q, want %q", vrt, member, name, file, want)
			}
		}
	}
}

func TestOnlyBandsThatAVRTCopiesAreReadFromItsMembers(t *testing.T) {
	t.Chdir(t.TempDir())
	band := func(dataType, change string) string {
		return `<VRTRasterBand dataType="` + dataType + `"><ComplexSource><SourceFilename relativeToVRT="1">a.tif</SourceFilename>` +
			`<SourceBand>2</SourceBand>` + change + `</ComplexSource></VRTRasterBand>`
	}
	text := `<VRTDataset rasterXSize="8" rasterYSize="8">` +
		band("Int16", "") + band("Int16", "<ScaleRatio>2</ScaleRatio>") + band("Byte", "") + `</VRTDataset>`
	err := errors.Join(synthetic.Correlated(8, 8, 2, pixel.Int16, 1).Write("a.tif", "GTiff"), os.WriteFile("x.vrt", []byte(text), 0o600))
	var set Set
	defer set.Close()
	vrt, openErr := set.Open("x.vrt", "x.vrt")
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	for i, want := range []string{"a.tif 2", "x.vrt 2", "x.vrt 3"} {
		if stored := set.Stored(vrt, i+1); fmt.Sprint(stored.Source.Name, " ", stored.Number) != want {
			t.Errorf("band %d is band %d of %s, want %s", i+1, stored.Number, stored.Source.Name, want)
		}
	}
}
