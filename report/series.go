package report

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/stats"
	"pcraster/transform"
)

// This file has what is peculiar to EOFs: maps whose sign matters, and coefficients over time.

// anomalyRamp is blue below zero and orange above, as climate maps are.
var anomalyRamp = func() color.Palette {
	ramp := slices.Clone(diverging)
	slices.Reverse(ramp)
	return ramp
}()

// balanced returns the stretch that has zero in its middle.
func (s spread) balanced() interval {
	i := s.within(stretchTail / 2)
	reach := max(math.Abs(i.lo), math.Abs(i.hi))
	return interval{-reach, reach}
}

// signedMap paints a pattern. Nodata is grey, since a pale tint would pass for a small value.
func signedMap(p stats.Picture, noData color.Color) image.Image {
	return painted(p, spreadOf(p).balanced(), anomalyRamp, noData)
}

const signedCaption = "White is zero, orange above it and blue below. Grey is nodata."

// isPattern reports whether the component of that number is an EOF.
func (a *analysis) isPattern(number int) bool {
	return a.Method == transform.EOF && !a.Method.IsMeanMap(number, len(a.Bands))
}

// patternFigures are those of an EOF's card. Its picture may have no values.
func (a *analysis) patternFigures(c component, p stats.Picture) (figures []*figure) {
	if p.Values != nil {
		s := spreadOf(p)
		figures = []*figure{
			pictured("Pattern", "", func() image.Image { return signedMap(p, muted) }),
			plotted("Histogram", "", func() drawing { return histogram(p, s, s.balanced(), anomalyRamp) }),
		}
	}
	largest := floats.Norm(c.eigenvector, math.Inf(1))
	series := plotted("Time coefficients", "", func() drawing {
		axis := a.axis
		axis.above, axis.below = axis.below, axis.above // as in the pattern
		return axis.profile(c.eigenvector, interval{-largest, largest}, 2*cardWidth+sheetGap, cardHeight)
	})
	series.IsWide = true
	return append(figures, series)
}

// patternReading says in words when an EOF is strongest.
func (a *analysis) patternReading(c component) string {
	highest, lowest := floats.MaxIdx(c.eigenvector), floats.MinIdx(c.eigenvector)
	return fmt.Sprintf("The anomalies follow this pattern most at %s, and its opposite at %s.",
		a.axis.describe(highest, highest), a.axis.describe(lowest, lowest))
}

// WriteCoefficients writes a CSV file with a row for each date of a series, and a column for each EOF that is kept.
func WriteCoefficients(w io.Writer, m *transform.Model) error {
	heading := []string{"band", "date"}
	var kept [][]float64
	for _, number := range m.Components {
		if !m.Method.IsMeanMap(number, len(m.Bands)) {
			heading, kept = append(heading, m.Name(number)), append(kept, m.Eigenvectors[number-1])
		}
	}
	rows := [][]string{heading}
	hasTime := func(b transform.Band) bool { return strings.Contains(b.Date, "T") }
	needsTimes := slices.ContainsFunc(m.Bands, hasTime) // readers want one form for the column
	for i, b := range m.Bands {
		if needsTimes && b.Date != "" && !hasTime(b) {
			b.Date += "T00:00:00"
		}
		row := []string{fmt.Sprint(b.Number), inert(cmp.Or(b.Date, b.Label()))}
		for _, coefficients := range kept {
			row = append(row, digits(coefficients[i], -1))
		}
		rows = append(rows, row)
	}
	return writeRows(w, rows)
}
