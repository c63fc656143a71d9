package vfs

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
)

// Folder is a directory, local or remote, or one inside an archive. It is an [fs.FS] of its files.
type Folder struct {
	name  string // for GDAL, with a final slash unless it is ""
	Query string // of a URL; it follows the name of each file
	Label string // for people, with a final slash unless it is ""
}

// FolderOf returns the folder that holds a file, and the file's name in it.
func FolderOf(name string) (f Folder, base string) {
	file, query := splitQuery(Path(name))
	f.name, base = path.Split(file)
	f.Label, _ = path.Split(redact.Name(name))
	f.Query = query
	return f, base
}

// File returns GDAL's name for a file in the folder.
func (f Folder) File(name string) string { return f.name + name + f.Query }

// AsGiven returns the name by which a user can give one of the folder's files, but for any credentials.
func (f Folder) AsGiven(name string) string {
	if file := f.File(name); strings.HasPrefix(file, "/vsizip/") || strings.HasPrefix(file, "/vsitar/") {
		return redact.Name(file)
	}
	return f.Label + name
}

// Sub returns a folder within this one.
func (f Folder) Sub(name string) Folder {
	return Folder{f.name + name + "/", f.Query, f.Label + name + "/"}
}

// List returns the names in the folder, or none if it cannot be listed.
func (f Folder) List() []string { return Config().List(cmp.Or(f.name, ".")) }

// IsFolder reports whether a name in the folder is a folder too.
func (f Folder) IsFolder(name string) bool {
	_, isFolder, exists := Config().Stat(f.File(name))
	// In an object store a folder exists only by its listing, and Stat does not tell if that failed.
	return isFolder || !exists && IsRemote(f.name) && len(f.Sub(name).List()) > 0
}

// Stat implements [fs.StatFS]. The error is [fs.ErrNotExist] only if the file is known to be absent.
func (f Folder) Stat(name string) (info fs.FileInfo, err error) {
	file := f.File(name)
	err = Retry(file, func(bool) error {
		if size, _, exists := Config().Stat(file); exists {
			info = fileInfo(name, size)
			return nil
		}
		if _, err := os.Stat(file); !IsVirtual(file) && errors.Is(err, fs.ErrPermission) {
			return err
		}
		return fs.ErrNotExist
	})
	return info, err
}

// fileInfo describes a read-only file. A tar header is the standard library's plain way to make one.
func fileInfo(name string, size int64) fs.FileInfo {
	return (&tar.Header{Name: name, Size: size, Mode: 0o444}).FileInfo()
}

// Open implements [fs.FS].
func (f Folder) Open(name string) (fs.File, error) {
	if _, err := f.Stat(name); err != nil {
		return nil, err
	}
	file, err := Config().OpenFile(f.File(name))
	if err != nil {
		return nil, err
	}
	return openFile{io.NewSectionReader(file, 0, file.Size), file, path.Base(name)}, nil
}

type openFile struct {
	*io.SectionReader
	file *gdal.File
	name string
}

func (o openFile) Stat() (fs.FileInfo, error) { return fileInfo(o.name, o.Size()), nil }
func (o openFile) Close() error               { o.file.Close(); return nil }

// OpenArchive returns the top folder of an archive. It refuses a cut one, of which GDAL would show the first files.
func OpenArchive(parent Folder, base string) (Folder, error) {
	name, kind, check := parent.File(base), "tar", checkTar
	switch strings.ToLower(path.Ext(base)) {
	case ".zip":
		kind, check = "zip", checkZip
	case ".gz", ".tgz":
		check = checkGzip
	}
	top := Folder{name: "/vsi" + kind + "/{" + name + "}/", Label: parent.Label + base + "/"}
	if gzipped.MatchString(top.name) && IsLocal(name) { // GDAL inflates it all to list it, and keeps the list
		var listing sync.WaitGroup
		listing.Go(func() { top.List() })
		defer listing.Wait()
	}
	err := Retry(name, func(bool) error {
		file, err := Config().OpenFile(name)
		if err != nil {
			return err
		}
		defer file.Close()
		if err = check(io.NewSectionReader(file, 0, file.Size)); err != nil {
			return fmt.Errorf("the archive is cut short or damaged (%w); download it again", err)
		}
		return nil
	})
	return top, err
}

func checkZip(r *io.SectionReader) error {
	_, err := zip.NewReader(r, r.Size())
	return err
}

// checkTar reads the headers only.
func checkTar(r *io.SectionReader) error {
	const block = 512
	var end int64 // of the last file
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		start, _ := r.Seek(0, io.SeekCurrent)
		end = start + (header.Size+block-1)/block*block
	}
	if r.Size() < end+block {
		return errors.New("its end marker is missing")
	}
	return nil
}

func checkGzip(r *io.SectionReader) error {
	unpacked, err := gzip.NewReader(bufio.NewReaderSize(r, 1<<20))
	if err == nil {
		_, err = io.Copy(io.Discard, unpacked)
	}
	return err
}

// Stamp returns the size of a file, local or not, and when it was last changed. The size is -1 if it is absent.
func Stamp(name string) (size int64, modified time.Time) {
	if info, err := os.Stat(name); err == nil {
		return info.Size(), info.ModTime()
	}
	if name = Path(name); strings.HasPrefix(name, "/vsi") {
		var exists bool
		err := Retry(name, func(bool) error {
			size, modified, _, exists = Config().Stamp(name)
			return nil
		})
		if err != nil { // as from a server that gives no time, so that the scene is read again
			return 0, time.Unix(0, 0)
		}
		if exists {
			return size, modified
		}
	}
	return -1, time.Unix(0, 0)
}
