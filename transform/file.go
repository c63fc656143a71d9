package transform

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"pcraster/internal/textfile"
	"pcraster/note"
)

// Write writes the statistics file, on at most so many threads.
func (m *Model) Write(ctx context.Context, w io.Writer, threads int) error {
	whole := *m
	whole.Parts, whole.Notes = append([]string{}, m.Parts...), append([]note.Note{}, m.Notes...) // [] rather than null
	return textfile.WriteLarge(ctx, w, whole, threads)
}

// StartsLikeFile reports whether a text is a JSON object with a covariance, and reads no further than that key.
func StartsLikeFile(r io.Reader) (bool, error) {
	decoder := json.NewDecoder(textfile.DecodeJSON(r))
	token, err := decoder.Token()
	for isObject := token == json.Delim('{'); isObject && err == nil && decoder.More(); err = decoder.Decode(new(json.RawMessage)) {
		if key, _ := decoder.Token(); key == "covariance" {
			return true, nil
		}
	}
	return false, err
}

// Read reads and checks a statistics file.
func Read(ctx context.Context, r io.Reader) (*Model, error) {
	text := textfile.DecodeJSON(r)
	if isJSON, err := textfile.IsJSON(text); !isJSON || err != nil {
		return nil, cmp.Or(err, errors.New("it is not a statistics file, which is a JSON object"))
	}
	var m Model
	if err := textfile.ReadLarge(ctx, text, &m, FormatVersion); err != nil {
		return nil, err
	}
	if m.Noise != nil { // release 0.1.0 had one estimate, and did not name it
		m.Noise.Estimate = cmp.Or(m.Noise.Estimate, ShiftNoise)
		m.Noise.Requested = cmp.Or(m.Noise.Requested, m.Noise.Estimate)
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	return &m, nil
}
