package raster

import (
	"bytes"
	"cmp"
	"context"
	"image"

	"pcraster/bands"
	"pcraster/internal/gdal"
)

// untilCancelled runs work on the stack, and lets the context end its warps.
func (s *Stack) untilCancelled(ctx context.Context, work func() error) error {
	defer context.AfterFunc(ctx, func() { s.stopWarps.Store(1) })()
	if err := work(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (s *Stack) noteResampling() {
	var methods []gdal.Resampling
	numbers := map[gdal.Resampling][]int{}
	for _, m := range s.membersRead() {
		if r := m.values.read; !r.isCopy() {
			method := cmp.Or(r.method, gdal.Nearest)
			if numbers[method] = append(numbers[method], m.band.Number); len(numbers[method]) == 1 {
				methods = append(methods, method)
			}
		}
	}
	for _, method := range methods {
		s.notes.add("resampled", "resampled by %s: band %s", method, bands.FormatNumbers(numbers[method]))
	}
}

// mappingsOf returns the mapping to the grid from each of a read's locations.
func (r *reader) mappingsOf(rd *read) ([]*gdal.Mapping, error) {
	for _, from := range rd.from[len(r.mappings[rd.source]):] {
		m, err := gdal.NewMapping(from, r.stack.Grid().Location)
		if err != nil {
			return nil, err
		}
		r.mappings[rd.source] = append(r.mappings[rd.source], m)
	}
	return r.mappings[rd.source], nil
}

// warp takes a read's nearest pixels from each of its locations, the first one's over the others'.
// That mixes nothing, so the screen sees the values as they are stored.
func (r *reader) warp(buffer []byte, dataset *gdal.Dataset, rd *read, bounds image.Rectangle) error {
	mappings, err := r.mappingsOf(rd)
	if err != nil {
		return err
	}
	window := r.stack.Grid().crop(bounds).Location
	w := gdal.Warp{Bands: rd.bands, Type: rd.typ, Sides: rd.sides, Stop: r.stack.stopWarps}
	if err := dataset.Warp(buffer, mappings[0], window, bounds.Size(), w); err != nil {
		return err
	}
	size, planeBytes := rd.typ.Size(), bounds.Dx()*bounds.Dy()*rd.typ.Size()
	footprint, outside := len(rd.bands)*planeBytes, make([]byte, size)
	for _, m := range mappings[1:] {
		other := sized(&r.coarse, bufferBytes(rd.pixelBytes(), bounds.Size()))
		if err := dataset.Warp(other, m, window, bounds.Size(), w); err != nil {
			return err
		}
		for i := 0; i < planeBytes; i += size {
			if bytes.Equal(buffer[footprint+i:][:size], outside) {
				for at := i; at < footprint+planeBytes; at += planeBytes {
					copy(buffer[at:at+size], other[at:])
				}
			}
		}
	}
	return nil
}
