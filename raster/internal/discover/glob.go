package discover

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/vfs"
)

// dropAncillary leaves out what a glob took in besides bands.
func (r *Result) dropAncillary() {
	scenes, anyBand := map[string]bool{}, false
	for _, e := range r.Entries {
		if !e.ByName.Ancillary {
			scenes[e.ByName.Scene], anyBand = true, true
		}
	}
	var kept, dropped []Entry
	for _, e := range r.Entries {
		if e.ByName.Ancillary && anyBand && (!e.IsProduct || scenes[e.ByName.Scene]) {
			dropped, r.OtherFiles = append(dropped, e), append(r.OtherFiles, e.Name)
		} else {
			kept = append(kept, e)
		}
	}
	if dropped != nil {
		r.Notes.Add("left-out", "left out, as quality, angle, thumbnail or metadata files: %s; "+
			"to mask clouds, give a product's whole folder, or see --mask", basesOf(dropped))
	}
	r.Entries = kept
}

// orderGlobbed undoes a shell's sorting of a scene's bands, which puts B10 before B2, and warns of it in other files.
func (r *Result) orderGlobbed() {
	natural := func(a, b Entry) int {
		if a.ByName.Name != "" && b.ByName.Name != "" { // ASTER's files put the telescope first
			return naturalOrder(a.ByName.Name, b.ByName.Name)
		}
		return naturalOrder(a.Base, b.Base)
	}
	for entries := r.Entries; len(entries) > 0; {
		first := entries[0]
		n := slices.IndexFunc(entries, func(e Entry) bool {
			return e.IsProduct || e.ByName.Scene != first.ByName.Scene || e.Folder != first.Folder
		})
		if n < 0 {
			n = len(entries)
		}
		group := entries[:max(1, n)]
		entries = entries[len(group):]
		switch {
		case slices.IsSortedFunc(group, natural) || !isShellSorted(group):
		case first.ByName.Scene != "" && len(group) > 2:
			slices.SortFunc(group, natural)
			r.Notes.Add("order", "the files are put in the order of their band numbers: %s", basesOf(group))
		default:
			r.Notes.Warn("order", "the files are in alphabetical order, not that of their numbers, and are used so: %s; "+
				"their folder would give the latter", basesOf(group))
		}
	}
}

// isShellSorted reports whether names ascend by their bytes or, as in most locales, without case and punctuation.
func isShellSorted(group []Entry) bool {
	folded := func(e Entry) string {
		return strings.NewReplacer(".", "", "_", "", "-", "").Replace(strings.ToLower(e.Base))
	}
	return slices.IsSortedFunc(group, func(a, b Entry) int { return strings.Compare(a.Base, b.Base) }) ||
		slices.IsSortedFunc(group, func(a, b Entry) int { return strings.Compare(folded(a), folded(b)) })
}

// LooksGlobbed reports whether the entries are, in a shell's order, all files of a folder that start and end as they do.
func LooksGlobbed(entries []Entry) bool {
	first := entries[0]
	prefix, suffix := first.Base, first.Base
	for _, e := range entries {
		if e.Folder != first.Folder {
			return false
		}
		for !strings.HasPrefix(e.Base, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		for !strings.HasSuffix(e.Base, suffix) {
			suffix = suffix[1:]
		}
	}
	if !vfs.IsLocal(first.Name) || !isShellSorted(entries) {
		return false
	}
	matching := slices.DeleteFunc(first.Folder.List(), func(name string) bool {
		isAside := suffix == "" && vfs.IsSideFile(name) || strings.HasPrefix(name, ".")
		return isAside || !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, suffix)
	})
	return len(matching) <= len(entries)
}

var digits = regexp.MustCompile(`\d+`)

// naturalOrder compares runs of digits as numbers: B2, B08, B8A, B10.
func naturalOrder(a, b string) int {
	key := func(name string) string {
		stem := strings.ReplaceAll(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))), "_", " ")
		return digits.ReplaceAllStringFunc(stem, func(n string) string { return fmt.Sprintf("%020s", n) })
	}
	return cmp.Or(strings.Compare(key(a), key(b)), strings.Compare(a, b))
}
