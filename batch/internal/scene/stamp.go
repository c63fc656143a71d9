package scene

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/fileset"
	"pcraster/internal/redact"
	"pcraster/internal/sidefile"
	"pcraster/internal/vfs"
	"pcraster/raster"
)

// Stamp returns a digest of the files' sizes and times, or "" if a change need not show in them.
// The folders' names are left out, since they change with the way that a scene's path is spelled.
func Stamp(files []string) string {
	files = withCompanions(files)
	stamps := make([]string, len(files))
	for i, file := range files {
		if isVirtualZarr(file) { // its chunks cannot be listed
			return ""
		}
		size, modified := vfs.Stamp(file)
		if size >= 0 && modified.Unix() == 0 && !fileset.Exists(file) { // a server that gives no time
			return ""
		}
		name := redact.Name(file)
		stamps[i] = fmt.Sprintln(name[strings.LastIndexByte(name, '/')+1:], size, modified.UnixNano()) + stampStore(file)
	}
	slices.Sort(stamps)
	return digest(stamps...)
}

var zarrName = regexp.MustCompile(`(?i)^ZARR:|\.zarr($|[/?"])|/(\.zarray|\.zmetadata|zarr\.json)`)

func isVirtualZarr(name string) bool {
	return (vfs.IsVirtual(name) || strings.Contains(name, "/vsi")) && zarrName.MatchString(name)
}

// companions are the extensions of files that are read with one of another extension, but that GDAL may not list.
var companions = map[string][]string{
	".csv": {".csvt", ".prj"},
	".tsv": {".csvt", ".prj"},
	".gml": {".xsd", ".gfs"},
	".shp": {".dbf", ".shx", ".prj", ".cpg"},
	".tab": {".dat", ".map", ".id"},
	".mif": {".mid"},
}

// withCompanions adds the files whose changes alter what is read from those listed.
// Among them are the side files of a VRT's sources, which are not all opened to list them.
func withCompanions(files []string) []string {
	all := slices.Clone(files)
	for _, file := range files {
		for _, ending := range sidefile.Endings(sidefile.Read) {
			if fileset.Exists(file + ending) {
				all = append(all, file+ending)
			}
		}
		extension := filepath.Ext(file)
		for _, other := range companions[strings.ToLower(extension)] {
			for _, spelling := range []string{other, strings.ToUpper(other)} {
				if name := strings.TrimSuffix(file, extension) + spelling; fileset.Exists(name) && !slices.Contains(all, name) {
					all = append(all, name)
				}
			}
		}
		if container := vfs.ContainerOf(file); container != "" && !slices.Contains(all, container) {
			all = append(all, container)
		}
		if log, hasEdits := writeAheadLog(file); hasEdits {
			all = append(all, log)
		}
	}
	return all
}

// writeAheadLog names the file in which a GeoPackage, or any SQLite database, keeps its edits while it is open.
// A mere reader makes an empty one.
func writeAheadLog(database string) (name string, hasEdits bool) {
	if _, err := os.Readlink(database); err == nil { // it lies beside the link's target
		database, _ = filepath.EvalSymlinks(database)
	}
	name = database + "-wal"
	info, err := os.Stat(name)
	return name, err == nil && info.Size() > 0
}

// stampStore returns a digest of all in a local Zarr store or file geodatabase, or "" for anything else.
func stampStore(store string) string {
	if driver, rest, _ := strings.Cut(store, ":"); driver == "ZARR" {
		end := ":"
		if strings.HasPrefix(rest, `"`) {
			rest, end = rest[1:], `"`
		}
		store, _, _ = strings.Cut(rest, end)
	}
	marks := []string{".zarray", ".zgroup", "zarr.json", "a00000001.gdbtable"}
	if slices.Contains(marks, filepath.Base(store)) || filepath.Base(store) == ".zmetadata" {
		store = filepath.Dir(store)
	}
	if !slices.ContainsFunc(marks, func(mark string) bool { return fileset.Exists(filepath.Join(store, mark)) }) {
		return ""
	}
	h, tree := sha256.New(), os.DirFS(store)
	_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error { // what cannot be read fails the scan
		if info, err := fs.Stat(tree, name); err == nil && !info.IsDir() {
			_, _ = fmt.Fprintln(h, name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return string(h.Sum(nil))
}

// ReadIn returns the names in a folder that the rasters read, also through a link, a VRT or a subdataset.
// It opens them all, so it is only for when a file is at stake.
func ReadIn(outDir string, sources []string) map[string]bool {
	names := map[string]bool{}
	out, err := os.Stat(outDir)
	if err != nil {
		return names
	}
	for _, source := range sources {
		if strings.Contains(source, "://") && !strings.Contains(source, `"`) { // a URL, and not HDF5:"file"://layer
			continue
		}
		files := []string{source}
		if inputs, err := raster.Open(raster.View{}, source); err == nil {
			files = append(files, inputs.Files()...)
			inputs.Close()
		}
		for _, file := range files {
			target, err := filepath.EvalSymlinks(file)
			if err != nil {
				continue
			}
			for _, name := range []string{file, target} {
				if folder, err := os.Stat(filepath.Dir(name)); err == nil && os.SameFile(folder, out) {
					names[filepath.Base(name)] = true
				}
			}
		}
	}
	return names
}
