package gdal

// #include <ogr_srs_api.h>
import "C"

// Measures say what a CRS's coordinates are on the ground.
type Measures struct {
	// Metres is the length of a unit of a projected system, else 0.
	Metres float64
	// Radians is the size of a unit of a geographic system, else 0. The axes are its ellipsoid's, in metres.
	Radians, SemiMajor, SemiMinor float64
}

// Measures returns the system's measures, all 0 for no system.
func (a CRS) Measures() (m Measures) {
	quietly(func() {
		crs := a.c()
		defer C.OSRDestroySpatialReference(crs)
		switch {
		case crs == nil:
		case C.OSRIsProjected(crs) != 0:
			m.Metres = float64(C.OSRGetLinearUnits(crs, nil))
		case C.OSRIsGeographic(crs) != 0:
			m = Measures{0, float64(C.OSRGetAngularUnits(crs, nil)), float64(C.OSRGetSemiMajor(crs, nil)),
				float64(C.OSRGetSemiMinor(crs, nil))}
		}
	})
	return m
}
