package source

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"pcraster/internal/vfs"
)

// Unpack makes the sources in use read their packed files from copies, as far as there is room.
// No reader may have them open. counter is told the number of files, and returns what to call after each.
func (set *Set) Unpack(ctx context.Context, inUse func(*Source) bool, room vfs.Room,
	counter func(files int) (advance func())) error {
	var names []string
	owners, packed := map[string]*Source{}, map[*Source][]string{}
	for _, s := range set.sources {
		files := s.packedFiles()
		if files == nil || s.triedUnpacking || !inUse(s) {
			continue
		}
		s.triedUnpacking, packed[s] = true, files
		for _, name := range packed[s] {
			if owners[name] == nil && set.unpacker.CopyOf(name).File == nil {
				owners[name], names = s, append(names, name)
			}
		}
	}
	if len(names) > 0 && canOpen(OtherFiles+min(room.Workers, len(names))) {
		err := set.unpacker.Unpack(ctx, names, room, counter(len(names)))
		if failure := new(vfs.PackedError); errors.As(err, &failure) {
			return owners[failure.Name].ReadError(failure.Err)
		} else if err != nil {
			return err
		}
	}
	for _, s := range set.sources {
		if err := s.useCopies(packed[s]); err != nil {
			return err
		}
	}
	return nil
}

// ReadName returns the name by which readers open the source: that of its copy, if it has one.
func (s *Source) ReadName() string { return cmp.Or(s.copyName, s.Name) }

// packedFiles returns the packed files from which a source's pixels may come.
func (s *Source) packedFiles() (names []string) {
	if s.Flat != nil && s.Flat.Packed != "" {
		names = append(names, s.Flat.Packed)
	}
	if !strings.HasPrefix(s.Name, "/vsi") || s.Dataset == nil || s.Cube != nil {
		return names
	}
	for _, name := range s.files {
		isOverview := slices.Contains([]string{".ovr", ".rrd"}, strings.ToLower(path.Ext(name)))
		if !isOverview && s.unpacker.IsPacked(name) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Source) useCopies(packed []string) error {
	if !slices.ContainsFunc(packed, func(name string) bool { return s.unpacker.CopyOf(name).File != nil }) {
		return nil
	}
	if s.Flat != nil && s.Flat.Packed != "" {
		s.Flat.UseCopy(s.unpacker.CopyOf(s.Flat.Packed))
	}
	if !strings.HasPrefix(s.Name, "/vsi") {
		return nil
	}
	s.copyName = s.unpacker.NameOf(s.Name)
	if s.Compressed != nil {
		s.Compressed.Name = s.copyName
	}
	return s.Reopen()
}
