package raster

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"pcraster/bands"
	"pcraster/internal/choice"
	"pcraster/internal/lists"
	"pcraster/internal/parallel"
	"pcraster/internal/system"
	"pcraster/note"
	"pcraster/raster/grid"
	"pcraster/raster/internal/composite"
	"pcraster/raster/internal/discover"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/store"
	"pcraster/raster/pixel"
)

// MosaicRule says which value a pixel takes where the inputs of a mosaic overlap.
type MosaicRule string

// The rules. With the zero value, inputs are more bands and no mosaic.
const (
	First  MosaicRule = "first"  // all bands of the first input in which the pixel is valid
	Median MosaicRule = "median" // each band's median of the inputs in which it is valid
)

// MosaicRules are the values of a MosaicRule.
var MosaicRules = choice.List[MosaicRule]{First, Median}

// maxMosaicBands bounds the bands of all inputs of a mosaic together. docs/limits.md states it.
const maxMosaicBands = 1 << 17

// mosaicInput is one scene of a mosaic. It is closed, and opened again where its pixels are needed.
type mosaicInput struct {
	names []string
	*Inputs
	blocks []image.Point // by band
	// isParked says that readers open its files themselves, so that the closed Inputs serve any number of them.
	isParked bool
}

// openMosaic describes every input, and opens the first one, whose bands are the mosaic's.
func (in *Inputs) openMosaic(names []string) error {
	scenes, err := discover.Scenes(names)
	if err != nil {
		return err
	}
	if len(scenes) > discover.MaxInputs {
		return fmt.Errorf("%d inputs are more than the limit of %d; mosaic some first, or use batch",
			len(scenes), discover.MaxInputs)
	}
	if err = in.open(scenes[0]); err != nil {
		return err
	}
	if len(scenes)*len(in.Bands) > maxMosaicBands {
		return fmt.Errorf("%d inputs of %d bands are more than the limit of %d bands in a mosaic",
			len(scenes), len(in.Bands), maxMosaicBands)
	}
	in.mosaic = make([]*mosaicInput, len(scenes))
	failures := make([]error, len(scenes))
	const mostThreads = 4 // each keeps a product's files open
	parallel.Each(len(scenes), min(mostThreads, runtime.GOMAXPROCS(0)), func(i int) {
		in.mosaic[i] = &mosaicInput{names: scenes[i]}
		failures[i] = in.mosaic[i].describe(in.view)
	})
	return cmp.Or(failures...)
}

