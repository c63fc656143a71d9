package raster

import (
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/pixel"
)

// setWarps tells each warped read which source pixels must not mix with the
// others under the current rules. Windows that were made under others are void.
func (s *Stack) setWarps() {
	for _, r := range s.plan.Reads {
		if !r.Warped {
			continue
		}
		var w gdal.Warp
		// The nearest neighbour mixes nothing, and the screen sees its values as they are stored.
		if r.Method != gdal.Nearest {
			w.NoData, w.ZeroIsFill = s.noDataOf(r), s.ZeroIsFill()
			w.AlsoNoData = s.alsoNoDataOf(r, w.NoData)
			for i, m := range s.members {
				if s.rules.roles[i] == roleMask && m.source == r.Source {
					w.Alpha = m.band.SourceBand
				}
			}
		}
		s.plan.SetWarp(r, w)
	}
}

// noDataOf returns the stored nodata value of each band of a warped read, whose bands all have one or all lack it.
func (s *Stack) noDataOf(r *fetch.Read) []float64 {
	values := make([]float64, len(r.Bands))
	for _, m := range s.members {
		if m.values != nil && m.values.Read == r {
			value, usable := m.storedNoData()
			if !usable {
				return nil
			}
			values[m.values.Index] = value
		}
	}
	return values
}

// alsoNoDataOf returns the further invalid values of a warped read, as rows with one for each band. noData pads the rows.
func (s *Stack) alsoNoDataOf(r *fetch.Read, noData []float64) (rows [][]float64) {
	for _, m := range s.members {
		if m.values == nil || m.values.Read != r {
			continue
		}
		row := 0
		for _, invalid := range m.alsoInvalid {
			if value, held := storedAs(invalid, m.band.Type); held {
				if row == len(rows) {
					rows = append(rows, slices.Clone(noData))
				}
				rows[row][m.values.Index] = value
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
