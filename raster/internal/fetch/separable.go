package fetch

import (
	"image"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/gdal"
	"pcraster/raster/grid"
	"pcraster/raster/pixel"
)

// mostRowBytes bounds one row of all the unmixed bands, which a separable mix holds.
const mostRowBytes = 8 << 20

// isSeparable reports whether the bands can be mixed along their rows and then their columns.
// That gives what GDAL's warper does, several times faster.
func (u *Unmixed) isSeparable() bool {
	return u.Axes != nil && 8*len(u.Types)*u.Plan.grid.Size.X <= mostRowBytes
}

// taps are the source's pixels that enter each of a range of the grid's, along one axis.
type taps struct {
	first, centre []int // in the source
	starts        []int // of each pixel's weights, and their end
	weights       []float64
	totals        []float64 // of each pixel's weights
}

func (t *taps) set(a grid.Axis, method gdal.Resampling, from, to, size int) {
	*t = taps{t.first[:0], t.centre[:0], append(t.starts[:0], 0), t.weights[:0], t.totals[:0]}
	for i := range to - from {
		var first int
		t.weights, first = a.Weights(t.weights, method, from+i, size)
		t.first, t.centre = append(t.first, first), append(t.centre, a.Centre(from+i))
		t.starts = append(t.starts, len(t.weights))
		t.totals = append(t.totals, floats.Sum(t.of(i)))
	}
}

func (t *taps) of(i int) []float64 { return t.weights[t.starts[i]:t.starts[i+1]] }

func (t *taps) end(i int) int { return t.first[i] + len(t.of(i)) }

// apply sets the weighted sums of a row that starts at the first tap.
func (t *taps) apply(sums, row []float64) {
	for i, first := range t.first {
		weights, sum := t.of(i), 0.0
		for k, v := range row[first-t.first[0]:][:len(weights)] {
			sum += weights[k] * v
		}
		sums[i] = sum
	}
}

// separable is a mixer's scratch for one slab of the grid.
type separable struct {
	across, down taps
	// rows has the source's current row, and sums and totals the slab's weighted values and weights, all by plane.
	rows, sums, totals []float64
	// isValid is 1 or 0 for a row's pixels. rowSums and rowTotals are what it gives to each column.
	isValid, rowSums, rowTotals []float64
}

func (m *mixer) mixSeparably(buffer []byte, bounds image.Rectangle) error {
	u, t, width := m.read.unmixed, m.read.Type, bounds.Dx()
	planeBytes := width * bounds.Dy() * t.Size()
	for band := range m.read.Bands {
		if !slices.Contains(m.used, band) {
			m.blank(buffer[band*planeBytes:], bounds.Size())
		}
	}
	m.across.set(u.Axes.X, m.read.Method, bounds.Min.X, bounds.Max.X, u.Plan.grid.Size.X)
	rows := max(1, slabBytes/(8*width*len(u.Types)))
	for top := bounds.Min.Y; top < bounds.Max.Y; top += rows {
		m.down.set(u.Axes.Y, m.read.Method, top, min(top+rows, bounds.Max.Y), u.Plan.grid.Size.Y)
		if err := m.sumSlab(); err != nil {
			return err
		}
		pixels := width * len(m.down.first)
		for plane, band := range m.used {
			means := m.sums[plane*pixels:][:pixels]
			floats.Div(means, m.totals[plane*pixels:][:pixels]) // NaN where no pixel went in
			if stored := u.Types[band]; !stored.IsFloat() {
				roundTo(stored, means)
			}
			t.Pack(buffer[band*planeBytes+(top-bounds.Min.Y)*width*t.Size():], means)
		}
	}
	return nil
}

// sumSlab reads the pixels under the taps, and adds each row once it is whole.
func (m *mixer) sumSlab() error {
	width, height := len(m.across.first), len(m.down.first)
	clear(resized(&m.sums, len(m.used)*width*height))
	clear(resized(&m.totals, len(m.used)*width*height))
	under := image.Rect(m.across.first[0], m.down.first[0], m.across.end(width-1), m.down.end(height-1))
	rows := resized(&m.rows, len(m.used)*under.Dx())
	err := m.scan(under, func(c *pixel.Chunk) {
		for plane := range c.Bands {
			c.Blank(plane, math.NaN())
		}
		for row := range c.Rows() {
			for plane := range c.Bands {
				whole := rows[plane*under.Dx():][:under.Dx()]
				copy(whole[row.At.X-under.Min.X:], c.Plane(plane)[row.Start:][:row.Len])
				if row.At.X+row.Len == under.Max.X {
					m.addRow(plane, row.At.Y, whole)
				}
			}
		}
	})
	if m.read.Method == gdal.Bilinear {
		m.blankBeyond(under)
	}
	return err
}

// addRow adds row y of the source to the rows of the slab that it enters. It overwrites the row.
func (m *mixer) addRow(plane, y int, row []float64) {
	width, height := len(m.across.first), len(m.down.first)
	rowSums, rowTotals := resized(&m.rowSums, width), m.across.totals
	hasHoles := math.IsNaN(floats.Sum(row))
	if hasHoles {
		isValid := resized(&m.isValid, len(row))
		for x, v := range row {
			isValid[x] = 1
			if math.IsNaN(v) {
				row[x], isValid[x] = 0, 0
			}
		}
		rowTotals = resized(&m.rowTotals, width)
		m.across.apply(rowTotals, isValid)
	}
	m.across.apply(rowSums, row)
	first := sort.Search(height, func(i int) bool { return m.down.end(i) > y })
	for i := first; i < height && m.down.first[i] <= y; i++ {
		weight, at := m.down.of(i)[y-m.down.first[i]], (plane*height+i)*width
		floats.AddScaled(m.sums[at:][:width], weight, rowSums)
		floats.AddScaled(m.totals[at:][:width], weight, rowTotals)
		if hasHoles && m.read.Method == gdal.Bilinear && m.down.centre[i] == y {
			m.keepHoles(m.sums[at:][:width])
		}
	}
}

// keepHoles blanks the pixels whose centres lie on invalid ones of the current row: an interpolation fills no holes.
func (m *mixer) keepHoles(sums []float64) {
	for i, centre := range m.across.centre {
		if x := centre - m.across.first[0]; x >= 0 && x < len(m.isValid) && m.isValid[x] == 0 {
			sums[i] = math.NaN()
		}
	}
}

// blankBeyond blanks the pixels whose centres lie outside what was read of the source.
func (m *mixer) blankBeyond(under image.Rectangle) {
	width, height := len(m.across.first), len(m.down.first)
	for i, y := range m.down.centre {
		first, last := image.Pt(m.across.centre[0], y), image.Pt(m.across.centre[width-1], y)
		if first.In(under) && last.In(under) {
			continue
		}
		for j, x := range m.across.centre {
			for plane := 0; plane < len(m.used) && !image.Pt(x, y).In(under); plane++ {
				m.sums[(plane*height+i)*width+j] = math.NaN()
			}
		}
	}
}
