package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/bands/product"
	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/internal/unfinished"
	"pcraster/internal/vfs"
	"pcraster/raster/grid"
	"pcraster/raster/internal/cube"
	"pcraster/raster/internal/integrity"
)

// openCube opens the source as the cubes of a netCDF, HDF or Zarr file. The first is the source itself.
// The error is [cube.ErrNotACube] for a file that GDAL's classic driver reads better.
func (s *Source) openCube(name cube.Name, bandAxis string) error {
	if name.Driver != cube.NetCDF || !strings.HasPrefix(name.File, "http") { // NETCDF:"https://..." is OPeNDAP
		name.File = vfs.Path(name.File)
	}
	if err := checkArrayFile(name.File); err != nil {
		return err
	}
	cubes, err := cube.Open(name, bandAxis, vfs.Config())
	var several cube.SeveralError
	switch {
	case errors.As(err, &several) && name.Array != "":
		return chooseAmong("it has no array "+name.Array, several)
	case errors.As(err, &several):
		return chooseAmong(severalRasters+" (a name can list more than one, with commas)", several)
	case err != nil:
		return explainArrays(name.File, err)
	}
	s.becomeCube(cubes[0])
	s.furtherCubes = cubes[1:]
	return nil
}

func checkArrayFile(name string) error {
	if _, err := os.Stat(name); !vfs.IsVirtual(name) && errors.Is(err, fs.ErrNotExist) {
		return fs.ErrNotExist
	}
	if err := unfinished.Check(name); err != nil {
		return err
	}
	return integrity.CheckArrays(name)
}

func explainArrays(name string, err error) error {
	if strings.Contains(err.Error(), "serfaultfd") {
		return errors.New("this system lets GDAL read classic netCDF only from a plain local file; download or unpack it")
	}
	return explainOpen(name, err)
}

func (s *Source) becomeCube(c *cube.Cube) {
	s.Name = c.Name.File
	s.Cube, s.Traits, s.Tags, s.Bands, s.files = c, cubeTraits, c.FileTags, len(c.Bands), c.Files()
	s.Grid = grid.Grid{Size: c.Size(), Location: c.Location, AreaOrPoint: c.FileTags.Get("AREA_OR_POINT")}
	if info, err := os.Stat(c.Name.File); err == nil && !info.IsDir() {
		s.opened = info
	}
	s.Interleaved = c.HasSpectra()
	block, _ := c.Block()
	s.Dataset, s.parked = nil, make([]parkedBand, s.Bands)
	for i, b := range c.Bands {
		s.parked[i] = parkedBand{b.Type, block, c.TagsOf(i + 1)}
	}
}

// addCube adds a source for a cube whose file has been checked.
func (set *Set) addCube(c *cube.Cube, label string) *Source {
	s := &Source{Input: grid.Input{Label: label}}
	s.becomeCube(c)
	set.sources = append(set.sources, s)
	return s
}

func (s *Source) describeCube() []bands.Band {
	list := slices.Clone(s.Cube.Bands)
	for i := range list {
		b, tags := &list[i], s.TagsOf(i+1)
		b.Source = s.Label
		if holdsFlags(*b, tags) {
			b.Holds, b.Extra = "categories", true
		}
		if s.declaresDivisor(*b, tags) {
			b.Rescale(1/b.Scale, 0, bands.FromDivisor)
		}
	}
	return list
}

// ProductFolder lets a product look into its netCDF and HDF5 files, and opens the arrays that it names.
type ProductFolder struct {
	vfs.Folder
	lookup *cube.Lookup // that of the first array, which all share
}

// WithArrays implements [product.ArrayFS].
func (p *ProductFolder) WithArrays(name string, use func(*cf.File) error) error {
	return p.withFile(name, func(f *cube.File) error { return use(f.File) })
}

func (p *ProductFolder) withFile(name string, use func(*cube.File) error) error {
	file := cube.Name{Driver: cube.HDF5, File: p.File(name)}
	if path.Ext(name) == ".nc" {
		file.Driver = cube.NetCDF
	}
	if err := checkArrayFile(file.File); err != nil {
		return err
	}
	f, err := cube.OpenFile(file, vfs.Config())
	if err != nil {
		return explainArrays(file.File, err)
	}
	defer f.Close()
	return use(f)
}

// OpenArray opens an array of a product as a source that is closed with the set.
func (set *Set) OpenArray(folder *ProductFolder, name string, array product.Array) (*Source, error) {
	var c *cube.Cube
	hadLookup := folder.lookup != nil
	err := vfs.Retry(folder.File(name), func(bool) error {
		return folder.withFile(name, func(f *cube.File) (err error) {
			c, err = folder.place(f, array)
			return err
		})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", folder.Label+name, err)
	}
	if folder.lookup != nil && !hadLookup {
		set.lookupBytes += folder.lookup.Bytes()
	}
	return set.addCube(c, folder.Label+name), nil
}

func (p *ProductFolder) place(f *cube.File, array product.Array) (*cube.Cube, error) {
	c, err := f.Cube(f.Variable(array.Path), array.BandAxis)
	if err != nil {
		return nil, err
	}
	if array.Columns != "" && p.lookup == nil {
		if p.lookup, err = f.Lookup(f.Variable(array.Columns), f.Variable(array.Rows), c.Size()); err != nil {
			return nil, err
		}
	}
	if array.Columns != "" {
		if err = c.Gather(p.lookup); err != nil {
			return nil, err
		}
	}
	c.Location = gdal.Location{Transform: &array.Transform}
	c.Location.CRS, err = gdal.ParseCRS(array.CRS)
	return c, err
}

const severalRasters = "it holds several rasters"

// chooseAmong is an error that lists the rasters of a file.
func chooseAmong(problem string, names []string) error {
	quoted := lists.Map(names, func(name string) string { return vfs.ShellQuoted(redact.Name(name)) })
	var hint string
	if redact.Name(names[0]) != names[0] {
		hint = ", with the URL's credentials and query put back"
	}
	return fmt.Errorf("%s; name the ones to use%s:\n  %s", problem, hint, strings.Join(quoted, "\n  "))
}
