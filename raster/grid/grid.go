// Package grid is the geometry of rasters: the grid that inputs have in common, the part of it that
// a user asks for, and where each input and each polygon falls on it. It reads no file.
package grid

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
)

// Grid is the size and georeferencing of a raster.
type Grid struct {
	Size image.Point
	gdal.Location
	// AreaOrPoint is GDAL's AREA_OR_POINT: whether a value stands for its whole cell.
	AreaOrPoint string
}

// TileStep is what the sides of a TIFF tile are multiples of, and so those of a scan's windows.
const TileStep = 16

// Pixels is the number of pixels.
func (g Grid) Pixels() int64 { return int64(g.Size.X) * int64(g.Size.Y) }

// IsLocated reports whether the grid has any georeferencing.
func (g Grid) IsLocated() bool {
	return g.Transform != nil || len(g.GCPs) > 0 || len(g.RPC) > 0 || g.Geolocation != nil
}

// Bounds returns all pixels of the grid.
func (g Grid) Bounds() image.Rectangle { return image.Rectangle{Max: g.Size} }

// PixelSize returns the lengths of a pixel's sides, in the units of the CRS.
func (g Grid) PixelSize() (x, y float64) {
	t := g.Affine()
	return math.Hypot(t[1], t[4]), math.Hypot(t[2], t[5])
}

// join returns the grid that both describe pixel for pixel, or says how other differs.
// What only one of them declares holds for both: editors often lose georeferencing.
func (g Grid) join(other Grid) (Grid, error) {
	switch {
	case g.Size != other.Size:
		return g, fmt.Errorf("its size is %d x %d, not %d x %d", other.Size.X, other.Size.Y, g.Size.X, g.Size.Y)
	case g.CRS.Differs(other.CRS):
		return g, fmt.Errorf("its CRS is %s, not %s", other.CRS.Name, g.CRS.Name)
	case g.Transform != nil && other.Transform != nil && !g.coincides(*other.Transform):
		return g, fmt.Errorf("its geotransform is %v, not %v", *other.Transform, *g.Transform)
	case len(g.GCPs) > 0 && len(other.GCPs) > 0 && !slices.Equal(g.GCPs, other.GCPs):
		return g, fmt.Errorf("its %d ground control points differ", len(other.GCPs))
	case !g.IsLocated() && other.IsLocated(), g.Transform == nil && other.Transform != nil:
		return other, nil
	case g.CRS.WKT == "":
		g.CRS = other.CRS
	}
	return g, nil
}

// gridTolerance is how far, in pixels, grids may differ and be the same. It allows for digits that headers lose.
const gridTolerance = 0.01

// coincides reports whether no corner moves under the other geotransform.
func (g Grid) coincides(u [6]float64) bool {
	t, tolerance := *g.Transform, gridTolerance*min(g.PixelSize())
	for _, corner := range []image.Point{{}, {X: g.Size.X}, {Y: g.Size.Y}, g.Size} {
		x, y := float64(corner.X), float64(corner.Y)
		moved := math.Hypot(t[0]-u[0]+x*(t[1]-u[1])+y*(t[2]-u[2]), t[3]-u[3]+x*(t[4]-u[4])+y*(t[5]-u[5]))
		if !(moved <= tolerance) {
			return false
		}
	}
	return true
}

// Crop returns a window of the grid, which may reach beyond it, with all its georeferencing moved along.
func (g Grid) Crop(window image.Rectangle) Grid {
	x, y := float64(window.Min.X), float64(window.Min.Y)
	g.Size, g.GCPs, g.RPC = window.Size(), slices.Clone(g.GCPs), slices.Clone(g.RPC)
	g.Geolocation = g.Geolocation.From(window.Min)
	if t := g.Transform; t != nil {
		g.Transform = &[6]float64{t[0] + x*t[1] + y*t[2], t[1], t[2], t[3] + x*t[4] + y*t[5], t[4], t[5]}
	}
	for i := range g.GCPs {
		g.GCPs[i].Column -= x
		g.GCPs[i].Row -= y
	}
	for i, item := range g.RPC {
		key, text, _ := strings.Cut(item, "=")
		number, _, _ := strings.Cut(strings.TrimSpace(text), " ") // a unit may follow
		by := map[string]float64{"SAMP_OFF": x, "LINE_OFF": y}[key]
		if offset, err := strconv.ParseFloat(number, 64); err == nil && by != 0 {
			g.RPC[i] = key + "=" + strconv.FormatFloat(offset-by, 'f', -1, 64)
		}
	}
	return g
}

// resized returns the lattice with g's origin and directions whose pixels have those sides. Its size is yet to be set.
func (g Grid) resized(x, y float64) Grid {
	t := *g.Transform
	oldX, oldY := g.PixelSize()
	g.Transform = &[6]float64{t[0], t[1] / oldX * x, t[2] / oldY * y, t[3], t[4] / oldX * x, t[5] / oldY * y}
	g.GCPs, g.RPC, g.Geolocation = nil, nil, nil // they count the old pixels
	return g
}

// PixelArea returns a function that gives the area of a pixel of each row in square metres, or nil if that is unknown.
// It is the area on the ellipsoid for a geographic grid or one in Web Mercator, and on the map for any other.
func (g Grid) PixelArea() func(row int) float64 { return g.areaBy(groundMeasures(g.CRS)) }

// AreaOnSphere is [Grid.PixelArea] as climatology takes it, on a sphere. It is nil where areas are those on the map.
func (g Grid) AreaOnSphere() func(row int) float64 {
	m := groundMeasures(g.CRS)
	m.Metres, m.SemiMinor = 0, m.SemiMajor
	return g.areaBy(m)
}

// groundMeasures takes Web Mercator's coordinates for angles on WGS 84, as its map has four times the area at 60 degrees.
func groundMeasures(crs gdal.CRS) gdal.Measures {
	const semiMajor, semiMinor = 6378137, 6356752.314245179
	if m := crs.Measures(); !m.IsWebMercator {
		return m
	}
	return gdal.Measures{Radians: 1.0 / semiMajor, SemiMajor: semiMajor, SemiMinor: semiMinor, IsWebMercator: true}
}

func (g Grid) areaBy(m gdal.Measures) func(row int) float64 {
	if g.Transform == nil {
		return nil
	}
	t := *g.Transform
	if m.Metres > 0 {
		return func(int) float64 { return math.Abs(t[1]*t[5]-t[2]*t[4]) * m.Metres * m.Metres }
	}
	if m.Radians == 0 || t[2] != 0 || t[4] != 0 {
		return nil
	}
	e := math.Sqrt(max(1e-20, 1-m.SemiMinor*m.SemiMinor/(m.SemiMajor*m.SemiMajor)))
	// fromEquator is the area up to a row's top edge, for a radian of longitude.
	fromEquator := func(row int) float64 {
		north := (t[3] + float64(row)*t[5]) * m.Radians
		sin := math.Sin(max(-math.Pi/2, min(math.Pi/2, north)))
		if m.IsWebMercator {
			sin = math.Tanh(north)
		}
		return m.SemiMinor * m.SemiMinor / 2 * (sin/(1-e*e*sin*sin) + math.Atanh(e*sin)/e)
	}
	return func(row int) float64 { return math.Abs((fromEquator(row) - fromEquator(row+1)) * t[1] * m.Radians) }
}
