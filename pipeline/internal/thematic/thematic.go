// Package thematic reads a scene that is a class raster, alone or beside labels, and writes it anew.
package thematic

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"maps"
	"slices"

	"pcraster/bands"
	"pcraster/classmap"
	"pcraster/cluster"
	"pcraster/internal/redact"
	"pcraster/note"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
)

// Map is a scene of one band whose values are classes.
type Map struct {
	*scene.Scene
	// Legend is complete once [Map.Count] has run.
	Legend classmap.Legend

	band        bands.Band
	labels      string // the name of their file, or ""
	isReference bool
	tally       *classmap.Tally
}

// Select makes the stack of a map. The labels are a reference or else a later map, and their file may be "".
func Select(sc *scene.Scene, labels raster.Overlay, isReference bool) (*Map, error) {
	m := &Map{Scene: sc, labels: redact.Name(labels.File), isReference: isReference}
	if err := m.openLabels(labels); err != nil {
		return nil, err
	}
	chosen, err := m.chooseBand()
	if err != nil {
		return nil, err
	}
	m.band = sc.Inputs.Bands[chosen.Index]
	selection := raster.Selection{Bands: []bands.Choice{chosen}, Fixed: true, EveryWindow: labels.File != ""}
	return m, sc.Select(selection, true)
}

func (m *Map) chooseBand() (bands.Choice, error) {
	all := m.Inputs.Bands
	chosen, err := m.Input.Bands.Resolve(all)
	for i, b := range all {
		if m.Input.Bands.IsZero() && (b.Colour != "alpha" || len(all) == 1) {
			chosen = append(chosen, bands.Choice{Index: i})
		}
	}
	if err == nil && len(chosen) != 1 {
		err = fmt.Errorf("a class map is one band, not the %d of %s; if one holds classes, choose it with --bands",
			len(chosen), all[0].Source)
	}
	if err != nil {
		return bands.Choice{}, err
	}
	return bands.Choice{Index: chosen[0].Index, Named: true}, nil
}

// Count scans the map for its legend. Each further function gives another sink for the ids, afresh for each try.
func (m *Map) Count(ctx context.Context, further ...func() pixel.Sink) error {
	err := m.ScanToFit(ctx, "Counting", func() pixel.Sink {
		m.tally = classmap.NewTally(m.Stack.Grid().PixelArea())
		sinks := pixel.Tee{m.tally}
		for _, newSink := range further {
			sinks = append(sinks, newSink())
		}
		return sinks
	})
	if fault := (classmap.ValueError{}); errors.As(err, &fault) && fault.InLabels {
		return fmt.Errorf("%s does not hold classes: %w", m.labels, err)
	} else if errors.As(err, &fault) {
		return fmt.Errorf("%s is not a class map: %w; 'pcraster cluster' makes one from measurements", m.band.Source, err)
	} else if err != nil {
		return err
	}
	m.NoteInputs()
	// Here categories are what is wanted.
	m.Notes = slices.DeleteFunc(m.Notes, func(n note.Note) bool { return n.Kind == "not-bands" })
	if m.band.Type.IsFloat() {
		m.Notes.Add("float-map", "%s is %v, but its values are whole numbers, so they are taken as classes",
			m.band.Source, m.band.Type)
	}
	m.Legend = legendOf(m.Inputs.LegendOf(m.band), m.tally.Classes)
	// A class without pixels stays in the legend if it has a name, unless that is the name of nodata.
	m.Legend = slices.DeleteFunc(m.Legend, func(c classmap.Class) bool {
		return c.Pixels == 0 && (c.Name == "" || c.ID == 0 || m.band.NoData == bands.Some(float64(c.ID)))
	})
	if len(m.Legend) > cluster.MaxClasses {
		m.Legend = slices.DeleteFunc(m.Legend, func(c classmap.Class) bool { return c.Pixels == 0 })
	}
	m.Legend.Complete()
	if first := m.Legend[0]; first.ID == 0 && !first.IsNamed() {
		m.Notes.Add("class-zero", "0 is taken as a class, since it is not declared as nodata; --nodata 0 leaves it out")
	}
	return nil
}

// legendOf joins what a file declares with what a scan found.
func legendOf(declared []output.Category, found map[int]classmap.Cover) (l classmap.Legend) {
	for _, c := range declared {
		l = append(l, classmap.Class{ID: c.Value, Name: c.Name, Colour: cluster.Colour(c.Colour), Cover: found[c.Value]})
	}
	for _, id := range slices.Sorted(maps.Keys(found)) {
		l = l.With(classmap.Class{ID: id, Cover: found[id]})
	}
	return l
}

// Table returns a legend as a raster's attribute table.
func Table(l classmap.Legend) (rows []output.Category) {
	for _, c := range l {
		rows = append(rows,
			output.Category{Value: c.ID, Name: c.Name, Colour: color.RGBA(c.Colour), Count: c.Pixels, Area: c.Area})
	}
	return rows
}
