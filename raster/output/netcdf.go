package output

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/raster"
	"pcraster/raster/internal/cube"
	"pcraster/raster/pixel"
)

// cubeOption matches the creation options that a CF cube can follow. The others describe GDAL's own layout.
var cubeOption = regexp.MustCompile(`(?i)^(COMPRESS=|ZLEVEL=|FORMAT=NC4$)`)

// writesCube reports whether a draft becomes a CF cube. What CF cannot say is left to GDAL, for one band.
func (f format) writesCube(draft *gdal.Dataset, spec Spec) bool {
	return f.is(cube.NetCDF) && !isRotated(spec.Grid.Location) && (spec.Grid.Transform != nil || spec.Grid.GCPs == nil) &&
		spec.Grid.RPC == nil && draft.Band(1).MaskKind() == gdal.NoMask && gdal.HasType(spec.Type) &&
		!slices.ContainsFunc(f.options, func(option string) bool { return !cubeOption.MatchString(option) })
}

// cubeOf describes a raster for the CF conventions.
func cubeOf(draft *gdal.Dataset, spec Spec) cf.Raster {
	r := cf.Raster{
		Name: "values", Axis: "band", Size: spec.Grid.Size, Type: spec.Type, NoData: spec.NoData,
		Tags: draft.Metadata(""), Transform: spec.Grid.Transform, IsSwath: isSwath(spec), NoPlace: gdal.NoPlace,
	}
	for _, b := range spec.Bands {
		r.Bands, r.BandTags = append(r.Bands, b.Band), append(r.BandTags, b.Metadata)
	}
	switch m := spec.Grid.CRS.Measures(); {
	case r.Transform == nil:
	case m.Radians > 0 && strings.Contains(spec.Grid.CRS.WKT, "DERIVINGCONVERSION"):
		r.Unit = "rotated"
	case m.Radians > 0:
		r.Unit = "degrees"
	case m.Metres == 1:
		r.Unit = "m"
	}
	if gdal.Metadata(r.Tags).Get(raster.BasisTag) != "" {
		r.Name, r.Axis = "components", "component"
	}
	if len(spec.Legend) > 0 {
		values, names := cf.Attribute{Name: "flag_values", Type: spec.Type}, []string{}
		for _, c := range spec.Legend {
			values.Numbers = append(values.Numbers, float64(c.Value))
			names = append(names, cmp.Or(strings.Join(strings.Fields(c.Name), "_"), fmt.Sprint(c.Value)))
		}
		r.Name, r.Attributes = "classes", cf.Attributes{values, cf.Text("flag_meanings", strings.Join(names, " "))}
	}
	return r
}

// writeCube copies a draft into a netCDF-4 file.
func (f format) writeCube(ctx context.Context, to string, draft *gdal.Dataset, spec Spec, progress func(permille int)) error {
	layout, piece := cf.LayOut(cubeOf(draft, spec)), pieceOf(draft)
	compression := slices.DeleteFunc(slices.Clone(f.options), func(o string) bool { return strings.EqualFold(o, "FORMAT=NC4") })
	for _, v := range layout.Cubes {
		if strings.EqualFold(f.option("COMPRESS"), "DEFLATE") {
			v.Chunk = append(slices.Repeat([]int{1}, len(v.Dimensions)-2), piece.Y, piece.X)
		}
	}
	file, err := f.driver.CreateArrays(to, &layout.File, []string{"CONVENTIONS=CF-1.8"}, compression, writeConfig)
	if err != nil {
		return err
	}
	err = writeCoordinates(ctx, file, layout, spec)
	values, band := kernel.Aligned[byte](piece.X*piece.Y*spec.Type.Size()), 0
	for _, v := range layout.Cubes {
		rank := len(v.Dimensions)
		layers := cf.Cube{Variable: v, X: rank - 1, Y: rank - 2}
		for layer := 0; layer < layers.Count() && err == nil; layer++ {
			band++
			err = pixel.Windows{Size: spec.Grid.Size, Window: piece}.Each(ctx, func(window image.Rectangle) error {
				start, count := layers.Index(layer), slices.Repeat([]int{1}, rank)
				start[rank-2], start[rank-1], count[rank-2], count[rank-1] = window.Min.Y, window.Min.X, window.Dy(), window.Dx()
				if err := draft.Band(band).Read(values, window, spec.Type); err != nil {
					return err
				}
				return file.Write(values, v, start, count, spec.Type)
			})
			progress(1000 * band / len(spec.Bands))
		}
	}
	return cmp.Or(err, file.Close())
}

// pieceOf returns whole blocks of a draft that make about a million pixels.
func pieceOf(draft *gdal.Dataset) image.Point {
	const pixels = 1 << 20
	size, block := draft.Size(), draft.Band(1).BlockSize()
	width := min(size.X, max(1, pixels/(block.X*block.Y))*block.X)
	return image.Pt(width, min(size.Y, max(1, pixels/(width*block.Y))*block.Y))
}

// writeCoordinates writes all but the bands.
func writeCoordinates(ctx context.Context, file *gdal.Arrays, layout *cf.Layout, spec Spec) (err error) {
	for _, v := range layout.Variables {
		switch {
		case layout.Numbers[v] != nil:
			err = cmp.Or(err, file.WriteNumbers(v, layout.Numbers[v]))
		case layout.Texts[v] != nil:
			err = cmp.Or(err, file.WriteTexts(v, layout.Texts[v]))
		case spec.Grid.CRS.WKT != "" && slices.Contains(layout.Cubes, v):
			err = cmp.Or(err, file.DeclareCRS(v, spec.Grid.CRS))
		}
	}
	if err != nil || !isSwath(spec) {
		return err
	}
	return eachPlace(ctx, spec, func(window image.Rectangle, places []byte) error {
		start, count := []int{window.Min.Y, window.Min.X}, []int{window.Dy(), window.Dx()}
		return cmp.Or(file.Write(places, layout.Longitude, start, count, pixel.Float64),
			file.Write(places[len(places)/2:], layout.Latitude, start, count, pixel.Float64))
	})
}

// ownCubeTags returns the metadata of a CF cube that we wrote, if it still has just the bands that it was given.
func ownCubeTags(name string) gdal.Metadata {
	file, isCube := cube.Recognise(name, writeConfig)
	if !isCube || file.Driver != cube.NetCDF {
		return nil
	}
	f, err := cube.OpenFile(file, writeConfig)
	if err != nil {
		return nil
	}
	defer f.Close()
	var last *cube.Cube
	bands := 0
	for _, v := range f.Rasters() {
		if last, err = f.Cube(v, ""); err != nil {
			return nil
		}
		bands += len(last.Bands)
	}
	if last == nil || last.FileTags.Get(softwareKey) != fmt.Sprintf(softwareValue, last.Size().X, last.Size().Y, bands) {
		return nil
	}
	return last.FileTags
}
