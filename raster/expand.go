package raster

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands/product"
	"pcraster/internal/gdal"
	"pcraster/internal/redact"
)

// OutputTag is the metadata item that marks the rasters which pcraster wrote.
const OutputTag = "PCRASTER_OUTPUT"

// entry is one input, once folders are expanded: a raster, or what marks a product.
type entry struct {
	name, label string
	folder      folder
	base        string
	isProduct   bool
	// loose is what the name says, if known.
	loose product.File
	known bool
}

func newEntry(f folder, base string) entry {
	e := entry{name: f.file(base), label: f.label + base, folder: f, base: base, isProduct: product.IsManifest(base)}
	e.loose, e.known = product.Identify(base)
	return e
}

// StandsForScene reports whether a name is that of an archive or of a product's manifest.
func StandsForScene(name string) bool {
	_, base := folderOf(name)
	return archiveName.MatchString(base) || product.IsManifest(base)
}

// expand turns the names that a user gave into rasters and products.
func (in *Inputs) expand(names []string) (entries []entry, err error) {
	redact.Remember(names...)
	for _, name := range names {
		var found []entry
		notes := in.notes
		err := persist(virtualName(name), func(bool) (err error) {
			in.notes = notes // without those of an earlier try
			found, err = in.expandOne(name)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("cannot open %s: %w", redact.Name(name), err)
		}
		entries = append(entries, found...)
	}
	entries = in.dropAncillary(entries)
	in.orderGlobbed(entries)
	return entries, nil
}

var rasterName = regexp.MustCompile(`(?i)\.(tiff?|jp2|vrt|img|bil|bsq|bip)$`)

func (in *Inputs) expandOne(name string) ([]entry, error) {
	parent, base := folderOf(cmp.Or(strings.TrimRight(name, "/"), name))
	isPath := !strings.Contains(name, ":") || isLocal(name) || virtualName(name) != name || strings.HasPrefix(name, "/vsicurl/")
	switch {
	case !isPath: // a driver's own syntax
	case archiveName.MatchString(base) && !strings.HasPrefix(name, "/vsizip") && !strings.HasPrefix(name, "/vsitar") && !parent.isFolder(base):
		top, err := openArchive(parent, base)
		if err != nil {
			return nil, err
		}
		in.otherFiles = append(in.otherFiles, parent.file(base))
		return in.expandFolder(top)
	case rasterName.MatchString(base) && !isLocal(name): // spares a server the question
	case parent.isFolder(base):
		// Some formats are folders.
		if f := parent.sub(base); product.Find(f.list()) != nil || !readConfig().IsRaster(parent.file(base)) {
			return in.expandFolder(f)
		}
	}
	e := newEntry(parent, base)
	e.name, e.label = name, redact.Name(name)
	return []entry{e}, nil
}

var sideFileName = regexp.MustCompile(`(?i)\.(ovr|msk|aux|rrd|sta|hdr|xml|json|geojson|txt|csv|md|html|pdf|svg|prj|qml|tfw|wld|rpb|shp|shx|dbf|gpkg|kml|kmz|zip|tar|gz)$`)

// expandFolder returns a folder's product, or else its rasters in natural order.
func (in *Inputs) expandFolder(f folder) (entries []entry, err error) {
	names := slices.DeleteFunc(f.list(), func(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" })
	switch found := product.Find(names); {
	case len(found) == 1:
		e := newEntry(f, found[0])
		e.isProduct, e.known = true, false
		return []entry{e}, nil
	case len(found) > 1:
		return nil, fmt.Errorf("it holds %d products (%s); name one, or give each a folder", len(found), strings.Join(found, ", "))
	case len(names) == 1 && f.isFolder(names[0]): // as an archive wraps its product
		return in.expandFolder(f.sub(strings.TrimSuffix(names[0], "/")))
	}
	slices.SortFunc(names, naturalOrder)
	var ours []entry
	for _, name := range names {
		switch e := newEntry(f, name); {
		case sideFileName.MatchString(name) || f.isFolder(name) || !rasterName.MatchString(name) && !readConfig().IsRaster(e.name):
		case isOutput(e.name):
			ours = append(ours, e)
		default:
			entries = append(entries, e)
		}
	}
	if entries == nil {
		entries, ours = ours, nil
	}
	if entries == nil {
		return nil, errors.New("it holds no raster and no known product")
	}
	if in.notes.Add("folder", "%s stands for its rasters: %s", f.label, basesOf(entries)); ours != nil {
		in.notes.Add("left-out", "left out what pcraster wrote: %s", basesOf(ours))
	}
	return entries, nil
}

func isOutput(name string) bool {
	dataset, err := gdal.Open(name, readConfig())
	if err != nil {
		return false // opening it as an input will say why
	}
	defer func() { _ = dataset.Close() }()
	return dataset.Metadata("").Get(OutputTag) != ""
}

func basesOf(entries []entry) string {
	const most = 24
	var names []string
	for _, e := range entries[:min(most, len(entries))] {
		names = append(names, path.Base(e.label))
	}
	if len(entries) > most {
		names = append(names, fmt.Sprintf("and %d more", len(entries)-most))
	}
	return strings.Join(names, ", ")
}

// dropAncillary leaves out what a glob took in besides bands.
func (in *Inputs) dropAncillary(entries []entry) []entry {
	scenes, anyBand := map[string]bool{}, false
	for _, e := range entries {
		if !e.isProduct && !e.loose.Ancillary {
			scenes[e.loose.Scene], anyBand = true, true
		}
	}
	var kept, dropped []entry
	for _, e := range entries {
		if e.known && e.loose.Ancillary && anyBand && (!e.isProduct || scenes[e.loose.Scene]) {
			dropped, in.otherFiles = append(dropped, e), append(in.otherFiles, e.name)
		} else {
			kept = append(kept, e)
		}
	}
	if dropped != nil {
		in.notes.Add("left-out", "left out, as quality, angle, thumbnail or metadata files: %s; a product given whole has its clouds masked", basesOf(dropped))
	}
	return kept
}

// orderGlobbed undoes a shell's sorting of a scene's bands, which puts B10 before B2, and warns of it in other files.
func (in *Inputs) orderGlobbed(entries []entry) {
	natural := func(a, b entry) int { return naturalOrder(a.base, b.base) }
	for len(entries) > 0 {
		first := entries[0]
		n := slices.IndexFunc(entries, func(e entry) bool {
			return e.isProduct || e.loose.Scene != first.loose.Scene || e.folder != first.folder
		})
		if n < 0 {
			n = len(entries)
		}
		run := entries[:max(1, n)]
		switch entries = entries[len(run):]; {
		case slices.IsSortedFunc(run, natural) || !isShellSorted(run):
		case first.loose.Scene != "" && len(run) > 2:
			slices.SortFunc(run, natural)
			in.notes.Add("order", "the files are put in the order of their band numbers: %s", basesOf(run))
		default:
			in.notes.Warn("order", "the files are in alphabetical order, not that of their numbers, and are used so: %s; their folder would give the latter", basesOf(run))
		}
	}
}

// isShellSorted reports whether names ascend by their bytes or, as in most locales, without case and punctuation.
func isShellSorted(run []entry) bool {
	folded := func(e entry) string {
		return strings.NewReplacer(".", "", "_", "", "-", "").Replace(strings.ToLower(e.base))
	}
	return slices.IsSortedFunc(run, func(a, b entry) int { return strings.Compare(a.base, b.base) }) ||
		slices.IsSortedFunc(run, func(a, b entry) int { return strings.Compare(folded(a), folded(b)) })
}

var digits = regexp.MustCompile(`\d+`)

// naturalOrder compares runs of digits as numbers: B2, B08, B8A, B10.
func naturalOrder(a, b string) int {
	key := func(name string) string {
		stem := strings.ReplaceAll(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))), "_", " ")
		return digits.ReplaceAllStringFunc(stem, func(n string) string { return strings.Repeat("0", max(0, 20-len(n))) + n })
	}
	return cmp.Or(strings.Compare(key(a), key(b)), strings.Compare(a, b))
}
