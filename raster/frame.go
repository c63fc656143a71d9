package raster

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"

	"pcraster/internal/gdal"
	"pcraster/note"
)

// frame is the grid of a stack, and where that lies on the inputs.
type frame struct {
	whole Grid            // what the inputs have in common
	part  image.Rectangle // of whole, that the view takes
	grid  Grid            // that part
	// own is the grid of each source, with what it lacks taken from a source of its size.
	own map[*source]Grid
}

// newFrame brings sources to the first one's CRS, over their common extent, and takes the view's part.
func newFrame(sources []*source, view View, n *note.List) (*frame, error) {
	f := &frame{own: map[*source]Grid{}}
	distinct, err := f.group(sources)
	if err != nil {
		return nil, err
	}
	if f.whole = f.own[distinct[0]]; len(distinct) > 1 || view.Resolution.Size > 0 {
		if f.whole, err = f.common(distinct, view); err != nil {
			return nil, err
		}
		x, y := f.whole.PixelSize()
		n.Add("grid", "the bands are brought to one grid over their common extent: %d x %d pixels of %.10g x %.10g in %s",
			f.whole.Size.X, f.whole.Size.Y, x, y, cmp.Or(f.whole.CRS.Name, "no CRS"))
	}
	if f.part, err = view.partOf(f.whole, n); err != nil {
		return nil, err
	}
	f.grid = f.whole.crop(f.part)
	return f, nil
}

// group fills own, and returns the first source of each distinct grid.
func (f *frame) group(sources []*source) (distinct []*source, err error) {
	leaders := map[*source]*source{}
	for _, s := range sources {
		for _, leader := range distinct {
			if joined, err := f.own[leader].join(s.grid); err == nil {
				f.own[leader], leaders[s] = joined, leader
				break
			}
		}
		if leaders[s] == nil {
			f.own[s], leaders[s], distinct = s.grid, s, append(distinct, s)
		}
	}
	for s, leader := range leaders {
		f.own[s] = f.own[leader]
	}
	for i, s := range distinct {
		if len(distinct) > 1 && f.own[s].Transform == nil {
			a, b := distinct[0], distinct[max(1, i)]
			_, difference := f.own[a].join(f.own[b])
			return nil, fmt.Errorf("%s is not on the grid of %s: %w; %s has no geotransform by which to align them, so georeference or crop it first",
				b.label, a.label, difference, s.label)
		}
	}
	return distinct, nil
}

// leastOverlap is the share of the smaller of two inputs that must lie on the other. Neighbouring
// Sentinel-2 tiles share a tenth, and Landsat scenes of one path a fifth; two dates share nearly all.
const leastOverlap = 1.0 / 3

func (f *frame) common(sources []*source, view View) (Grid, error) {
	first, resolution := f.own[sources[0]], view.Resolution
	if first.Transform == nil {
		return first, fmt.Errorf("--resolution: %s has no geotransform, so its pixels have no size", sources[0].label)
	}
	for _, s := range sources {
		first.CRS = cmp.Or(first.CRS, f.own[s].CRS)
	}
	lattice, chosenScale, shared := first, 1.0, extentOf(first.bounds())
	for _, s := range sources[1:] {
		own := f.own[s]
		o, err := overlapOf(own, first)
		if err != nil {
			return first, fmt.Errorf("cannot bring %s to the CRS of %s: %w", s.label, sources[0].label, err)
		}
		smaller := min(shared.area(), float64(own.Pixels())*o.scale*o.scale)
		if shared = shared.intersect(o.extent); shared.isEmpty() {
			return first, fmt.Errorf("the inputs do not overlap: %s has no ground in common with those before it, from %s on; "+
				"several inputs are more bands of one scene, so mosaic neighbours first, with gdalbuildvrt", s.label, sources[0].label)
		}
		if share := shared.area() / smaller; share < leastOverlap && view.Box == nil && view.Window.Empty() {
			return first, fmt.Errorf("the inputs barely overlap: %s and those before it, from %s on, share %.2g%% of the smaller's ground; "+
				"several inputs are more bands of one scene, so mosaic neighbours first, with gdalbuildvrt, or ask for what they share with --bbox",
				s.label, sources[0].label, 100*share)
		}
		const tie = 1.02 // the same pixel in a neighbouring zone
		if resolution.Coarsest && o.scale < chosenScale*tie || !resolution.Coarsest && o.scale > chosenScale/tie {
			continue
		}
		// Taking a source's own lattice spares it the resampling.
		if chosenScale, lattice = o.scale, own; own.CRS.Differs(first.CRS) {
			x, y := first.PixelSize()
			lattice = first.resized(x*o.scale, y*o.scale)
		}
		lattice.CRS = first.CRS
	}
	if resolution.Size > 0 {
		if x, y := lattice.PixelSize(); min(x, y) > maxRefinement*resolution.Size {
			return first, fmt.Errorf("the inputs have pixels of %g, and pixels of %g are past the limit of %d times finer; --resolution is in the units of the CRS",
				min(x, y), resolution.Size, maxRefinement)
		}
		lattice = first.resized(resolution.Size, resolution.Size)
	}
	m, err := gdal.NewMapping(first.Location, lattice.Location)
	if err != nil {
		return first, err
	}
	defer m.Close()
	pixels := shared.through(m.Forward).centres()
	if pixels.Empty() || max(pixels.Dx(), pixels.Dy()) >= maxSide {
		x, _ := lattice.PixelSize()
		own, _ := first.PixelSize()
		return first, fmt.Errorf("the inputs' common extent, of %.0f x %.0f pixels of %g, makes no grid of pixels of %g; --resolution is in the units of the CRS",
			shared.width(), shared.height(), own, x)
	}
	return lattice.crop(pixels), nil
}

