package discover

import (
	"errors"
	"fmt"
	"image"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands/product"
	"pcraster/internal/lists"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/cube"
)

// MaxInputs is the most rasters and products in one scene. docs/limits.md states it.
const MaxInputs = 1 << 14

// addFolder adds a folder's Zarr store or its product, or else its rasters in natural order.
func (r *Result) addFolder(f vfs.Folder) error {
	names := f.List()
	if cube.IsZarr(names) {
		r.Entries = append(r.Entries, zarrEntry(f, names))
		return nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" })
	switch found := product.Find(names); {
	case len(found) == 1:
		r.addProduct(f, found[0])
		return nil
	case len(found) > 1:
		return r.addScenes(f, lists.Map(found, product.Handle))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return vfs.IsSideFile(name) && !vfs.IsArchive(name) && !isOnlyGzipped(f, name)
	})
	// This comes before any is opened: GDAL searches an archive's whole list for each member.
	if len(names) > MaxInputs {
		return fmt.Errorf("it holds %d files, more than the limit of %d inputs; name those to use", len(names), MaxInputs)
	}
	slices.SortFunc(names, naturalOrder)
	var rasters, folders, archives []string
	for _, name := range names {
		switch {
		case vfs.IsArchive(name):
			archives = append(archives, name)
		case f.IsFolder(name):
			folders = append(folders, strings.TrimSuffix(name, "/"))
		case rasterName.MatchString(name) || vfs.Config().IsRaster(f.File(name)) || vfs.IsGzippedRaster(f.File(name)):
			rasters = append(rasters, name)
		}
	}
	switch scenes := append(folders, archives...); {
	case rasters != nil:
		if err := r.addRasters(f, rasters); err != nil {
			return err
		}
		r.addBesideRasters(f, scenes)
		return nil
	case len(scenes) == 1 && folders != nil: // as archives and orders wrap their product
		return r.addFolder(f.Sub(folders[0]))
	case scenes != nil:
		return r.addScenes(f, scenes)
	}
	return errNoRaster
}

var errNoRaster = errors.New("it holds no raster and no known product")

// isOnlyGzipped reports whether a file is a gzipped raster that does not also lie there unpacked.
func isOnlyGzipped(f vfs.Folder, name string) bool {
	plain := strings.TrimSuffix(name, path.Ext(name))
	if vfs.IsSideFile(plain) || !vfs.IsGzippedRaster(f.File(name)) {
		return false
	}
	_, err := f.Stat(plain)
	return err != nil
}

// addBesideRasters takes the folders and archives among a mosaic's rasters. They are not bands of one scene.
func (r *Result) addBesideRasters(f vfs.Folder, names []string) {
	if len(names) == 0 {
		return
	}
	if !r.isMosaic {
		r.Notes.Add("left-out", "left out the folders and archives in %s: %s", f.Label, strings.Join(lists.Few(names, 24), ", "))
		return
	}
	var scenes []Entry
	for _, name := range names {
		inner, err := Expand([]string{f.File(name)})
		if !errors.Is(err, errNoRaster) && !inner.onlyResults {
			scenes = append(scenes, sceneEntry(f, name))
		}
	}
	if r.onlyResults && scenes != nil {
		r.Entries = nil
	}
	r.Entries = append(r.Entries, scenes...)
	slices.SortStableFunc(r.Entries, func(a, b Entry) int { return naturalOrder(a.Base, b.Base) })
}

func sceneEntry(f vfs.Folder, name string) Entry {
	return Entry{Name: f.File(name), Label: f.Label + name, Folder: f, Base: name}
}

func (r *Result) addProduct(f vfs.Folder, name string) {
	e := newEntry(f, name)
	e.IsProduct, e.ByName.Ancillary = true, false // never to be left out
	r.Entries = append(r.Entries, e)
}

// findProduct returns the file that marks the product which a name stands for although it is no manifest, or "".
// That is a handle from [severalScenes], or the folder that has the bands of a BEAM-DIMAP file.
func findProduct(parent vfs.Folder, base string) string {
	stem, isData := strings.CutSuffix(base, ".data")
	if !isData && (vfs.IsLocal(parent.File(base)) || !product.MayBeHandle(base)) {
		return ""
	}
	for _, name := range product.Find(parent.List()) {
		if product.Handle(name) == base || isData && name == stem+".dim" {
			return name
		}
	}
	return ""
}

// addScenes adds the products, folders or archives in a folder. Only a mosaic can take several.
func (r *Result) addScenes(f vfs.Folder, names []string) error {
	if !r.isMosaic || len(names) == 1 {
		return severalScenes(f, names)
	}
	for _, name := range names {
		r.Entries = append(r.Entries, sceneEntry(f, name))
	}
	return nil
}

// severalScenes lists what a folder holds, by names that open.
func severalScenes(f vfs.Folder, names []string) error {
	lines := lists.Few(lists.Map(names, func(name string) string { return vfs.ShellQuoted(f.AsGiven(name)) }), 40)
	return fmt.Errorf("it holds no scene of its own, or several; "+
		"name one of these, join them with --mosaic, or give them to batch:\n  %s", strings.Join(lines, "\n  "))
}

