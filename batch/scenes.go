package batch

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pcraster/batch/internal/scene"
	"pcraster/internal/textfile"
)

// Shard is one of several even shares of the scenes. The zero value is all of them.
type Shard struct {
	// Index is from 0 or from 1, as schedulers differ: 0 and Of are the same share.
	Index, Of int
}

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	of, ofErr := strconv.Atoi(second)
	if s := (Shard{index, of}); cmp.Or(indexErr, ofErr, s.check()) == nil && of > 0 {
		return s, nil
	}
	return Shard{}, fmt.Errorf("%q is not I/N with I from 1 to N, or from 0 to N-1", text)
}

func (s Shard) check() error {
	if s.Index < 0 || s.Index > s.Of {
		return fmt.Errorf("there is no shard %d of %d", s.Index, s.Of)
	}
	return nil
}

// share deals the sorted scenes out in turn.
func (s Shard) share(scenes []scene.Scene) (own []scene.Scene) {
	if s.Of == 0 {
		return scenes
	}
	for i := (s.Index + s.Of - 1) % s.Of; i < len(scenes); i += s.Of {
		own = append(own, scenes[i])
	}
	return own
}

// ReadList reads scenes' names, one on each line. Blank lines, and those that start with #, are left out.
func ReadList(r io.Reader) (names []string, err error) {
	lines, err := textfile.ReadLines(r, textfile.ListBytes)
	for _, line := range lines {
		// Spreadsheets and "Copy as path" add quotes.
		if text := line.Text; len(text) > 2 && text[0] == '"' && strings.IndexByte(text[1:], '"') == len(text)-2 {
			line.Text = text[1 : len(text)-1]
		}
		if strings.ContainsRune(line.Text, unicode.ReplacementChar) {
			return nil, line.Errorf("it is not UTF-8; save the list in that encoding")
		}
		names = append(names, line.Text)
	}
	return names, err
}

func (job Job) list() ([]scene.Scene, error) {
	windows := job.Windows
	if windows == nil {
		windows = []image.Rectangle{job.Each.Input.Window}
	}
	return scene.List(job.Scenes, windows, job.OutDir)
}

// readInOutDir returns the names in the output folder that any scene or mask of the whole list reads.
func (job Job) readInOutDir() map[string]bool {
	sources := slices.Clone(job.Scenes)
	for _, mask := range job.Each.Input.Masks {
		sources = append(sources, mask.File)
	}
	if noise := job.Each.Rotation.NoiseMask.File; noise != "" {
		sources = append(sources, noise)
	}
	return scene.ReadIn(job.OutDir, sources)
}
