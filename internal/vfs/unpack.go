package vfs

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pcraster/internal/gdal"
	"pcraster/internal/system"
)

// Unpacker inflates packed files once, from start to end, into unlinked scratch files. A step back in a packed
// file inflates much of it again, and rasters are not stored in the order of a scan. The zero value is ready.
//
// A copy is only a shortcut: a file for which there is no room is read in place.
type Unpacker struct {
	deflated map[string]map[string]bool // by zip archive and member
	key      string

	lock   sync.Mutex
	copies map[string]gdal.Copy
	files  []*os.File
}

// Room says where copies may go.
type Room struct {
	Folder  string
	Spare   int64 // bytes to leave free
	Workers int
}

var (
	gzipped   = regexp.MustCompile(`(?i)^/vsigzip/|^/vsitar/.*\.(tar\.gz|tgz)\}?/`)
	zipMember = regexp.MustCompile(`(?i)^/vsizip/(?:\{(.+)\}|(.+?\.zip))/(.+)$`)
	keys      atomic.Int64
)

// IsPacked reports whether a name is that of a gzipped file, or of a member that its archive compresses.
func (u *Unpacker) IsPacked(name string) bool {
	m := zipMember.FindStringSubmatch(name)
	if m == nil {
		return gzipped.MatchString(name)
	}
	archive := m[1] + m[2]
	if u.deflated == nil {
		u.deflated = map[string]map[string]bool{}
	}
	if u.deflated[archive] == nil {
		u.deflated[archive] = compressedMembers(archive)
	}
	return u.deflated[archive][m[3]]
}

// compressedMembers returns nil if the archive cannot be listed. Opening its member will say why.
func compressedMembers(archive string) map[string]bool {
	file, err := Config().OpenFile(archive)
	if err != nil {
		return nil
	}
	defer file.Close()
	listed, err := zip.NewReader(file, file.Size)
	if err != nil {
		return nil
	}
	members := map[string]bool{}
	for _, member := range listed.File {
		name := strings.TrimPrefix(strings.ReplaceAll(member.Name, `\`, "/"), "./") // as GDAL shows it
		members[name] = member.Method != zip.Store
	}
	return members
}

// PackedError is the failure to read a packed file.
type PackedError struct {
	Name string
	Err  error
}

func (e *PackedError) Error() string { return e.Err.Error() }
func (e *PackedError) Unwrap() error { return e.Err }

// Unpack copies files, and calls advance after each. Its error is the context's, or a [*PackedError].
func (u *Unpacker) Unpack(ctx context.Context, names []string, room Room, advance func()) error {
	if u.copies == nil {
		u.copies, u.key = map[string]gdal.Copy{}, strconv.FormatInt(keys.Add(1), 10)
	}
	var taken atomic.Int64
	group, groupCtx := errgroup.WithContext(ctx)
	for range min(room.Workers, len(names)) {
		file, err := system.NewScratch(room.Folder, 0)
		if err != nil {
			break
		}
		u.files = append(u.files, file)
		group.Go(func() error {
			to := scratchFile{File: file, room: room, buffer: make([]byte, 1<<20)}
			for i := taken.Add(1) - 1; i < int64(len(names)); i = taken.Add(1) - 1 {
				if err := u.unpackOne(groupCtx, names[i], &to); err != nil {
					return err
				}
				advance()
			}
			return nil
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}

var errNoRoom = errors.New("the scratch folder has no room")

func (u *Unpacker) unpackOne(ctx context.Context, name string, to *scratchFile) error {
	start, fits := to.end, true
	err := Retry(name, func(bool) error {
		to.end = start
		err := to.appendAll(ctx, name)
		if fits = !errors.Is(err, errNoRoom); !fits || ctx.Err() != nil {
			err = nil // another try would not help
		}
		return err
	})
	switch {
	case err != nil:
		return &PackedError{name, err}
	case ctx.Err() != nil:
		return ctx.Err()
	case !fits:
		to.end, _ = start, to.Truncate(start)
		return nil
	}
	u.lock.Lock()
	defer u.lock.Unlock()
	u.copies[name] = gdal.Copy{File: to.File, Offset: start, Size: to.end - start}
	gdal.AddCopy(u.key, name, u.copies[name])
	return nil
}

// scratchFile takes one worker's copies, one after another. The size of a gzipped file is known only at its end.
type scratchFile struct {
	*os.File
	room   Room
	end    int64
	buffer []byte
}

func (s *scratchFile) appendAll(ctx context.Context, name string) error {
	from, err := Config().OpenUnsized(name)
	if err != nil {
		return err
	}
	defer from.Close()
	for at := int64(0); ctx.Err() == nil; {
		n, err := from.ReadAt(s.buffer, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if system.FreeSpace(s.room.Folder) < s.room.Spare+int64(n) {
			return errNoRoom
		}
		if _, err := s.WriteAt(s.buffer[:n], s.end); err != nil {
			return errNoRoom
		}
		at, s.end = at+int64(n), s.end+int64(n)
		if n < len(s.buffer) {
			return nil
		}
	}
	return ctx.Err()
}

// CopyOf returns a file's copy, whose File is nil if there is none.
func (u *Unpacker) CopyOf(name string) gdal.Copy { return u.copies[name] }

// NameOf returns the name by which GDAL opens a virtual file from the copies, and its side files from them or in place.
func (u *Unpacker) NameOf(name string) string { return gdal.CopyName(u.key, name) }

// Close frees the copies. Close what reads them first.
func (u *Unpacker) Close() {
	for name := range u.copies {
		gdal.RemoveCopy(u.key, name)
	}
	for _, file := range u.files {
		_ = file.Close()
	}
	u.copies, u.files = nil, nil
}
