// Package cube reads the arrays of netCDF, HDF and Zarr files as bands of a north-up map, whatever the order and
// the direction of their axes. Package cf says what the axes mean, and GDAL's multidimensional API gives the values.
package cube

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/internal/system"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

// Cube is one array. It keeps no file open, and any number of [Reader]s may read it at once.
type Cube struct {
	*cf.Cube
	Name     Name
	Location gdal.Location
	// FileTags and BandTags are metadata as GDAL's datasets and bands would have it. All bands share the latter.
	FileTags, BandTags gdal.Metadata

	access
	brick          []int   // the box of whole chunks that is decoded at a time; nil if there are no chunks
	offset         int64   // of the values, where they lie in one run in a local file; else at most 0
	isDirect       bool    // we can decode its chunks ourselves
	needsAllChunks bool    // it has no fill value to stand for one that is absent
	lookup         *Lookup // nil unless the pixels are gathered onto a map
}

// ErrNotACube says that the file is one for GDAL's classic drivers, which know more about it.
var ErrNotACube = errors.New("it is not read as a cube")

var errChanged = errors.New("it has changed since it was first opened")

// SeveralError lists the rasters of a file that has more than one.
type SeveralError []string

func (e SeveralError) Error() string { return "it holds several rasters: " + strings.Join(e, ", ") }

// File is an open file of arrays.
type File struct {
	*cf.File
	access
	name   Name
	arrays *gdal.Arrays
}

// access is how a file was opened.
type access struct {
	opener opener
	config gdal.Config
}

// opener is a name and a driver to give GDAL.
type opener struct{ name, driver string }

// openers returns the ways to try. The netCDF library reads a virtual file only through a memory map, which holds
// on to all that it has read and which containers forbid. HDF5 needs none, and reads netCDF-4 too.
func (n Name) openers() []opener {
	asHDF5 := opener{"HDF5:" + n.File, HDF5}
	switch {
	case n.Driver == HDF5:
		return []opener{asHDF5}
	case n.Driver == Zarr:
		return []opener{{`ZARR:"` + n.File + `"`, Zarr}}
	case n.Driver == NetCDF && strings.HasPrefix(n.File, "/vsi"):
		return []opener{asHDF5, {n.File, NetCDF}}
	case n.Driver == NetCDF: // the prefix serves for any extension, and for an OPeNDAP server
		return []opener{{`NETCDF:"` + n.File + `"`, NetCDF}}
	}
	return []opener{{n.File, n.Driver}}
}

// OpenFile opens a file and lists its arrays.
func OpenFile(name Name, config gdal.Config) (f *File, err error) {
	if _, found := gdal.DriverNamed(name.Driver); !found {
		return nil, fmt.Errorf("this GDAL has no %s driver", name.Driver)
	}
	f = &File{name: name, access: access{config: config}}
	for _, f.opener = range name.openers() {
		if f.arrays, err = gdal.OpenArrays(f.opener.name, f.opener.driver, config); err == nil {
			break
		}
	}
	if err != nil && !system.IsExhausted(err) && startsAsHDF5(name.File, config) { // GDAL would say that there is no such file
		return nil, errors.New("it is truncated or corrupt, or another program is writing it: HDF5 cannot open it")
	} else if err != nil {
		return nil, err
	}
	if f.File, err = f.arrays.Describe(); err != nil {
		f.Close()
		return nil, err
	}
	if name.Driver == Zarr && vfs.IsRemote(name.File) {
		return f, f.stopStreaming()
	}
	return f, nil
}

// stopStreaming reopens a remote Zarr store by a path that GDAL cannot stream. It would take a chunk whose
// stream fails for absent, and so for fill, without a trace. Such a path lists no folder, so it serves only for values.
func (f *File) stopStreaming() (err error) {
	f.Close()
	f.opener.name = `ZARR:"/vsisubfile/0,` + f.name.File + `"`
	f.arrays, err = gdal.OpenArrays(f.opener.name, Zarr, f.config)
	f.Values = f.arrays
	return err
}

// FileTag returns one of the metadata items of a file, or "".
func FileTag(name Name, key string, config gdal.Config) string {
	f, err := OpenFile(name, config)
	if err != nil {
		return ""
	}
	defer f.Close()
	return f.Attributes.Text(cf.FileTagPrefix + key)
}

// Close closes the file. Its cubes stay usable.
func (f *File) Close() { _ = f.arrays.Close() } // nothing was written

// Open describes the arrays that the name gives, or else the file's only raster, or those that pcraster wrote as one.
// bandAxis is the user's word on which axes are not the map's, or "".
func Open(name Name, bandAxis string, config gdal.Config) (cubes []*Cube, err error) {
	f, err := OpenFile(name, config)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if f.isForClassicDriver() {
		return nil, ErrNotACube
	}
	variables, err := f.chosen()
	if err != nil {
		return nil, err
	}
	for _, v := range variables {
		c, err := f.Cube(v, bandAxis)
		if err != nil {
			return nil, err
		}
		if c.Transform == nil && f.Attributes.Text("GDAL") != "" { // only the driver that wrote it knows which way is up
			return nil, ErrNotACube
		}
		cubes = append(cubes, c)
	}
	return cubes, nil
}

