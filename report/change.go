package report

import (
	"fmt"
	"image"

	"pcraster/stats"
)

// Change is two dates, and how far they differ. The report's Classes are the map of it.
type Change struct {
	// Names are those of the three bands, or two, that Before and After show. After is on the radiometry of Before.
	Names         []string
	IsNatural     bool // they are red, green and blue
	Before, After []stats.Picture
	Magnitude     stats.Picture
	Threshold     float64
	Correlations  []float64
}

func (l *layout) addChange(c *Change) {
	changed := ratio(l.Classes.cover(1).Pixels, l.Classes.total().Pixels)
	l.Title = "Change"
	l.Summary = fmt.Sprintf("%s of the pixels changed: their magnitude is above %.3g.", percent(changed), c.Threshold)
	if c.Before == nil {
		return
	}
	asBefore := func(pictures []stats.Picture) func() image.Image {
		return func() image.Image {
			if c.IsNatural {
				return naturalColour(pictures, c.Before)
			}
			channel := -1
			return compositeBy(pictures, func(stats.Picture) interval {
				channel++
				return spreadOf(c.Before[min(channel, len(c.Before)-1)]).within(stretchTail)
			})
		}
	}
	l.Map = pictured("Change map", "", l.Classes.picture)
	l.Dates = []*figure{
		pictured("Before", compositeTitle(c.Names)+".", asBefore(c.Before)),
		pictured("After", "On the radiometry of the earlier date, with the same stretch.", asBefore(c.After)),
		pictured("Magnitude", "The threshold is middle grey.", func() image.Image {
			return grey(c.Magnitude, interval{0, 2 * c.Threshold}, 63)
		}),
	}
}

func (c *Change) table() Table {
	t := Table{Title: "Canonical correlations", Columns: []string{"correlation"}}
	for i, correlation := range c.Correlations {
		t.Rows = append(t.Rows, Row{i + 1, fmt.Sprint("MAD", i+1), []float64{correlation}})
	}
	return t
}
