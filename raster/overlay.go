package raster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"syscall"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/redact"
	"pcraster/raster/grid"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/vector"
	"pcraster/raster/pixel"
)

// Overlay is a raster on any grid, or polygons in any CRS, that is read beside
// the bands. It is never averaged, and has no say in the stack's grid.
type Overlay struct {
	// File is a raster or a vector file; "FILE|layername=NAME" chooses among the layers of the latter.
	File string
	// Band is that of a raster; 0 for the first.
	Band int
	// Attribute gives polygons their values; "" gives them all 1. A text counts as its place in [PlaneLabels.Names].
	Attribute string
}

// overlayFile is an open Overlay: a band of a source, or polygons.
type overlayFile struct {
	label    string
	source   *source.Source
	band     int
	polygons *vector.Layer
}

// overlay is an overlayFile on a stack's grid.
type overlay struct {
	values    *layer
	footprint *layer // 0 where there is no value, or nil
	test      valueTest
}

func (in *Inputs) openOverlay(o Overlay, label string) (*overlayFile, error) {
	redact.Remember(o.File)
	name, layerName, _ := strings.Cut(o.File, vector.LayerOption)
	f := &overlayFile{label: label, band: cmp.Or(o.Band, 1)}
	s, rasterErr := in.sources.Open(name, label)
	if errors.Is(rasterErr, syscall.EMFILE) {
		return nil, rasterErr
	}
	if rasterErr == nil && layerName == "" {
		if f.source = s; f.band < 1 || f.band > s.Dataset.BandCount() {
			return nil, fmt.Errorf("%s has no band %d: the last is %d", f.label, f.band, s.Dataset.BandCount())
		}
		return f, nil
	}
	polygons, notVector, err := vector.Load(name, layerName, o.Attribute)
	if notVector {
		return nil, cmp.Or(rasterErr, err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", f.label, err)
	}
	f.polygons, in.otherFiles = polygons, append(in.otherFiles, polygons.Files...)
	return f, nil
}

// AddPlane opens an overlay whose values every chunk of a later stack will carry, as the next of its Extra planes.
// They are NaN outside the polygons, and where a raster has nodata or does not reach. They make no pixel invalid.
func (in *Inputs) AddPlane(o Overlay) error {
	f, err := in.openOverlay(o, redact.Name(o.File))
	if err == nil {
		in.planes = append(in.planes, f)
	}
	return err
}

// planOverlay adds the reads of an overlay. Polygons are burned as that type.
func (s *Stack) planOverlay(f *overlayFile, burned pixel.Type) (o overlay, err error) {
	if f.polygons != nil {
		r := &read{Placement: grid.Placement{Zoom: 1}, bands: []int{1}, typ: burned, isOverlay: true}
		r.block.X, r.block.Y = 1, 1
		s.reads, o.values = append(s.reads, r), &layer{read: r}
		r.shapes, err = s.frame.Shapes(f.polygons.VectorLayer)
		return o, err
	}
	band := f.source.Dataset.Band(f.band)
	t, err := band.Type()
	if err != nil {
		return o, err
	}
	place, err := s.frame.Place(&f.source.Input, gdal.Nearest)
	if err != nil {
		return o, err
	}
	r := s.newRead(f.source, f.source.BlockOf(f.band), t, place)
	o.values, r.isOverlay = r.add(f.band), true
	if place.Warped {
		o.footprint = r.footprint()
	} else if band.MaskKind() != gdal.NoMask {
		o.footprint = s.maskRead(f.source, f.band, place)
		o.footprint.read.isOverlay = true
	}
	b := source.ValuesOf(band.Properties(), f.band, t)
	tagged := f.source.Declare(&b)
	o.test = newValueTest(t, tagged, b.NoData)
	return o, nil
}

// planOverlays adds the masks of the products in use, the user's masks, and the extra planes.
func (s *Stack) planOverlays() error {
	clouds, err := s.cloudMasks()
	if err != nil {
		return err
	}
	for _, m := range append(clouds, s.inputs.masks...) {
		o, err := s.planOverlay(m.file, pixel.Uint8)
		if m.insideDrops && errors.Is(err, grid.ErrNoOverlap) {
			err = nil
		}
		if err == nil {
			err = m.suits(o.values.read.typ)
		}
		if err != nil {
			return m.unusable(err)
		}
		s.filters = append(s.filters, filter{m, o})
	}
	for _, f := range s.inputs.planes {
		o, err := s.planOverlay(f, pixel.Float64)
		if err != nil {
			return fmt.Errorf("cannot use %s: %w", f.label, err)
		}
		s.planes = append(s.planes, o)
	}
	return nil
}

// fillPlanes gives the chunk the values of the extra planes.
func (sc *screen) fillPlanes() {
	for i, o := range sc.stack.planes {
		plane, known := sc.chunk.Extra[i][:sc.chunk.Padded()], sc.inBand
		sc.chunk.Extra[i] = plane
		sc.unpack(plane, o.values)
		known.Fill(sc.chunk.Len)
		sc.removeInvalid(known, plane, o.test)
		if o.footprint != nil {
			known.Keep(sc.positive(sc.unpackSpare(o.footprint)))
		}
		kernel.Blank(plane, known, math.NaN())
	}
}