var numberedBand = regexp.MustCompile(`^/Band\d+$`)

// isForClassicDriver reports whether the file is a raster that GDAL has laid out, or one of HDF-EOS 2, whose grids
// and swaths name their axes and their place in a language of their own.
func (f *File) isForClassicDriver() bool {
	has := func(is func(string) bool) bool {
		return slices.ContainsFunc(f.Variables, func(v *cf.Variable) bool { return is(v.Path) })
	}
	if f.name.Driver == HDF4 {
		isEOS := func(at string) bool { return strings.HasPrefix(at, "/eos_grids/") || strings.HasPrefix(at, "/swaths/") }
		return has(isEOS) || strings.HasPrefix(f.Attributes.Text("Signature"), "Created with GDAL") || len(f.Rasters()) == 0
	}
	return f.Attributes.Text("GDAL") != "" && has(numberedBand.MatchString)
}

func (f *File) chosen() ([]*cf.Variable, error) {
	rasters := f.Rasters()
	var names []string
	for _, v := range rasters {
		names = append(names, Name{f.name.Driver, f.name.File, v.Path}.Prefixed())
	}
	switch named := f.named(); {
	case named != nil:
		return named, nil
	case len(f.Variables) == 0 && f.isZarr3():
		return nil, fmt.Errorf("GDAL %s finds no array in it; Zarr's version 3 needs GDAL 3.8 or later", gdal.Version())
	case len(rasters) == 0:
		return nil, errors.New("it holds no array with rows and columns")
	case f.name.Array != "":
		return nil, fmt.Errorf("it has no array %s; %w", f.name.Array, SeveralError(names))
	case len(rasters) == 1:
		return rasters, nil
	}
	if together := f.Stacked(); together != nil {
		return together, nil
	}
	return nil, SeveralError(names)
}

// named returns the variable that the name gives, or those that it lists with commas, or nil if any is absent.
func (f *File) named() []*cf.Variable {
	if f.name.Array == "" {
		return nil
	}
	if v := f.Variable(f.name.Array); v != nil {
		return []*cf.Variable{v}
	}
	listed := lists.Map(strings.Split(f.name.Array, ","), f.Variable)
	if slices.Contains(listed, nil) {
		return nil
	}
	return listed
}

// Cube describes one of the file's variables.
func (f *File) Cube(v *cf.Variable, bandAxis string) (*Cube, error) {
	if v == nil {
		return nil, errChanged
	}
	described, err := f.File.Cube(v, bandAxis)
	if err != nil {
		return nil, err
	}
	c := &Cube{Cube: described, Name: Name{f.name.Driver, f.name.File, v.Path}}
	f.planStorage(c)
	for _, a := range f.Attributes {
		if key, ok := strings.CutPrefix(a.Name, cf.FileTagPrefix); ok || a.Name == "ShortName" {
			c.FileTags = append(c.FileTags, key+"="+a.String())
		}
	}
	first := c.Bands[0]
	f.followFormat(&first, v)
	for i := range c.Bands {
		b := &c.Bands[i]
		b.Type, b.NoData, b.Offset = first.Type, first.NoData, first.Offset
	}
	for _, a := range v.Attributes {
		if a.Name != "_FillValue" { // the bands have it
			c.BandTags = append(c.BandTags, a.Name+"="+a.String())
		}
	}
	return c, f.locate(c)
}

// defaultFills are what the netCDF library leaves in the cells that were never written. Bytes have none.
var defaultFills = map[pixel.Type]float64{
	pixel.Int16: -32767, pixel.Uint16: 65535, pixel.Int32: -2147483647, pixel.Uint32: 4294967295,
	pixel.Float32: 9.9692099683868690e+36, pixel.Float64: 9.9692099683868690e+36,
}

var unsignedTypes = map[pixel.Type]pixel.Type{pixel.Int8: pixel.Uint8, pixel.Int16: pixel.Uint16, pixel.Int32: pixel.Uint32}

func (f *File) isZarr3() bool {
	_, _, exists := f.config.Stat(f.name.File + "/zarr.json")
	return exists
}

