// Package fetch cuts a grid into windows, and gets the stored values of each from the sources: copied,
// repeated, warped or burned onto the grid, and decoded only once. It does not judge them.
//
// Add reads to a [Plan], finish it, and give each worker a [Reader].
package fetch

import (
	"cmp"
	"context"
	"image"
	"slices"
	"sync/atomic"

	"pcraster/internal/ints"
	"pcraster/raster/grid"
	"pcraster/raster/internal/cube"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/store"
	"pcraster/raster/pixel"
)

// Plan is all that is read for each window of a grid.
type Plan struct {
	Layout
	Reads []*Read
	Store *store.Store // of the reads that are not flat

	grid                    grid.Grid
	flatBytes, decodedBytes int       // of a pixel, in the flat reads and in the others
	readers                 []*Reader // kept from scan to scan with their handles and buffers
	outer                   *Plan     // whose mixing read this plan serves, or nil
	spill                   *cube.Spill
	supply                  *Supply       // nil for most
	spared                  []bool        // by window: staging left out its bands, as it is hidden
	stopWarps               *atomic.Int32 // allocated apart, because C reads it
}

// Read is one call for each window: bands of one file and type, a stored mask, or polygons.
// Flat reads lie one after another in one buffer, and the rest in another.
type Read struct {
	Source *source.Source // nil for polygons
	grid.Placement
	Bands []int // numbers in the file
	Type  pixel.Type
	// IsOverlay is true for what is no band. It is read first, and has no say in the windows.
	IsOverlay bool

	shapes      *grid.Shapes
	unmixed     *Unmixed    // of a read that mixes pixels, or nil
	supply      *Supply     // in place of a source, or nil
	isMask      bool        // read the mask of Bands[0] instead
	interleaved bool        // keep a flat file's pixel order, which makes the read a mere copy
	block       image.Point // as it lies on the grid
	storedBlock image.Point
	lead        image.Point // how far the source's first block starts before the grid
	before      int         // the bytes that a pixel takes in the reads before this one in its buffer
}

// Layer is the place of one band or mask in a read.
type Layer struct {
	*Read
	Index int
}

// NewPlan returns a plan without reads. One that serves only [Reader.Load],
// in a part of the grid, may be given that part's Size before it is finished.
func NewPlan(g grid.Grid) *Plan {
	return &Plan{Layout: Layout{Windows: pixel.Windows{Size: g.Size}}, grid: g, stopWarps: new(atomic.Int32)}
}

// AddRead starts a read for bands that are stored like the given one. [Read.Add] adds each.
func (p *Plan) AddRead(like source.Band, t pixel.Type, at grid.Placement) *Read {
	r := p.add(&Read{Source: like.Source, Placement: at, Type: t}, like.Source.BlockOf(like.Number))
	if r.interleaved = r.IsFlat() && r.Source.Interleaved; r.interleaved {
		for n := range r.Source.Bands {
			r.Bands = append(r.Bands, n+1)
		}
	}
	return r
}

// AddMask adds the stored mask of a band.
func (p *Plan) AddMask(of *source.Source, band int, at grid.Placement) *Layer {
	return p.add(&Read{Source: of, Placement: at, Type: pixel.Uint8, isMask: true}, of.MaskBlockOf(band)).Add(band)
}

// AddShapes adds polygons, which are burned as that type.
func (p *Plan) AddShapes(shapes *grid.Shapes, t pixel.Type) *Layer {
	r := &Read{shapes: shapes, Placement: grid.Placement{Zoom: 1}, Type: t, IsOverlay: true, block: image.Pt(1, 1)}
	p.Reads = append(p.Reads, r)
	return r.Add(1)
}

func (p *Plan) add(r *Read, block image.Point) *Read {
	r.storedBlock = within(block, r.Source.Grid.Size)
	r.block, r.lead = r.storedBlock.Mul(r.Zoom), r.Shift
	if c := r.Source.Cube; c != nil { // one that is turned over may start with a part of a block
		_, lead := c.Block()
		r.lead = r.lead.Add(lead.Mul(r.Zoom))
	}
	if r.Warped {
		r.block = image.Pt(1, 1) // no window can follow its blocks
	} else if r.Source.Sequential {
		r.block = r.Source.Grid.Size.Mul(r.Zoom)
	}
	p.Reads = append(p.Reads, r)
	return r
}