// overlap is where a source lies on a grid, in the grid's pixels.
type overlap struct {
	extent
	scale float64    // the side of a square as large as a source pixel
	sides gdal.Point // of a source pixel
	// from has those of the source's aliases that lie on the grid.
	from []gdal.Location
}

func overlapOf(source, grid Grid) (all overlap, err error) {
	for i, alias := range source.aliases(grid.CRS) {
		o, err := overlapAsLocated(Grid{Size: source.Size, Location: alias}, grid)
		if err != nil {
			return all, err
		}
		if o.isEmpty() || i > 0 && o.centres().Empty() {
			continue
		}
		if all.from == nil {
			all.scale, all.sides = o.scale, o.sides
		}
		all.extent, all.from = all.union(o.extent), append(all.from, alias)
	}
	if len(all.from) > 1 && source.CRS.Differs(grid.CRS) && !turnOf(grid, source.CRS).exists() {
		all.from, err = joinedAtAntimeridian(source, grid, all.from)
	}
	return all, err
}

func overlapAsLocated(source, grid Grid) (overlap, error) {
	m, err := gdal.NewMapping(source.Location, grid.Location)
	if err != nil {
		return overlap{}, err
	}
	defer m.Close()
	// Only the part near the grid is mapped: a projection may not hold the rest.
	near := extentOf(grid.bounds()).through(m.Back).intersect(extentOf(source.bounds()))
	if near.isEmpty() {
		return overlap{}, nil
	}
	x, y := near.min.X+near.width()/2, near.min.Y+near.height()/2
	p := []gdal.Point{{X: x, Y: y}, {X: x + 1, Y: y}, {X: x, Y: y + 1}}
	m.Forward(p)
	var turn turn
	if source.CRS.Differs(grid.CRS) { // PROJ answers in longitudes of its own choice
		turn = turnOf(grid, source.CRS)
	}
	p[1], p[2] = turn.nearest(p[1], p[0]), turn.nearest(p[2], p[0])
	area := math.Abs((p[1].X-p[0].X)*(p[2].Y-p[0].Y) - (p[1].Y-p[0].Y)*(p[2].X-p[0].X))
	if !(area > 0) {
		return overlap{}, nil
	}
	sides := gdal.Point{X: math.Hypot(p[1].X-p[0].X, p[1].Y-p[0].Y), Y: math.Hypot(p[2].X-p[0].X, p[2].Y-p[0].Y)}
	placed := near.through(func(points []gdal.Point) {
		m.Forward(points)
		for i, point := range points {
			points[i] = turn.nearest(point, p[0])
		}
	})
	if x, _ := grid.PixelSize(); turn.exists() && placed.width()*x > fullCircle(grid.CRS)*0.9 { // the lattice misses the last of a whole turn
		placed = placed.moved(turn.times(-1)).union(placed.moved(turn.times(1)))
	}
	o, bounds := overlap{scale: math.Sqrt(area), sides: sides}, extentOf(grid.bounds())
	for i, by := range turn.shifts(placed, bounds) {
		if part := placed.moved(by).intersect(bounds); !part.isEmpty() && (i == 0 || !part.centres().Empty()) {
			o.extent = o.union(part)
		}
	}
	return o, nil
}

func (v View) partOf(whole Grid, n *note.List) (image.Rectangle, error) {
	asked, flag, hint := v.Window, "--window", ""
	if v.Box != nil {
		var err error
		if asked, err = v.Box.pixelsOf(whole); err != nil {
			return asked, fmt.Errorf("--bbox: %w", err)
		}
		if flag = "--bbox"; v.Box.CRS == "" {
			hint = fmt.Sprintf(" in %s; the box is in that CRS unless --bbox-crs names another", cmp.Or(whole.CRS.Name, "no CRS"))
		}
	} else if asked.Empty() {
		return whole.bounds(), nil
	}
	part := asked.Intersect(whole.bounds())
	if part.Empty() {
		return part, fmt.Errorf("%s lies outside the scene, which has %d x %d pixels%s", flag, whole.Size.X, whole.Size.Y, hint)
	}
	var clipped string
	if part != asked {
		clipped = "; the rest of it lies outside"
	}
	n.Add("window", "%s takes %d x %d of the %d x %d pixels, from column %d and row %d%s",
		flag, part.Dx(), part.Dy(), whole.Size.X, whole.Size.Y, part.Min.X, part.Min.Y, clipped)
	return part, nil
}

func (b Box) pixelsOf(g Grid) (pixels image.Rectangle, err error) {
	var from gdal.Location
	switch {
	case g.Transform == nil:
		return pixels, errors.New("the scene has no geotransform; use --window")
	case b.CRS != "" && g.CRS.WKT == "":
		return pixels, errors.New("the scene has no CRS to bring the box to; leave out --bbox-crs")
	case b.CRS != "":
		if from.CRS, err = gdal.ParseCRS(b.CRS); err != nil {
			return pixels, err
		}
	}
	to, err := newProjection(from.CRS, g)
	if err != nil {
		return pixels, err
	}
	defer to.Close()
	box := extent{gdal.Point{X: b.West, Y: b.South}, gdal.Point{X: b.East, Y: b.North}}
	if to.turn.exists() {
		return to.pixelsOnGlobe(box)
	}
	reach := to.bounds.grow(2).through(to.Back)
	if to.ownTurn.exists() {
		reach, _ = longitudesOf(to.bounds.grow(2), to.Back, to.ownTurn.step.X)
	}
	for _, by := range to.ownTurn.shifts(box, reach) {
		if near := reach.intersect(box.moved(by)); !near.isEmpty() {
			pixels = pixels.Union(near.through(to.Forward).touched())
		}
	}
	return pixels, nil
}