// followFormat applies what a format means by the attributes that they all share.
func (f *File) followFormat(b *bands.Band, v *cf.Variable) {
	switch fill, hasDefault := defaultFills[b.Type]; f.name.Driver {
	case NetCDF:
		if hasDefault && !b.NoData.Set && v.Attributes.Text("missing_value", "_Unsigned") == "" {
			b.NoData = bands.Some(fill)
		}
	case Zarr: // version 3 must give a fill value, and 0 is what it gives for none
		if b.NoData.Equal(bands.Some(0)) && !v.HasFillAttribute && f.isZarr3() {
			b.NoData = bands.Optional{}
		}
		// There xarray writes the _FillValue of floats as the bytes of a double.
		if double, err := base64.StdEncoding.DecodeString(v.Attributes.Text("_FillValue")); err == nil && len(double) == 8 {
			b.NoData = bands.Some(math.Float64frombits(binary.LittleEndian.Uint64(double)))
		}
	case HDF4: // its offset comes off before the scale
		b.Offset = 0 - b.Offset*b.Scale
	}
	if unsigned := unsignedTypes[b.Type]; unsigned != 0 && strings.EqualFold(v.Attributes.Text("_Unsigned"), "true") {
		_, most := unsigned.Range()
		if b.Type = unsigned; b.NoData.Value < 0 {
			b.NoData.Value += most + 1
		}
	}
}

func (f *File) locate(c *Cube) (err error) {
	switch {
	case c.Longitude != nil:
		c.Location.Geolocation = f.geolocation(c)
		return nil
	case c.Transform == nil:
		c.Location = f.classicLocation(c)
		return nil
	case c.CRS == "":
		c.Location.CRS = f.arrays.CRS(c.Variable)
	default:
		if c.Location.CRS, err = gdal.ParseCRS(c.CRS); err != nil {
			return fmt.Errorf("the CRS of %s is damaged: %.80s", c.Variable.Name(), c.CRS)
		}
	}
	transform := *c.Transform
	if metres := c.Location.CRS.Measures().Metres; metres > 0 {
		for i := range transform {
			transform[i] *= cmp.Or(c.Metres, metres) / metres
		}
	}
	c.Location.Transform = &transform
	return nil
}

// classicLocation returns the place that GDAL's classic driver finds in the metadata of the HDF5 products that it knows.
func (f *File) classicLocation(c *Cube) gdal.Location {
	rank := len(c.Variable.Dimensions)
	if f.name.Driver != HDF5 || c.X != rank-1 || c.Y != rank-2 || c.FlipX || c.FlipY {
		return gdal.Location{}
	}
	dataset, err := gdal.Open(c.Name.Prefixed(), f.config)
	if err != nil {
		return gdal.Location{}
	}
	defer func() { _ = dataset.Close() }() // nothing was written
	if dataset.Size() != c.Size() {
		return gdal.Location{}
	}
	return dataset.Location()
}

// Size returns the numbers of columns and rows of the map.
func (c *Cube) Size() image.Point {
	if c.lookup != nil {
		return c.lookup.size
	}
	return c.Cube.Size()
}

// TagsOf returns the metadata of a band, numbered from 1.
func (c *Cube) TagsOf(band int) gdal.Metadata {
	if c.Tags == nil {
		return c.BandTags
	}
	return slices.Concat(c.Tags[band-1], c.BandTags)
}

// Files returns what the cube is read from. A Zarr store changes with its folders.
func (c *Cube) Files() []string {
	if c.Name.Driver == Zarr && !strings.HasPrefix(c.Name.File, "/vsi") {
		return []string{c.Name.File, path.Join(c.Name.File, c.Name.Array)}
	}
	return []string{c.Name.File}
}

// plane returns a cube for an array of two axes that serves another. x is the index of its columns.
func (f *File) plane(v *cf.Variable, x int) *Cube {
	c := &Cube{Cube: &cf.Cube{Variable: v, X: x, Y: 1 - x}, Name: f.name}
	f.planStorage(c)
	return c
}

func (f *File) geolocation(of *Cube) gdal.Geolocation {
	var planes []*Cube
	for _, v := range []*cf.Variable{of.Longitude, of.Latitude} {
		angles := f.plane(v, slices.Index(v.Dimensions, of.Variable.Dimensions[of.X]))
		angles.FlipX, angles.FlipY = of.FlipX, of.FlipY
		planes = append(planes, angles)
	}
	return func(bounds image.Rectangle) (places []float64, err error) {
		for _, angles := range planes {
			stored, err := angles.readPlane(bounds)
			if err != nil {
				return nil, fmt.Errorf("cannot read the %s of the input: %w", angles.Variable.Name(), err)
			}
			places = appendDegrees(places, stored, angles.Variable)
		}
		return places, nil
	}
}

func appendDegrees(places, stored []float64, v *cf.Variable) []float64 {
	scale, offset := v.Scaling()
	fills := slices.Concat(v.Attributes.Numbers("_FillValue"), v.Attributes.Numbers("missing_value"))
	for _, value := range stored {
		degrees := value*scale + offset
		if slices.Contains(fills, value) || !(degrees >= -360 && degrees <= 720) {
			degrees = gdal.NoPlace
		}
		places = append(places, degrees)
	}
	return places
}
