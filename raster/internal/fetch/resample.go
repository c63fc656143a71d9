package fetch

import (
	"bytes"
	"image"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
)

// mappingsOf returns the mapping to the grid from each of a read's locations.
func (r *Reader) mappingsOf(rd *Read) ([]*gdal.Mapping, error) {
	for _, from := range rd.From[len(r.mappings[rd.Source]):] {
		m, err := gdal.NewMapping(from, r.plan.grid.Location)
		if err != nil {
			return nil, err
		}
		r.mappings[rd.Source] = append(r.mappings[rd.Source], m)
	}
	return r.mappings[rd.Source], nil
}

// warp takes a read's nearest pixels from each of its locations, the first one's over the others'.
// That mixes nothing, so the values can be judged as they are stored.
func (r *Reader) warp(buffer []byte, dataset *gdal.Dataset, rd *Read, bounds image.Rectangle) error {
	mappings, err := r.mappingsOf(rd)
	if err != nil {
		return err
	}
	window := r.plan.grid.Crop(bounds).Location
	w := gdal.Warp{Bands: rd.Bands, Type: rd.Type, Sides: rd.Sides, Stop: r.plan.stopWarps}
	warp := dataset.Warp
	if c := rd.cube(); c != nil {
		warp = r.cubeReader(rd).Warper(c)
	}
	if err := warp(buffer, mappings[0], window, bounds.Size(), w); err != nil {
		return err
	}
	size, planeBytes := rd.Type.Size(), area(bounds.Size())*rd.Type.Size()
	footprint, outside := len(rd.Bands)*planeBytes, make([]byte, size)
	for _, m := range mappings[1:] {
		other := r.spare.AtLeast(bufferBytes(rd.pixelBytes(), bounds.Size()))
		if err := warp(other, m, window, bounds.Size(), w); err != nil {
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

// repeat enlarges a source by a whole factor. It gives just what GDAL's nearest neighbour does, many times faster.
func (r *Reader) repeat(buffer []byte, dataset *gdal.Dataset, rd *Read, bands []int, bounds image.Rectangle) error {
	under, size := rd.OnSource(bounds), rd.Type.Size()
	coarse := r.spare.AtLeast(bufferBytes(len(bands)*size, under.Size()))
	if err := r.copy(coarse, dataset, rd, bands, under); err != nil {
		return err
	}
	long, short, at := bounds.Dx()*size, under.Dx()*size, 0
	bounds = bounds.Add(rd.Shift)
	for range bands {
		for top, bottom := range ints.Pieces(bounds.Min.Y, bounds.Max.Y, rd.Zoom) {
			row := buffer[at : at+long]
			repeatRows[size](row, coarse[:short], rd.Zoom, bounds.Min.X%rd.Zoom)
			coarse, at = coarse[short:], at+long
			for range bottom - top - 1 {
				at += copy(buffer[at:], row)
			}
		}
	}
	return nil
}

// repeatRows has a [repeatRow] for each size of value.
var repeatRows = [...]func(dst, src []byte, zoom, skip int){
	1: repeatRow[uint8], 2: repeatRow[uint16], 4: repeatRow[uint32], 8: repeatRow[uint64],
}

// repeatRow writes each value zoom times, less the first skip.
func repeatRow[T kernel.Number](dst, src []byte, zoom, skip int) {
	to, from := kernel.View[T](dst), kernel.View[T](src)
	for phase := range zoom {
		values := from[(skip+phase)/zoom:]
		for i, x := 0, phase; x < len(to); i, x = i+1, x+zoom {
			to[x] = values[i]
		}
	}
}
