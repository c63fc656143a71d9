package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"pcraster/bands"
	"pcraster/internal/textfile"
)

// FormatVersion is the newest version of the signature file. Version 2 adds the model, computed bands, and the rotations of that version.
const FormatVersion = 2

// leastVersion is the oldest version that holds the signatures, so that older releases read all that they can.
func (s *Signatures) leastVersion() int {
	hasLaterRotation := s.Rotation != nil && s.Rotation.Basis != nil && s.Rotation.FormatVersion > 1
	if s.Model != nil || hasLaterRotation || slices.ContainsFunc(s.Bands, bands.Band.IsComputed) {
		return 2
	}
	return 1
}

// Write writes the signatures as JSON.
func (s *Signatures) Write(w io.Writer) error {
	whole := *s
	whole.FormatVersion = s.leastVersion()
	return textfile.WriteLarge(context.Background(), w, whole, 1)
}

// Read reads and checks signatures, as JSON or in ArcGIS's .gsg format, whichever the text is.
func Read(r io.Reader) (*Signatures, error) {
	text := textfile.Decode(r)
	isJSON, err := textfile.IsJSON(text)
	if err != nil {
		return nil, err
	}
	var s *Signatures
	var lines func() []int // on which the classes start
	if isJSON {
		var data []byte
		s, lines = &Signatures{}, func() []int { return classLines(data) }
		data, err = textfile.ReadLargeList(context.Background(), text, s, FormatVersion, "classes")
	} else {
		var starts []int
		s, starts, err = readGSG(text)
		lines = func() []int { return starts }
	}
	if err != nil {
		return nil, err
	}
	if s.FormatVersion > s.leastVersion() {
		return nil, fmt.Errorf("it is damaged: its format_version is %d, but it lacks its model", s.FormatVersion)
	}
	Complete(s.Classes)
	err = s.Check()
	if problem := (classError{}); errors.As(err, &problem) {
		if starts := lines(); problem.index < len(starts) {
			err = fmt.Errorf("line %d: %w", starts[problem.index], err)
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(s.Classes, func(a, b Class) int { return a.ID - b.ID })
	return s, nil
}

// classLines returns the line on which each class starts. The JSON is valid, so the decoder's errors need no looking at.
func classLines(data []byte) (lines []int) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for _, _ = decoder.Token(); decoder.More(); {
		var value json.RawMessage
		if key, _ := decoder.Token(); key != "classes" {
			_ = decoder.Decode(&value)
			continue
		}
		line, counted := 1, 0
		for _, _ = decoder.Token(); decoder.More() && decoder.Decode(&value) == nil; {
			start := int(decoder.InputOffset()) - len(value)
			line, counted = line+bytes.Count(data[counted:start], []byte("\n")), start
			lines = append(lines, line)
		}
		break
	}
	return lines
}
