package fetch

import (
	"context"
	"image"
	"math"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/raster/grid"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

const (
	// slabBytes bounds what a mixer reads of its origin at a time, and the sums of a separable mix.
	slabBytes = 2 << 20
	// mixerBytes is what a mixer takes besides the warper: a slab, the warper's target, and buffers that it has outgrown.
	mixerBytes = slabBytes + 12<<20
)

// mixer is one worker's way to resample the valid pixels of some bands.
type mixer struct {
	read   *Read
	reader *Reader
	used   []int // the band of each plane of the chunks
	feed   Feed

	// screened has a plane for each band, of the pixels within held.
	screened pixel.Buffer
	held     image.Rectangle
	row      []float64
	separable
}

// Unmixed is the bands of a resampling that mixes pixels, on their own grid.
type Unmixed struct {
	Plan  *Plan
	Types []pixel.Type // as the bands are stored
	// Axes is set for an average or a bilinear interpolation whose grid runs along theirs.
	Axes *grid.Axes
	// Screen returns the caller's way to judge the pixels that a reader is at, and the bands that its chunks have.
	Screen func(*Reader) (feed Feed, used []int)
}

// Feed passes the chunks of a window to a part, with NaN for each value that must not enter a mix.
type Feed func(window image.Rectangle, part pixel.Part)

// AddMixed starts a read of floats, which are NaN where no valid pixel went in. Add each unmixed band to it, in order.
func (p *Plan) AddMixed(u *Unmixed, like source.Band, at grid.Placement) *Read {
	r := p.AddRead(like, pixel.UnionOf(append([]pixel.Type{pixel.Float32}, u.Types...)), at)
	r.unmixed, u.Plan.stopWarps, u.Plan.outer = u, p.stopWarps, p
	return r
}

// storedReads returns the reads that go to files or polygons: in place of a mixing one, those behind it.
func (p *Plan) storedReads() (reads []*Read) {
	for _, r := range p.Reads {
		if r.unmixed != nil {
			reads = append(reads, r.unmixed.Plan.Reads...)
		} else {
			reads = append(reads, r)
		}
	}
	return reads
}

// mixerOf keeps only the last mixer's buffers, and the handles of all.
func (r *Reader) mixerOf(rd *Read) *mixer {
	if r.mixer != nil && r.mixer.read == rd {
		return r.mixer
	}
	if r.inner[rd] == nil {
		r.inner[rd] = rd.unmixed.Plan.newReader(r.borrows)
		r.inner[rd].cubes = r.cubes
	}
	m := &mixer{read: rd, reader: r.inner[rd]}
	m.feed, m.used = rd.unmixed.Screen(m.reader)
	if last := r.mixer; last != nil {
		m.screened, m.row, m.separable = last.screened, last.row, last.separable
		m.reader.flat, m.reader.decodedBuffer = last.reader.flat, last.reader.decodedBuffer
		last.reader.flat, last.reader.decodedBuffer, last.reader.decoded = nil, nil, nil
	}
	r.mixer = m
	return m
}

// mix resamples all bands of a read to some bounds of the grid.
func (r *Reader) mix(buffer []byte, rd *Read, bounds image.Rectangle) error {
	m := r.mixerOf(rd)
	if rd.unmixed.isSeparable() {
		return m.mixSeparably(buffer, bounds)
	}
	mappings, err := r.mappingsOf(rd)
	if err != nil {
		return err
	}
	w := gdal.Warp{Bands: rd.Bands, Type: rd.Type, Method: rd.Method, Sides: rd.Sides, Stop: r.plan.stopWarps}
	window := r.plan.grid.Crop(bounds).Location
	if err = gdal.Mix(buffer, m.supply, rd.unmixed.Plan.grid.Size, mappings, window, bounds.Size(), w); err != nil {
		return err
	}
	row := resized(&m.row, bounds.Dx())
	for i, t := range rd.unmixed.Types {
		for y := 0; y < bounds.Dy() && !t.IsFloat(); y++ {
			stored := buffer[(i*bounds.Dy()+y)*len(row)*rd.Type.Size():][:len(row)*rd.Type.Size()]
			rd.Type.Unpack(row, stored)
			roundTo(t, row)
			rd.Type.Pack(stored, row)
		}
	}
	return nil
}

func resized(buffer *[]float64, n int) []float64 {
	if cap(*buffer) < n {
		*buffer = kernel.Aligned[float64](n)
	}
	*buffer = (*buffer)[:n]
	return *buffer
}

// roundTo rounds values as gdalwarp does for a band of integers, whose sums then stay exact. NaN stays.
func roundTo(t pixel.Type, values []float64) {
	const half = 0.5 + 1e-7 // a tie goes up, also if weights such as a third have left it a little short
	lo, hi := t.Range()
	for i, v := range values {
		if v = math.Floor(v + half); v < lo {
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

// scan screens some bounds of the unmixed bands, a slab of rows at a time.
func (m *mixer) scan(bounds image.Rectangle, use chunkFunc) error {
	p, r := m.read.unmixed.Plan, m.reader
	rows := max(1, slabBytes/max(1, bounds.Dx()*(p.flatBytes+p.decodedBytes)))
	for slab := bounds; slab.Min.Y < bounds.Max.Y && !bounds.Empty(); slab.Min.Y = slab.Max.Y {
		if p.stopWarps.Load() != 0 {
			return context.Canceled
		}
		slab.Max.Y = min(slab.Min.Y+rows, bounds.Max.Y)
		if err := r.Load(slab); err != nil {
			return err
		}
		m.feed(slab, use)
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
	size, corner := m.read.Type.Size(), window.Min.Sub(m.held.Min)
	for y := range window.Dy() {
		from := (band*m.held.Dy()+corner.Y+y)*m.held.Dx() + corner.X
		copy(plane[y*window.Dx()*size:][:window.Dx()*size], m.screened[from*size:])
	}
	return nil
}

func (m *mixer) hold(window image.Rectangle) error {
	t, pixels := m.read.Type, window.Dx()*window.Dy()
	m.held = image.Rectangle{}
	screened := m.screened.AtLeast(len(m.read.Bands) * pixels * t.Size())
	for band := range m.read.Bands {
		if !slices.Contains(m.used, band) {
			m.blank(screened[band*pixels*t.Size():], window.Size())
		}
	}
	err := m.scan(window, func(c *pixel.Chunk) {
		start := (c.Window.Min.Y-window.Min.Y)*window.Dx() + c.Offset
		for plane, band := range m.used {
			t.Pack(screened[(band*pixels+start)*t.Size():], c.Blank(plane, math.NaN())[:c.Len])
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
		m.read.Type.Pack(plane[y*size.X*m.read.Type.Size():], row)
	}
}
