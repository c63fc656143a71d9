package raster

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/raster/grid"
	"pcraster/raster/pixel"
)

// View says which pixels of the inputs to use, and on what grid. The zero value takes
// their common extent at the finest resolution, without the clouds of a product.
type View struct {
	// Mosaic, if set, makes the inputs more pixels of one scene, over the union of their extents.
	Mosaic MosaicRule
	// Masks must all keep a pixel.
	Masks []Mask
	// KeepClouds uses a product's quality layer for fill only.
	KeepClouds bool
	// BandAxis names the axis of a cube that holds its bands, or gives its number from 1, where the file does not tell.
	BandAxis string
	// Window is a part of the grid, in its columns and rows. Give it or Box, not both.
	Window     image.Rectangle
	Box        *Box
	Resolution Resolution
	// Resampling is by default nearest going finer, and average going coarser.
	Resampling Resampling
}

// Box is a region in map coordinates.
type Box = grid.Box

// Resolution is the pixel size of the grid.
type Resolution = grid.Resolution

// Resampling is one of gdalwarp's method names.
type Resampling = gdal.Resampling

// Grid is the size and georeferencing that the bands of a stack share.
type Grid = grid.Grid

// ParseResampling reads a method's name, in GDAL's or rasterio's spelling.
func ParseResampling(text string) (Resampling, error) {
	method := Resampling(strings.ReplaceAll(strings.ToLower(text), "_", ""))
	if method == "near" {
		method = gdal.Nearest
	}
	if !method.IsKnown() {
		return "", fmt.Errorf("%q is not nearest, bilinear, cubic, cubicspline, lanczos, average, rms, mode, "+
			"min, max, med, q1 or q3", text)
	}
	return method, nil
}

// ParseResolution reads "finest", "coarsest" or a size.
func ParseResolution(text string) (Resolution, error) {
	if word := strings.ToLower(text); word == "finest" || word == "coarsest" {
		return Resolution{Finest: word == "finest", Coarsest: word == "coarsest"}, nil
	}
	size, err := strconv.ParseFloat(text, 64)
	if err != nil || !(size > 0) || !pixel.IsFinite(size) {
		return Resolution{}, fmt.Errorf("%q is not finest, coarsest or a pixel size in the units of the CRS", text)
	}
	return Resolution{Size: size}, nil
}

// ParseWindow reads COL,ROW,WIDTH,HEIGHT.
func ParseWindow(text string) (image.Rectangle, error) {
	v, ok := fourNumbers(text)
	for _, n := range v {
		ok = ok && n >= 0 && n <= grid.MaxSide && n == float64(int(n))
	}
	if !ok || v[2] == 0 || v[3] == 0 {
		return image.Rectangle{}, fmt.Errorf("%q is not COL,ROW,WIDTH,HEIGHT in whole pixels, counted from 0", text)
	}
	return image.Rect(int(v[0]), int(v[1]), int(v[0]+v[2]), int(v[1]+v[3])), nil
}

// ParseBox reads WEST,SOUTH,EAST,NORTH.
func ParseBox(text string) (*Box, error) {
	v, ok := fourNumbers(text)
	if !ok || v[0] >= v[2] || v[1] >= v[3] {
		return nil, fmt.Errorf("%q is not WEST,SOUTH,EAST,NORTH with west below east and south below north", text)
	}
	return &Box{West: v[0], South: v[1], East: v[2], North: v[3]}, nil
}

// CheckCRS returns an error if GDAL does not know the system.
func CheckCRS(text string) error {
	_, err := gdal.ParseCRS(text)
	return err
}

func fourNumbers(text string) (v [4]float64, ok bool) {
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", []", r) })
	for i := range min(len(items), len(v)) {
		var err error
		if v[i], err = strconv.ParseFloat(items[i], 64); err != nil || !pixel.IsFinite(v[i]) {
			return v, false
		}
	}
	return v, len(items) == len(v)
}

func (v View) check() error {
	switch {
	case v.Box != nil && !v.Window.Empty():
		return errors.New("give --window or --bbox, not both")
	case v.Resampling != "" && !v.Resampling.IsKnown():
		return fmt.Errorf("--resampling: there is no method %q", v.Resampling)
	case v.Mosaic != "" && !slices.Contains(MosaicRules, v.Mosaic):
		return fmt.Errorf("--mosaic: %q is neither first nor median", v.Mosaic)
	case !(v.Resolution.Size >= 0):
		return errors.New("--resolution must be positive")
	}
	return nil
}
