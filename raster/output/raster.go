package output

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"

	"pcraster/bands"
	"pcraster/internal/fileset"
	"pcraster/internal/gdal"
	"pcraster/internal/sidefile"
	"pcraster/raster"
	"pcraster/raster/grid"
	"pcraster/raster/output/internal/tiles"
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
	// Legend makes a raster of one band thematic. Its values ascend, and none is nodata.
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
	target    *fileset.Target
	format    format
	resources tiles.Resources
	// vector, if set, makes the file hold the polygons of a thematic raster's patches in place of its pixels.
	vector *Vector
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
	if sample.Legend != nil && resolved.is("GTiff") && resolved.option("COMPRESS") == "" {
		resolved = resolved.withDefaults("COMPRESS=DEFLATE", "ZLEVEL=1")
	}
	r, files := &Raster{target: t, format: resolved, resources: tiles.Resources{Workers: 1}}, []string{filepath.Base(name)}
	if takesStyle(name, sample) {
		files = append(files, filepath.Base(styleOf(name)))
	}
	if isSwath(sample) {
		files = append(files, filepath.Base(name)+sidefile.Geolocation)
	}
	if !resolved.isNative() && resolved.tilingFor(sample) == nil {
		if files, err = r.rehearse(ctx, sample); err != nil {
			return nil, err
		}
	}
	return r, s.Check(t, files...)
}

func (r *Raster) rehearse(ctx context.Context, sample Spec) (files []string, err error) {
	sample.Grid.Size = image.Pt(grid.TileStep, grid.TileStep)
	if isSwath(sample) {
		sample.Grid.Geolocation = nowhere
	}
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

// Needs returns what it takes to write a raster like sample, with up to so many bands, under that engine.
// It must come before [Raster.Create], which otherwise encodes on one thread.
func (r *Raster) Needs(engine *raster.Engine, sample Spec, mostBands int) raster.Needs {
	needs := raster.Needs{Disk: sample.Grid.Pixels() * int64(mostBands*sample.Type.Size()) * 9 / 8}
	if !r.format.isNative() || r.format.overviews {
		needs.Disk *= 3 // the draft or the tiles, the output, and overviews
	}
	r.resources = resourcesOf(engine)
	sample.Bands = slices.Concat(sample.Bands, make([]Band, mostBands))
	// Fewer bands may have larger tiles.
	for bands := mostBands; bands > 0; bands = min(bands-1, bands*3/4) {
		sample.Bands = sample.Bands[:bands]
		t := r.format.tilingFor(sample)
		if t == nil {
			break
		}
		needs.Late = max(needs.Late, int64(t.Memory(r.resources)))
		if !t.Interleaved {
			break
		}
	}
	return needs
}

// Create starts the raster, for a scan with windows of that size.
func (r *Raster) Create(spec Spec, window image.Point) (w *Writer, err error) {
	spec.Legend = slices.Clone(spec.Legend)
	for i := range spec.Legend {
		spec.Legend[i].Name = r.format.label(spec.Legend[i].Name)
	}
	if t := r.format.tilingFor(spec); t != nil {
		w, err = r.createTiled(spec, window, t)
	} else {
		w, err = r.createPlain(spec, window)
	}
	if err != nil {
		return nil, r.target.WriteError(err)
	}
	if err = r.describe(w.dataset, spec); err != nil {
		w.Close()
		return nil, r.target.WriteError(err)
	}
	w.dropTags()
	return w, nil
}

// createDraft has GDAL lay a GeoTIFF out, and opens it for its metadata.
func (r *Raster) createDraft(spec Spec, options []string) (*gdal.Dataset, error) {
	options = append(options, "PHOTOMETRIC="+spec.photometric())
	// Closed while it has no nodata value, the file gets its blocks as one hole, in no time.
	driver, _ := gdal.DriverNamed("GTiff")
	dataset, err := driver.Create(r.target.Draft(), spec.Grid.Size, len(spec.Bands), spec.Type, options, writeConfig)
	if err != nil {
		return nil, err
	}
	if err = dataset.Close(); err != nil {
		return nil, err
	}
	return gdal.Edit(r.target.Draft(), writeConfig)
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
	err := cmp.Or(dataset.AddMetadata("", items...), dataset.SetLocation(spec.Grid.Location),
		referToGeolocation(dataset, r.target.Path(), spec))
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
	return slices.Concat(items, b.CoordinateTags(), b.Metadata)
}
