package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pcraster/bands"
	"pcraster/internal/fileset"
	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/raster"
	"pcraster/raster/grid"
	"pcraster/raster/pixel"
)

// Spec describes a raster to write.
type Spec struct {
	Grid raster.Grid
	Type pixel.Type
	// NoData marks invalid pixels. Without it they are 0, and hidden by a mask.
	NoData   bands.Optional
	Bands    []Band
	Metadata []string // KEY=VALUE
	// Legend makes a raster of one band thematic. Its values ascend from 1, and nodata is 0.
	Legend []Category
}

// Band describes one band to write: its name, colour, wavelength, scale, offset and unit.
type Band struct {
	bands.Band
	Metadata []string // KEY=VALUE
	// Empty bands are all nodata, and have no plane in the chunks.
	Empty bool
	// Whole values are rounded even in a float type.
	Whole bool
	// Typical is a stored value near the mean. It keeps the band's statistics accurate.
	Typical float64
}

func (b Band) goodFlag() string {
	if b.Bad {
		return "0"
	}
	return "1"
}

// Raster is a claimed raster file.
type Raster struct {
	target *fileset.Target
	format format
}

// ClaimRaster checks that a raster like sample can be written under that name
// in that format. Unless the format is our own it finds out by writing a tiny
// one, which also shows what side files come with it.
func (s *Set) ClaimRaster(ctx context.Context, name string, f Format, sample Spec) (*Raster, error) {
	resolved, err := f.resolve(name)
	if err != nil {
		return nil, err
	}
	if sample.Legend != nil && resolved.isLossy() {
		return nil, FormatError{fmt.Errorf("cannot write %s: a lossy format would change the class numbers", name)}
	}
	if resolved.appends() && fileset.Exists(name) {
		return nil, fmt.Errorf("cannot add to %s (APPEND_SUBDATASET): an output replaces its whole file; "+
			"give it one of its own, and add that with gdal_translate", name)
	}
	if err = refuseVirtual(name); err != nil {
		return nil, err
	}
	t, err := s.Set.ClaimRaster(name, filesOf)
	if err == nil {
		err = refuseContainer(name)
	}
	if err != nil {
		return nil, err
	}
	r, files := &Raster{t, resolved}, []string{filepath.Base(name)}
	if takesStyle(name, sample) {
		files = append(files, filepath.Base(styleOf(name)))
	}
	if !resolved.isNative() {
		if files, err = r.rehearse(ctx, sample); err != nil {
			return nil, err
		}
	}
	return r, s.Check(t, files...)
}

func (r *Raster) rehearse(ctx context.Context, sample Spec) (files []string, err error) {
	sample.Grid.Size = image.Pt(grid.TileStep, grid.TileStep)
	w, err := r.Create(sample, sample.Grid.Size)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err = w.NewPart().Commit(image.Rectangle{Max: sample.Grid.Size}); err != nil {
		return nil, err
	}
	if err = w.Finish(ctx, &raster.Engine{Threads: 1}); err != nil {
		return nil, err
	}
	if files, err = r.target.Finished(); err != nil {
		return nil, err
	}
	return files, r.target.Discard()
}

// IsLossy reports whether the user has asked for a codec or an option that may change values.
func (r *Raster) IsLossy() bool { return r.format.isLossy() }

// NeedsDraft reports whether the raster is first written uncompressed and then converted.
func (r *Raster) NeedsDraft() bool { return !r.format.isNative() }

