package pipeline_test

import (
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// saveCube writes a classic netCDF file, by Unidata's specification, whose variables all hold r's values as 32-bit integers.
// They lie in it as bands, rows, columns, whatever the axes are called.
func saveCube(t *testing.T, r *synthetic.Raster, axes [3]string, variables ...string) string {
	file := []byte("CDF\x01")
	add := func(numbers ...int) {
		for _, n := range numbers {
			file = binary.BigEndian.AppendUint32(file, uint32(n))
		}
	}
	name := func(text string) {
		add(len(text))
		file = append(file, (text + "\x00\x00\x00")[:(len(text)+3)&^3]...)
	}
	const dimensions, variableList, integer, dataStart = 10, 11, 4, 512
	add(0, dimensions, 3)
	for i, size := range []int{len(r.Bands), r.Size.Y, r.Size.X} {
		name(axes[i])
		add(size)
	}
	add(0, 0, variableList, len(variables))
	for i, variable := range variables {
		size := 4 * len(r.Bands) * r.Size.X * r.Size.Y
		name(variable)
		add(3, 0, 1, 2, 0, 0, integer, size, dataStart+i*size)
	}
	file = append(file, make([]byte, dataStart-len(file))...)
	for range variables {
		for _, b := range r.Bands {
			for _, v := range b.Values {
				add(int(v))
			}
		}
	}
	return write(t, temp(t, "cube.nc"), string(file))
}

func TestNetCDF(t *testing.T) {
	r, usual := scene(4, pixel.Int32), [3]string{"band", "y", "x"}
	checkFit(t, rotate(t, defaults, saveCube(t, r, usual, "reflectance")).Model, r, nil)
	checkFit(t, rotate(t, defaults, saveCube(t, r, usual, "latitude", "reflectance")).Model, r, nil)

	_, err := tryRotate(t, defaults, saveCube(t, r, usual, "radiance", "noise"))
	wantError(t, err, "several rasters", ":noise'")
	pasted := strings.Trim(strings.Split(err.Error(), "\n")[1], " '")
	checkFit(t, rotate(t, defaults, pasted).Model, r, nil)
}

func TestUnnamedAxesNeedTheUsersWord(t *testing.T) {
	r := synthetic.Correlated(8, 8, 5, pixel.Int32, 1)
	name := saveCube(t, r, [3]string{"phony_dim_0", "phony_dim_1", "phony_dim_2"}, "cube")
	refused(t, defaults, []string{name}, "--band-axis", "1: phony_dim_0 of 5")
	checkFit(t, rotate(t, viewing(raster.View{BandAxis: "1"}), name).Model, r, nil)
}

func TestHeaderOpensItsDataFile(t *testing.T) {
	r := scene(3, pixel.Int16)
	for name, suffix := range map[string]string{"cube.bil": "REPLACE", "cube": "REPLACE", "cube.img": "ADD"} {
		folder := filepath.Dir(saveAs(t, r, name, "ENVI", "SUFFIX="+suffix))
		checkFit(t, rotate(t, defaults, must(filepath.Glob(folder+"/*.hdr"))(t)...).Model, r, nil)
	}
	_, err := tryRotate(t, defaults, write(t, temp(t, "alone.hdr"), "ENVI\n"))
	wantError(t, err, "alone.hdr", "no data file")
}
