package raster

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/raster/pixel"
)

// read is one call to GDAL for each window: bands of one file and type, a mask,
// or polygons. Flat reads lie one after another in one buffer, and the rest in another.
type read struct {
	source *source // nil for shapes
	shapes *shapes
	placement
	origin    *origin // of a read that mixes pixels, or nil
	bands     []int   // numbers in the file
	isMask    bool    // read the mask of bands[0] instead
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
	return r.source != nil && r.source.flat != nil && !r.isMask && r.isCopy()
}

// planes counts the bands and, after them, the footprint of a warp that does not mix.
func (r *read) planes() int {
	if r.warped && !r.mixes() {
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
	if r.source != nil && r.source.interleaved && !r.isMask {
		return r.source.bands * r.typ.Size()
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
			return fmt.Errorf("cannot bring %s to the grid: %w", s.sourceOf(rest[0]).label, err)
		}
		rest = rest[count:]
	}
	for _, m := range members {
		if r := m.values.read; r.warped && !r.mixes() {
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
func (s *Stack) planSource(of *source, members []*member) error {
	if members[0].isMixed() { // with an earlier source
		return nil
	}
	place, err := s.frame.place(of, s.inputs.view.Resampling)
	if err != nil {
		return err
	}
	if place.warped && place.method != gdal.Nearest {
		return s.planMixing(s.originGroup(members), place)
	}
	type storage struct {
		source *source
		typ    pixel.Type
	}
	reads := map[storage]*read{}
	for _, m := range members {
		stored, mask := storedBand{source: of, number: m.band.SourceBand}, of.maskKind(m.band.SourceBand)
		if s.selection.NoData.Replace && of.hasJointNoData(stored.number) {
			mask = gdal.NoMask
		}
		if !place.warped { // the warper goes by the nodata that a VRT declares
			stored = s.inputs.behind(of, stored.number)
		} else if mask == gdal.OwnMask {
			return errors.New("GDAL's warper misreads its masks; convert it to a file with a nodata value first")
		}
		if stored.source != of && !s.selection.NoData.Replace {
			b := m.band
			b.SourceBand = stored.number
			m.tagged = m.tagged.with(stored.source.declarationOf(b))
		}
		alike := storage{stored.source, m.band.Type}
		if reads[alike] == nil {
			reads[alike] = s.newRead(stored.source, stored.source.blockOf(stored.number), m.band.Type, place)
		}
		m.values, m.hasMask = reads[alike].add(stored.number), mask != gdal.NoMask
		m.nearNoData = stored.nearNoData && m.band.NoData.Equal(s.inputs.Bands[m.band.Number-1].NoData)
		if m.hasMask && !place.warped {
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
	if mask := s.maskRead(s.sourceOf(m), m.band.SourceBand, m.values.read.placement); kind == gdal.SharedMask {
		s.masks = append(s.masks, mask)
	} else {
		m.ownMask = mask
	}
}

func (s *Stack) maskRead(source *source, band int, place placement) *layer {
	r := s.newRead(source, source.decodedIn(source.dataset.Band(band).Mask()), pixel.Uint8, place)
	r.bands, r.isMask, r.interleaved = []int{band}, true, false
	return &layer{read: r}
}

func (s *Stack) newRead(source *source, block image.Point, t pixel.Type, place placement) *read {
	size := source.grid.Size
	r := &read{source: source, placement: place, typ: t, storedBlock: image.Pt(min(block.X, size.X), min(block.Y, size.Y))}
	if r.block = r.storedBlock.Mul(place.zoom); place.warped {
		r.block = image.Pt(1, 1) // no window can follow its blocks
	} else if source.sequential {
		r.block = size.Mul(place.zoom)
	}
	if r.interleaved = r.isFlat() && source.interleaved; r.interleaved {
		for n := range source.bands {
			r.bands = append(r.bands, n+1)
		}
	}
	s.reads = append(s.reads, r)
	return r
}