// Create starts the raster, for a scan with windows of that size. Every format
// begins as a GeoTIFF whose blocks fit those windows, so that workers fill whole
// blocks and GDAL's cache stays out of it.
func (r *Raster) Create(spec Spec, window image.Point) (*Writer, error) {
	block, tiled := blockFor(window, spec.Grid.Size)
	options := []string{"INTERLEAVE=BAND", "BIGTIFF=IF_SAFER", "PHOTOMETRIC=" + spec.photometric()}
	options = append(options, fmt.Sprint("BLOCKYSIZE=", block.Y))
	if tiled {
		options = append(options, "TILED=YES", fmt.Sprint("BLOCKXSIZE=", block.X))
	}
	// Closed while it has no nodata value, the file gets its blocks as one hole, in no time.
	driver, _ := gdal.DriverNamed("GTiff")
	dataset, err := driver.Create(r.target.Draft(), spec.Grid.Size, len(spec.Bands), spec.Type, options, writeConfig)
	if err == nil {
		err = dataset.Close()
	}
	if err == nil {
		dataset, err = gdal.Edit(r.target.Draft(), writeConfig)
	}
	if err != nil {
		// GDAL does not say why it could not make the file that long; the system does.
		bytes := spec.Grid.Pixels() * int64(len(spec.Bands)*spec.Type.Size())
		if cause := os.Truncate(r.target.Draft(), bytes+bytes/4); cause != nil && !errors.Is(cause, fs.ErrNotExist) {
			err = cause
		}
		return nil, r.target.WriteError(err)
	}
	spec.Legend = slices.Clone(spec.Legend)
	for i := range spec.Legend {
		spec.Legend[i].Name = r.format.label(spec.Legend[i].Name)
	}
	w := newWriter(r, dataset, spec, window, dataset.Band(1).BlockSize())
	if w.pixels, err = openBlockFile(r.target.Draft(), dataset, spec.Type.Size()); err == nil {
		err = r.describe(dataset, spec)
	}
	if err != nil {
		w.Close()
		return nil, r.target.WriteError(err)
	}
	return w, nil
}

// resampling is how overviews are made.
func (spec Spec) resampling() string {
	if spec.Legend != nil {
		return "NEAREST"
	}
	return "AVERAGE"
}

func (spec Spec) photometric() string {
	if b := spec.Bands; len(b) >= 3 && b[0].Colour == "red" && b[1].Colour == "green" && b[2].Colour == "blue" {
		return "RGB"
	}
	return "MINISBLACK" // else GDAL makes three bytes a colour, and a fourth its alpha
}

func (r *Raster) describe(dataset *gdal.Dataset, spec Spec) error {
	mark := fmt.Sprintf(softwareKey+"="+softwareValue, spec.Grid.Size.X, spec.Grid.Size.Y, len(spec.Bands))
	items := append([]string{mark}, spec.Metadata...)
	if spec.Grid.AreaOrPoint != "" {
		items = append(items, "AREA_OR_POINT="+spec.Grid.AreaOrPoint)
	}
	err := cmp.Or(dataset.AddMetadata("", items...), dataset.SetLocation(spec.Grid.Location))
	for i, b := range spec.Bands {
		p := gdal.Properties{Description: r.format.label(b.Label()), Scale: b.Scale, Offset: b.Offset, Unit: b.Unit}
		if spec.NoData.Set {
			p.NoData = &spec.NoData.Value
		}
		if b.Colour != "alpha" { // a band that we write is data
			p.Colour = b.Colour
		}
		err = cmp.Or(err, dataset.Band(i+1).SetProperties(p), dataset.Band(i+1).AddMetadata("", b.items()...))
	}
	return err
}

func (b Band) items() []string {
	var items []string
	if b.Wavelength.Set {
		items = append(items, "wavelength="+b.InFileUnit(b.Wavelength.Value))
	}
	if b.WavelengthUnit != "" {
		items = append(items, "wavelength_units="+b.WavelengthUnit)
	}
	if b.FWHM.Set {
		items = append(items, "fwhm="+b.InFileUnit(b.FWHM.Value))
	}
	if b.Bad {
		items = append(items, "bbl="+b.goodFlag())
	}
	return append(items, b.Metadata...)
}

// blockFor returns tiles that divide the window, or a strip where its height allows none.
func blockFor(window, size image.Point) (block image.Point, tiled bool) {
	if window.Y%grid.TileStep != 0 && window.Y < size.Y {
		return window, false
	}
	const side = 512
	return image.Pt(tileSide(window.X, size.X, side), tileSide(window.Y, size.Y, side)), true
}

// tileSide returns a multiple of TileStep near preferred that divides the window's side, or nearly where that spans the grid.
func tileSide(window, size, preferred int) int {
	steps := ints.CeilDiv(window, grid.TileStep)
	count := ints.CeilDiv(window, preferred)
	for window < size && steps%count != 0 {
		count--
	}
	return ints.CeilDiv(steps, count) * grid.TileStep
}