// Finish checks the reads against the limits, and chooses the windows for sinks
// that take so many bands and give so many bytes for each pixel.
func (p *Plan) Finish(bands, outputBytes int) error {
	if err := p.checkLimits(); err != nil {
		return err
	}
	for _, r := range p.Reads {
		total := &p.decodedBytes
		if r.IsFlat() {
			total = &p.flatBytes
		}
		r.before = *total
		*total += r.pixelBytes()
	}
	p.chooseLayout(bands, outputBytes)
	p.Store = store.New(p.Count(), bufferBytes(p.decodedBytes, p.Window))
	return nil
}

// Close frees the readers' handles and the store.
func (p *Plan) Close() {
	for _, r := range p.readers {
		r.closeDatasets()
	}
	p.readers = nil
	p.Store.Close()
	p.spill.Close()
}

// Uses reports whether any read is of that source.
func (p *Plan) Uses(s *source.Source) bool {
	return slices.ContainsFunc(p.storedReads(), func(r *Read) bool { return r.Source == s })
}

// UntilCancelled runs work on the plan, and lets the context end its warps.
func (p *Plan) UntilCancelled(ctx context.Context, work func() error) error {
	defer context.AfterFunc(ctx, func() { p.stopWarps.Store(1) })()
	if err := work(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// Add makes the read take a band.
func (r *Read) Add(band int) *Layer {
	if r.interleaved {
		return &Layer{r, band - 1}
	}
	r.Bands = append(r.Bands, band)
	return &Layer{r, len(r.Bands) - 1}
}

// Footprint returns the layer that is 0 where a warp found no pixel, or a supply none. It is nil for other reads.
// It follows the bands, so add those first.
func (r *Read) Footprint() *Layer {
	if !r.hasFootprint() {
		return nil
	}
	return &Layer{r, len(r.Bands)}
}

func (r *Read) hasFootprint() bool { return r.Warped && r.unmixed == nil || r.supply != nil }

// IsFlat reports whether the read is copied straight from its file in every scan, a few rows at a time.
func (r *Read) IsFlat() bool {
	isPlain := r.Source != nil && (r.Source.Flat != nil || r.isPlainCube() && !r.IsOverlay)
	return isPlain && !r.isMask && r.IsCopy()
}

// isDecoded reports whether the read costs GDAL a handle and blocks.
func (r *Read) isDecoded() bool { return r.Source != nil && !r.IsFlat() }

func (r *Read) isFlatOverlay() bool   { return r.IsOverlay && r.IsFlat() }
func (r *Read) isStoredOverlay() bool { return r.IsOverlay && !r.IsFlat() }
func (r *Read) isStoredBand() bool    { return !r.IsOverlay && !r.IsFlat() }

func (r *Read) pixelBytes() int {
	if r.hasFootprint() {
		return (len(r.Bands) + 1) * r.Type.Size()
	}
	return len(r.Bands) * r.Type.Size()
}

// blockBytes is the size of what GDAL decodes at a time.
func (r *Read) blockBytes() int {
	if c := r.cube(); c != nil {
		return int(c.BrickBytes())
	}
	return r.storedBlock.X * r.storedBlock.Y * r.blockPixelBytes()
}

func (r *Read) blockPixelBytes() int {
	if r.Source.Interleaved && !r.isMask {
		return r.Source.Bands * r.Type.Size()
	}
	return r.Type.Size()
}

// offset returns where the read starts in a buffer of those bounds.
func (r *Read) offset(bounds image.Rectangle) int { return bufferBytes(r.before, bounds.Size()) }

func bufferBytes(pixelBytes int, size image.Point) int {
	return pixelBytes * ints.RoundUp(area(size), 64)
}

func area(size image.Point) int { return size.X * size.Y }

func within(size, most image.Point) image.Point {
	return image.Pt(min(size.X, most.X), min(size.Y, most.Y))
}

func roundUp(size, step image.Point) image.Point {
	return image.Pt(ints.RoundUp(size.X, step.X), ints.RoundUp(size.Y, step.Y))
}
