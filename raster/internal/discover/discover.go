// Package discover turns the names that a user gave into rasters and products. It opens folders and
// archives, and undoes what a shell did with a pattern.
package discover

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands/product"
	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/internal/vfs"
	"pcraster/note"
)

// Entry is one input, once folders are expanded: a raster, or the file that marks a product.
type Entry struct {
	Name, Label string // for GDAL, and for people
	Folder      vfs.Folder
	Base        string
	IsProduct   bool
	// ByName is what the file's name says of it, if a sensor names its files so.
	ByName product.File
}

// Result is what names stand for.
type Result struct {
	Entries    []Entry
	OtherFiles []string // that were read or named, and are no entries
	Notes      note.List
}

func newEntry(f vfs.Folder, base string) Entry {
	e := Entry{Name: f.File(base), Label: f.Label + base, Folder: f, Base: base, IsProduct: product.IsManifest(base)}
	e.ByName, _ = product.Identify(base)
	return e
}

// Expand finds what names stand for.
func Expand(names []string) (*Result, error) {
	redact.Remember(names...)
	r := &Result{}
	for _, name := range names {
		before := *r
		err := vfs.Retry(vfs.Path(name), func(bool) error {
			*r = before // without what an earlier try added
			return r.add(name)
		})
		if err != nil {
			return nil, fmt.Errorf("cannot open %s: %w", redact.Name(name), err)
		}
	}
	r.dropAncillary()
	r.orderGlobbed()
	return r, nil
}

var rasterName = regexp.MustCompile(`(?i)\.(tiff?|jp2|vrt|img|bil|bsq|bip)$`)

func (r *Result) add(name string) error {
	parent, base := vfs.FolderOf(cmp.Or(strings.TrimRight(name, "/"), name))
	isURL := vfs.Path(name) != name || strings.HasPrefix(name, "/vsicurl/")
	isOpened := strings.HasPrefix(name, "/vsizip") || strings.HasPrefix(name, "/vsitar")
	switch {
	case strings.Contains(name, ":") && !isURL && !vfs.IsLocal(name): // a driver's own syntax
	case vfs.IsArchive(base) && !isOpened && !parent.IsFolder(base):
		top, err := vfs.OpenArchive(parent, base)
		if err != nil {
			return err
		}
		r.OtherFiles = append(r.OtherFiles, parent.File(base))
		return r.addFolder(top)
	case rasterName.MatchString(base) && !vfs.IsLocal(name): // no need to ask a server whether it is a folder
	case parent.IsFolder(base):
		// Some formats are folders.
		if f := parent.Sub(base); product.Find(f.List()) != nil || !vfs.Config().IsRaster(parent.File(base)) {
			return r.addFolder(f)
		}
	}
	e := newEntry(parent, base)
	e.Name, e.Label = name, redact.Name(name)
	r.Entries = append(r.Entries, e)
	return nil
}

// addFolder adds a folder's product, or else its rasters in natural order.
func (r *Result) addFolder(f vfs.Folder) error {
	isHidden := func(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }
	names := slices.DeleteFunc(f.List(), isHidden)
	switch found := product.Find(names); {
	case len(found) == 1:
		e := newEntry(f, found[0])
		e.IsProduct, e.ByName.Ancillary = true, false // never to be left out
		r.Entries = append(r.Entries, e)
		return nil
	case len(found) > 1:
		return fmt.Errorf("it holds %d products (%s); name one, or give each a folder", len(found), strings.Join(found, ", "))
	case len(names) == 1 && f.IsFolder(names[0]): // as an archive wraps its product
		return r.addFolder(f.Sub(strings.TrimSuffix(names[0], "/")))
	}
	slices.SortFunc(names, naturalOrder)
	var entries, ours []Entry
	for _, name := range names {
		switch e := newEntry(f, name); {
		case vfs.IsSideFile(name) || f.IsFolder(name) || !rasterName.MatchString(name) && !vfs.Config().IsRaster(e.Name):
		case isOutput(e.Name):
			ours = append(ours, e)
		default:
			entries = append(entries, e)
		}
	}
	if entries == nil {
		entries, ours = ours, nil
	}
	if entries == nil {
		return errors.New("it holds no raster and no known product")
	}
	r.Entries = append(r.Entries, entries...)
	r.Notes.Add("folder", "%s stands for its rasters: %s", f.Label, basesOf(entries))
	if ours != nil {
		r.Notes.Add("left-out", "left out what pcraster wrote: %s", basesOf(ours))
	}
	return nil
}

func isOutput(name string) bool {
	dataset, err := vfs.Open(name)
	if err != nil {
		return false // opening it as an input will say why
	}
	defer func() { _ = dataset.Close() }()
	return dataset.Metadata("").Get(vfs.OutputTag) != ""
}

func basesOf(entries []Entry) string {
	const most = 24
	names := lists.Map(entries[:min(most, len(entries))], func(e Entry) string { return path.Base(e.Label) })
	if len(entries) > most {
		names = append(names, fmt.Sprintf("and %d more", len(entries)-most))
	}
	return strings.Join(names, ", ")
}
