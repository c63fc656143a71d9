package cube_test

import (
	"archive/zip"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/synthetic"
	"pcraster/raster/internal/cube"
	"pcraster/raster/pixel"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// valueAt is what every cube here holds, by its north-up map. It fits a byte, and tells neighbours apart along every axis.
func valueAt(band, x, y int) float64 { return float64((band*89 + x*7 + y*53 + x*y) % 251) }

// randomCube has its axes in any order and direction, and any chunks or none.
func randomCube(rng *rand.Rand, size image.Point, times, levels int, chunked bool) *synthetic.Arrays {
	file, flipX, flipY := synthetic.NewArrays(), rng.IntN(2), rng.IntN(2)
	x := file.AddAxis("lon", size.X, 10.25+0.5*float64(flipX*(size.X-1)), 0.5-float64(flipX), cf.Text("units", "degrees_east"))
	y := file.AddAxis("lat", size.Y, 49.875-0.25*float64(flipY*(size.Y-1)), float64(flipY)/2-0.25, cf.Text("units", "degrees_north"))
	axes := []cf.Dimension{x, y, file.AddAxis("time", times, 0, 1, cf.Text("units", "days since 2020-01-01"))}
	if levels > 1 {
		axes = append(axes, file.AddAxis("level", levels, 0, 1, cf.Text("units", "hPa")))
	}
	order := rng.Perm(len(axes))
	stored := make([]cf.Dimension, len(axes))
	for i, place := range order {
		stored[place] = axes[i]
	}
	t := []pixel.Type{pixel.Uint8, pixel.Int16, pixel.Float32, pixel.Float64}[rng.IntN(4)]
	v := file.Add("v", t, stored, func(index []int) float64 {
		band, column, row := index[order[2]], index[order[0]], index[order[1]]
		if levels > 1 {
			band += times * index[order[3]]
		}
		return valueAt(band, column+flipX*(size.X-1-2*column), row+flipY*(size.Y-1-2*row))
	})
	for _, d := range stored {
		if chunked {
			v.Chunk = append(v.Chunk, d.Size-rng.IntN(d.Size*3/4+1))
		}
	}
	return file
}

func zipped(t *testing.T, folder string) string {
	file, err := os.Create(folder + ".zip")
	check(t, err)
	archive := zip.NewWriter(file)
	check(t, archive.AddFS(os.DirFS(folder)))
	check(t, archive.Close())
	check(t, file.Close())
	return "/vsizip/" + file.Name()
}

// save puts a cube in the container of that number.
func save(t *testing.T, file *synthetic.Arrays, container int) cube.Name {
	folder := filepath.Join(t.TempDir(), "c")
	check(t, os.Mkdir(folder, 0o755))
	name := cube.Name{Driver: cube.NetCDF, File: filepath.Join(folder, "cube")}
	if container == 3 {
		name.File += "0.h5" // GDAL opens such a name as the first of a family of files
	}
	var options []string
	if container > 1 {
		options = []string{"COMPRESS=DEFLATE"}
	}
	if container >= 5 {
		name.Driver, options = cube.Zarr, []string{"COMPRESS=ZLIB"}
	}
	check(t, file.Write(name.File, name.Driver, nil, options...))
	switch container {
	case 3:
		name.Driver = cube.HDF5
	case 4, 6:
		name.File = zipped(t, folder) + "/cube"
	}
	return name
}

func FuzzAnyOrderDirectionChunkingAndContainerGivesOneMap(f *testing.F) {
	for seed := range uint(42) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint) {
		rng := rand.New(rand.NewPCG(uint64(seed), 15))
		// The larger cubes have several bricks.
		most := []int{12, 150}[seed%2]
		size, times, levels := image.Pt(2+rng.IntN(most), 2+rng.IntN(most)), 1+rng.IntN(7), 1+rng.IntN(2)
		container := int(seed % 7)
		cubes, err := cube.Open(save(t, randomCube(rng, size, times, levels, container > 0), container), "", nil)
		check(t, err)
		c := cubes[0]
		if want := [6]float64{10, 0.5, 0, 50, 0, -0.25}; c.Size() != size || *c.Location.Transform != want || c.Location.CRS.Name != "WGS 84" {
			t.Fatalf("seed %d: %v at %v in %q", seed, c.Size(), c.Location.Transform, c.Location.CRS.Name)
		}
		if (c.BrickBytes() > 0) != (container > 0) {
			t.Fatalf("seed %d: the chunks are %v", seed, c.Variable.Chunk)
		}
		spill := cube.NewSpill([]string{"", t.TempDir()}[rng.IntN(2)], 0)
		reader := &cube.Reader{Spill: spill}
		for range 3 {
			bounds := image.Rect(rng.IntN(size.X/2), rng.IntN(size.Y/2), size.X-rng.IntN(size.X/2), size.Y-rng.IntN(size.Y/2))
			numbers := rng.Perm(len(c.Bands))[:1+rng.IntN(len(c.Bands))]
			if rng.IntN(2) == 0 {
				slices.Sort(numbers)
			}
			checkRead(t, reader, c, bounds, numbers, func(band, x, y int) float64 {
				day, _ := strconv.Atoi(strings.TrimPrefix(c.Bands[band].Date, "2020-01-"))
				return valueAt(day-1+times*int(c.Bands[band].Level.Value), x, y)
			})
		}
		reader.Close()
		spill.Close()
		if t.Failed() {
			t.Fatalf("seed %d: %+v", seed, c.Variable)
		}
	})
}

