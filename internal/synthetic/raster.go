// Package synthetic makes rasters for tests, the demo and benchmarks, and reads
// them back by GDAL's plainest calls, apart from the scan engine.
package synthetic

import (
	"cmp"
	"context"
	"image"
	"math/rand/v2"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// Raster is a whole raster in memory.
type Raster struct {
	Size     image.Point
	Bands    []Band
	Type     pixel.Type
	Mask     []float64 // 0 hides a pixel; nil for none
	Location gdal.Location
	Metadata gdal.Metadata
	Legend   []gdal.Category // of the first band; only read
}

// Band is a band's stored values, in row order, and what it declares.
type Band struct {
	Values []float64
	gdal.Properties
	Metadata gdal.Metadata
}

// New returns a raster of values given by a function of band, column and row.
func New(width, height, bands int, t pixel.Type, value func(band, x, y int) float64) *Raster {
	r := &Raster{Size: image.Pt(width, height), Type: t}
	for b := range bands {
		band := Band{Values: make([]float64, width*height), Properties: gdal.Properties{Scale: 1}}
		for i := range band.Values {
			band.Values[i] = value(b, i%width, i/width)
		}
		r.Bands = append(r.Bands, band)
	}
	return r
}

// Correlated returns random whole numbers from 1 to 125, which every type
// holds, in bands that are correlated and have well separated eigenvalues.
func Correlated(width, height, bands int, t pixel.Type, seed uint64) *Raster {
	rng := rand.New(rand.NewPCG(seed, 0))
	shared := New(width, height, 2, t, func(b, _, _ int) float64 { return float64(rng.IntN(50 >> b)) })
	return New(width, height, bands, t, func(b, x, y int) float64 {
		i := y*width + x
		return 1 + shared.Bands[0].Values[i] + float64(b%3)*shared.Bands[1].Values[i] + float64(rng.IntN(3+b*24/bands))
	})
}

// Map replaces every value and returns r.
func (r *Raster) Map(f func(band, x, y int, v float64) float64) *Raster {
	for b, band := range r.Bands {
		for i, v := range band.Values {
			band.Values[i] = f(b, i%r.Size.X, i/r.Size.X, v)
		}
	}
	return r
}

// WithNoData declares a nodata value on all bands and returns r.
func (r *Raster) WithNoData(value float64) *Raster {
	for b := range r.Bands {
		r.Bands[b].NoData = &value
	}
	return r
}

// Crop returns a copy of a window.
func (r *Raster) Crop(window image.Rectangle) *Raster {
	part := New(window.Dx(), window.Dy(), len(r.Bands), r.Type, func(b, x, y int) float64 {
		return r.Bands[b].Values[(window.Min.Y+y)*r.Size.X+window.Min.X+x]
	})
	for b, band := range r.Bands {
		part.Bands[b].Properties, part.Bands[b].Metadata = band.Properties, band.Metadata
	}
	return part
}

// Pick returns a raster of those bands, counted from 0. It shares their values.
func (r *Raster) Pick(bands ...int) *Raster {
	picked := *r
	picked.Bands = lists.Map(bands, func(b int) Band { return r.Bands[b] })
	return &picked
}

// Write saves the raster in a format, with creation options.
func (r *Raster) Write(name, driver string, options ...string) error {
	memory, _ := gdal.DriverNamed("MEM")
	config := gdal.Config{"GDAL_TIFF_INTERNAL_MASK=YES"}
	source, err := memory.Create("", r.Size, len(r.Bands), r.Type, nil, config)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // it is only memory
	err = cmp.Or(source.SetLocation(r.Location), source.AddMetadata("", r.Metadata...))
	for i, b := range r.Bands {
		band := source.Band(i + 1)
		if t, _ := band.Type(); t != r.Type { // before GDAL 3.7, memory forgets that bytes are signed
			err = cmp.Or(err, band.AddMetadata("IMAGE_STRUCTURE", "PIXELTYPE=SIGNEDBYTE"))
		}
		err = cmp.Or(err, band.SetProperties(b.Properties), band.AddMetadata("", b.Metadata...), r.fill(band, r.Type, b.Values))
	}
	if r.Mask != nil {
		err = cmp.Or(err, source.CreateMask(), r.fill(source.Band(1).Mask(), pixel.Uint8, r.Mask))
	}
	if err != nil {
		return err
	}
	format, _ := gdal.DriverNamed(driver)
	made, err := format.Copy(context.Background(), name, source, options, func(int) {})
	if err != nil {
		return err
	}
	return made.Close()
}

// fill writes a band in memory, whose blocks are rows.
func (r *Raster) fill(band gdal.Band, t pixel.Type, values []float64) (err error) {
	row := kernel.Aligned[byte](r.Size.X * t.Size())
	for y, values := range slices.Collect(slices.Chunk(values, r.Size.X)) {
		t.Pack(row, values)
		err = cmp.Or(err, band.WriteBlock(row, image.Pt(0, y)))
	}
	return err
}

// Read loads a raster.
func Read(name string) (*Raster, error) {
	dataset, err := gdal.Open(name, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dataset.Close() }() // nothing was written
	r := &Raster{Size: dataset.Size(), Location: dataset.Location(), Metadata: dataset.Metadata(""), Legend: dataset.Band(1).Legend()}
	r.Type, err = dataset.Band(1).Type()
	load := func(band gdal.Band, t pixel.Type) []float64 {
		stored, values := kernel.Aligned[byte](r.Size.X*r.Size.Y*t.Size()), make([]float64, r.Size.X*r.Size.Y)
		err = cmp.Or(err, band.Read(stored, image.Rectangle{Max: r.Size}, t))
		t.Unpack(values, stored)
		return values
	}
	for i := 1; i <= dataset.BandCount() && err == nil; i++ {
		band := dataset.Band(i)
		r.Bands = append(r.Bands, Band{load(band, r.Type), band.Properties(), band.Metadata("")})
	}
	if dataset.Band(1).MaskKind() != gdal.NoMask {
		r.Mask = load(dataset.Band(1).Mask(), pixel.Uint8)
	}
	return r, err
}
