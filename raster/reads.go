package raster

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/raster/grid"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// read is one call to GDAL for each window: bands of one file and type, a mask,
// or polygons. Flat reads lie one after another in one buffer, and the rest in another.
type read struct {
	source *source.Source // nil for shapes
	shapes *grid.Shapes
	grid.Placement
	warp      gdal.Warp
	bands     []int // numbers in the file
	isMask    bool  // read the mask of bands[0] instead
	isOverlay bool
	typ       pixel.Type
	// interleaved reads keep a flat file's pixel order, which makes them a mere copy.
	interleaved bool
	block       image.Point // as it lies on the grid
	storedBlock image.Point
	// before is the bytes that a pixel takes in the reads before this one in its buffer.
	before int
}

// layer is the place of one band or mask in a read.
type layer struct {
	read  *read
	index int
}

func (r *read) isFlat() bool {
	return r.source != nil && r.source.Flat != nil && !r.isMask && r.IsCopy()
}

// planes counts the bands and, after them, the footprint of a warp.
func (r *read) planes() int {
	if r.Warped {
		return len(r.bands) + 1
	}
	return len(r.bands)
}

// footprint is the last layer of a warped read, once that has all its bands.
func (r *read) footprint() *layer { return &layer{r, r.planes() - 1} }

func (r *read) pixelBytes() int { return r.planes() * r.typ.Size() }

// blockBytes is the size of what GDAL decodes at a time.
func (r *read) blockBytes() int { return r.storedBlock.X * r.storedBlock.Y * r.blockPixelBytes() }

func (r *read) blockPixelBytes() int {
	if r.source != nil && r.source.Interleaved && !r.isMask {
		return r.source.Bands * r.typ.Size()
	}
	return r.typ.Size()
}

// offset returns where the read starts in its buffer, if that holds so many pixels.
func (r *read) offset(pixels int) int { return r.before * ints.RoundUp(pixels, 64) }

// add makes the read take a band.
func (r *read) add(band int) *layer {
	if r.interleaved {
		return &layer{r, band - 1}
	}
	r.bands = append(r.bands, band)
	return &layer{r, len(r.bands) - 1}
}

func bufferBytes(pixelBytes int, size image.Point) int {
	return pixelBytes * ints.RoundUp(size.X*size.Y, 64)
}

func (s *Stack) pixelBytes() int { return s.flatBytes + s.decodedBytes }

func (s *Stack) layersRead() (n int) {
	for _, r := range s.reads {
		n += len(r.bands)
	}
	return n
}

// membersRead returns the members that are read, in file order.
func (s *Stack) membersRead() []*member {
	ordered := slices.SortedFunc(slices.Values(s.members), func(a, b *member) int { return a.band.Number - b.band.Number })
	return slices.DeleteFunc(ordered, func(m *member) bool { return m.excluded != "" })
}

// planReads gives each member and overlay its layers, in as few reads as possible.
func (s *Stack) planReads() error {
	members := s.membersRead()
	for rest := members; len(rest) > 0; {
		count := 1
		for count < len(rest) && s.sourceOf(rest[count]) == s.sourceOf(rest[0]) {
			count++
		}
		if err := s.planSource(s.sourceOf(rest[0]), rest[:count]); err != nil {
			return fmt.Errorf("cannot bring %s to the grid: %w", s.sourceOf(rest[0]).Label, err)
		}
		rest = rest[count:]
	}
	for _, m := range members {
		if r := m.values.read; r.Warped {
			m.footprint = r.footprint()
		}
	}
	err := s.planOverlays()
	for _, r := range s.reads {
		total := &s.decodedBytes
		if r.isFlat() {
			total = &s.flatBytes
		}
		r.before = *total
		*total += r.pixelBytes()
	}
	return err
}

// planSource plans the members of one source. Those that are stored alike share a read.
func (s *Stack) planSource(of *source.Source, members []*member) error {
	place, err := s.frame.Place(&of.Input, s.inputs.view.Resampling)
	if err != nil {
		return err
	}
	type storage struct {
		source     *source.Source
		typ        pixel.Type
		warpNoData bool // the warper takes a nodata value for all bands or for none
	}
	reads := map[storage]*read{}
	for _, m := range members {
		stored, mask := source.Band{Source: of, Number: m.band.SourceBand}, of.MaskKind(m.band.SourceBand)
		if s.selection.NoData.Replace && of.HasJointNoData(stored.Number) {
			mask = gdal.NoMask
		}
		if !place.Warped { // the warper goes by the nodata that a VRT declares
			stored = s.inputs.sources.Stored(of, stored.Number)
		} else if mask == gdal.OwnMask || place.Method != gdal.Nearest && !gdal.Warps(m.band.Type) {
			return errors.New("GDAL's warper misreads its masks or its signed bytes; convert it to Int16 with a nodata value first")
		}
		if stored.Source != of && !s.selection.NoData.Replace {
			b := m.band
			b.SourceBand = stored.Number
			m.tagged = m.tagged.With(stored.Source.DeclarationOf(b))
		}
		_, hasNoData := m.storedNoData()
		alike := storage{stored.Source, m.band.Type, place.Warped && hasNoData}
		if reads[alike] == nil {
			reads[alike] = s.newRead(stored.Source, stored.Source.BlockOf(stored.Number), m.band.Type, place)
		}
		m.values, m.hasMask = reads[alike].add(stored.Number), mask != gdal.NoMask
		m.nearNoData = stored.NearNoData && m.band.NoData.Equal(s.inputs.Bands[m.band.Number-1].NoData)
		if m.hasMask && !place.Warped {
			s.planMask(m, mask)
		}
	}
	return nil
}

func (s *Stack) planMask(m *member, kind gdal.MaskKind) {
	known := slices.ContainsFunc(s.masks, func(l *layer) bool { return l.read.source == s.sourceOf(m) })
	if kind == gdal.SharedMask && known {
		return
	}
	if mask := s.maskRead(s.sourceOf(m), m.band.SourceBand, m.values.read.Placement); kind == gdal.SharedMask {
		s.masks = append(s.masks, mask)
	} else {
		m.ownMask = mask
	}
}

func (s *Stack) maskRead(src *source.Source, band int, place grid.Placement) *layer {
	r := s.newRead(src, src.MaskBlockOf(band), pixel.Uint8, place)
	r.bands, r.isMask, r.interleaved = []int{band}, true, false
	return &layer{read: r}
}

func (s *Stack) newRead(src *source.Source, block image.Point, t pixel.Type, place grid.Placement) *read {
	size := src.Grid.Size
	r := &read{source: src, Placement: place, typ: t, storedBlock: image.Pt(min(block.X, size.X), min(block.Y, size.Y))}
	if r.block = r.storedBlock.Mul(place.Zoom); place.Warped {
		r.block = image.Pt(1, 1) // no window can follow its blocks
	} else if src.Sequential {
		r.block = size.Mul(place.Zoom)
	}
	if r.interleaved = r.isFlat() && src.Interleaved; r.interleaved {
		for n := range src.Bands {
			r.bands = append(r.bands, n+1)
		}
	}
	s.reads = append(s.reads, r)
	return r
}

// noteValidRanges says which of the bands in use have a valid range.
func (s *Stack) noteValidRanges() {
	var numbers []int
	for _, m := range s.membersRead() {
		if m.tagged.Outside != nil {
			numbers = append(numbers, m.band.Number)
		}
	}
	if numbers != nil {
		s.notes.Add("valid-range", "values outside the declared valid range are nodata in band %s; --nodata none keeps them", bands.FormatNumbers(numbers))
	}
}
