package raster

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"pcraster/internal/vfs"
	"pcraster/raster/internal/discover"
	"pcraster/raster/internal/source"
)

// BasisTag is the metadata item in which components record their rotation.
const BasisTag = "PCRASTER_BASIS"

// setOutputsAside finds what pcraster wrote among inputs that a pattern such as *.tif gave. A shell leaves no
// trace of that, but components beside all the files that they were made from show it. Other outputs do not say
// what they were made from, so they are refused if the inputs are just what a pattern would give.
func (in *Inputs) setOutputsAside(entries []discover.Entry) {
	ours := map[int]*source.Source{} // by input
	for i, b := range in.Bands {
		if s := in.origins[i].source; s != nil && s.Tags.Get(vfs.OutputTag) != "" {
			ours[b.Input] = s
		}
	}
	if len(ours) == 0 || len(entries) == 1 {
		return
	}
	var anyOther bool
	derived := map[*source.Source]bool{}
	for input := 1; input <= len(entries); input++ {
		s := ours[input]
		if s != nil && isMadeFrom(s, entries) {
			derived[s] = true
		}
		anyOther = anyOther || s == nil || s.Tags.Get(BasisTag) != ""
	}
	isPattern := anyOther && discover.LooksGlobbed(entries)
	for i := range in.Bands {
		b := &in.Bands[i]
		switch s := ours[b.Input]; {
		case s == nil || b.Holds != "":
		case derived[s] || len(derived) > 0 && isPattern && isWholeOutput(s):
			b.Extra, b.Holds = true, "pcraster's own results"
		case isPattern && isWholeOutput(s) && s.Tags.Get(BasisTag) == "":
			b.Unclear = fmt.Sprintf("pcraster wrote %s, and a pattern seems to have caught it among the inputs; "+
				"leave it out, or name the bands to use with --bands", b.Source)
		}
	}
}

// isWholeOutput tells a raster that pcraster wrote from a part of one, to which GDAL's tools copy the tag.
func isWholeOutput(s *source.Source) bool {
	return s.Tags.Get(vfs.OutputTag) == fmt.Sprintf("%dx%dx%d", s.Grid.Size.X, s.Grid.Size.Y, s.Bands)
}

// isMadeFrom reports whether the source holds components of files that are all among the entries.
func isMadeFrom(s *source.Source, entries []discover.Entry) bool {
	var basis struct {
		Bands []struct{ Source string }
	}
	if json.Unmarshal([]byte(s.Tags.Get(BasisTag)), &basis) != nil || basis.Bands == nil {
		return false
	}
	for _, b := range basis.Bands {
		isSource := func(e discover.Entry) bool {
			liesBeside := path.Dir(e.Label) == path.Dir(s.Label) && e.Base == path.Base(b.Source)
			return e.Label != s.Label && (path.Clean(e.Label) == path.Clean(b.Source) || liesBeside)
		}
		if !slices.ContainsFunc(entries, isSource) {
			return false
		}
	}
	return true
}
