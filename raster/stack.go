package raster

import (
	"image"
	"slices"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/grid"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/pixel"
)

// NoData replaces the nodata values that inputs declare. The zero value leaves them.
type NoData struct {
	Replace bool
	Value   bands.Optional // absent to make every finite value data
}

// isNone reports whether every finite value is to be data.
func (n NoData) isNone() bool { return n.Replace && !n.Value.Set }

// Selection says what to make a stack of.
type Selection struct {
	Bands  []bands.Choice // indexes into Inputs.Bands
	NoData NoData
	// Inherited is the --nodata of a saved fit. Unless NoData replaces it, its value is invalid too.
	Inherited NoData
	// Raw keeps the inputs of a mosaic from being brought to one scale.
	Raw bool
	// Fixed keeps every band, even an empty one, as saved statistics need.
	Fixed bool
	// ForNoise says that neighbouring pixels are compared, now or in a saved fit: the default grid must repeat none.
	ForNoise bool
	// OutputBytes is the size of an output pixel, if it can exceed a Float32 for each band.
	OutputBytes int
	// EveryWindow passes sinks the windows that have no valid pixel too, for the sake of their extra planes.
	EveryWindow bool
	// Findings, if set, come from a whole scan of the same selection, and take the place of a probe.
	Findings *Findings
}

func (s Selection) outputBytes() int { return max(4*len(s.Bands), s.OutputBytes) }

// Stack is a selection of bands with the rules for their valid pixels. It keeps
// what one scan learns and decodes for the next, so scan it from one goroutine.
type Stack struct {
	inputs    *Inputs
	selection Selection
	members   members
	scenes    []scene
	masks     []*fetch.Layer // stored masks that hide a whole input
	filters   []filter       // the masks of products and of the view
	planes    []overlay
	unmixed   []*unmixed
	mosaic    *mosaic      // or nil
	covered   *fetch.Layer // 0 where the mosaic has no valid pixel
	frame     *grid.Frame
	plan      *fetch.Plan
	notes     note.List
	// seesCorners says that scans meet the corners of the whole raster. Then they judge those
	// themselves, since to read them apart would decode a PNG or a JPEG twice.
	seesCorners  bool
	corners      *grid.Frame        // whose corners those are
	zeroAtCorner []map[*member]bool // otherwise: the members that are 0 at each corner

	gaps   Gaps
	needs  Needs
	budget *division // made before the first scan
	rules  rules
	tally  *tally // of a whole scan under these rules, or nil
	fitted int64
	cover  []coverage // by window, under these rules
}

// Close frees the stack's handles, memory and scratch files.
func (s *Stack) Close() { s.plan.Close() }

// IsPrepared reports whether an engine has prepared or probed the stack.
func (s *Stack) IsPrepared() bool { return s.budget != nil }

// Grid returns the grid that the bands are brought to.
func (s *Stack) Grid() Grid { return s.frame.Grid }

// Notes returns what was decided about the inputs and the grid.
func (s *Stack) Notes() []note.Note {
	return slices.Concat(s.inputs.notes, s.notes, s.fillNotes(), s.mosaic.notes())
}

// Window returns the size of the windows of a scan. Those at the edges are smaller.
func (s *Stack) Window() image.Point { return s.plan.Window }

// Bands returns the used bands, in the order of a chunk's planes.
func (s *Stack) Bands() []bands.Band {
	return s.bandsWhere(func(_ *member, r role) bool { return r == roleData })
}

// Candidates returns the selected bands that may prove usable, whatever the pixels show.
func (s *Stack) Candidates() []bands.Band {
	return s.bandsWhere(func(m *member, _ role) bool { return m.selected && m.excluded == "" })
}

// AlphaMasks returns the bands that serve as masks.
func (s *Stack) AlphaMasks() []bands.Band {
	return s.bandsWhere(func(_ *member, r role) bool { return r == roleMask })
}

// FalseAlphas returns the bands that are tagged alpha but whose values show them to be data.
func (s *Stack) FalseAlphas() []bands.Band {
	return s.bandsWhere(func(m *member, r role) bool { return m.mayBeMask && r != roleMask })
}

func (s *Stack) bandsWhere(is func(*member, role) bool) (list []bands.Band) {
	for i, m := range s.members {
		if is(m, s.rules.roles[i]) {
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
		} else if s.mosaic != nil {
			b.Type = b.Type.Union(s.mosaic.typ)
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
	if s.members[i].isOperand {
		next.roles[i] = roleOperand
	}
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
func (s *Stack) ValidByBand() []int64 {
	return lists.Map(placesOf(s.rules.roles, roleData), func(i int) int64 { return s.tally.members[i].valid })
}
