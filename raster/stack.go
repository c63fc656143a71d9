package raster

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"sync/atomic"

	"pcraster/bands"
	"pcraster/raster/pixel"
)

// NoData replaces the nodata values that inputs declare. The zero value leaves them.
type NoData struct {
	Replace bool
	Value   bands.Optional // absent to make every finite value data
}

// Selection says what to make a stack of.
type Selection struct {
	Bands  []bands.Choice // indexes into Inputs.Bands
	NoData NoData
	// Inherited is the --nodata of a saved fit. Its value is invalid beside the declared ones, unless NoData replaces them.
	Inherited NoData
	// Fixed keeps every band, even an empty one, as saved statistics need.
	Fixed bool
	// ForNoise says that neighbouring pixels will be compared, or were in a saved fit, so that the default grid must repeat none.
	ForNoise bool
	// OutputBytes is the size of an output pixel, if it can exceed a Float32 for each band.
	OutputBytes int
	// Findings, if set, come from a whole scan of the same selection, and take the place of a probe.
	Findings *Findings
}

// Stack is a selection of bands with the rules for their valid pixels. It keeps
// what one scan learns and decodes for the next, so scan it from one goroutine.
type Stack struct {
	inputs    *Inputs
	selection Selection
	gaps      Gaps
	members   []*member
	scenes    []scene
	masks     []*layer // stored masks that hide a whole input
	filters   []filter // the masks of products and of the view
	planes    []overlay
	origins   []*origin
	// The overlays to plan.
	userMasks  []*openMask
	planeFiles []*overlayFile
	frame      *frame
	notes      notes
	reads      []*read
	// The bytes of a pixel in the flat reads, and in the others.
	flatBytes, decodedBytes int
	layout                  layout

	// zeroAtCorner has the members that are 0 at each corner of the whole raster, where scans do not see those.
	zeroAtCorner []map[*member]bool

	rules   rules
	tally   *tally // of a whole scan under these rules, or nil
	fitted  int64
	cover   []coverage  // by window, under these rules
	probed  []int       // the windows that the probe reads
	store   *store      // decoded windows
	readers []*reader   // kept from scan to scan with their handles and buffers
	budget  *budgetPlan // made at the first scan

	stopWarps *atomic.Int32 // apart, because C reads it
}

// member is a band that is read: one that was selected, or an alpha band that may be a mask.
type member struct {
	band        bands.Band
	values      *layer
	ownMask     *layer // nil for most formats
	footprint   *layer // of a warped band: 0 where it has no value
	selected    bool
	alsoInvalid []bands.Optional // besides its nodata value
	tagged      declaration
	hasMask     bool // its file stores one for it
	nearNoData  bool // see storedBand
	// mayBeMask is true for a band tagged alpha that was not asked for by name.
	mayBeMask bool
	// excluded is why the band is out whatever its pixels are.
	excluded bands.Reason
	value    bands.Optional // of a constant band
}

// Select makes a stack. Close it before the inputs.
func (in *Inputs) Select(selection Selection) (*Stack, error) {
	s := &Stack{inputs: in, selection: selection, userMasks: in.masks, planeFiles: in.planes, stopWarps: new(atomic.Int32)}
	chosen, inUse := make([]bool, len(in.Bands)), map[*source]bool{}
	for _, choice := range selection.Bands {
		m := &member{band: in.Bands[choice.Index], selected: true, alsoInvalid: in.homes[choice.Index].alsoInvalid}
		if err := in.homes[choice.Index].err; err != nil {
			return nil, err
		}
		m.tagged = in.homes[choice.Index].tagged
		m.mayBeMask = m.band.Colour == "alpha" && !choice.Named
		if m.band.Bad && !choice.Named {
			m.excluded = bands.Flagged
		}
		if selection.NoData.Replace {
			m.band.NoData, m.alsoInvalid = selection.NoData.Value, nil
			m.tagged = declaration{halves: m.tagged.halves}
		} else if selection.Inherited.Value.Set {
			m.alsoInvalid = append(slices.Clip(m.alsoInvalid), selection.Inherited.Value)
		}
		s.members, chosen[choice.Index], inUse[s.sourceOf(m)] = append(s.members, m), true, true
	}
	for i, b := range in.Bands {
		if b.Colour == "alpha" && !chosen[i] && inUse[in.homes[i].source] {
			s.members = append(s.members, &member{band: b, mayBeMask: true})
		}
	}
	if len(selection.Bands) > MaxBands {
		return nil, fmt.Errorf("%d bands are more than the limit of %d; choose some with --bands", len(selection.Bands), MaxBands)
	}
	var sources []*source
	for _, m := range s.membersRead() {
		sources = append(sources, s.sourceOf(m))
	}
	if sources == nil {
		return nil, errors.New("the file flags all of these bands as bad; name the ones to use with --bands")
	}
	var err error
	if s.frame, err = newFrame(slices.Compact(sources), s.view(), &s.notes); err != nil {
		return nil, err
	}
	if err = s.plan(); err != nil {
		return nil, err
	}
	s.noteValidRanges()
	s.noteResampling()
	s.noteNoiseGrid()
	return s, nil
}

