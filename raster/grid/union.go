package grid

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"

	"pcraster/internal/gdal"
	"pcraster/note"
)

// NewUnion brings inputs to the first one's CRS, over all their extents, and takes the requested part.
// It also returns the pixels of the frame's Whole that each input covers.
func NewUnion(inputs []*Input, request Request, notes *note.List) (f *Frame, places []image.Rectangle, err error) {
	first := inputs[0]
	for _, in := range inputs {
		if in.Grid.Transform == nil {
			return nil, nil, fmt.Errorf("--mosaic: %s has no geotransform, so its place is unknown; georeference it first",
				in.Label)
		}
		if (in.Grid.CRS.WKT == "") != (first.Grid.CRS.WKT == "") {
			return nil, nil, fmt.Errorf("--mosaic: only one of %s and %s has a CRS; assign the other's", first.Label, in.Label)
		}
	}
	lattice, chosenScale, extents := first.Grid, 1.0, make([]extent, len(inputs))
	for i, in := range inputs {
		var scale float64
		if extents[i], scale, err = placeOn(first, in); err != nil {
			return nil, nil, err
		}
		if request.Resolution.prefers(scale, chosenScale) {
			chosenScale, lattice = scale, latticeOf(in.Grid, first.Grid, scale)
		}
	}

	if globe := wrapOf(first.Grid, gdal.CRS{}); globe.exists() && !globe.gather(extents) {
		return nil, nil, errors.New("--mosaic: the inputs reach more than once round the Earth, so some ground would " +
			"count twice; bring them all to the longitudes -180 to 180 first, as gdalwarp -te does")
	}

	if lattice, err = request.Resolution.resize(lattice, first.Grid); err != nil {
		return nil, nil, err
	}
	toLattice, err := gdal.NewMapping(first.Grid.Location, lattice.Location)
	if err != nil {
		return nil, nil, err
	}
	defer toLattice.Close()
	var all image.Rectangle
	for _, e := range extents {
		places = append(places, around(e.mappedCorners(toLattice.Forward)).centres())
		all = all.Union(places[len(places)-1])
	}
	if all.Empty() || max(all.Dx(), all.Dy()) >= MaxSide {
		return nil, nil, fmt.Errorf("--mosaic: the inputs make no grid at that resolution; %s", resolutionUnits)
	}
	for i := range places {
		places[i] = places[i].Sub(all.Min)
	}
	f = &Frame{Whole: lattice.Crop(all)}
	f.Whole.GCPs, f.Whole.RPC = nil, nil
	if request.Box == nil && request.Window.Empty() {
		if err = checkTogether(inputs, places, f.Whole); err != nil {
			return nil, nil, err
		}
	}
	x, y := f.Whole.PixelSize()
	notes.Add("grid", "the mosaic of %s has %d x %d pixels of %.10g x %.10g in %s",
		note.Counted(int64(len(inputs)), "input", "inputs"), f.Whole.Size.X, f.Whole.Size.Y, x, y, cmp.Or(f.Whole.CRS.Name, "no CRS"))
	part, err := request.partOf(f.Whole, notes)
	return f.At(part), places, err
}

func (e extent) mappedCorners(mapPoints func([]gdal.Point)) []gdal.Point {
	corners := []gdal.Point{e.min, {X: e.max.X, Y: e.min.Y}, e.max, {X: e.min.X, Y: e.max.Y}}
	mapPoints(corners)
	return corners
}

// placeOn returns an input's extent in the first one's pixels, and the side of its own pixel in those.
func placeOn(first, in *Input) (placed extent, scale float64, err error) {
	m, err := gdal.NewMapping(in.Grid.Location, first.Grid.Location)
	if err != nil {
		return placed, 0, fmt.Errorf("cannot bring %s to the CRS of %s: %w", in.Label, first.Label, err)
	}
	defer m.Close()
	own := extentOf(in.Grid.Bounds())
	centre := own.centre()
	middle := []gdal.Point{centre}
	m.Forward(middle)
	// PROJ's longitudes jump at the antimeridian, which may cross the input.
	forward := wrapOf(first.Grid, gdal.CRS{}).keepingNear(middle[0], m.Forward)
	p := extent{centre, plus(centre, pt(1, 1))}.mappedCorners(forward)
	scale = math.Sqrt(math.Abs((p[1].X-p[0].X)*(p[3].Y-p[0].Y) - (p[1].Y-p[0].Y)*(p[3].X-p[0].X)))
	m.Back(p)
	if !(distance(p[0], centre) < 1 && scale > 0) { // a projection folds what lies far from its zone
		return placed, 0, fmt.Errorf("--mosaic: %s lies too far from %s to be brought to its CRS, %s; "+
			"give each region a run of its own, or use batch --basis shared", in.Label, first.Label, first.Grid.CRS.Name)
	}
	if !in.Grid.CRS.Differs(first.Grid.CRS) {
		return around(own.mappedCorners(m.Forward)), scale, nil
	}
	return own.mapped(forward), scale, nil
}

// checkTogether refuses a few inputs that are scattered over the globe, which is more likely a wrong file or CRS than a study area.
func checkTogether(inputs []*Input, places []image.Rectangle, whole Grid) error {
	const farMetres, earthRadius, leastCover = 3e6, 6.4e6, 0.01
	measures, covered, farthest := whole.CRS.Measures(), 0.0, 0
	apart := func(i int) float64 { return distance(extentOf(places[0]).centre(), extentOf(places[i]).centre()) }
	for i, place := range places {
		covered += extentOf(place).area()
		if apart(i) > apart(farthest) {
			farthest = i
		}
	}
	metres := apart(farthest) * max(whole.PixelSize()) * cmp.Or(measures.Metres, measures.Radians*earthRadius)
	if metres > farMetres && covered < leastCover*float64(whole.Pixels()) {
		return fmt.Errorf("--mosaic: %s lies too far from %s, about %.0f km, and the inputs cover under %g%% of the ground between; "+
			"check their CRS, choose a region with --bbox, or use batch --basis shared",
			inputs[farthest].Label, inputs[0].Label, metres/1000, 100*leastCover)
	}
	return nil
}

// Onto returns the frame that brings f's inputs to a place of a union's Whole. It takes what of that lies in the union's Part.
func (f *Frame) Onto(union *Frame, place image.Rectangle) *Frame {
	whole := Frame{Whole: union.Whole.Crop(place), own: f.own}
	return whole.At(place.Intersect(union.Part).Sub(place.Min))
}
