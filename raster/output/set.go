// Package output encodes the rasters of a run. A [Set] puts them in place together with its other files.
package output

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"pcraster/internal/fileset"
	"pcraster/internal/redact"
	"pcraster/internal/vfs"
)

// Set is the outputs of one run. Claim them all before the heavy work, write them, and call Commit. Always call Close.
type Set struct{ *fileset.Set }

// Document is a claimed file that is not a raster.
type Document = fileset.Document

// Change is a file that a commit is about to write or remove.
type Change = fileset.Change

// NewSet returns an empty set that will never touch the files in reads.
func NewSet(reads []string, overwrite bool) *Set { return &Set{fileset.New(reads, overwrite)} }

// ClaimDocument checks that a file of any content can be written under that name.
func (s *Set) ClaimDocument(name string) (Document, error) {
	if err := refuseVirtual(name); err != nil {
		return Document{}, err
	}
	return s.Set.ClaimDocument(name)
}

// ClaimText checks that a JSON or .gsg file can be written under that name.
func (s *Set) ClaimText(name string) (Document, error) {
	if err := s.MayRemove(name); err != nil {
		return Document{}, err
	}
	if err := refuseOtherThanJSON(name); err != nil {
		return Document{}, err
	}
	return s.ClaimDocument(name)
}

func refuseVirtual(name string) error {
	if vfs.IsVirtual(name) {
		return fmt.Errorf("cannot write %s: outputs must be local files", redact.Name(name))
	}
	return nil
}

// refuseOtherThanJSON catches a forgotten output name, which makes a raster the statistics file.
func refuseOtherThanJSON(name string) error {
	head := readHead(name, 64)
	isJSON := bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{"))
	if len(head) == 0 || isJSON || slices.Contains([]string{"json", "gsg"}, extensionOf(name)) {
		return nil
	}
	return fmt.Errorf("%s is not a JSON file, so it will not be replaced by one; add the name of the output at the end", name)
}

// readHead returns the first bytes of a file, or none if it cannot be read.
func readHead(name string, count int) []byte {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, int64(count)))
	return head
}