// open returns the input as it was described, and leaves the masks and the grid to the mosaic.
func (m *mosaicInput) open(view View) (*Inputs, error) {
	if m.isParked {
		return m.Inputs, nil
	}
	in, err := Open(View{KeepClouds: view.KeepClouds, Resampling: view.Resampling, BandAxis: view.BandAxis}, m.names...)
	if err != nil || m.Inputs == nil || !m.hasThermal {
		return in, err
	}
	if err = in.AddThermal(); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (m *mosaicInput) describe(view View) (err error) {
	if m.Inputs, err = m.open(view); err != nil {
		return err
	}
	defer m.Close()
	m.measureNewBands()
	m.isParked = m.products == nil && m.sources.ParkTiles()
	return nil
}

// addThermal opens only the thermal band's file, and closes that again.
func (m *mosaicInput) addThermal() error {
	defer m.Close()
	err := m.AddThermal()
	m.measureNewBands()
	return err
}

// measureNewBands notes the blocks of the bands that were added since it was last called, while their files are open.
func (m *mosaicInput) measureNewBands() {
	for i := len(m.blocks); i < len(m.Bands); i++ {
		var block image.Point
		if s := m.origins[i].source; s != nil {
			block = s.CheapestRead(m.Bands[i].SourceBand)
		}
		m.blocks = append(m.blocks, block)
	}
}

// mosaic is the bands of a stack, as its inputs have them.
type mosaic struct {
	inputs    *Inputs
	selection Selection // without its bands
	frame     *grid.Frame
	tiles     []*tile
	bands     []bands.Band
	// layerType holds the values of any input, and typ those of the mosaic.
	layerType, typ pixel.Type
	window         image.Point
	// openBytes and openTiles bound what each worker keeps open.
	openBytes int64
	openTiles int
	// surveying is true until a whole scan has confirmed every tile's rules.
	surveying bool

	lock     sync.Mutex // for what follows, and the tiles' evidence
	overlaps composite.Overlaps
}

// tile is an input that lies in the mosaic's grid.
type tile struct {
	*mosaicInput
	label  string
	place  image.Rectangle // in the whole union
	bounds image.Rectangle // in the stack's grid
	chosen []bands.Choice
	// scale and offset take its stored values to those of the mosaic's bands. They are nil if those are the same.
	scale, offset []float64

	mayBeMixed bool

	rules tileRules
	// next are the rules that the evidence of this scan calls for, once unseen has come down to 0.
	next     *rules
	evidence *tally
	unseen   int // pixels
}

// tileRules are those of a tile's stack. The zero value presumes them.
type tileRules struct {
	own     *rules
	unmixed []rules
}

// tilesAt returns the places of the tiles that reach into some bounds, in their order.
func (m *mosaic) tilesAt(bounds image.Rectangle) []int {
	return lists.Places(m.tiles, func(t *tile) bool { return t.bounds.Overlaps(bounds) })
}

// settle judges each tile by the last whole scan, and reports whether all their rules held.
func (m *mosaic) settle() (held bool) {
	held = true
	for _, t := range m.tiles {
		if t.evidence != nil { // a mask hid some of it
			if open, err := m.open(t); err == nil { // or the next scan will say why
				t.judge(open.Stack)
				open.close()
			}
		}
		if t.next != nil {
			t.rules.own, t.next, held = t.next, nil, false
		}
		t.unseen = t.bounds.Dx() * t.bounds.Dy()
	}
	if m.surveying = !held; m.surveying {
		clear(m.overlaps)
	}
	return held
}

// judge uses up the evidence. The stack is the tile's, and is of no use afterwards.
func (t *tile) judge(s *Stack) {
	if !s.settle(t.evidence) {
		t.next = new(s.rules)
	}
	t.evidence = nil
}

// notes names the fill that was found, and the inputs that disagree.
func (m *mosaic) notes() (notes note.List) {
	if m == nil {
		return nil
	}
	var filled []string
	for _, t := range m.tiles {
		if r := t.rules.own; r != nil && slices.ContainsFunc(r.fill.values, func(v []float64) bool { return len(v) > 0 }) {
			filled = append(filled, fmt.Sprintf("%.8g in %s", slices.Concat(r.fill.values...)[0], t.label))
		}
	}
	if filled != nil {
		notes.Add("fill-value", "taken as nodata, since it is cut off from the other values: %s; --nodata none keeps it", fewOf(filled))
	}
	// Neighbouring pixels differ by texture too, so this is several times a sensor's noise.
	const farMore = 3
	var pairs []string
	byPlaces := func(a, b composite.Pair) int { return slices.Compare(a[:], b[:]) }
	for _, pair := range slices.SortedFunc(maps.Keys(m.overlaps), byPlaces) {
		if band, times := m.overlaps[pair].Worst(); times > farMore {
			pairs = append(pairs, fmt.Sprintf("%s and %s, by %.0f times in %v",
				m.tiles[pair[0]].label, m.tiles[pair[1]].label, times, m.bands[band]))
		}
	}
	if pairs != nil {
		notes.Warn("seams", "where they overlap, some inputs differ by far more than neighbouring pixels do, so the mosaic has seams: %s. "+
			"Take surface reflectance of one season, or put them on one radiometry with change --matched", fewOf(pairs))
	}
	return notes
}

func fewOf(items []string) string { return strings.Join(lists.Few(items, 5), "; ") }

// supply describes the mosaic to a plan. first is the cost of reading its first tile, and depth the most that reach into a window.
func (m *mosaic) supply(first fetch.Cost, depth int) *fetch.Supply {
	const mostOpenBytes = 24 * mebibyte
	m.openBytes = min(mostOpenBytes, int64(depth)*(first.Handles+tileBytes))
	pixels := int64(m.window.X * m.window.Y * len(m.bands))
	cost := first
	cost.Buffers, cost.Handles = pixels*int64(m.layerType.Size()), max(first.Handles, m.openBytes)+2*first.Block
	if m.inputs.view.Mosaic == Median {
		cost.Buffers *= int64(1 + depth)
	}
	return &fetch.Supply{Type: m.typ, Window: m.window, Cost: cost, NewSupplier: m.newCompositor}
}

// idleBytes is about what the closed inputs take.
func (m *mosaic) idleBytes() int64 {
	const inputBytes, bandBytes = 4 << 10, 1 << 10
	return int64(len(m.inputs.mosaic)) * int64(inputBytes+bandBytes*len(m.inputs.Bands))
}

// planFiles shares the files that may be open among the tiles of at most so many readers, and returns how many it allows.
func (m *mosaic) planFiles(readers int) int {
	const mostTiles = 64
	each := 1
	for _, t := range m.tiles {
		each = max(each, 2*len(t.Files())) // a direct reader opens a file once more
	}
	besides := 2*source.OtherFiles + store.Files
	tiles := (system.SpareFiles(besides+readers*mostTiles*each) - besides) / each
	readers = max(1, min(readers, tiles))
	m.openTiles = max(1, tiles/readers)
	return readers
}
