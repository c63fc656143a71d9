package saved

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
)

// maxKeptBytes is the largest file that stays in memory: the statistics of about 300 bands.
const maxKeptBytes = 4 << 20

// Kept holds files that many jobs need. They are read once, so all jobs see what was digested even if a file is edited.
type Kept map[string][]byte

type keptKey struct{}

// In returns a context in which [Read] takes the files from k.
func (k Kept) In(ctx context.Context) context.Context { return context.WithValue(ctx, keptKey{}, k) }

// Add returns the digest of a file, or "" if name is no file with contents. If it cannot be read, jobs will say why.
func (k Kept) Add(name string) (digest string) {
	if !IsRegular(name) {
		return ""
	}
	h := sha256.New()
	text, err := readFile("saved", name, func(r io.Reader) ([]byte, error) {
		head, err := io.ReadAll(io.LimitReader(io.TeeReader(r, h), maxKeptBytes+1))
		if err == nil {
			_, err = io.Copy(h, r)
		}
		return head, err
	})
	if err != nil || len(text) == 0 {
		return ""
	}
	if len(text) <= maxKeptBytes {
		k[name] = text
	}
	return string(h.Sum(nil))
}

// Read reads a file that holds what, from the context if that keeps it.
func Read[Content any](ctx context.Context, what, name string, read func(io.Reader) (Content, error)) (Content, error) {
	kept, _ := ctx.Value(keptKey{}).(Kept)
	if text, isKept := kept[name]; isKept {
		if content, err := read(bytes.NewReader(text)); err == nil {
			return content, nil
		}
	}
	return readFile(what, name, read)
}
