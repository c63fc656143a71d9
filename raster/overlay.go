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
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/vector"
	"pcraster/raster/pixel"
)

// Overlay is a raster on any grid, or polygons in any CRS, that is read beside
// the bands. An extra plane may be points too. It is never averaged, and has no say in the stack's grid.
type Overlay struct {
	// File is a raster or a vector file; "FILE|layername=NAME" chooses among the layers of the latter.
	File string
	// Band is that of a raster; 0 for the first.
	Band int
	// Attribute gives polygons their values; "" gives them all 1. A text counts as its place in [PlaneLabels.Names].
	Attribute string
	// IsSurvey says that a layer of points is as likely to be meant as one of polygons, which is otherwise preferred.
	IsSurvey bool
}

// overlayFile is an open Overlay: a band of a source, or polygons.
type overlayFile struct {
	label    string
	source   *source.Source
	band     int
	polygons *vector.Layer
	numbered bool // features burn their numbers from 1, not their labels
}

// overlay is an overlayFile on a stack's grid.
type overlay struct {
	values    *fetch.Layer
	footprint *fetch.Layer // 0 where there is no value, or nil
	test      valueTest
}

func (in *Inputs) openOverlay(o Overlay, label string, points bool) (*overlayFile, error) {
	redact.Remember(o.File)
	name, layerName, _ := strings.Cut(o.File, vector.LayerOption)
	f := &overlayFile{label: label, band: cmp.Or(o.Band, 1)}
	s, rasterErr := in.sources.Open(name, label)
	if errors.Is(rasterErr, syscall.EMFILE) {
		return nil, rasterErr
	}
	if rasterErr == nil && layerName == "" {
		f.source = s
		if f.band < 1 || f.band > s.Bands {
			return nil, fmt.Errorf("%s has no band %d: the last is %d", f.label, f.band, s.Bands)
		}
		return f, nil
	}
	layer := vector.Choice{Name: layerName, PrefersPolygons: !o.IsSurvey}
	polygons, notVector, err := vector.Load(name, layer, gdal.VectorQuery{Attribute: o.Attribute, Points: points})
	if notVector {
		return nil, cmp.Or(rasterErr, err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", f.label, err)
	}
	f.polygons, in.otherFiles = polygons, append(in.otherFiles, polygons.Files...)
	return f, nil
}

// AddPlane opens an overlay whose values every chunk of a later stack will carry, as the next of its Extra planes.
// They are NaN outside the shapes, and where a raster has nodata or does not reach. They make no pixel invalid.
func (in *Inputs) AddPlane(o Overlay) error {
	f, err := in.openOverlay(o, redact.Name(o.File), true)
	if err == nil {
		in.planes = append(in.planes, f)
	}
	return err
}

// AddFeatureNumbers adds an extra plane with the number, from 1, of the feature that gives an earlier plane its value.
// That plane must be of a vector file.
func (in *Inputs) AddFeatureNumbers(plane int) {
	f := *in.planes[plane]
	f.numbered = true
	in.planes = append(in.planes, &f)
}

func (f *overlayFile) valueOf(feature int) float64 {
	if f.numbered {
		return float64(feature + 1)
	}
	return f.polygons.Labels[feature].Value
}

// planOverlay adds the reads of an overlay. Polygons are burned as that type.
func (p *planner) planOverlay(f *overlayFile, burned pixel.Type) (o overlay, err error) {
	if f.polygons != nil {
		shapes, err := p.frame.Shapes(f.polygons.VectorLayer, f.valueOf)
		if err == nil && !f.numbered {
			p.notePoints(f.label, shapes)
		}
		return overlay{values: p.plan.AddShapes(shapes, burned)}, err
	}
	b, err := f.source.Values(f.band)
	if err != nil {
		return o, err
	}
	place, err := p.frame.Place(&f.source.Input, gdal.Nearest)
	if err != nil {
		return o, err
	}
	o.values = p.plan.AddOverlay(source.Band{Source: f.source, Number: f.band}, b.Type, place)
	o.footprint = o.values.Footprint()
	if !place.Warped && f.source.MaskKind(f.band) != gdal.NoMask {
		o.footprint = p.plan.AddMask(f.source, f.band, place)
		o.footprint.IsOverlay = true
	}
	tagged := f.source.Declare(&b)
	o.test = newValueTest(b.Type, tagged, b.NoData)
	return o, nil
}

// planOverlays adds the masks of the products in use, the user's masks, and the extra planes.
func (p *planner) planOverlays() error {
	clouds, err := p.cloudMasks()
	if err != nil {
		return err
	}
	for _, m := range append(clouds, p.userMasks...) {
		o, err := p.planOverlay(m.file, pixel.Uint8)
		if err == nil || m.insideDrops && errors.Is(err, grid.ErrNoOverlap) {
			err = m.suits(o.values.Type)
		}
		if err != nil {
			return m.unusable(err)
		}
		p.filters = append(p.filters, filter{m, o})
	}
	for _, f := range p.planeFiles {
		o, err := p.planOverlay(f, pixel.Float64)
		if err != nil {
			return fmt.Errorf("cannot use %s: %w", f.label, err)
		}
		p.planes = append(p.planes, o)
	}
	return nil
}

// fillPlanes gives the chunk the values of the extra planes.
func (sc *screen) fillPlanes() {
	for i, o := range sc.stack.planes {
		plane, known := sc.chunk.Extra[i][:sc.chunk.Padded()], sc.inBand
		sc.chunk.Extra[i] = plane
		sc.Unpack(plane, o.values)
		known.Fill(sc.chunk.Len)
		sc.removeInvalid(known, plane, o.test)
		if o.footprint != nil {
			known.Keep(sc.positive(sc.unpackSpare(o.footprint)))
		}
		kernel.Blank(plane, known, math.NaN())
	}
}
