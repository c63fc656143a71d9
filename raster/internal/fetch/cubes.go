package fetch

import (
	"context"
	"image"

	"pcraster/internal/vfs"
	"pcraster/raster/grid"
	"pcraster/raster/internal/cube"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// UseScratch lets the reads of cubes that follow no chunks keep those in a folder, if so many bytes stay free there.
func (p *Plan) UseScratch(folder string, spare int64) {
	if p.spill == nil {
		p.spill = cube.NewSpill(folder, spare)
	}
}

// AddOverlay adds a band that is no part of the stack. Those of one cube share a read, which is never flat:
// a mask that is decoded can spare the reading of the bands that it hides.
func (p *Plan) AddOverlay(band source.Band, t pixel.Type, at grid.Placement) *Layer {
	if band.Source.Cube == nil {
		r := p.AddRead(band, t, at)
		r.IsOverlay = true
		return r.Add(band.Number)
	}
	for _, r := range p.Reads {
		if r.Source == band.Source && r.IsOverlay && r.IsCopy() {
			return r.Add(band.Number)
		}
	}
	r := &Read{Source: band.Source, Placement: at, Type: t, IsOverlay: true}
	return p.add(r, band.Source.BlockOf(band.Number)).Add(band.Number)
}

// cubeReader lets a read use the spill unless its windows follow the chunks.
func (r *Reader) cubeReader(rd *Read) *cube.Reader {
	switch {
	case r.plan.outer != nil:
		r.cubes.Spill = r.plan.outer.spill
	case rd.hasBricks():
		r.cubes.Spill = nil
	default:
		r.cubes.Spill = r.plan.spill
	}
	return r.cubes
}

// cube returns nil unless the read is of one.
func (r *Read) cube() *cube.Cube {
	if r.Source == nil {
		return nil
	}
	return r.Source.Cube
}

func (r *Read) isPlainCube() bool { return r.cube() != nil && r.cube().IsPlain() }

// hasBricks reports whether the read's blocks are a cube's chunks.
func (r *Read) hasBricks() bool {
	c := r.cube()
	return c != nil && c.BrickBytes() > 0 && !c.HasSpectra() && !r.Warped && r.unmixed == nil
}

// bricksIn returns as many whole blocks as a window has room for, or one.
func (l Layout) bricksIn(r *Read) image.Point {
	across := max(1, l.Window.X/r.block.X)
	return image.Pt(across*r.block.X, max(1, min(l.Window.Y/r.block.Y, area(l.Window)/area(r.block)/across))*r.block.Y)
}

// cubeBytes is the memory that a reader takes for a read of a cube.
func (p *Plan) cubeBytes(r *Read) int64 {
	c := r.cube()
	bytes := c.ReaderBytes()
	switch {
	case r.Warped: // a copy of what the warper holds, or the slab of a mixer
		bytes += warperBytes
	case p.Staged && r.hasBricks(): // the other bricks of a cell, and the stretch of a window that a piece goes into
		bytes += int64(area(p.bricksIn(r))/area(r.block)-1)*int64(c.BrickBytes()) + int64(area(p.Window)*r.pixelBytes())
	}
	return bytes
}

// stageSlab decodes a cell of a cube's chunks, and stores the read's layers at those places.
func (r *Reader) stageSlab(ctx context.Context, rd *Read, places []int, cell image.Rectangle) error {
	var bands []int
	for _, place := range places {
		bands = append(bands, rd.Bands[place])
	}
	err := vfs.Retry(rd.Source.Name, func(again bool) error {
		if again { // a handle may remember its failure
			r.cubes.Close()
		}
		return r.cubes.Hold(rd.cube(), rd.OnSource(cell), bands)
	})
	if err != nil {
		return rd.Source.ReadError(err)
	}
	for len(places) > 0 && err == nil {
		count := 1
		for count < len(places) && places[count] == places[0]+count {
			count++
		}
		err, places = r.stageBands(ctx, rd, places[0], count, cell), places[count:]
	}
	return err
}
