package synthetic

import (
	"fmt"
	"math"
	"math/rand/v2"

	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// Multispectral are the wavelengths, in nanometres, of a typical six-band land sensor.
var Multispectral = []float64{480, 560, 660, 865, 1610, 2200}

// UTM33 is a place for synthetic rasters: 30 m pixels in WGS 84 / UTM zone 33N.
var UTM33 = gdal.Location{Transform: &[6]float64{300000, 30, 0, 5900000, 0, -30},
	CRS: gdal.CRS{WKT: `PROJCS["WGS 84 / UTM zone 33N",` +
		`GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],` +
		`PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",15],PARAMETER["scale_factor",0.9996],` +
		`PARAMETER["false_easting",500000],PARAMETER["false_northing",0],UNIT["metre",1],AUTHORITY["EPSG","32633"]]`}}

// disclaimer labels the files that people may take for real.
const disclaimer = "Synthetic scene; it shows no real place"

// Landscape returns an invented scene of lakes, a river, forest, fields and
// towns, as UInt16 reflectance times 10,000 with a corner of nodata.
func Landscape(width, height int, wavelengths []float64, seed uint64) *Raster {
	land, rng := terrain(seed), rand.New(rand.NewPCG(seed, 1))
	covers := make([]cover, width*height)
	for i := range covers {
		_, covers[i] = land.cover(float64(i%width), float64(i/width))
	}
	spectra := make([]cover, len(wavelengths))
	for b, nm := range wavelengths {
		spectra[b] = reflectance(nm)
	}
	r := New(width, height, len(wavelengths), pixel.Uint16, func(b, x, y int) float64 {
		if 5*x+y < width/2 {
			return 0
		}
		return max(1, math.Round(1e4*covers[y*width+x].reflects(spectra[b])+100+25*rng.NormFloat64()))
	}).WithNoData(0)
	for b, nm := range wavelengths {
		r.Bands[b].Metadata = gdal.Metadata{fmt.Sprintf("wavelength=%.6g", nm), "wavelength_units=Nanometers"}
		if len(wavelengths) == len(Multispectral) {
			r.Bands[b].Description = []string{"blue", "green", "red", "nir", "swir1", "swir2"}[b]
		}
	}
	r.Location, r.Metadata = UTM33, gdal.Metadata{"TIFFTAG_IMAGEDESCRIPTION=" + disclaimer}
	return r
}

// cover is a number for each material: its share of a pixel, or its reflectance.
type cover [5]float64

const (
	water = iota
	leaves
	soil
	straw
	concrete
)

// reflects mixes the materials' reflectances by their shares.
func (c cover) reflects(materials cover) (sum float64) {
	for material, share := range c {
		sum += share * materials[material]
	}
	return sum
}

// reflectance gives made-up curves with the familiar features: the green peak, the red edge and water absorption.
func reflectance(nm float64) cover {
	bump := func(centre, width float64) float64 { return math.Exp(-(nm - centre) * (nm - centre) / (width * width)) }
	rise := func(centre, width float64) float64 { return 1 / (1 + math.Exp((centre-nm)/width)) }
	return cover{
		water: 0.004 + 0.05*bump(500, 160),
		leaves: 0.025 + 0.06*bump(555, 40) + 0.48*rise(720, 14) - 0.27*rise(1380, 50) - 0.13*rise(1880, 50) -
			0.1*bump(1450, 60) - 0.08*bump(1940, 70),
		soil:     0.05 + 0.14*rise(600, 70) + 0.15*rise(1100, 220) - 0.06*bump(1920, 60) - 0.03*bump(2200, 40),
		straw:    0.07 + 0.27*rise(620, 90) + 0.1*bump(1400, 400) - 0.14*bump(2150, 220),
		concrete: 0.19 + 0.06*rise(700, 200) + 0.03*bump(2100, 300),
	}
}

// terrain is the seed of a landscape.
type terrain uint64

// random returns a fixed number in [0, 1) for each cell and purpose.
func (t terrain) random(x, y float64, purpose uint64) float64 {
	h := uint64(t) + purpose*0x9e3779b97f4a7c15 + uint64(int64(math.Floor(x)))*0xbf58476d1ce4e5b9 +
		uint64(int64(math.Floor(y)))*0x94d049bb133111eb
	for range 2 {
		h = (h ^ h>>31) * 0xd6e8feb86659fd93
	}
	return float64(h>>11) / (1 << 53)
}

// relief is smooth noise about zero whose largest features are size pixels across.
func (t terrain) relief(x, y, size float64, octaves int, purpose uint64) (sum float64) {
	for weight := 1.0; octaves > 0; octaves, weight, size = octaves-1, weight/2, size/2 {
		u, v := x/size, y/size
		ease := func(f float64) float64 { f -= math.Floor(f); return f * f * (3 - 2*f) }
		row := func(v float64) float64 {
			return t.random(u, v, purpose)*(1-ease(u)) + t.random(u+1, v, purpose)*ease(u)
		}
		sum += weight * (row(v)*(1-ease(v)) + row(v+1)*ease(v) - 0.5)
		purpose += 100
	}
	return sum
}

// landUse is the true class of a place, as a surveyor would name it.
type landUse string

const (
	openWater landUse = "Water"
	forest    landUse = "Forest"
	crops     landUse = "Crops"
	bareField landUse = "Bare soil"
	builtUp   landUse = "Built-up"
)

func (t terrain) cover(x, y float64) (landUse, cover) {
	height, grain := t.relief(x, y, 150, 6, 1), t.relief(x, y, 5, 2, 2)
	toRiver := math.Abs(t.relief(x, y, 260, 4, 3))
	// Fields are the cells of a tilted, slightly bent grid, in rows of their own spacing.
	u, v := 0.94*x+0.34*y+9*t.relief(x, y, 120, 1, 4), 0.94*y-0.34*x+9*t.relief(x, y, 120, 1, 5)
	row := v / 17
	column := u/(12+22*t.random(0, row, 6)) + 7*t.random(0, row, 7)
	switch crop, vigour := t.random(column, row, 8), t.random(column, row, 9)+0.25*grain; {
	case height < -0.33 || toRiver < 0.009:
		return openWater, cover{water: 1, soil: 0.03 * (1 + grain)}
	case t.relief(x, y, 70, 3, 10)+0.2*grain > 0.42:
		return builtUp, cover{concrete: 0.35 + 0.6*t.random(u/2, v/2, 11), leaves: 0.25 * t.random(u/3, v/3, 12)}
	case height > 0.2 || height < -0.3 || toRiver < 0.02:
		light := 1 + 14*(height-t.relief(x-1, y-1, 150, 6, 1))
		return forest, cover{leaves: (0.5 + 0.08*grain) * light, water: 0.1}
	case math.Mod(math.Abs(v), 17*6) < 1.1:
		return builtUp, cover{concrete: 0.7, leaves: 0.2}
	case crop < 0.5:
		return crops, cover{leaves: 0.7 + 0.3*vigour, soil: 0.25 - 0.2*vigour}
	case crop < 0.78:
		return bareField, cover{soil: 0.7 + 0.3*vigour, leaves: 0.04}
	default:
		return crops, cover{straw: 0.75 + 0.2*vigour, leaves: 0.12 - 0.1*vigour}
	}
}
