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
)

// Inputs are open rasters, with the masks and the view that apply to them.
type Inputs struct {
	// Bands are all bands of all inputs, in order.
	Bands []bands.Band
	homes []home // by band

	view       View
	products   []openProduct
	masks      []*openMask
	planes     []*overlayFile
	sources    []*source
	otherFiles []string // that are read
	notes      notes
}

// home is where a band is stored.
type home struct {
	source         *source
	err            error            // why it cannot be read; then source is nil
	alsoInvalid    []bands.Optional // besides nodata: a product's saturated value, and its file's own nodata
	tagged         declaration
	saturationBits uint64 // in its product's flags
}

// Open opens rasters by any name that GDAL takes, URLs, products, folders and archives. It reads no pixel.
func Open(view View, names ...string) (*Inputs, error) {
	if len(names) == 0 {
		return nil, errors.New("no input was given")
	}
	in := &Inputs{view: view}
	if err := in.open(names); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Inputs) open(names []string) error {
	if err := in.view.check(); err != nil {
		return err
	}
	entries, err := in.expand(names)
	if err != nil {
		return err
	}
	if len(entries) > maxInputs {
		return fmt.Errorf("%d inputs are more than the limit of %d; several inputs are bands of one scene, and batch takes many scenes", len(entries), maxInputs)
	}
	for i, e := range entries {
		if e.isProduct {
			err = in.addProduct(e, i+1)
		} else {
			err = in.addRaster(e, i+1, len(entries) > 1)
		}
		if err != nil {
			return err
		}
	}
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
	in := &Inputs{view: v}
	defer in.Close()
	if err := cmp.Or(v.check(), in.openMasks()); err != nil {
		return err
	}
	for _, m := range in.masks {
		if m.file.polygons != nil {
			continue
		}
		t, err := m.file.source.typeOf(m.file.band)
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

func (in *Inputs) addRaster(e entry, input int, several bool) error {
	first, err := in.openSource(e.name, e.label)
	if err != nil {
		return err
	}
	pages, unclear, err := in.openPages(first)
	if err != nil {
		return err
	}
	if err = in.describePages(pages); err != nil {
		return err
	}
	if misfits := first.header.bandLists(first.bands).misfits; misfits != nil {
		in.notes.warn("header", "the header of %s is not used where it does not fit the bands: %s", first.label, strings.Join(misfits, "; "))
	}
	own := in.Bands[len(in.Bands)-bandsOf(pages):]
	for i := range own {
		b := &own[i]
		b.Input, b.Unclear = input, cmp.Or(b.Unclear, unclear)
		switch {
		case len(own) == 1 && e.loose.Name != "":
			identify(b, e.loose.Identity, e.loose.Date)
		case b.Named:
		case len(own) == 1:
			b.Name = first.nameFor(*b, 0, several)
		default:
			b.Name = first.nameFor(*b, i+1, several)
		}
	}
	if several {
		first.shelve()
	}
	return nil
}

// describePages adds the bands of a file's pages. Most files have one.
func (in *Inputs) describePages(pages []page) error {
	if total := len(in.Bands) + bandsOf(pages); total > maxOpenBands {
		return fmt.Errorf("with %s the inputs have %d bands, more than the limit of %d", pages[0].label, total, maxOpenBands)
	}
	for _, p := range pages {
		described, err := p.describeBands()
		if err != nil {
			return err
		}
		for _, b := range described {
			b.Page = p.number
			h := home{source: p.source, tagged: p.declare(&b)}
			in.addBand(b, h)
		}
	}
	return nil
}

func (in *Inputs) addBand(b bands.Band, h home) {
	b.Number = len(in.Bands) + 1
	in.Bands, in.homes = append(in.Bands, b), append(in.homes, h)
}

// Close closes the rasters.
func (in *Inputs) Close() {
	for _, s := range in.sources {
		s.close()
	}
}

// Files lists every file that is read: headers, masks and the sources of a VRT too.
func (in *Inputs) Files() (files []string) {
	files = slices.Clone(in.otherFiles)
	for _, s := range in.sources {
		files = append(files, s.files...)
	}
	return files
}

// FileTag returns a metadata item of the file that holds b, or "".
func (in *Inputs) FileTag(b bands.Band, key string) string {
	if s := in.homes[b.Number-1].source; s != nil {
		return s.tags.Get(key)
	}
	return ""
}

// BandTag returns a metadata item of b, or "".
func (in *Inputs) BandTag(b bands.Band, key string) string {
	if s := in.homes[b.Number-1].source; s != nil {
		return s.tagsOf(b.SourceBand).Get(key)
	}
	return ""
}
