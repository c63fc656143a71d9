package raster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"strings"
	"syscall"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/redact"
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
	source   *source
	band     int
	polygons *gdal.VectorLayer
	labels   []string
}

// overlay is an overlayFile on a stack's grid.
type overlay struct {
	values    *layer
	footprint *layer // 0 where there is no value, or nil
	test      valueTest
}

func (in *Inputs) openOverlay(o Overlay, label string) (*overlayFile, error) {
	redact.Remember(o.File)
	name, layerName, _ := strings.Cut(o.File, layerOption)
	f := &overlayFile{label: label, band: cmp.Or(o.Band, 1)}
	s, rasterErr := in.openSource(name, label)
	if errors.Is(rasterErr, syscall.EMFILE) {
		return nil, rasterErr
	}
	if rasterErr == nil && layerName == "" {
		if f.source = s; f.band < 1 || f.band > s.dataset.BandCount() {
			return nil, fmt.Errorf("%s has no band %d: the last is %d", f.label, f.band, s.dataset.BandCount())
		}
		return f, nil
	}
	vector := virtualName(name)
	if strings.EqualFold(path.Ext(name), ".zip") && !strings.HasPrefix(name, "/vsizip") { // as shapefiles are passed round
		vector = "/vsizip/{" + vector + "}"
	}
	if err := checkVectorFile(virtualName(name)); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", f.label, err)
	}
	layers, files, err := gdal.ReadPolygons(vector, o.Attribute, readConfig())
	if err != nil && files == nil {
		return nil, cmp.Or(rasterErr, err)
	}
	if err != nil { // of some cuts GDAL says only "missing , or ]"
		err = cmp.Or(checkProjectionFile(name, isUnclosed), err)
	} else if f.polygons, err = chooseLayer(layers, layerName, o.Attribute); err == nil && f.polygons.CRS.WKT == "" {
		err = checkProjectionFile(name, startsAsWKT.Match)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", f.label, err)
	}
	in.otherFiles, f.labels = append(append(in.otherFiles, name), files...), numberLabels(f.polygons.Polygons)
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
		r := &read{placement: placement{zoom: 1}, bands: []int{1}, typ: burned, isOverlay: true}
		r.block.X, r.block.Y = 1, 1
		s.reads, o.values = append(s.reads, r), &layer{read: r}
		if r.shapes, err = shapesOn(s.frame.whole, s.frame.part, f.polygons); err == nil && r.shapes.polygons == nil {
			err = errNoOverlap
		}
		return o, err
	}
	band := f.source.dataset.Band(f.band)
	t, err := band.Type()
	if err != nil {
		return o, err
	}
	place, err := s.frame.place(f.source, gdal.Nearest)
	if err != nil {
		return o, err
	}
	r := s.newRead(f.source, f.source.blockOf(f.band), t, place)
	o.values, r.isOverlay = r.add(f.band), true
	if place.warped {
		o.footprint = r.footprint()
	} else if band.MaskKind() != gdal.NoMask {
		o.footprint = s.maskRead(f.source, f.band, place)
		o.footprint.read.isOverlay = true
	}
	b := valuesOf(band.Properties(), f.band, t)
	tagged := f.source.declare(&b)
	o.test = newValueTest(t, tagged, b.NoData)
	return o, nil
}

// planOverlays adds the masks of the products in use, the user's masks, and the extra planes.
func (s *Stack) planOverlays() error {
	clouds, err := s.cloudMasks()
	if err != nil {
		return err
	}
	for _, m := range append(clouds, s.userMasks...) {
		o, err := s.planOverlay(m.file, pixel.Uint8)
		if m.insideDrops && errors.Is(err, errNoOverlap) {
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
	for _, f := range s.planeFiles {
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
