package classmap

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"pcraster/raster/focal"
	"pcraster/raster/pixel"
)

// Size is an area in square metres, or a count of pixels.
type Size struct {
	Value    float64
	InPixels bool
}

var (
	sizePattern  = regexp.MustCompile(`^([\d.]+(?:e\d+)?) ?([a-z]+[2²]?)$`)
	squareMetres = map[string]float64{"m2": 1, "ha": 1e4, "km2": 1e6, "ac": 4046.8564224, "px": 1}
)

// ParseSize reads "0.5ha", "2000m2", "1km2", "2ac" or "6px".
func ParseSize(text string) (Size, error) {
	if m := sizePattern.FindStringSubmatch(strings.ToLower(text)); m != nil {
		value, _ := strconv.ParseFloat(m[1], 64)
		value *= squareMetres[strings.Replace(m[2], "²", "2", 1)]
		if value > 0 && !math.IsInf(value, 0) {
			return Size{value, m[2] == "px"}, nil
		}
	}
	return Size{}, fmt.Errorf("%q is not a size with its unit, such as 0.5ha, 2000m2, 1km2, 2ac or 6px", text)
}

// Sieve returns the sieve that removes patches below the size. A size that is not in pixels needs a pixel's area.
func (s Size) Sieve(area func(row int) float64, rows int) Sieve {
	const rounding = 1 - 1e-9 // a patch of just that size stays
	if s.InPixels {
		return Sieve{Least: s.Value * rounding, Weight: func(int) float64 { return 1 }}
	}
	// Where all pixels are alike, each then weighs exactly 1.
	unit := area(rows / 2)
	return Sieve{Least: s.Value / unit * rounding, Weight: func(row int) float64 { return max(area(row)/unit, 1e-12) }}
}

// Cleaning is a majority filter and then a sieve. The zero value of each does nothing.
type Cleaning struct {
	Majority Majority
	Sieve    Sieve
}

// Apply returns the cleaned pixels of a spool, which lies in the first scratch file.
// A sieve overwrites that, and needs a second.
func (c Cleaning) Apply(spool *focal.Spool[uint16], scratch []focal.Scratch, scan Scanner) (pixel.Source, error) {
	source := spool.Through(unchanged{})
	isPending := c.Majority.Side > 1 // the source differs from the spool
	if isPending {
		source = spool.Through(c.Majority)
	}
	if c.Sieve.Least == 0 {
		return source, nil
	}
	for turn := 1; ; {
		if isPending {
			spool = focal.NewSpool[uint16](scratch[turn%2], source.Size, source.Window, 1)
			turn++
			if err := scan(source, spool); err != nil {
				return source, err
			}
		}
		var err error
		if source, isPending, err = c.Sieve.Round(spool, scan); err != nil || !isPending {
			return spool.Through(unchanged{}), err
		}
		c.Sieve.Expect = nil // later rounds have fewer patches
	}
}

// unchanged is the [focal.Op] that copies.
type unchanged struct{}

func (unchanged) Margin() int    { return 0 }
func (unchanged) Outputs() int   { return 1 }
func (unchanged) WorkBytes() int { return 0 }

func (unchanged) NewWorker() func(dst, src *focal.Block[uint16]) {
	return func(dst, src *focal.Block[uint16]) { copy(dst.Plane(0), src.Plane(0)) }
}
