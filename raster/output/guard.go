package output

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/system"
	"pcraster/internal/unfinished"
)

// guard knows which names a run may write or remove.
type guard struct {
	reads     []string      // those that nobody has looked at yet: most outputs are new, and endanger none
	readFiles []os.FileInfo // the others
	overwrite bool
	owners    map[place]*target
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

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func (g *guard) mayRemove(name string) error {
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
	if !exists(name) {
		return nil
	}
	err := g.mayRemove(name)
	if err == nil && !g.overwrite {
		err = fmt.Errorf("the output %s exists; pass --overwrite to replace it, or give another name", name)
	}
	return err
}

// checkAll checks every name that t will write, given without folders, and those that it will remove.
// It leaves them in t.replaces, so that committing touches only what was checked.
func (g *guard) checkAll(t *target, files ...string) error {
	folder, main := folderOf(t.name), filepath.Base(t.name)
	id, err := system.IDOf(folder)
	if err != nil {
		return t.writeError(err)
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
			err = g.mayWrite(t.name)
		} else if err = g.mayRemove(folder + base); err != nil {
			err = fmt.Errorf("%s comes with a side file: %w", t.name, err)
		} else if !strings.HasPrefix(base, main+".") && !strings.HasPrefix(base, main+"-") && exists(folder+base) && !slices.Contains(t.oldFiles(), base) {
			err = fmt.Errorf("%s comes with %s, which belongs to another file; choose another name", t.name, folder+base)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// staleSideFiles lists the files, without folders, that would outlive the
// raster that t replaces and override the new one; those in keep aside.
func (t *target) staleSideFiles(keep []string) (stale []string) {
	if !t.isRaster {
		return nil
	}
	main := filepath.Base(t.name)
	for _, suffix := range []string{".aux.xml", ".ovr", ".ovr.aux.xml", ".msk", ".msk.aux.xml", ".msk.ovr", ".aux", ".vat.dbf", ".vat.cpg", "-wal", "-shm"} {
		if exists(t.name + suffix) {
			stale = append(stale, main+suffix)
		}
	}
	// GDAL's list also has what only lies nearby, such as a Landsat MTL or a VRT's sources.
	stem := strings.TrimSuffix(main, filepath.Ext(main))
	for _, base := range t.oldFiles() {
		rest, ours := strings.CutPrefix(base, stem)
		if ours && exists(folderOf(t.name)+base) && sideFileEnding.MatchString(strings.TrimPrefix(rest, filepath.Ext(main))) && !slices.Contains(stale, base) {
			stale = append(stale, base)
		}
	}
	return slices.DeleteFunc(stale, func(base string) bool { return slices.Contains(keep, base) })
}

var sideFileEnding = regexp.MustCompile(`(?i)^(\.(hdr|sta|aux|rrd|rde|ige|tfw|wld|rpb|qml)|_rpc\.txt)$`)

// oldFiles lists, without folders, the files of the raster that t replaces.
func (t *target) oldFiles() (names []string) {
	names = unfinished.Files(t.name) // a header may have come without its raster
	if t.hasOurStyle() {
		names = append(names, t.styleName())
	}
	withExisting(t.name, func(old *gdal.Dataset) {
		for _, name := range old.Files() {
			if filepath.Dir(name) == filepath.Dir(t.name) && old.Driver().Description() != "VRT" {
				names = append(names, filepath.Base(name))
			}
		}
	})
	return names
}

// LiesBeside reports whether name is in the folder of one of the others.
func LiesBeside(name string, others []string) bool {
	folder, err := os.Stat(folderOf(name))
	return err == nil && slices.ContainsFunc(others, func(other string) bool {
		info, err := os.Stat(folderOf(other))
		return err == nil && os.SameFile(folder, info)
	})
}

// refuseOtherThanJSON catches a forgotten output name, which makes a raster the statistics file.
func refuseOtherThanJSON(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return nil // it cannot be told
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 64))
	if len(head) == 0 || bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{")) || slices.Contains([]string{".json", ".gsg"}, strings.ToLower(filepath.Ext(name))) {
		return nil
	}
	return fmt.Errorf("%s is not a JSON file, so it will not be replaced by one; add the name of the output at the end", name)
}
