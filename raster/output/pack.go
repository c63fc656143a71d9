package output

import (
	"image"
	"math"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// counts summarise what has been written.
type counts struct {
	valid, moved int64
	bands        []kernel.Summary // by plane, about the band's typical value
}

func newCounts(planes int) counts {
	c := counts{bands: make([]kernel.Summary, planes)}
	c.reset()
	return c
}

func (c *counts) reset() {
	c.valid, c.moved = 0, 0
	for i := range c.bands {
		c.bands[i] = kernel.Summary{Min: math.Inf(1), Max: math.Inf(-1)}
	}
}

func (c *counts) addBand(plane int, s kernel.Summary) {
	total := &c.bands[plane]
	total.Min, total.Max = min(total.Min, s.Min), max(total.Max, s.Max)
	total.Sum += s.Sum
	total.Squares += s.Squares
}

// part packs one window into blocks. It overwrites the planes that it is given,
// so it belongs behind a [pixel.Op], not directly on a scan with other sinks.
type part struct {
	w      *Writer
	counts counts
	packed []byte // plane after plane, block after block
	shown  []byte // the mask, laid out like a plane; nil with a nodata value

	histogram *histogram // nil without a legend
	isSealed  bool

	spans   []span // of the chunk in hand
	scratch []float64
	stored  []byte
	found   pixel.Mask
}

// span is a stretch of a chunk that lies together in a block.
type span struct{ from, to, count int }

func (p *part) allocate(chunkPixels int) {
	w := p.w
	p.packed = kernel.Aligned[byte](len(w.planes) * w.planeBytes())
	if w.spec.Legend != nil {
		p.histogram = newHistogram(w.spec, w.area)
	}
	p.scratch = kernel.Aligned[float64](chunkPixels)
	p.stored = kernel.Aligned[byte](8 * chunkPixels)
	p.found = pixel.NewMask(chunkPixels)
}

func (p *part) Add(c *pixel.Chunk) {
	if p.packed == nil {
		p.allocate(c.Capacity())
	}
	w, size := p.w, p.w.spec.Type.Size()
	p.findSpans(c)
	p.counts.valid += int64(c.Count)
	for b := range c.Bands {
		packed := p.packed[b*w.planeBytes():]
		if c.Count == 0 {
			for _, r := range p.spans {
				copy(packed[r.to*size:][:r.count*size], w.blank)
			}
			continue
		}
		p.counts.addBand(b, p.makeStorable(c, b))
		plane := c.Blank(b, w.spec.NoData.Value)
		if p.histogram != nil {
			p.histogram.add(c, plane)
		}
		for _, r := range p.spans {
			w.spec.Type.Pack(packed[r.to*size:], plane[r.from:][:r.count])
		}
	}
	if !w.spec.NoData.Set {
		p.addMask(c)
	}
}

func (p *part) findSpans(c *pixel.Chunk) {
	block, isOneBlock := p.w.block, p.w.blocks == image.Pt(1, 1)
	p.spans = p.spans[:0]
	for row := range c.Rows() {
		at := row.At.Sub(c.Window.Min)
		for done := 0; done < row.Len; {
			x := at.X + done
			index := at.Y/block.Y*p.w.blocks.X + x/block.X
			r := span{row.Start + done, (index*block.Y+at.Y%block.Y)*block.X + x%block.X, min(row.Len-done, block.X-x%block.X)}
			done += r.count
			if last := len(p.spans) - 1; isOneBlock && last >= 0 && p.spans[last].to+p.spans[last].count == r.to {
				p.spans[last].count += r.count
			} else {
				p.spans = append(p.spans, r)
			}
		}
	}
}

// makeStorable turns a plane's valid values into ones that the raster can hold, and summarises them.
func (p *part) makeStorable(c *pixel.Chunk, b int) kernel.Summary {
	w, band := p.w, &p.w.spec.Bands[p.w.planes[b]]
	first := c.Valid.First()
	// Invalid pixels stand in as copies of a valid one, whose share is then taken out.
	summarise := func() kernel.Summary {
		standIn := c.Plane(b)[first]
		s := kernel.Centre(p.scratch, c.Blank(b, standIn), band.Typical)
		d, copies := standIn-band.Typical, float64(c.Padded()-c.Count)
		s.Sum, s.Squares = s.Sum-copies*d, s.Squares-copies*d*d
		return s
	}
	plane := c.Plane(b)
	if band.Whole {
		for i, v := range plane {
			plane[i] = math.RoundToEven(v)
		}
	}
	summary, changed := summarise(), !w.spec.Type.IsFloat() && w.spec.Legend == nil
	if !w.limits.admit(summary) {
		moved := w.limits.enforce(plane, c.Valid, p.found[:len(c.Valid)])
		p.counts.moved += moved
		changed = changed || moved > 0
	}
	if changed { // the statistics are of the values as stored
		stored := p.stored[:len(plane)*w.spec.Type.Size()]
		w.spec.Type.Pack(stored, plane)
		w.spec.Type.Unpack(plane, stored)
		summary = summarise()
	}
	return summary
}

func (p *part) addMask(c *pixel.Chunk) {
	plane := p.scratch[:c.Padded()]
	clear(p.found)
	kernel.Blank(plane, p.found, 255)
	kernel.Blank(plane, c.Valid, 0)
	for _, r := range p.spans {
		pixel.Uint8.Pack(p.mask()[r.to:], plane[r.from:][:r.count])
	}
}

func (p *part) mask() []byte {
	if p.shown == nil {
		p.shown = make([]byte, p.w.planeBytes()/p.w.spec.Type.Size())
	}
	return p.shown
}

// Seal implements [pixel.Sealer]: the worker stores its own window.
func (p *part) Seal(window image.Rectangle) error {
	packed := p.packed
	if p.counts.valid == 0 {
		packed = nil
		clear(p.shown)
	}
	if !p.w.spec.NoData.Set {
		p.mask()
	}
	p.isSealed = true
	return p.w.raster.target.WriteError(p.w.store.put(window, packed, p.shown))
}

func (p *part) Commit(window image.Rectangle) (err error) {
	w := p.w
	if !p.isSealed {
		if err := p.Seal(window); err != nil {
			return err
		}
	}
	p.isSealed = false
	if !w.spec.NoData.Set {
		err = w.store.commitMask(window, p.shown, p.counts.valid == int64(window.Dx()*window.Dy()))
	}
	w.counts.valid += p.counts.valid
	w.counts.moved += p.counts.moved
	for plane, summary := range p.counts.bands {
		w.counts.addBand(plane, summary)
	}
	p.counts.reset()
	if p.histogram != nil {
		p.histogram.commit()
	}
	return w.raster.target.WriteError(err)
}