// plan makes a stack that has its members and its frame ready to be prepared.
func (s *Stack) plan() error {
	if err := s.planReads(); err != nil {
		return err
	}
	if err := s.checkLimits(); err != nil {
		return err
	}
	s.layout = s.planLayout()
	s.store = newStore(s.layout.count(), bufferBytes(s.decodedBytes, s.layout.window))
	s.scenes = s.findScenes()
	s.setRules(s.presumedRules())
	return nil
}

// Close frees the stack's handles, memory and scratch file.
func (s *Stack) Close() {
	for _, r := range s.readers {
		r.closeDatasets()
	}
	s.readers = nil
	s.store.close()
}

// IsPrepared reports whether an engine has prepared or probed the stack.
func (s *Stack) IsPrepared() bool { return s.budget != nil }

// Grid returns the grid that the bands are brought to.
func (s *Stack) Grid() Grid { return s.frame.grid }

// Notes returns what was decided about the inputs and the grid.
func (s *Stack) Notes() []Note { return slices.Concat(s.inputs.notes, s.notes, s.fillNotes()) }

// Window returns the size of the windows of a scan. Those at the edges are smaller.
func (s *Stack) Window() image.Point { return s.layout.window }

// Bands returns the used bands, in the order of a chunk's planes.
func (s *Stack) Bands() []bands.Band { return s.withRole(roleData) }

// Candidates returns the selected bands that may prove usable, whatever the pixels show.
func (s *Stack) Candidates() (list []bands.Band) {
	for _, m := range s.members {
		if m.selected && m.excluded == "" {
			list = append(list, m.band)
		}
	}
	return list
}

// AlphaMasks returns the bands that serve as masks.
func (s *Stack) AlphaMasks() []bands.Band { return s.withRole(roleMask) }

// FalseAlphas returns the bands that are tagged alpha but whose values show them to be data.
func (s *Stack) FalseAlphas() (list []bands.Band) {
	for i, m := range s.members {
		if m.mayBeMask && s.rules.roles[i] != roleMask {
			list = append(list, m.band)
		}
	}
	return list
}

func (s *Stack) withRole(want role) (list []bands.Band) {
	for i, m := range s.members {
		if s.rules.roles[i] == want {
			list = append(list, m.band)
		}
	}
	return list
}

// Types returns the types that hold the used bands' values: the stored ones, unless gaps are filled.
func (s *Stack) Types() (types []pixel.Type) {
	for _, b := range s.Bands() {
		if s.allowsGaps() {
			b.Type = pixel.Float64
		}
		types = append(types, b.Type)
	}
	return types
}

// Dropped returns the selected bands that the rules leave out, masks aside.
func (s *Stack) Dropped() (dropped []bands.Dropped) {
	position := 0
	for i, m := range s.members {
		role := s.rules.roles[i]
		if !m.selected || role == roleMask {
			continue
		}
		position++
		if role == roleEmpty {
			dropped = append(dropped, bands.Dropped{Band: m.band, Reason: bands.Empty, Position: position})
		} else if role != roleData {
			dropped = append(dropped, bands.Dropped{Band: m.band, Reason: m.excluded, Position: position, Value: m.value})
		}
	}
	return dropped
}

// DropConstant leaves out the used band of that number, whose one value is given.
func (s *Stack) DropConstant(number int, value float64) {
	i := slices.IndexFunc(s.members, func(m *member) bool { return m.band.Number == number })
	s.members[i].excluded, s.members[i].value = bands.Constant, bands.Some(value)
	next := rules{roles: slices.Clone(s.rules.roles), fill: s.rules.fill}
	next.roles[i] = roleUnused
	s.setRules(next)
}

// HasMask reports whether an input has a stored mask.
func (s *Stack) HasMask() bool {
	return slices.ContainsFunc(s.members, func(m *member) bool { return m.hasMask })
}

// Census returns the pixel counts of the last whole scan.
func (s *Stack) Census() pixel.Census { return s.tally.Census }

// Fitted returns how many pixels were valid to the sinks of the last [Engine.ScanToFit].
func (s *Stack) Fitted() int64 { return s.fitted }

// ValidByBand returns, for each used band, how many pixels of the last whole scan are valid in it.
func (s *Stack) ValidByBand() (counts []int64) {
	for i := range s.members {
		if s.rules.roles[i] == roleData {
			counts = append(counts, s.tally.members[i].valid)
		}
	}
	return counts
}

func (s *Stack) sourceOf(m *member) *source { return s.inputs.homes[m.band.Number-1].source }