// zarrEntry names a store. The folder of one array needs the group above it for its coordinates.
func zarrEntry(f vfs.Folder, names []string) Entry {
	name := cube.Name{Driver: cube.Zarr, File: strings.TrimSuffix(f.File(""), "/"), Array: "/"}
	parent, base := vfs.FolderOf(name.File)
	if !slices.Contains(names, ".zgroup") && base != "" && cube.IsZarr(parent.List()) {
		name.File, name.Array = path.Clean(parent.File("")), base
	}
	return Entry{Name: name.Prefixed(), Label: strings.TrimSuffix(f.Label, "/"), Folder: parent, Base: base}
}

// addRasters adds files of a folder, if those that may be bands are alike.
func (r *Result) addRasters(f vfs.Folder, names []string) error {
	var entries, ours, judged []Entry
	kinds := map[string]kind{} // by file name
	for _, name := range names {
		e := newEntry(f, name)
		k, isOutput := inspect(e)
		if isOutput {
			ours = append(ours, e)
			continue
		}
		if r.isMosaic {
			k.size = image.Point{}
		}
		entries, kinds[name] = append(entries, e), k
		if k != (kind{}) && !e.ByName.Ancillary {
			judged = append(judged, e)
		}
	}
	r.onlyResults = ours != nil && !slices.ContainsFunc(entries, func(e Entry) bool { return !kinds[e.Base].isPicture })
	if groups := lists.Group(judged, func(e Entry) kind { return kinds[e.Base] }); len(groups) > 1 {
		lines := lists.Map(groups, func(alike []Entry) string { return kinds[alike[0].Base].String() + ": " + basesOf(alike) })
		return fmt.Errorf("it is no known product, and its rasters are not alike, so some may be masks or previews; "+
			"name the files that are bands, and give a mask to --mask:\n  %s", strings.Join(lines, "\n  "))
	}
	if entries == nil {
		entries, ours = ours, nil
	}
	r.Entries = append(r.Entries, entries...)
	r.Notes.Add("folder", "%s stands for its rasters: %s", f.Label, basesOf(entries))
	if ours != nil {
		r.Notes.Add("left-out", "left out what pcraster wrote: %s", basesOf(ours))
	}
	return nil
}

// kind is what the files of one scene's bands have in common. The zero value is for a file that is not judged.
type kind struct {
	bands int
	// size counts only for several bands: single ones come at several resolutions.
	size             image.Point
	isBytes, isMask  bool
	isPicture, cubes bool
}

func (k kind) String() string {
	var text string
	switch {
	case k.cubes:
		return "cubes"
	case k.bands == 1:
		text = "one band"
	case k.size == image.Point{}:
		text = fmt.Sprintf("%d bands", k.bands)
	default:
		text = fmt.Sprintf("%d bands of %d x %d", k.bands, k.size.X, k.size.Y)
	}
	for _, trait := range []struct {
		has  bool
		text string
	}{{k.isBytes, ", in bytes"}, {k.isPicture, ", as a picture"}, {k.isMask, ", named like a mask or preview"}} {
		if trait.has {
			text += trait.text
		}
	}
	return text
}

var maskName = regexp.MustCompile(`(?i)(^|[^a-z])(\w?mask|cloud_?mask|qa|qc|quality|udm2?|flags?|` +
	`preview|quicklook|browse|thumb(nail)?)([^a-z]|$)`)

// inspect opens a file to find its kind, and whether pcraster wrote it.
func inspect(e Entry) (k kind, isOutput bool) {
	if name, isCube := cube.Recognise(e.Name, vfs.Config()); isCube {
		return kind{cubes: true}, cube.FileTag(name, vfs.OutputTag, vfs.Config()) != ""
	}
	dataset, err := vfs.Open(e.Name)
	if err != nil {
		return k, false // opening it as an input will say why
	}
	defer func() { _ = dataset.Close() }() // nothing was written
	isOutput = dataset.Metadata("").Get(vfs.OutputTag) != ""
	if dataset.BandCount() == 0 || dataset.Band(1).HasColourPalette() || dataset.Band(1).NamesItsValues() {
		return k, isOutput // labels will be left out with a note
	}
	t, _ := dataset.Band(1).Type()
	driver := dataset.Driver().Description()
	k = kind{bands: dataset.BandCount(), isBytes: t.Size() == 1, isMask: maskName.MatchString(e.Base)}
	k.isPicture = driver == "JPEG" || driver == "PNG"
	if k.bands > 1 {
		k.size = dataset.Size()
	}
	return k, isOutput
}

// CloudAdvice tells the user of loose band files about the quality layer that lies beside them, or returns "".
func (r *Result) CloudAdvice() string {
	for _, e := range r.Entries {
		if e.IsProduct || vfs.IsVirtual(e.Name) {
			continue
		}
		i := slices.IndexFunc(e.ByName.Quality, func(name string) bool { return vfs.IsLocal(e.Folder.File(name)) })
		if i < 0 {
			continue
		}
		fact := "clouds are not masked, although " + path.Clean(e.Folder.Label+e.ByName.Quality[i]) + " is there"
		// The bands of a SAFE lie three or four folders down.
		for _, up := range []string{"", "../../../", "../../../../"} {
			if root := path.Clean(e.Folder.File(up)); product.Find(vfs.Config().List(root)) != nil {
				return fact + "; giving the folder " + vfs.ShellQuoted(root) + " in place of its files masks them"
			}
		}
		return fact + "; give it to --mask, or fetch the product's metadata and give the folder"
	}
	return ""
}
