package stats

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"pcraster/raster/pixel"
)

// Pool adds another scene's sample, of whose pixels value gives each band of s. Only the priorities
// that both are complete for stay, so every valid pixel of every scene is as likely to be
// in the pool, and the order of pooling does not matter.
func (s *Sample) Pool(other *Sample, value func(pixel []float64, band int) float64) {
	s.lowerLimit(other.limit.Load())
	values := make([]float64, s.bands)
	for i, p := range other.kept {
		for b := range values {
			values[b] = value(other.row(i), b)
		}
		s.admit(p, values)
	}
}

// sampleHeader starts a saved sample. Each pixel follows as a uint64 priority and a float64 for each band,
// all little-endian.
type sampleHeader struct {
	Magic         [16]byte
	Part          [16]byte
	Bands, Pixels uint32
	Limit         uint64 // the priority up to which no valid pixel is missing
}

var sampleMagic = [16]byte([]byte("pcraster sample1"))

func partKey(part string) (key [16]byte) {
	copy(key[:], part)
	return key
}

// Write saves the sample as that of the statistics with that part ID.
func (s *Sample) Write(w io.Writer, part string) error {
	order, limit := s.sorted(), s.limit.Load()
	if s.size > 0 && len(order) == s.size {
		limit = s.kept[order[s.size-1]].priority
	}
	out := bufio.NewWriterSize(w, 1<<16) // errors wait for Flush
	header := sampleHeader{sampleMagic, partKey(part), uint32(s.bands), uint32(len(order)), limit}
	_ = binary.Write(out, binary.LittleEndian, header)
	for _, i := range order {
		row := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), s.kept[i].priority)
		for _, v := range s.row(i) {
			row = binary.LittleEndian.AppendUint64(row, math.Float64bits(v))
		}
		_, _ = out.Write(row)
	}
	return out.Flush()
}

// ReadSample reads the sample of that part, which has so many bands.
func ReadSample(r io.Reader, part string, bands int) (*Sample, error) {
	in, damaged := bufio.NewReaderSize(r, 1<<16), errors.New("it is truncated or corrupt")
	var h sampleHeader
	switch err := binary.Read(in, binary.LittleEndian, &h); {
	case err != nil || h.Magic != sampleMagic:
		return nil, errors.New("it is not a sample that pcraster wrote")
	case h.Part != partKey(part) || int(h.Bands) != bands:
		return nil, errors.New("it belongs to other statistics")
	case h.Pixels == 0 || int(h.Pixels) > SampleSize(math.MaxInt, bands):
		return nil, damaged
	}
	s, row := NewSample(bands, int(h.Pixels), 0), make([]byte, 8*(1+bands))
	// A sample's own limit is the first priority that is too high. The highest of all must not overflow.
	s.limit.Store(max(h.Limit, h.Limit+1))
	s.values = make([]float64, 0, s.size*bands)
	for range s.size {
		if _, err := io.ReadFull(in, row); err != nil {
			return nil, damaged
		}
		s.kept = append(s.kept, sampled{priority: binary.LittleEndian.Uint64(row)})
		for value := range slices.Chunk(row[8:], 8) {
			s.values = append(s.values, math.Float64frombits(binary.LittleEndian.Uint64(value)))
		}
	}
	if slices.ContainsFunc(s.values, func(v float64) bool { return !pixel.IsFinite(v) }) {
		return nil, damaged
	}
	return s, nil
}