// checkRead takes bands counted from 0.
func checkRead(t *testing.T, r *cube.Reader, c *cube.Cube, bounds image.Rectangle, bands []int, want func(band, x, y int) float64) {
	t.Helper()
	var numbers []int
	for _, band := range bands {
		numbers = append(numbers, band+1)
	}
	pixels := bounds.Dx() * bounds.Dy()
	stored, values := kernel.Aligned[byte](len(bands)*pixels*c.Variable.Type.Size()), make([]float64, len(bands)*pixels)
	check(t, r.Read(stored, c, bounds, numbers))
	c.Variable.Type.Unpack(values, stored)
	for i, got := range values {
		band, x, y := bands[i/pixels], bounds.Min.X+i%bounds.Dx(), bounds.Min.Y+i%pixels/bounds.Dx()
		if got != want(band, x, y) {
			t.Errorf("band %d at %d,%d is %v, want %v", band+1, x, y, got, want(band, x, y))
			return
		}
	}
}

func TestLookupGathersASwath(t *testing.T) {
	swath, size := image.Pt(130, 90), image.Pt(150, 140)
	// The map is the swath sheared and turned, with some pixels twice.
	source := func(x, y int) image.Point { return image.Pt(y-x/3, (x+y)/2-30) }
	for _, chunk := range [][]int{nil, {40, 70, 7}} {
		file := synthetic.NewArrays()
		axes := []cf.Dimension{{Name: "downtrack", Size: swath.Y}, {Name: "crosstrack", Size: swath.X}, {Name: "bands", Size: 11}}
		v := file.Add("v", pixel.Float32, axes, func(i []int) float64 { return valueAt(i[2], i[1], i[0]) }, cf.Number("_FillValue", -1))
		v.Chunk = chunk
		for _, name := range []string{"x", "y"} {
			file.Add("glt_"+name, pixel.Int32, []cf.Dimension{{Name: "oy", Size: size.Y}, {Name: "ox", Size: size.X}}, func(i []int) float64 {
				if p := source(i[1], i[0]); p.In(image.Rectangle{Max: swath}) {
					return float64(map[string]int{"x": p.X, "y": p.Y}[name] + 1)
				}
				return 0
			})
		}
		f, err := cube.OpenFile(save(t, file, 2), nil)
		check(t, err)
		c, err := f.Cube(f.Variable("v"), "")
		check(t, err)
		if _, err = f.Lookup(f.Variable("glt_x"), f.Variable("glt_y"), swath.Div(2)); err == nil {
			t.Error("a table that reaches beyond its swath was accepted")
		}
		table, err := f.Lookup(f.Variable("glt_x"), f.Variable("glt_y"), swath)
		check(t, err)
		f.Close()
		check(t, c.Gather(table))
		spill := cube.NewSpill(t.TempDir(), 0)
		reader := &cube.Reader{Spill: spill}
		checkRead(t, reader, c, image.Rect(3, 5, size.X, size.Y), []int{0, 1, 2, 3, 4, 10, 7}, func(band, x, y int) float64 {
			if p := source(x, y); p.In(image.Rectangle{Max: swath}) {
				return valueAt(band, p.X, p.Y)
			}
			return -1
		})
		reader.Close()
		spill.Close()
	}
}

func TestNamesAreThoseOfGDAL(t *testing.T) {
	for text, want := range map[string]cube.Name{
		`NETCDF:"a:b.nc":rain`: {cube.NetCDF, "a:b.nc", "rain"}, `netcdf:/d/a.nc:/g/rain`: {cube.NetCDF, "/d/a.nc", "/g/rain"},
		`HDF5:"a.h5"://g/Data_Fields/v`: {cube.HDF5, "a.h5", "//g/Data_Fields/v"}, `ZARR:"a"`: {cube.Zarr, "a", ""},
		`NETCDF:/vsicurl/http://host/a.nc:v`: {cube.NetCDF, "/vsicurl/http://host/a.nc", "v"}, "d/a.zarr/": {cube.Zarr, "d/a.zarr", ""},
		`ZARR:"a.zarr":/v:0`: {}, "a.tif": {},
	} {
		if got, _ := cube.Recognise(text, gdal.Config{}); got != want {
			t.Errorf("%s is %+v, want %+v", text, got, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add(`netcdf:"a b.nc":/group/v`)
	f.Add("HDF5:a.h5://g/v")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "?") || strings.HasPrefix(text, "HDF4_SDS") || !strings.HasSuffix(text, "v") {
			return // GDAL would be asked to open it
		}
		name, isCube := cube.Recognise(text, nil)
		if !isCube || name.Array == "" {
			return
		}
		if again, _ := cube.Recognise(name.Prefixed(), nil); again.File != name.File || again.Driver != name.Driver {
			t.Errorf("%+v comes back as %+v", name, again)
		}
	})
}
