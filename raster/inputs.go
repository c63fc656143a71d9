// Package raster opens rasters as one stack of bands, decides which pixels are
// valid, and scans them on all cores in bounded memory.
//
// [Open] gives the [Inputs]; [Inputs.Select] makes a [Stack] of some of their
// bands; an [Engine] scans the stack into any number of [pixel.Sink].
package raster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/bands/product"
	"pcraster/internal/vfs"
	"pcraster/note"
	"pcraster/raster/internal/discover"
	"pcraster/raster/internal/source"
)

// maxOpenBands is the limit of all inputs together, which docs/limits.md states.
const maxOpenBands = 1 << 16

// Inputs are open rasters, with the masks and the view that apply to them.
type Inputs struct {
	// Bands are all bands of all inputs, in order.
	Bands   []bands.Band
	origins []origin // by band
	// arguments has, for each input, the place of the name that stands for it.
	arguments []int

	view       View
	products   []*openProduct
	masks      []*openMask
	planes     []*overlayFile
	sources    source.Set
	otherFiles []string // that are read
	notes      note.List
	// mosaic has all inputs of a mosaic, of which the fields above describe the first.
	mosaic     []*mosaicInput
	hasThermal bool
}

// origin is where a band is stored.
type origin struct {
	source      *source.Source
	err         error            // why it cannot be read; then source is nil
	alsoInvalid []bands.Optional // besides nodata: a product's saturated value, and its file's own nodata
	tagged      source.Declaration

	// Of a product's band:
	product        *openProduct
	saturationBits uint64         // in its flags
	blackIsFill    bool           // it has no fill value, but 0 in all bands
	coarser        []string       // the provider's own files at coarser resolutions, finest first
	fileNoData     bands.Optional // what its file declares, which those must declare too
}

