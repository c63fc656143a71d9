package grid

import (
	"cmp"
	"fmt"
	"image"

	"pcraster/internal/gdal"
	"pcraster/note"
)

// Input is a raster's grid, with its name for messages.
type Input struct {
	Label string
	Grid  Grid
}

// Frame is the grid of a stack, and where that lies on the inputs.
type Frame struct {
	Whole Grid            // what the inputs have in common
	Part  image.Rectangle // of Whole, that the request takes
	Grid  Grid            // that part
	// own is the grid of each input, with what it lacks taken from an input of its size.
	own map[*Input]Grid
}

// NewFrame brings inputs to the first one's CRS, over their common extent, and takes the requested part.
func NewFrame(inputs []*Input, request Request, notes *note.List) (*Frame, error) {
	f := &Frame{own: map[*Input]Grid{}}
	distinct, err := f.group(inputs)
	if err != nil {
		return nil, err
	}
	f.Whole = f.own[distinct[0]]
	if len(distinct) > 1 || request.Resolution.Size > 0 {
		if f.Whole, err = f.common(distinct, request); err != nil {
			return nil, err
		}
		x, y := f.Whole.PixelSize()
		notes.Add("grid", "the bands are brought to one grid over their common extent: %d x %d pixels of %.10g x %.10g in %s",
			f.Whole.Size.X, f.Whole.Size.Y, x, y, cmp.Or(f.Whole.CRS.Name, "no CRS"))
	}
	part, err := request.partOf(f.Whole, notes)
	return f.At(part), err
}

// At returns a frame that takes another part of the same whole.
func (f *Frame) At(part image.Rectangle) *Frame {
	return &Frame{f.Whole, part, f.Whole.Crop(part), f.own}
}

// Own returns the frame of all pixels of one of the inputs, on its own grid.
func (f *Frame) Own(in *Input) *Frame {
	own := f.own[in]
	return &Frame{own, own.Bounds(), own, f.own}
}

// Substitute lets a coarser file take the place of an input, if it has the same
// extent and each pixel of the grid is a whole square of its own. It reports whether it did.
func (f *Frame) Substitute(in, coarser *Input) bool {
	own := f.own[in]
	if own.Transform == nil || coarser.Grid.Transform == nil {
		return false
	}
	over, isCoarser := nesting(coarser.Grid, own)
	_, fits := nesting(f.Whole, coarser.Grid)
	if !fits || !isCoarser || over.Shift != (image.Point{}) || coarser.Grid.Size.Mul(over.Zoom) != own.Size {
		return false
	}
	f.own[coarser] = coarser.Grid
	return true
}

// group fills own, and returns the first input of each distinct grid.
func (f *Frame) group(inputs []*Input) (distinct []*Input, err error) {
	leaders := map[*Input]*Input{}
	for _, s := range inputs {
		for _, leader := range distinct {
			if joined, err := f.own[leader].join(s.Grid); err == nil {
				f.own[leader], leaders[s] = joined, leader
				break
			}
		}
		if leaders[s] == nil {
			f.own[s], leaders[s] = s.Grid, s
			distinct = append(distinct, s)
		}
	}
	for s, leader := range leaders {
		f.own[s] = f.own[leader]
	}
	for i, s := range distinct {
		if len(distinct) > 1 && f.own[s].Transform == nil {
			a, b := distinct[0], distinct[max(1, i)]
			_, difference := f.own[a].join(f.own[b])
			return nil, fmt.Errorf("%s is not on the grid of %s: %w; %s has no geotransform by which to align them, "+
				"so georeference or crop it first", b.Label, a.Label, difference, s.Label)
		}
	}
	return distinct, nil
}

// leastOverlap is the share of the smaller of two inputs that must lie on the other. Neighbouring
// Sentinel-2 tiles share a tenth, and Landsat scenes of one path a fifth; two dates share nearly all.
const leastOverlap = 1.0 / 3

// maxRefinement is how many times finer than the finest input a resolution can be. More is a mistake of units.
const maxRefinement = 1000

// common returns the grid over what the inputs share, at the requested resolution.
func (f *Frame) common(inputs []*Input, request Request) (Grid, error) {
	first, resolution, firstLabel := f.own[inputs[0]], request.Resolution, inputs[0].Label
	if first.Transform == nil {
		return first, fmt.Errorf("--resolution: %s has no geotransform, so its pixels have no size", firstLabel)
	}
	for _, in := range inputs {
		first.CRS = cmp.Or(first.CRS, f.own[in].CRS)
	}
	const advice = "several inputs are more bands of one scene, so give --mosaic first to make them more pixels"
	lattice, chosenScale, shared := first, 1.0, extentOf(first.Bounds())
	for _, in := range inputs[1:] {
		own := f.own[in]
		o, err := overlapOf(own, first)
		if err != nil {
			return first, fmt.Errorf("cannot bring %s to the CRS of %s: %w", in.Label, firstLabel, err)
		}
		smaller := min(shared.area(), float64(own.Pixels())*o.scale*o.scale)
		if shared = shared.intersect(o.extent); shared.isEmpty() {
			return first, fmt.Errorf("the inputs do not overlap: %s has no ground in common with those before it, "+
				"from %s on; %s", in.Label, firstLabel, advice)
		}
		if share := shared.area() / smaller; share < leastOverlap && request.Box == nil && request.Window.Empty() {
			return first, fmt.Errorf("the inputs barely overlap: %s and those before it, from %s on, share %.2g%% of the "+
				"smaller's ground; %s, or ask for what they share with --bbox", in.Label, firstLabel, 100*share, advice)
		}
		if resolution.prefers(o.scale, chosenScale) {
			chosenScale, lattice = o.scale, latticeOf(own, first, o.scale)
		}
	}
	lattice, err := resolution.resize(lattice, first)
	if err != nil {
		return first, err
	}
	m, err := gdal.NewMapping(first.Location, lattice.Location)
	if err != nil {
		return first, err
	}
	defer m.Close()
	pixels := shared.mapped(m.Forward).centres()
	if pixels.Empty() || max(pixels.Dx(), pixels.Dy()) >= MaxSide {
		x, _ := lattice.PixelSize()
		own, _ := first.PixelSize()
		return first, fmt.Errorf("the inputs' common extent, of %.0f x %.0f pixels of %g, makes no grid of pixels of %g; %s",
			shared.width(), shared.height(), own, x, resolutionUnits)
	}
	return lattice.Crop(pixels), nil
}

const resolutionUnits = "--resolution is in the units of the CRS"

// prefers reports whether pixels of that scale are better than those chosen so far.
func (r Resolution) prefers(scale, chosen float64) bool {
	const tie = 1.02 // the same pixel in a neighbouring zone
	if r.Coarsest {
		return scale >= chosen*tie
	}
	return scale <= chosen/tie
}

// latticeOf returns pixels of that scale in the first grid's CRS: an input's own if it can, as those need no resampling.
func latticeOf(own, first Grid, scale float64) Grid {
	if own.CRS.Differs(first.CRS) {
		x, y := first.PixelSize()
		own = first.resized(x*scale, y*scale)
	}
	own.CRS = first.CRS
	return own
}

// resize returns the lattice, unless a size is asked for.
func (r Resolution) resize(lattice, first Grid) (Grid, error) {
	if r.Size == 0 {
		return lattice, nil
	}
	if finest := min(lattice.PixelSize()); finest > maxRefinement*r.Size {
		return first, fmt.Errorf("the inputs have pixels of %g, and pixels of %g are past the limit of %d times finer; %s",
			finest, r.Size, maxRefinement, resolutionUnits)
	}
	return first.resized(r.Size, r.Size), nil
}
