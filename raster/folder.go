package raster

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"time"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
)

// folder is a directory, local or remote, or one inside an archive. It is an [fs.FS] of its files.
type folder struct {
	name  string // for GDAL, with a final slash unless it is ""
	query string // of a URL; it follows the name of each file
	label string // for people, with a final slash unless it is ""
}

// splitName separates a URL's query, which is no part of the file's name.
func splitName(name string) (file, query string) {
	if i := strings.IndexByte(name, '?'); i > 0 && strings.HasPrefix(name, "/vsicurl/") {
		return name[:i], name[i:]
	}
	return name, ""
}

// folderOf returns the folder that holds a file, and the file's name in it.
func folderOf(name string) (f folder, base string) {
	file, query := splitName(virtualName(name))
	f.name, base = path.Split(file)
	f.label, _ = path.Split(redact.Name(name))
	f.query = query
	return f, base
}

func (f folder) file(name string) string { return f.name + name + f.query }

func (f folder) sub(name string) folder {
	return folder{f.name + name + "/", f.query, f.label + name + "/"}
}

func (f folder) list() []string { return readConfig().List(cmp.Or(f.name, ".")) }

func (f folder) isFolder(name string) bool {
	_, isFolder, exists := readConfig().Stat(f.file(name))
	// In an object store a folder exists only by its listing, and Stat does not tell if that failed.
	return isFolder || !exists && isRemote(f.name) && len(f.sub(name).list()) > 0
}

// Stat implements [fs.StatFS]. The error is [fs.ErrNotExist] only if the file is known to be absent.
func (f folder) Stat(name string) (info fs.FileInfo, err error) {
	err = persist(f.file(name), func(bool) error {
		size, _, exists := readConfig().Stat(f.file(name))
		if !exists {
			return whyAbsent(f.file(name))
		}
		info = fileInfo{path.Base(name), size}
		return nil
	})
	return info, err
}

// whyAbsent tells a local file that is missing from one that may not be looked at.
func whyAbsent(name string) error {
	if _, err := os.Stat(name); !IsVirtual(name) && errors.Is(err, fs.ErrPermission) {
		return err
	}
	return fs.ErrNotExist
}

// Open implements [fs.FS].
func (f folder) Open(name string) (fs.File, error) {
	if _, err := f.Stat(name); err != nil {
		return nil, err
	}
	file, err := readConfig().OpenFile(f.file(name))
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

func (o openFile) Stat() (fs.FileInfo, error) { return fileInfo{o.name, o.Size()}, nil }
func (o openFile) Close() error               { o.file.Close(); return nil }

type fileInfo struct {
	name string
	size int64
}

func (i fileInfo) Name() string     { return i.name }
func (i fileInfo) Size() int64      { return i.size }
func (fileInfo) Mode() fs.FileMode  { return 0o444 }
func (fileInfo) ModTime() time.Time { return time.Time{} }
func (fileInfo) IsDir() bool        { return false }
func (fileInfo) Sys() any           { return nil }

var archiveName = regexp.MustCompile(`(?i)\.(zip|tar|tar\.gz|tgz)$`)

// openArchive returns the top of an archive, once it is seen to be whole: GDAL would show the first files of a cut one.
func openArchive(parent folder, base string) (folder, error) {
	kind, check := "tar", checkTar
	switch strings.ToLower(path.Ext(base)) {
	case ".zip":
		kind, check = "zip", func(r *io.SectionReader) error { _, err := zip.NewReader(r, r.Size()); return err }
	case ".gz", ".tgz":
		check = checkGzip
	}
	err := persist(parent.file(base), func(bool) error {
		file, err := readConfig().OpenFile(parent.file(base))
		if err != nil {
			return err
		}
		defer file.Close()
		if err = check(io.NewSectionReader(file, 0, file.Size)); err != nil {
			return fmt.Errorf("the archive is cut short or damaged (%w); download it again", err)
		}
		return nil
	})
	return folder{name: "/vsi" + kind + "/{" + parent.file(base) + "}/", label: parent.label + base + "/"}, err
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
	unpacked, err := gzip.NewReader(bufio.NewReaderSize(r, mebibyte))
	if err == nil {
		_, err = io.Copy(io.Discard, unpacked)
	}
	return err
}
