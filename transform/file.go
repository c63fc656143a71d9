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

// file is a model as its file holds it.
type file Model

// Matrices implements [textfile.Large].
func (f *file) Matrices() []*[][]float64 {
	list := []*[][]float64{&f.Covariance, &f.Eigenvectors, &f.Loadings}
	if f.Noise != nil {
		list = append(list, &f.Noise.Covariance)
	}
	if f.Differences != nil {
		list = append(list, &f.Differences.Covariance)
	}
	if f.Anomalies != nil {
		list = append(list, &f.Anomalies.Products)
	}
	if f.Kernel != nil {
		list = append(list, &f.Kernel.Landmarks)
	}
	if f.Gaps != nil {
		list = append(list, &f.Gaps.Loadings)
	}
	return list
}

// Write writes the statistics file, on at most so many threads.
func (m *Model) Write(ctx context.Context, w io.Writer, threads int) error {
	whole := file(*m)
	whole.Noise, whole.Differences, whole.Gaps = copyOf(m.Noise), copyOf(m.Differences), copyOf(m.Gaps)
	whole.Anomalies, whole.Kernel = copyOf(m.Anomalies), copyOf(m.Kernel)
	whole.Parts, whole.Notes = append([]string{}, m.Parts...), append([]note.Note{}, m.Notes...) // [] rather than null
	return textfile.WriteLarge(ctx, w, &whole, threads)
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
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
	if err := textfile.ReadLarge(ctx, text, (*file)(&m), FormatVersion); err != nil {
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
