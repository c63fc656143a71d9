package thematic

import (
	"context"
	"errors"
	"fmt"
	"image"

	"pcraster/classmap"
	"pcraster/cluster"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/focal"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
)

// Filters clean a map. The zero value of each does nothing.
type Filters struct {
	Majority int
	MinArea  classmap.Size
}

// spools is how many scratch copies of the map the filters need.
func (f Filters) spools() int {
	switch {
	case f.MinArea.Value > 0:
		return 2
	case f.Majority > 1:
		return 1
	}
	return 0
}

// Copy is a claimed raster, or file of polygons, for an edited map.
type Copy struct {
	*Map
	filters Filters
	target  *output.Raster
}

// ClaimVector claims a file of points or polygons on the map's grid.
func (m *Map) ClaimVector(name string) (*output.Vector, error) {
	grid := m.Stack.Grid()
	if grid.Transform == nil {
		m.Notes.Warn("unlocated", "%s has no geotransform, so %s is in columns and rows", m.band.Source, name)
	}
	m.DeclareWriting(raster.Needs{})
	return m.Outputs.ClaimVector(name, grid)
}

// ClaimCopy checks all that writing the map needs but its legend.
func (m *Map) ClaimCopy(ctx context.Context, out scene.Output, f Filters) (c *Copy, err error) {
	c = &Copy{Map: m, filters: f}
	grid := m.Stack.Grid()
	if f.MinArea.Value > 0 && !f.MinArea.InPixels && grid.PixelArea() == nil {
		return nil, fmt.Errorf("the area of a pixel of %s is unknown; give --min-area in pixels, such as 6px",
			m.band.Source)
	}
	m.Declare(raster.Needs{Disk: int64(f.spools()) * focal.SpoolBytes[uint16](grid.Size, 1)})
	if !output.IsVector(out.File) {
		const mostBytes = 2 // of a pixel
		c.target = m.ClaimRaster(ctx, out, output.Thematic(grid, "Class", []output.Category{{Value: 1}}), mostBytes)
		if errors.As(m.Refusal, new(output.FormatError)) && out.Format.Driver == "" && out.Format.Options == nil {
			return nil, fmt.Errorf("%w; for polygons, end it in %s", m.Refusal, output.VectorEndings)
		}
		return c, nil
	}
	vector, err := m.ClaimVector(out.File)
	if err != nil {
		return nil, err
	}
	m.Declare(raster.Needs{Disk: grid.Pixels()})
	c.target = vector.OfPatches()
	return c, nil
}

// Write is the last scan. It edits the classes of from, cleans the map, and returns the new legend with its cover.
// The further sinks get the new ids too.
func (c *Copy) Write(
	ctx context.Context, from classmap.Legend, e cluster.Edit, further ...pixel.Sink,
) (classmap.Legend, error) {
	legend, places, err := from.Edited(e)
	if err == nil {
		err = checkStorable(legend)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot edit %s: %w", c.band.Source, err)
	}
	var writer *output.Writer
	create := func(window image.Point) (sink pixel.Sink, err error) {
		table := Table(legend)
		for i := range table {
			table[i].Count, table[i].Area = 0, 0
		}
		writer, err = c.CreateInWindows(c.target, output.Thematic(c.Stack.Grid(), "Class", table), window)
		return pixel.Through(legend.ToIDs(), pixel.Join(writer, further...)), err
	}
	sink, err := c.cleanInto(len(legend), create)
	if err != nil {
		return nil, err
	}
	c.Feed(pixel.Through(from.ToPlaces(places), sink))
	if err = c.Scene.Write(ctx); err != nil {
		return nil, err
	}
	for i, row := range writer.Legend() {
		legend[i].Cover = classmap.Cover{Pixels: row.Count, Area: row.Area}
	}
	return legend, nil
}

func checkStorable(l classmap.Legend) error {
	first, last := l[0].ID, l[len(l)-1].ID
	switch {
	case l.Total().Pixels == 0:
		return errors.New("no pixel would be left")
	case first < 0 || last > cluster.MaxID || first == 0 && last == cluster.MaxID:
		return fmt.Errorf("its ids would run from %d to %d, and a class raster holds 1 to %d, or 0 to %d; add --renumber",
			first, last, cluster.MaxID, cluster.MaxID-1)
	}
	return nil
}

// cleanInto returns the sink for the writing scan. The filters pass its pixels on to the sink that create makes.
func (c *Copy) cleanInto(classes int, create func(window image.Point) (pixel.Sink, error)) (pixel.Sink, error) {
	grid := c.Stack.Grid()
	var scratch []focal.Scratch
	for range c.filters.spools() {
		file, err := c.NewScratch(focal.SpoolBytes[uint16](grid.Size, 1))
		if err != nil {
			return nil, err
		}
		scratch = append(scratch, file)
	}
	if scratch == nil {
		return create(c.Stack.Window())
	}
	cleaning := classmap.Cleaning{Majority: classmap.Majority{Side: c.filters.Majority, Classes: classes}}
	if c.filters.MinArea.Value > 0 {
		cleaning.Sieve = c.filters.MinArea.Sieve(grid.PixelArea(), grid.Size.Y)
		cleaning.Sieve.Expect = c.Expect
	}
	spool := focal.NewSpool[uint16](scratch[0], grid.Size, c.Stack.Window(), 1)
	c.Then(func(ctx context.Context) error {
		source, err := cleaning.Apply(spool, scratch, func(source pixel.Source, sink pixel.Sink) error {
			return c.ScanSource(ctx, "Cleaning", source, sink)
		})
		if err != nil {
			return err
		}
		sink, err := create(source.Window)
		if err != nil {
			return err
		}
		return c.ScanSource(ctx, "Writing", source, sink)
	})
	return spool, nil
}