// Open opens rasters by any name that GDAL takes, URLs, products, folders and archives. It reads no pixel.
func Open(view View, names ...string) (*Inputs, error) {
	if len(names) == 0 {
		return nil, errors.New("no input was given")
	}
	in := newInputs(view)
	open := in.open
	if view.Mosaic != "" {
		open = in.openMosaic
	}
	if err := open(names); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func newInputs(view View) *Inputs {
	in := &Inputs{view: view}
	in.sources.Notes, in.sources.BandAxis = &in.notes, view.BandAxis
	return in
}

func (in *Inputs) open(names []string) error {
	if err := in.view.check(); err != nil {
		return err
	}
	found, err := discover.Expand(names)
	if err != nil {
		return err
	}
	entries := found.Entries
	in.otherFiles, in.notes = found.OtherFiles, found.Notes
	if len(entries) > discover.MaxInputs {
		return fmt.Errorf("%d inputs are more than the limit of %d; "+
			"several inputs are bands of one scene, and batch takes many scenes", len(entries), discover.MaxInputs)
	}
	for i, e := range entries {
		in.arguments = append(in.arguments, e.Argument)
		if e.IsProduct {
			err = in.addProduct(e, i+1)
		} else {
			err = in.addRaster(e, i+1, len(entries) > 1)
		}
		if err != nil {
			return err
		}
	}
	if advice := found.CloudAdvice(); advice != "" && in.view.Masks == nil && !in.view.KeepClouds {
		in.notes.Add("clouds", "%s", advice)
	}
	bands.NameByCoordinates(in.Bands)
	in.labelScenes()
	in.setOutputsAside(entries)
	in.noteNonMeasurements()
	return in.openMasks()
}

func (in *Inputs) openMasks() error {
	for _, m := range in.view.Masks {
		mask, err := in.openMask(m)
		if err != nil {
			return fmt.Errorf("mask: %w", err)
		}
		in.masks = append(in.masks, mask)
	}
	return nil
}

// Precheck returns an error that the view, or those further overlays, would give with any input.
func (v View) Precheck(planes ...Overlay) error {
	in := newInputs(v)
	defer in.Close()
	if err := cmp.Or(v.check(), in.openMasks()); err != nil {
		return err
	}
	for _, m := range in.masks {
		if m.file.polygons != nil {
			continue
		}
		t, err := m.file.source.TypeOf(m.file.band)
		if err = cmp.Or(err, m.suits(t)); err != nil {
			return m.unusable(err)
		}
	}
	for _, o := range planes {
		if err := in.AddPlane(o); err != nil {
			return err
		}
	}
	return nil
}

func (in *Inputs) addRaster(e discover.Entry, input int, several bool) error {
	first, err := in.sources.Open(e.Name, e.Label)
	if err != nil {
		return err
	}
	pages, unclear, err := in.sources.OpenPages(first)
	if err != nil {
		return err
	}
	before := len(in.Bands)
	for _, page := range pages {
		if err = in.addBandsOf(page); err != nil {
			return err
		}
	}
	if misfits := first.Header.Lists(first.Bands).Misfits; misfits != nil {
		in.notes.Warn("header", "the header of %s is not used where it does not fit the bands: %s",
			first.Label, strings.Join(misfits, "; "))
	}
	own := in.Bands[before:]
	for i := range own {
		b := &own[i]
		b.Input, b.Unclear = input, cmp.Or(b.Unclear, unclear)
		switch {
		case len(own) == 1 && e.ByName.Name != "":
			identify(b, e.ByName.Identity, e.ByName.Date)
		case b.Named:
		case len(own) == 1:
			b.Name = first.NameFor(*b, 0, several)
		default:
			b.Name = first.NameFor(*b, i+1, several)
		}
	}
	if several {
		first.Park()
	}
	return nil
}

func (in *Inputs) addBandsOf(s *source.Source) error {
	if total := len(in.Bands) + s.Bands; total > maxOpenBands {
		return fmt.Errorf("with %s the inputs have %d bands, more than the limit of %d", s.Label, total, maxOpenBands)
	}
	described, err := s.DescribeBands()
	for _, b := range described {
		b.Page = s.Page
		tagged := s.Declare(&b)
		in.addBand(b, origin{source: s, tagged: tagged})
	}
	return err
}

func (in *Inputs) addBand(b bands.Band, from origin) {
	b.Number = len(in.Bands) + 1
	in.Bands, in.origins = append(in.Bands, b), append(in.origins, from)
}

// Close closes the rasters.
func (in *Inputs) Close() { in.sources.Close() }

// Files lists every file that is read: headers, masks and the sources of a VRT too.
func (in *Inputs) Files() []string {
	files := slices.Concat(in.otherFiles, in.sources.Files())
	for _, m := range in.mosaic {
		files = append(files, m.Files()...)
	}
	return files
}

// checkUnchanged finds a raster that was replaced or cut since it was opened.
func (in *Inputs) checkUnchanged() error {
	err := in.sources.CheckUnchanged()
	for _, m := range in.mosaic {
		err = cmp.Or(err, m.checkUnchanged())
	}
	return err
}

// ArgumentOf returns which of the names given to [Open] a band came from, counted from 0.
// A folder or an archive can stand for any number of inputs.
func (in *Inputs) ArgumentOf(b bands.Band) int { return in.arguments[b.Input-1] }

// FileTag returns a metadata item of the file that holds b, or "".
func (in *Inputs) FileTag(b bands.Band, key string) string {
	if s := in.origins[b.Number-1].source; s != nil {
		return s.Tags.Get(key)
	}
	return ""
}

// BandTag returns a metadata item of b, or "".
func (in *Inputs) BandTag(b bands.Band, key string) string {
	if s := in.origins[b.Number-1].source; s != nil {
		return s.TagsOf(b.SourceBand).Get(key)
	}
	return ""
}

// noteNonMeasurements says which inputs are left out for what they hold.
func (in *Inputs) noteNonMeasurements() {
	var previous bands.Band
	for _, b := range in.Bands {
		if b.Holds != "" && (b.Holds != previous.Holds || b.Input != previous.Input) {
			in.notes.Add("not-bands", "%s holds %s, which are used only if --bands names them", b.Source, b.Holds)
		}
		previous = b
	}
}

// StandsForScene reports whether a name is that of an archive or of a product's manifest.
func StandsForScene(name string) bool {
	_, base := vfs.FolderOf(name)
	return vfs.IsArchive(base) || product.IsManifest(base)
}
