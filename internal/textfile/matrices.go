package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/goccy/go-json"

	"pcraster/internal/parallel"
)

// Large is an object that is mostly matrices. Package json would hold all their text in memory and take
// seconds over it, so their rows go past it, a batch at a time and on several threads. The text is the same.
type Large interface {
	// Matrices lists every field that is a list of lists, in the order of the text.
	Matrices() []*[][]float64
}

// batchNumbers is about how many numbers are converted at a time.
const batchNumbers = 1 << 17

// standIn is the text of the matrix that takes the place of a real one.
const standIn = "[[]]"

// WriteLarge is [WriteJSON] for a large object. It takes the matrices out of it, so give it a copy.
func WriteLarge(ctx context.Context, w io.Writer, object Large, threads int) error {
	var matrices [][][]float64
	for _, field := range object.Matrices() {
		if len(*field) > 0 {
			matrices, *field = append(matrices, *field), [][]float64{{}}
		}
	}
	return writeJSON(w, object, func(out *bufio.Writer, beforeRow string) error {
		matrix := matrices[0]
		matrices = matrices[1:]
		return writeRows(ctx, out, matrix, beforeRow, threads)
	})
}

// writeRows writes each batch while it formats the next.
func writeRows(ctx context.Context, out io.Writer, rows [][]float64, beforeRow string, threads int) error {
	const pieces = 8
	step := 1 + batchNumbers/pieces/max(1, len(rows[0]))
	if len(rows) <= step {
		threads = 1
	}
	ready, coming := new([pieces]bytes.Buffer), new([pieces]bytes.Buffer)
	for first := 0; first < len(rows)+pieces*step; first += pieces * step {
		var failures [1 + pieces]error
		parallel.Each(1+pieces, threads, func(task int) {
			if task == 0 {
				for i := 0; i < pieces && failures[0] == nil; i++ {
					_, failures[0] = ready[i].WriteTo(out)
				}
				return
			}
			failures[task] = formatRows(&coming[task-1], rows, first+(task-1)*step, min(len(rows), first+task*step), beforeRow)
		})
		if err := cmp.Or(context.Cause(ctx), cmp.Or(failures[:]...)); err != nil {
			return err
		}
		ready, coming = coming, ready
	}
	return nil
}

func formatRows(text *bytes.Buffer, rows [][]float64, first, end int, beforeRow string) error {
	for i := first; i < end; i++ {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(beforeRow)
		if err := json.NewEncoder(text).Encode(&rows[i]); err != nil {
			return err
		}
		text.Truncate(text.Len() - len(newline)) // which Encode adds
	}
	return nil
}

// ReadLarge is [ReadJSON] for a large object.
func ReadLarge[Object any, Pointer interface {
	*Object
	Large
}](ctx context.Context, text *bufio.Reader, object Pointer, newest, threads int) error {
	if data, fits := buffered(text); fits && ctx.Err() == nil {
		return ReadJSON(data, object, newest)
	}
	s := splitter{threads: threads}
	if err := s.split(ctx, text); err != nil {
		return err
	}
	if err := ReadJSON(s.rest, object, newest); err != nil {
		return err
	}
	for _, matrix := range object.Matrices() {
		for i, row := range *matrix {
			if len(row) > 0 { // any other list that decodes as a row was taken out
				(*matrix)[i] = s.rows[int(row[0])]
			}
		}
	}
	return nil
}

// splitter takes out of JSON text each list of numbers that is in a list, and leaves [index] and
// its line breaks. What is not a sound list of numbers stays, for package json to find fault with.
type splitter struct {
	rest    []byte
	rows    [][]float64
	threads int

	batch []byte // text that is not yet in rest
	spans []span // of what may be rows in it
}

type span struct{ start, end int }

func (s *splitter) split(ctx context.Context, text *bufio.Reader) error {
	var inString, escaped bool
	var last byte  // outside strings, blanks aside
	rowStart := -1 // in batch
	for {
		piece, err := text.ReadSlice(']')
		offset := len(s.batch)
		s.batch = append(s.batch, piece...)
		for i := 0; i < len(piece); i++ {
			// Within a row, only its end and what shows that it is none matter.
			if rest := piece[i:]; rowStart >= 0 && (i == 0 || offset+i == rowStart) && bytes.IndexByte(rest, '"') < 0 && bytes.IndexByte(rest, '[') < 0 {
				i = len(piece) - 1
			}
			switch c := piece[i]; {
			case inString:
				inString, escaped = escaped || c != '"', !escaped && c == '\\'
				continue
			case c <= ' ':
				continue
			case c == '"':
				inString, rowStart = true, -1
			case c == '[' && (last == '[' || last == ','):
				rowStart = offset + i + 1
			case c == ']' && rowStart >= 0:
				s.spans, rowStart = append(s.spans, span{rowStart, offset + i}), -1
			}
			last = piece[i]
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, io.EOF):
			s.flush()
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		case rowStart < 0 && len(s.batch) > 20*batchNumbers:
			s.flush()
		}
	}
}

func (s *splitter) flush() {
	rows, threads := make([][]float64, len(s.spans)), min(s.threads, 1+len(s.batch)>>16)
	parallel.Each(len(rows), threads, func(i int) { rows[i] = parseRow(s.batch[s.spans[i].start-1 : s.spans[i].end+1]) })
	copied := 0
	for i, at := range s.spans {
		if rows[i] != nil {
			s.rest = strconv.AppendInt(append(s.rest, s.batch[copied:at.start]...), int64(len(s.rows)), 10)
			s.rest = append(s.rest, bytes.Repeat(newline, bytes.Count(s.batch[at.start:at.end], newline))...)
			s.rows, copied = append(s.rows, rows[i]), at.end
		}
	}
	s.rest, s.batch, s.spans = append(s.rest, s.batch[copied:]...), s.batch[:0], s.spans[:0]
}

var newline = []byte("\n")

// parseRow reads a list of one or more numbers, or returns nil.
func parseRow(list []byte) []float64 {
	row := make([]float64, 0, 1+bytes.Count(list, []byte(",")))
	if bytes.Contains(list, null) || json.Unmarshal(list, &row) != nil || len(row) == 0 {
		return nil
	}
	return row
}
