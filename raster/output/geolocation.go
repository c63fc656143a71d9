package output

import (
	"cmp"
	"context"
	"image"
	"path/filepath"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/sidefile"
	"pcraster/raster/pixel"
)

func isSwath(spec Spec) bool { return spec.Grid.Transform == nil && spec.Grid.Geolocation != nil }

// eachPlace visits a swath in strips, with their longitudes and then their latitudes as float64.
func eachPlace(ctx context.Context, spec Spec, visit func(window image.Rectangle, places []byte) error) error {
	const pixels = 1 << 19
	strip := image.Pt(spec.Grid.Size.X, max(1, pixels/spec.Grid.Size.X))
	return pixel.Windows{Size: spec.Grid.Size, Window: strip}.Each(ctx, func(window image.Rectangle) error {
		places, err := spec.Grid.Geolocation(window)
		if err != nil {
			return err
		}
		buffer := kernel.Aligned[byte](len(places) * pixel.Float64.Size())
		copy(kernel.View[float64](buffer), places)
		return visit(window, buffer)
	})
}

// nowhere stands in for the geolocation of a raster that is only a trial.
func nowhere(bounds image.Rectangle) ([]float64, error) {
	return make([]float64, 2*bounds.Dx()*bounds.Dy()), nil
}

// addGeolocation writes a swath's longitudes and latitudes in a GeoTIFF beside a finished raster, and refers to that.
// Control points would fit in the raster itself, but the warper would then ignore all else, and fit a polynomial to them.
func (f format) addGeolocation(ctx context.Context, name string, spec Spec) error {
	if !isSwath(spec) || f.is("netCDF") {
		return nil
	}
	driver, _ := gdal.DriverNamed("GTiff")
	options := []string{"INTERLEAVE=BAND", "BIGTIFF=IF_SAFER"}
	side, err := driver.Create(name+sidefile.Geolocation, spec.Grid.Size, 2, pixel.Float64, options, writeConfig)
	if err != nil {
		return err
	}
	none := float64(gdal.NoPlace)
	for i, description := range []string{"longitude", "latitude"} {
		err = cmp.Or(err, side.Band(i+1).SetProperties(gdal.Properties{Description: description, Scale: 1, NoData: &none}))
	}
	if err == nil {
		err = eachPlace(ctx, spec, func(window image.Rectangle, places []byte) error {
			return side.Write(places, window, pixel.Float64)
		})
	}
	if err = cmp.Or(err, side.Close()); err != nil || f.isNative() {
		return err
	}
	// A format that has not taken the reference from the draft keeps it in its .aux.xml.
	withExisting(name, func(made *gdal.Dataset) {
		if made.Metadata("GEOLOCATION") == nil {
			err = referToGeolocation(made, name, spec)
		}
	})
	return err
}

func referToGeolocation(dataset *gdal.Dataset, name string, spec Spec) error {
	if !isSwath(spec) {
		return nil
	}
	return dataset.SetGeolocation(filepath.Base(name) + sidefile.Geolocation)
}
