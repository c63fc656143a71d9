package gdal

import (
	"cmp"
	"fmt"
	"image"
	"path"
	"slices"
	"strings"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Geolocation reads the longitudes of the centres of a window's pixels, and then their latitudes, or [NoPlace].
type Geolocation func(bounds image.Rectangle) ([]float64, error)

// From returns the geolocation of the part of a raster that starts at that pixel.
func (g Geolocation) From(corner image.Point) Geolocation {
	if g == nil {
		return nil
	}
	return func(bounds image.Rectangle) ([]float64, error) { return g(bounds.Add(corner)) }
}

// NoPlace stands for an unknown longitude or latitude in a file. GDAL's warper does not always pass over NaN.
const NoPlace = -999

var geolocationLayout = Metadata{
	"X_BAND=1", "Y_BAND=2", "X_DATASET_RELATIVE_TO_SOURCE=YES", "Y_DATASET_RELATIVE_TO_SOURCE=YES",
	"PIXEL_OFFSET=0", "LINE_OFFSET=0", "PIXEL_STEP=1", "LINE_STEP=1", "GEOREFERENCING_CONVENTION=PIXEL_CENTER",
}

// SetGeolocation tells the warper that a file beside the dataset has each pixel's longitude and latitude as its bands.
func (d *Dataset) SetGeolocation(base string) error {
	degrees, err := ParseCRS("EPSG:4326")
	items := append(Metadata{"X_DATASET=" + base, "Y_DATASET=" + base, "SRS=" + degrees.WKT}, geolocationLayout...)
	return cmp.Or(err, d.AddMetadata("GEOLOCATION", items...))
}

// geolocation reads what [Dataset.SetGeolocation] has declared, as long as the file is there and has the dataset's size.
func (d *Dataset) geolocation() Geolocation {
	items := d.Metadata("GEOLOCATION")
	base := items.Get("X_DATASET")
	isMissing := func(item string) bool { return !slices.Contains(items, item) }
	if strings.ContainsAny(base, "/:<") || slices.ContainsFunc(geolocationLayout, isMissing) {
		return nil
	}
	folder, _ := path.Split(d.Description())
	name, config := folder+base, d.config
	if _, _, exists := config.Stat(name); base == "" || !exists {
		return nil
	}
	if places, err := Open(name, config); err == nil { // else reading it will say what is wrong
		defer func() { _ = places.Close() }() // nothing was written
		if places.Size() != d.Size() {
			return nil
		}
	}
	return func(bounds image.Rectangle) ([]float64, error) {
		buffer := kernel.Aligned[byte](2 * bounds.Dx() * bounds.Dy() * pixel.Float64.Size())
		places, err := Open(name, config)
		if err == nil {
			err = cmp.Or(places.Read(buffer, bounds, []int{1, 2}, pixel.Float64, false), places.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("%s, which has the input's places, is truncated or corrupt: %w", base, err)
		}
		return kernel.View[float64](buffer), nil
	}
}
