package raster

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// setWarps tells each warped read which source pixels must not mix with the
// others under the current rules. Windows that were made under others are void.
func (s *Stack) setWarps() {
	for _, r := range s.reads {
		if !r.Warped {
			continue
		}
		w := gdal.Warp{Bands: r.bands, Type: r.typ, Method: r.Method, Sides: r.Sides, Stop: s.stopWarps}
		// The nearest neighbour mixes nothing, and the screen sees its values as they are stored.
		if r.Method != gdal.Nearest {
			w.NoData, w.ZeroIsFill = s.noDataOf(r), s.ZeroIsFill()
			w.AlsoNoData = s.alsoNoDataOf(r, w.NoData)
			for i, m := range s.members {
				if s.rules.roles[i] == roleMask && s.sourceOf(m) == r.source {
					w.Alpha = m.band.SourceBand
				}
			}
		}
		if w.Alpha != r.warp.Alpha || w.ZeroIsFill != r.warp.ZeroIsFill {
			s.store.Forget()
		}
		r.warp = w
	}
}

// untilCancelled runs work on the stack, and lets the context end its warps.
func (s *Stack) untilCancelled(ctx context.Context, work func() error) error {
	defer context.AfterFunc(ctx, func() { s.stopWarps.Store(1) })()
	if err := work(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// noDataOf returns the stored nodata value of each band of a warped read, whose bands all have one or all lack it.
func (s *Stack) noDataOf(r *read) []float64 {
	values := make([]float64, len(r.bands))
	for _, m := range s.members {
		if m.values != nil && m.values.read == r {
			value, usable := m.storedNoData()
			if !usable {
				return nil
			}
			values[m.values.index] = value
		}
	}
	return values
}

// alsoNoDataOf returns the further invalid values of a warped read, as rows with one for each band. noData pads the rows.
func (s *Stack) alsoNoDataOf(r *read, noData []float64) (rows [][]float64) {
	for _, m := range s.members {
		if m.values == nil || m.values.read != r {
			continue
		}
		row := 0
		for _, invalid := range m.alsoInvalid {
			if value, held := storedAs(invalid, m.band.Type); held {
				if row == len(rows) {
					rows = append(rows, slices.Clone(noData))
				}
				rows[row][m.values.index] = value
				row++
			}
		}
	}
	return rows
}

// storedNoData is the value that the warper is to skip, and to write where it has none.
func (m *member) storedNoData() (value float64, usable bool) {
	for _, invalid := range append([]bands.Optional{m.band.NoData}, m.alsoInvalid...) {
		if value, held := storedAs(invalid, m.band.Type); held {
			return value, true
		}
	}
	return math.NaN(), m.band.Type.IsFloat()
}

// storedAs returns what a band of that type stores for an invalid value, if it can hold it.
func storedAs(invalid bands.Optional, t pixel.Type) (value float64, held bool) {
	lo, hi, ok := pixel.NoDataRange(invalid.Value, t)
	switch {
	case !invalid.Set || !ok:
		return math.NaN(), invalid.Set && math.IsNaN(invalid.Value) && t.IsFloat()
	case lo != hi: // near the end of the type's range, which is what such files store
		_, most := t.Range()
		return max(-most, min(most, math.Copysign(max(-lo, hi), lo))), true
	}
	return lo, true
}

func (s *Stack) noteResampling() {
	var methods []gdal.Resampling
	numbers := map[gdal.Resampling][]int{}
	for _, m := range s.membersRead() {
		if r := m.values.read; !r.IsCopy() {
			method := cmp.Or(r.Method, gdal.Nearest)
			if numbers[method] = append(numbers[method], m.band.Number); len(numbers[method]) == 1 {
				methods = append(methods, method)
			}
		}
	}
	for _, method := range methods {
		s.notes.Add("resampled", "resampled by %s: band %s", method, bands.FormatNumbers(numbers[method]))
	}
}

// warp resamples a read from each of its locations, the first one's pixels over the others'.
func (r *reader) warp(buffer []byte, dataset *gdal.Dataset, rd *read, bounds image.Rectangle) error {
	onto := r.stack.Grid()
	for _, from := range rd.From[len(r.mappings[rd.source]):] {
		m, err := gdal.NewMapping(from, onto.Location)
		if err != nil {
			return err
		}
		r.mappings[rd.source] = append(r.mappings[rd.source], m)
	}
	mappings, window := r.mappings[rd.source], onto.Crop(bounds).Location
	if err := dataset.Warp(buffer, mappings[0], window, bounds.Size(), rd.warp); err != nil {
		return err
	}
	size, planeBytes := rd.typ.Size(), bounds.Dx()*bounds.Dy()*rd.typ.Size()
	footprint, outside := len(rd.bands)*planeBytes, make([]byte, size)
	for _, m := range mappings[1:] {
		other := r.coarse.AtLeast(bufferBytes(rd.pixelBytes(), bounds.Size()))
		if err := dataset.Warp(other, m, window, bounds.Size(), rd.warp); err != nil {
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
