package raster

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// BasisTag is the metadata item in which components record their rotation.
const BasisTag = "PCRASTER_BASIS"

// setOutputsAside finds what pcraster wrote among inputs that a pattern such as *.tif gave. A shell leaves no
// trace of that, but components beside all the files that they were made from show it. Other outputs do not say
// what they were made from, so they are refused if the inputs are just what a pattern would give.
func (in *Inputs) setOutputsAside(entries []entry) {
	ours := map[int]*source{} // by input
	for i, b := range in.Bands {
		if s := in.homes[i].source; s != nil && s.tags.Get(OutputTag) != "" {
			ours[b.Input] = s
		}
	}
	if len(ours) == 0 || len(entries) == 1 {
		return
	}
	var anyOther bool
	derived := map[*source]bool{}
	for input := 1; input <= len(entries); input++ {
		s := ours[input]
		if s != nil && s.isMadeFrom(entries) {
			derived[s] = true
		}
		anyOther = anyOther || s == nil || s.tags.Get(BasisTag) != ""
	}
	isPattern := anyOther && looksGlobbed(entries)
	for i := range in.Bands {
		b := &in.Bands[i]
		switch s := ours[b.Input]; {
		case s == nil || b.Holds != "":
		case derived[s] || len(derived) > 0 && isPattern && s.isWholeOutput():
			b.Extra, b.Holds = true, "pcraster's own results"
		case isPattern && s.isWholeOutput() && s.tags.Get(BasisTag) == "":
			b.Unclear = fmt.Sprintf("pcraster wrote %s, and a pattern seems to have caught it among the inputs; "+
				"leave it out, or name the bands to use with --bands", b.Source)
		}
	}
}

// isWholeOutput tells a raster that pcraster wrote from a part of one, to which GDAL's tools copy the tag.
func (s *source) isWholeOutput() bool {
	return s.tags.Get(OutputTag) == fmt.Sprintf("%dx%dx%d", s.grid.Size.X, s.grid.Size.Y, s.bands)
}

// isMadeFrom reports whether the source holds components of files that are all among the entries.
func (s *source) isMadeFrom(entries []entry) bool {
	var basis struct {
		Bands []struct{ Source string }
	}
	if json.Unmarshal([]byte(s.tags.Get(BasisTag)), &basis) != nil || basis.Bands == nil {
		return false
	}
	for _, b := range basis.Bands {
		isSource := func(e entry) bool {
			liesBeside := path.Dir(e.label) == path.Dir(s.label)
			return e.label != s.label && (path.Clean(e.label) == path.Clean(b.Source) || liesBeside && e.base == path.Base(b.Source))
		}
		if !slices.ContainsFunc(entries, isSource) {
			return false
		}
	}
	return true
}

// looksGlobbed reports whether the entries are, in a shell's order, all files of a folder that start and end as they do.
func looksGlobbed(entries []entry) bool {
	first := entries[0]
	prefix, suffix := first.base, first.base
	for _, e := range entries {
		if e.folder != first.folder {
			return false
		}
		for !strings.HasPrefix(e.base, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		for !strings.HasSuffix(e.base, suffix) {
			suffix = suffix[1:]
		}
	}
	if !isLocal(first.name) || !isShellSorted(entries) {
		return false
	}
	matching := slices.DeleteFunc(first.folder.list(), func(name string) bool {
		isSideFile := suffix == "" && sideFileName.MatchString(name)
		return isSideFile || strings.HasPrefix(name, ".") || !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, suffix)
	})
	return len(matching) <= len(entries)
}
