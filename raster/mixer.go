package raster

import (
	"context"
	"image"
	"math"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

const (
	// slabBytes bounds what a mixer reads of its origin at a time, and the sums of its squares.
	slabBytes = 2 * mebibyte
	// mixerBytes is what a mixer takes besides the warper: a slab, the warper's target, and buffers that it has outgrown.
	mixerBytes = slabBytes + 12*mebibyte
)

// mixer is one worker's way to resample the valid pixels of an origin.
type mixer struct {
	read   *read
	reader *reader
	screen *screen
	// members has the origin's member for each plane of the screen's chunks.
	members []int

	// screened has a plane for each member, of the pixels within held.
	screened []byte
	held     image.Rectangle
	row      []float64
	// sums and counts are those of a slab of squares, by plane.
	sums, counts []float64
}

// mixerOf keeps only the last mixer's buffers, and the handles of all.
func (r *reader) mixerOf(rd *read) *mixer {
	if r.mixer != nil && r.mixer.read == rd {
		return r.mixer
	}
	o := rd.origin
	if r.inner[o] == nil {
		r.inner[o] = o.newReader()
		r.inner[o].borrows = r.borrows
	}
	m := &mixer{read: rd, reader: r.inner[o], screen: o.newScreen(false)}
	if last := r.mixer; last != nil {
		m.screened, m.row, m.sums, m.counts = last.screened, last.row, last.sums, last.counts
		m.reader.flat, m.reader.decoded, last.reader.flat, last.reader.decoded = last.reader.flat, last.reader.decoded, nil, nil
	}
	for i, role := range o.rules.roles {
		if role == roleData {
			m.members = append(m.members, i)
		}
	}
	r.mixer = m
	return m
}

// mix resamples all bands of a read to some bounds of the grid.
func (r *reader) mix(buffer []byte, rd *read, bounds image.Rectangle) error {
	m := r.mixerOf(rd)
	if rd.origin.squares != nil {
		return m.averageSquares(buffer, bounds)
	}
	mappings, err := r.mappingsOf(rd)
	if err != nil {
		return err
	}
	w := gdal.Warp{Bands: rd.bands, Type: rd.typ, Method: rd.method, Sides: rd.sides, Stop: r.stack.stopWarps}
	window := r.stack.Grid().crop(bounds).Location
	if err = gdal.Mix(buffer, m.supply, rd.origin.Grid().Size, mappings, window, bounds.Size(), w); err != nil {
		return err
	}
	row := resized(&m.row, bounds.Dx())
	for i, member := range rd.origin.members {
		for y := 0; y < bounds.Dy() && !member.band.Type.IsFloat(); y++ {
			stored := buffer[(i*bounds.Dy()+y)*len(row)*rd.typ.Size():][:len(row)*rd.typ.Size()]
			rd.typ.Unpack(row, stored)
			roundTo(member.band.Type, row)
			rd.typ.Pack(stored, row)
		}
	}
	return nil
}

func resized(buffer *[]float64, n int) []float64 {
	if cap(*buffer) < n {
		*buffer = kernel.Aligned[float64](n)
	}
	return (*buffer)[:n]
}

// roundTo rounds values as gdalwarp does for a band of integers, whose sums then stay exact. NaN stays.
func roundTo(t pixel.Type, values []float64) {
	lo, hi := t.Range()
	for i, v := range values {
		if v = math.Floor(v + 0.5); v < lo {
			v = lo
		} else if v > hi {
			v = hi
		}
		values[i] = v
	}
}

// chunkFunc is a part that has nothing to commit.
type chunkFunc func(*pixel.Chunk)

func (f chunkFunc) Add(c *pixel.Chunk)           { f(c) }
func (f chunkFunc) Commit(image.Rectangle) error { return nil }

// scan screens some bounds of the origin, a slab of rows at a time.
func (m *mixer) scan(bounds image.Rectangle, use chunkFunc) error {
	o, r := m.read.origin, m.reader
	rows := max(1, slabBytes/max(1, bounds.Dx()*o.pixelBytes()))
	for slab := bounds; slab.Min.Y < bounds.Max.Y && !bounds.Empty(); slab.Min.Y = slab.Max.Y {
		if o.stopWarps.Load() != 0 {
			return context.Canceled
		}
		slab.Max.Y = min(slab.Min.Y+rows, bounds.Max.Y)
		flat := sized(&r.flat, bufferBytes(o.flatBytes, slab.Size()))
		if err := r.fetchAll(flat, slab, (*read).isFlat); err != nil {
			return err
		}
		decoded := sized(&r.decoded, bufferBytes(o.decodedBytes, slab.Size()))
		if err := r.fetchAll(decoded, slab, func(rd *read) bool { return !rd.isFlat() }); err != nil {
			return err
		}
		m.screen.feed(flat, decoded, slab, slab, unknown, use)
	}
	return nil
}

// supply is a [gdal.Supply]. The warper asks for one band at a time, and the screen needs them all.
func (m *mixer) supply(plane []byte, band int, window image.Rectangle) error {
	if !window.In(m.held) {
		if err := m.hold(window); err != nil {
			return err
		}
	}
	size, corner := m.read.typ.Size(), window.Min.Sub(m.held.Min)
	for y := range window.Dy() {
		from := (band*m.held.Dy()+corner.Y+y)*m.held.Dx() + corner.X
		copy(plane[y*window.Dx()*size:][:window.Dx()*size], m.screened[from*size:])
	}
	return nil
}

func (m *mixer) hold(window image.Rectangle) error {
	t, pixels := m.read.typ, window.Dx()*window.Dy()
	m.held = image.Rectangle{}
	screened := sized(&m.screened, len(m.read.bands)*pixels*t.Size())
	for member, role := range m.read.origin.rules.roles {
		if role != roleData {
			m.blank(screened[member*pixels*t.Size():], window.Size())
		}
	}
	err := m.scan(window, func(c *pixel.Chunk) {
		start := (c.Window.Min.Y-window.Min.Y)*window.Dx() + c.Offset
		for plane, member := range m.members {
			t.Pack(screened[(member*pixels+start)*t.Size():], c.Blank(plane, math.NaN())[:c.Len])
		}
	})
	if err == nil {
		m.held = window
	}
	return err
}

// blank fills a plane with NaN.
func (m *mixer) blank(plane []byte, size image.Point) {
	row := resized(&m.row, size.X)
	for x := range row {
		row[x] = math.NaN()
	}
	for y := range size.Y {
		m.read.typ.Pack(plane[y*size.X*m.read.typ.Size():], row)
	}
}

// averageSquares gives just what GDAL's average does, several times faster.
func (m *mixer) averageSquares(buffer []byte, bounds image.Rectangle) error {
	o, t, width := m.read.origin, m.read.typ, bounds.Dx()
	planeBytes := width * bounds.Dy() * t.Size()
	for member, role := range o.rules.roles {
		if role != roleData {
			m.blank(buffer[member*planeBytes:], bounds.Size())
		}
	}
	rows := max(1, slabBytes/(8*width*len(o.members)))
	for slab := bounds; slab.Min.Y < bounds.Max.Y; slab.Min.Y = slab.Max.Y {
		slab.Max.Y = min(slab.Min.Y+rows, bounds.Max.Y)
		pixels := width * slab.Dy()
		sums, counts := resized(&m.sums, len(m.members)*pixels), resized(&m.counts, len(m.members)*pixels)
		if err := m.sumSquares(sums, counts, slab); err != nil {
			return err
		}
		for i, count := range counts {
			sums[i] /= count // NaN for none
		}
		for plane, member := range m.members {
			means := sums[plane*pixels:][:pixels]
			if stored := o.members[member].band.Type; !stored.IsFloat() {
				roundTo(stored, means)
			}
			t.Pack(buffer[member*planeBytes+(slab.Min.Y-bounds.Min.Y)*width*t.Size():], means)
		}
	}
	return nil
}

// sumSquares adds up the valid pixels of the origin under each pixel of a slab of the grid.
func (m *mixer) sumSquares(sums, counts []float64, slab image.Rectangle) error {
	clear(sums)
	clear(counts)
	o, pixels := m.read.origin, slab.Dx()*slab.Dy()
	zoom := o.squares.zoom
	under := image.Rectangle{slab.Min.Mul(zoom), slab.Max.Mul(zoom)}.Sub(o.squares.shift)
	return m.scan(under.Intersect(o.Grid().bounds()), func(c *pixel.Chunk) {
		for plane := 0; plane < c.Bands && c.Count > 0; plane++ {
			values := c.Blank(plane, math.NaN())
			for row := range c.Rows() {
				at := row.At.Sub(under.Min)
				first := plane*pixels + at.Y/zoom*slab.Dx() + at.X/zoom
				addRuns(sums[first:], counts[first:], values[row.Start:][:row.Len], zoom, at.X%zoom)
			}
		}
	})
}

// addRuns adds each run of so many values, NaN aside, to its sum and count. The first run lacks skip values.
// It adds one value at a time, so that where a chunk ends changes no sum.
func addRuns(sums, counts, values []float64, run, skip int) {
	at, left := 0, run-skip
	for _, v := range values {
		if !math.IsNaN(v) {
			sums[at] += v
			counts[at]++
		}
		if left--; left == 0 {
			at, left = at+1, run
		}
	}
}
