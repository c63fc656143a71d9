package components

import (
	"cmp"
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// RestorationNeeds is the memory for turning so many components into so many bands: their loadings, and three
// forms of the map.
func RestorationNeeds(components, bands int) raster.Needs {
	return raster.Needs{Held: 4 * 8 * int64(components) * int64(bands)}
}

// Restoration describes the raster of a source's bands, dropped ones in their
// places, as made from the scores of components. asked is its type, or 0 for the source's.
func Restoration(source transform.Source, components []transform.Component, asked pixel.Type) scene.Mapping {
	// A constant band joins the used ones, with no weights.
	all := transform.Source{Raw: source.Raw, Bands: slices.Clone(source.Bands), Mean: slices.Clone(source.Mean)}
	components = slices.Clone(components)
	p := scene.Mapping{Raw: source.Raw}
	p.Spec.Bands = lists.Map(source.Used(), func(b bands.Band) output.Band { return output.Band{Band: b} })
	empties := 0
	for _, d := range source.Dropped {
		p.Spec.Bands = slices.Insert(p.Spec.Bands, d.Position-1, output.Band{Band: d.Band, Empty: !d.Value.Set})
		if !d.Value.Set {
			empties++
			continue
		}
		at := d.Position - 1 - empties
		constant := transform.Band{Band: d.Band, Minimum: d.Value.Value, Maximum: d.Value.Value}
		all.Bands = slices.Insert(all.Bands, at, constant)
		all.Mean = slices.Insert(all.Mean, at, d.Value.Value)
		for i, c := range components {
			components[i].Loadings = slices.Insert(slices.Clone(c.Loadings), at, 0)
		}
	}
	p.Values = all.Inverse(components)

	own := pixel.UnionOf(lists.Map(all.Bands, func(b transform.Band) pixel.Type { return b.Type }))
	p.Spec.Type = cmp.Or(asked, own)
	p.FitToType = !p.Spec.Type.IsFloat() && p.Spec.Type.Union(own) != p.Spec.Type
	if p.FitToType {
		p.Spec.NoData = scene.SpareValue(p.Spec.Type)
	} else {
		p.Spec.NoData = restoredNoData(all, p.Spec.Type, empties > 0)
	}
	for i := range p.Spec.Bands {
		b := &p.Spec.Bands[i]
		b.Whole = asked == 0 && own.IsFloat() && !b.Type.IsFloat()
		b.Bad = b.Bad || b.Empty && !p.Spec.NoData.Set
		if !b.Named {
			b.Name = ""
		}
	}
	return p
}

// restoredNoData is the bands' own nodata value if they share one. Otherwise an
// integer raster takes a value that the fitted pixels did not reach, where it
// needs one, or else none: a mask costs no value at all.
func restoredNoData(source transform.Source, t pixel.Type, hasEmptyBands bool) bands.Optional {
	usable := func(v bands.Optional) bool {
		_, _, ok := pixel.NoDataRange(v.Value, t)
		return v.Set && (ok || t.IsFloat() && math.IsNaN(v.Value))
	}
	var candidates []float64
	shared := source.Bands[0].NoData
	for _, b := range source.Bands {
		if usable(b.NoData) {
			candidates = append(candidates, b.NoData.Value)
		}
		if !b.NoData.Equal(shared) {
			shared = bands.Optional{}
		}
	}
	lo, hi := t.Range()
	switch {
	case usable(shared) && t.IsFloat() && !t.Holds(shared.Value): // -3.402824e38, a rounded lowest float32
		return bands.Some(max(lo, min(hi, shared.Value)))
	case usable(shared):
		return shared
	case t.IsFloat():
		return scene.SpareValue(t)
	case hasEmptyBands:
		candidates = append(candidates, lo, hi)
	}
	scale, offset := bands.Scaling(source.Used(), source.Raw)
	for _, v := range candidates {
		reached := false
		for i, b := range source.Bands {
			value, halfStep := v*scale[i]+offset[i], math.Abs(scale[i])/2
			reached = reached || b.Minimum-halfStep <= value && value <= b.Maximum+halfStep
		}
		if !reached {
			return bands.Some(v)
		}
	}
	return bands.Optional{}
}

// Like describes a raster that can stand in for those bands. It lacks only its grid and its values.
func Like(list []bands.Band, raw bool) scene.Mapping {
	source := transform.Source{Raw: raw, Mean: make([]float64, len(list))}
	for _, b := range list {
		b.Scene = ""
		source.Bands = append(source.Bands, transform.Band{Band: b, Minimum: math.Inf(-1), Maximum: math.Inf(1)})
	}
	return Restoration(source, []transform.Component{{Loadings: source.Mean}}, 0)
}
