// Package discover turns the names that a user gave into rasters and products. It opens folders and
// archives, and undoes what a shell did with a pattern.
package discover

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"pcraster/bands/product"
	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/internal/vfs"
	"pcraster/note"
	"pcraster/raster/internal/cube"
)

// Entry is one input, once folders are expanded: a raster, or the file that marks a product.
type Entry struct {
	Name, Label string // for GDAL, and for people
	Folder      vfs.Folder
	Base        string
	IsProduct   bool
	Argument    int // the place, from 0, of the name that stands for it
	// ByName is what the file's name says of it, if a sensor names its files so.
	ByName product.File
}

// Result is what names stand for.
type Result struct {
	Entries    []Entry
	OtherFiles []string // that were read or named, and are no entries
	Notes      note.List

	// isMosaic says that a folder holds scenes, which may differ in size, and not the bands of one.
	isMosaic bool
	// onlyResults says that the last folder's rasters are all pcraster's, or pictures beside such.
	onlyResults bool
}

func newEntry(f vfs.Folder, base string) Entry {
	e := Entry{Name: f.File(base), Label: f.Label + base, Folder: f, Base: base, IsProduct: product.IsManifest(base)}
	e.ByName, _ = product.Identify(base)
	return e
}

// Expand finds what names stand for.
func Expand(names []string) (*Result, error) {
	r := &Result{}
	return r, r.addAll(names)
}

func (r *Result) addAll(names []string) error {
	redact.Remember(names...)
	for argument, name := range names {
		before := *r
		err := vfs.Retry(vfs.Path(name), func(bool) error {
			*r = before // without what an earlier try added
			return r.add(name)
		})
		if err != nil {
			return fmt.Errorf("cannot open %s: %w", redact.Name(name), err)
		}
		for i := len(before.Entries); i < len(r.Entries); i++ {
			r.Entries[i].Argument = argument
		}
	}
	r.dropAncillary()
	r.orderGlobbed()
	return nil
}

var rasterName = regexp.MustCompile(`(?i)\.(tiff?|jp2|vrt|img|bil|bsq|bip|zarr)$`)

func (r *Result) add(name string) error {
	parent, base := vfs.FolderOf(cmp.Or(strings.TrimRight(name, "/"), name))
	isURL := vfs.Path(name) != name || strings.HasPrefix(name, "/vsicurl/")
	isOpened := strings.HasPrefix(name, "/vsizip") || strings.HasPrefix(name, "/vsitar")
	switch marker := findProduct(parent, base); {
	case marker != "":
		r.addProduct(parent, marker)
		return nil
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
		f := parent.Sub(base)
		names := f.List()
		if product.Find(names) != nil || cube.IsZarr(names) || !vfs.Config().IsRaster(parent.File(base)) {
			return r.addFolder(f)
		}
	}
	e := newEntry(parent, base)
	e.Name, e.Label = name, redact.Name(name)
	r.Entries = append(r.Entries, e)
	return nil
}

func basesOf(entries []Entry) string {
	names := lists.Map(entries, func(e Entry) string { return path.Base(e.Label) })
	return strings.Join(lists.Few(names, 24), ", ")
}
