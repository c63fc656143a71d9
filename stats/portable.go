package stats

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// Portable is a [Sample] apart from its scan: it can be saved, and pooled with those of other scenes.
type Portable struct {
	bands int
	// limit is the priority up to which no valid pixel is missing.
	limit  uint64
	pixels []portablePixel
}

type portablePixel struct {
	priority uint64
	values   []float64
}

// Portable returns the pixels, whose values it shares with s.
func (s *Sample) Portable() *Portable {
	order := s.sorted()
	p := &Portable{bands: s.bands, limit: s.limit.Load()}
	p.pixels = lists.Map(order, func(i int) portablePixel { return portablePixel{s.kept[i].priority, s.row(i)} })
	if s.size > 0 && len(order) == s.size {
		p.limit = p.pixels[s.size-1].priority
	}
	p.trim(len(p.pixels))
	return p
}

// NewPortable returns the sample of no scene.
func NewPortable(bands int) *Portable { return &Portable{bands: bands, limit: math.MaxUint64} }

// trim sorts the pixels and keeps at most size, all within the limit.
func (p *Portable) trim(size int) {
	p.pixels = slices.DeleteFunc(p.pixels, func(x portablePixel) bool { return x.priority > p.limit })
	slices.SortFunc(p.pixels, func(a, b portablePixel) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), slices.Compare(a.values, b.values))
	})
	if len(p.pixels) > size {
		p.pixels = slices.Delete(p.pixels, size, len(p.pixels))
		p.limit = p.pixels[size-1].priority
	}
}

// Pool adds another scene's sample, of whose pixels value gives each band of p. Only the priorities
// that both are complete for stay, so every valid pixel of every scene is as likely to be
// in the pool, and the order of pooling does not matter. size is that of [Portable.Chunks].
func (p *Portable) Pool(other *Portable, size int, value func(pixel []float64, band int) float64) {
	p.limit = min(p.limit, other.limit)
	for _, x := range other.pixels {
		if x.priority > p.limit {
			continue
		}
		values := make([]float64, p.bands)
		for b := range values {
			values[b] = value(x.values, b)
		}
		if p.pixels = append(p.pixels, portablePixel{x.priority, values}); len(p.pixels) > size+size/4 {
			p.trim(size)
		}
	}
}

// Chunks returns at most size pixels, lowest priority first.
func (p *Portable) Chunks(size int) []*pixel.Chunk {
	p.trim(size)
	return pixel.Gather(p.bands, len(p.pixels), func(i, band int) float64 { return p.pixels[i].values[band] })
}

// portableHeader starts a saved sample. A uint64 priority and a float64 for each band follow for each pixel, all little-endian.
type portableHeader struct {
	Magic         [16]byte
	Part          [16]byte
	Bands, Pixels uint32
	Limit         uint64
}

var portableMagic = [16]byte([]byte("pcraster sample1"))

func partKey(part string) (key [16]byte) {
	copy(key[:], part)
	return key
}

// Write saves the sample as that of the statistics with that part ID.
func (p *Portable) Write(w io.Writer, part string) error {
	out := bufio.NewWriterSize(w, 1<<16) // errors wait for Flush
	header := portableHeader{portableMagic, partKey(part), uint32(p.bands), uint32(len(p.pixels)), p.limit}
	_ = binary.Write(out, binary.LittleEndian, header)
	for _, x := range p.pixels {
		row := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), x.priority)
		for _, v := range x.values {
			row = binary.LittleEndian.AppendUint64(row, math.Float64bits(v))
		}
		_, _ = out.Write(row)
	}
	return out.Flush()
}

// ReadPortable reads the sample of that part, which has so many bands.
func ReadPortable(r io.Reader, part string, bands int) (*Portable, error) {
	in, damaged := bufio.NewReaderSize(r, 1<<16), errors.New("it is truncated or corrupt")
	var h portableHeader
	switch err := binary.Read(in, binary.LittleEndian, &h); {
	case err != nil || h.Magic != portableMagic:
		return nil, errors.New("it is not a sample that pcraster wrote")
	case h.Part != partKey(part) || int(h.Bands) != bands:
		return nil, errors.New("it belongs to other statistics")
	case h.Pixels == 0 || int(h.Pixels) > SampleSize(math.MaxInt, bands):
		return nil, damaged
	}
	p := &Portable{bands: bands, limit: h.Limit, pixels: make([]portablePixel, h.Pixels)}
	row, values := make([]byte, 8*(1+bands)), make([]float64, len(p.pixels)*bands)
	for i := range p.pixels {
		if _, err := io.ReadFull(in, row); err != nil {
			return nil, damaged
		}
		x := portablePixel{binary.LittleEndian.Uint64(row), values[i*bands:][:bands]}
		for b := range x.values {
			x.values[b] = math.Float64frombits(binary.LittleEndian.Uint64(row[8+8*b:]))
			if !pixel.IsFinite(x.values[b]) {
				return nil, damaged
			}
		}
		p.pixels[i] = x
	}
	return p, nil
}
