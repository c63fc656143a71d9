package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/lists"
	"pcraster/internal/sidefile"
	"pcraster/internal/system"
	"pcraster/internal/unfinished"
)

// guard knows which names a run may write or remove.
type guard struct {
	reads     []string      // the inputs, until an output that exists makes it worth looking them up
	readFiles []os.FileInfo // the inputs that were looked up
	overwrite bool
	owners    map[place]*Target
}

// place is a file's name, however its folder is spelled.
type place struct {
	folder system.FileID
	base   string
}

var archivePrefix = regexp.MustCompile(`^(/vsi(zip|tar|gzip|7z|rar)/\{?|/vsisubfile/[\d_]+,)+`)

// isRead goes by identity, so links and other spellings of an input count too.
func (g *guard) isRead(file os.FileInfo) bool {
	for _, name := range g.reads {
		// A member of an archive stands for the archive.
		name = strings.ReplaceAll(archivePrefix.ReplaceAllString(name, ""), "}/", "/")
		for ; name != filepath.Dir(name); name = filepath.Dir(name) {
			if info, err := os.Stat(name); err == nil {
				g.readFiles = append(g.readFiles, info)
				break
			}
		}
	}
	g.reads = nil
	return slices.ContainsFunc(g.readFiles, func(read os.FileInfo) bool { return os.SameFile(read, file) })
}

// Exists reports whether a name is taken, even by a broken link.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// MayRemove refuses a file that the run reads, and whatever is not a regular file.
func (g *guard) MayRemove(name string) error {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil //nolint:nilerr // nothing is there to lose
	case !info.Mode().IsRegular():
		return fmt.Errorf("cannot write %s: it is a folder or a device", name)
	case g.isRead(info):
		return fmt.Errorf("cannot write %s: this run reads it; choose another name for the output", name)
	}
	return nil
}

func (g *guard) mayWrite(name string) error {
	if !Exists(name) {
		return nil
	}
	err := g.MayRemove(name)
	if err == nil && !g.overwrite {
		err = fmt.Errorf("the output %s exists; pass --overwrite to replace it, or give another name", name)
	}
	return err
}

// Check checks every name that t will write, given without folders, and those that it will remove.
// It leaves them in t.replaces, so that committing touches only what was checked.
func (g *guard) Check(t *Target, files ...string) error {
	folder, main := folderOf(t.Name), filepath.Base(t.Name)
	id, err := system.IDOf(folder)
	if err != nil {
		return t.WriteError(err)
	}
	stale := t.staleSideFiles(files)
	t.replaces = slices.Concat(stale, files)
	for _, base := range slices.Concat(files, stale) {
		key := place{id, base}
		if owner := g.owners[key]; owner != nil && owner != t {
			return fmt.Errorf("two outputs would both be %s", folder+base)
		}
		g.owners[key] = t
		if base == main {
			err = g.mayWrite(t.Name)
		} else if err = g.MayRemove(folder + base); err != nil {
			err = fmt.Errorf("%s comes with a side file: %w", t.Name, err)
		} else if t.wouldTakeAnothers(base) {
			err = fmt.Errorf("%s comes with %s, which belongs to another file; choose another name", t.Name, folder+base)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wouldTakeAnothers reports whether a side file that is named after t's stem exists, and is not the old raster's.
func (t *Target) wouldTakeAnothers(base string) bool {
	main := filepath.Base(t.Name)
	if strings.HasPrefix(base, main+".") || strings.HasPrefix(base, main+"-") {
		return false
	}
	return Exists(folderOf(t.Name)+base) && !slices.Contains(t.oldFiles(), base)
}

// staleSideFiles lists the files, without folders, that would outlive the raster
// that t replaces and override the new one. It leaves out those in keep.
func (t *Target) staleSideFiles(keep []string) (stale []string) {
	if !t.isRaster {
		return nil
	}
	main := filepath.Base(t.Name)
	stale = lists.Map(sidefile.Endings(sidefile.AfterName), func(ending string) string { return main + ending })
	// GDAL's list also has what only lies nearby, such as a Landsat MTL or a VRT's sources.
	for _, base := range t.oldFiles() {
		if sidefile.Is(base, main, sidefile.Exclusive) && !slices.Contains(stale, base) {
			stale = append(stale, base)
		}
	}
	return slices.DeleteFunc(stale, func(base string) bool {
		return slices.Contains(keep, base) || !Exists(folderOf(t.Name)+base)
	})
}

// oldFiles lists, without folders, the files of the raster that t replaces.
func (t *Target) oldFiles() []string {
	return append(unfinished.Files(t.Name), t.listOld(t.Name)...) // a header may have come without its raster
}

// LiesBeside reports whether name is in the folder of one of the others.
func LiesBeside(name string, others []string) bool {
	folder, err := os.Stat(folderOf(name))
	return err == nil && slices.ContainsFunc(others, func(other string) bool {
		info, err := os.Stat(folderOf(other))
		return err == nil && os.SameFile(folder, info)
	})
}

// Reads reports whether name is one of the files that the run reads.
func (g *guard) Reads(name string) bool {
	info, err := os.Stat(name)
	return err == nil && g.isRead(info)
}
