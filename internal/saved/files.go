// Package saved names, reads and writes the files that one job leaves for another: statistics and signatures.
package saved

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/sidefile"
	"pcraster/internal/system"
	"pcraster/internal/textfile"
	"pcraster/internal/unfinished"
	"pcraster/note"
	"pcraster/raster/output"
	"pcraster/transform"
)

// ReadStats reads and checks a statistics file.
func ReadStats(ctx context.Context, name string) (*transform.Model, error) {
	model, err := Read(ctx, "statistics", name, func(r io.Reader) (*transform.Model, error) {
		return transform.Read(ctx, r)
	})
	if err != nil && ctx.Err() == nil && HoldsSignatures(name) {
		err = fmt.Errorf("%s holds signatures, where statistics are needed", name)
	}
	return model, cmp.Or(context.Cause(ctx), err)
}

// ClaimStats returns the step that writes a statistics file on so many threads. Without a name it does nothing.
func ClaimStats(outputs *output.Set, name string, threads int) (func(context.Context, *transform.Model) error, error) {
	if name == "" {
		return func(context.Context, *transform.Model) error { return nil }, nil
	}
	document, err := outputs.ClaimText(name)
	return func(ctx context.Context, model *transform.Model) error {
		err := document.Write(func(w io.Writer) error { return model.Write(ctx, w, threads) })
		return cmp.Or(context.Cause(ctx), err)
	}, err
}

// ReadSignatures reads and checks a signature file, JSON or .gsg.
func ReadSignatures(ctx context.Context, name string) (*cluster.Signatures, error) {
	s, err := Read(ctx, "signatures", name, cluster.Read)
	if err != nil && IsRegular(name) && startsLikeStats(name) {
		err = fmt.Errorf("%s holds statistics, where signatures are needed", name)
	}
	return s, err
}

// HoldsSignatures reports whether a file holds sound signatures. It leaves a pipe unread, and says no.
func HoldsSignatures(name string) bool {
	if !IsRegular(name) || startsLikeStats(name) {
		return false
	}
	_, err := readFile("signatures", name, cluster.Read)
	return err == nil
}

// startsLikeStats reads only the start of a statistics file, which can be huge.
func startsLikeStats(name string) bool {
	isStats, _ := readFile("statistics", name, transform.StartsLikeFile)
	return isStats
}

// IsRegular reports whether a file can be read twice, as a pipe cannot.
func IsRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// ClaimSignatures returns the step that writes a signature file, in the format that its name says.
func ClaimSignatures(outputs *output.Set, name string) (save func(*cluster.Signatures) ([]note.Note, error), err error) {
	document, err := outputs.ClaimText(name)
	return func(s *cluster.Signatures) (notes []note.Note, err error) {
		write := s.Write
		if IsGSG(name) && s.Model != nil {
			notes = append(notes, note.Warning("gsg-model", "a .gsg file cannot hold the %s, "+
				"so it will label by the classes' means and covariances", s.Model.Kind))
		}
		if IsGSG(name) {
			write = s.WriteGSG
			notes = append(notes, note.New("gsg", "a .gsg file keeps no colours, bands, rotation or filling of gaps, "+
				"and takes a name as one word of 31 characters"))
		}
		return notes, document.Write(write)
	}, err
}

// IsGSG reports whether signatures of that name are written in ArcGIS's format.
func IsGSG(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".gsg") }

// readFile reads a file that holds what.
func readFile[Content any](what, name string, read func(io.Reader) (Content, error)) (content Content, err error) {
	file, err := os.Open(name)
	if err != nil {
		return content, fmt.Errorf("cannot read the %s file: %w", what, err)
	}
	defer func() { _ = file.Close() }()
	if err = checkLoadable(file); err == nil {
		content, err = read(file)
	}
	if err != nil {
		err = fmt.Errorf("cannot use the %s in %s: %w", what, name, err)
	}
	return content, err
}

// maxSavedBytes bounds a statistics or signature file. MNF's statistics of 4,096 bands take about 1.5 GiB.
const maxSavedBytes = 4 << 30

// checkLoadable refuses a file that a killed run left beside others of another run, or that is too large to load.
func checkLoadable(file *os.File) error {
	size, err := textfile.CheckSize(file, maxSavedBytes)
	if err == nil && size > 16<<20 {
		err = system.CheckMemory(3 * size) // the text, as it grows, and its numbers
	}
	if err != nil {
		return err
	}
	return unfinished.Check(file.Name())
}

// The endings of the files that jobs write beside a raster, after its stem.
const (
	StatsEnding        = ".stats.json"
	ClassesEnding      = ".classes.tif"
	SignaturesEnding   = ".signatures.json"
	CoefficientsEnding = ".coefficients.csv"
)

// WithEnding replaces the extension of a name.
func WithEnding(name, ending string) string { return sidefile.Stem(name) + ending }

// besideStats returns the name of a file that goes with a statistics file.
func besideStats(statsFile, ending string) string {
	return strings.TrimSuffix(WithEnding(statsFile, ""), ".stats") + ending
}

// SampleBeside names the saved sample of a statistics file: a.sample for a.stats.json or a.json.
func SampleBeside(statsFile string) string { return besideStats(statsFile, ".sample") }

// SignaturesBeside names the signatures that a merge writes with a statistics file.
func SignaturesBeside(statsFile string) string { return besideStats(statsFile, SignaturesEnding) }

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
