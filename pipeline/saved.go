package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/system"
	"pcraster/internal/textfile"
	"pcraster/internal/unfinished"
	"pcraster/note"
	"pcraster/raster/output"
	"pcraster/transform"
)

// ReadStats reads and checks a statistics file.
func ReadStats(name string) (*transform.Model, error) {
	return Settings{}.readStats(context.Background(), name)
}

func (s Settings) readStats(ctx context.Context, name string) (*transform.Model, error) {
	model, err := readFile("statistics", name, func(r io.Reader) (*transform.Model, error) { return transform.Read(ctx, r) })
	if err != nil && ctx.Err() == nil && HoldsSignatures(name) {
		err = fmt.Errorf("%s holds signatures, where statistics are needed", name)
	}
	return model, cmp.Or(context.Cause(ctx), err)
}

func (s Settings) writeStats(ctx context.Context, document output.Document, model *transform.Model) error {
	err := document.Write(func(w io.Writer) error { return model.Write(ctx, w, s.workers()) })
	return cmp.Or(context.Cause(ctx), err)
}

// claimStats returns the last step of a job that writes no raster: it saves the statistics, if named, and commits.
func (s Settings) claimStats(outputs *output.Set, name string) (save func(context.Context, *transform.Model) (*Result, error), err error) {
	var document output.Document
	if name != "" {
		document, err = outputs.ClaimText(name)
	}
	return func(ctx context.Context, model *transform.Model) (*Result, error) {
		if name != "" {
			if err := s.writeStats(ctx, document, model); err != nil {
				return nil, err
			}
		}
		if err := outputs.Commit(ctx); err != nil {
			return nil, err
		}
		return &Result{Model: model, Components: model.Components, Pixels: model.Pixels, Notes: model.Notes, Stats: name}, nil
	}, err
}

// ReadSignatures reads and checks a signature file, JSON or .gsg.
func ReadSignatures(name string) (*cluster.Signatures, error) {
	s, err := readFile("signatures", name, cluster.Read)
	if err != nil && isRegular(name) && startsLikeStats(name) {
		err = fmt.Errorf("%s holds statistics, where signatures are needed", name)
	}
	return s, err
}

// HoldsSignatures reports whether a file holds sound signatures. It leaves a pipe unread, and says no.
func HoldsSignatures(name string) bool {
	if !isRegular(name) || startsLikeStats(name) {
		return false
	}
	_, err := ReadSignatures(name)
	return err == nil
}

// startsLikeStats reads only the start of a statistics file, which can be huge.
func startsLikeStats(name string) bool {
	isStats, _ := readFile("statistics", name, transform.StartsLikeFile)
	return isStats
}

// isRegular reports whether a file can be read twice, as a pipe cannot.
func isRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// claimSignatures returns the step that writes a signature file, in the format that its name says.
func claimSignatures(outputs *output.Set, name string) (save func(*cluster.Signatures) ([]note.Note, error), err error) {
	isGSG := strings.HasSuffix(strings.ToLower(name), ".gsg")
	document, err := outputs.ClaimText(name)
	return func(s *cluster.Signatures) (notes []note.Note, err error) {
		write := s.Write
		if isGSG {
			write = s.WriteGSG
			notes = []note.Note{{Kind: "gsg", Text: "a .gsg file keeps no colours, bands, rotation or filling of gaps, and takes a name as one word of 31 characters"}}
		}
		return notes, document.Write(write)
	}, err
}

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
