package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"pcraster/internal/textfile"
)

// FormatVersion is the version of the signature file that this release writes.
const FormatVersion = 1

// Write writes the signatures as JSON.
func (s *Signatures) Write(w io.Writer) error {
	whole := *s
	whole.FormatVersion = FormatVersion
	return textfile.WriteJSON(w, whole)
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
		if data, err = io.ReadAll(text); err == nil {
			err = textfile.ReadJSON(data, s, FormatVersion)
		}
	} else {
		var starts []int
		s, starts, err = readGSG(text)
		lines = func() []int { return starts }
	}
	if err != nil {
		return nil, err
	}
	for i := range s.Classes {
		c := &s.Classes[i]
		if c.Name == "" {
			c.Name = defaultName(c.ID)
		}
		if c.Colour == (Colour{}) {
			c.Colour = defaultColour(c.ID)
		}
	}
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
