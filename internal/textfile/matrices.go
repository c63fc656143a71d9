package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"pcraster/internal/parallel"
)

// Large is an object that is mostly matrices. Their text is several times their size, so it is handled a row at a time.
type Large interface {
	// Matrices lists every field that is a list of lists, in the order of the text.
	Matrices() []*[][]float64
}

// standIn is the text of the matrix that takes the place of a real one.
const standIn = "[[]]"

// WriteLarge writes an object at full precision, with a line for each band, class or matrix row.
// It takes the matrices out of the object, so give it a copy.
func WriteLarge(ctx context.Context, w io.Writer, object Large, threads int) error {
	var matrices [][][]float64
	for _, field := range object.Matrices() {
		if len(*field) > 0 {
			matrices = append(matrices, *field)
			*field = [][]float64{{}}
		}
	}
	outline, err := json.Marshal(object)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 1<<16)
	err = breakLines(out, outline, func(beforeRow string) error {
		matrix := matrices[0]
		matrices = matrices[1:]
		return writeRows(ctx, out, matrix, beforeRow, threads)
	})
	return cmp.Or(err, out.Flush())
}

func writeRows(ctx context.Context, out *bufio.Writer, matrix [][]float64, beforeRow string, threads int) error {
	var texts [64]bytes.Buffer
	var failures [len(texts)]error
	separator := beforeRow
	for rows := range slices.Chunk(matrix, len(texts)) {
		parallel.Each(len(rows), threads, func(i int) { failures[i] = json.NewEncoder(&texts[i]).Encode(rows[i]) })
		if err := cmp.Or(context.Cause(ctx), cmp.Or(failures[:]...)); err != nil {
			return err
		}
		for i := range rows {
			_, _ = out.WriteString(separator) // out keeps the first error
			_, _ = out.Write(bytes.TrimSpace(texts[i].Bytes()))
			texts[i].Reset()
			separator = "," + beforeRow
		}
	}
	return nil
}

// ReadLarge is [ReadJSON] for a large object.
func ReadLarge(ctx context.Context, text io.Reader, object Large, newest int) error {
	_, err := ReadLargeList(ctx, text, object, newest, "")
	return err
}

// ReadLargeList is [ReadLarge] for an object with a list, under that key, whose items hold matrices too.
// It returns the text without the matrices' numbers, in which all else is on its own line still.
func ReadLargeList(ctx context.Context, text io.Reader, object Large, newest int, listKey string) ([]byte, error) {
	rows, rest, err := takeRows(ctx, text, listKey)
	if err != nil {
		return nil, err
	}
	if err := ReadJSON(rest, &object, newest); err != nil {
		return nil, err
	}
	for _, matrix := range object.Matrices() {
		for i, row := range *matrix {
			if len(row) > 0 {
				(*matrix)[i] = rows[int(row[0])]
			}
		}
	}
	return rest, nil
}

// takeRows decodes each list of numbers that is in a list. In the rest of the text it leaves [index] and
// the row's line breaks. Whatever is faulty stays there too, for ReadJSON to report with its line.
func takeRows(ctx context.Context, text io.Reader, listKey string) (rows [][]float64, rest []byte, err error) {
	var pending bytes.Buffer // what the decoder has read since the end of the last row
	var pendingStart int64
	var row []float64
	decoder := json.NewDecoder(io.TeeReader(text, &pending))
	var token json.Token
	for err == nil {
		key, _ := token.(string)
		token, err = decoder.Token()
		mayHoldRows := token == json.Delim('[') && (listKey == "" || !strings.EqualFold(key, listKey))
		for mayHoldRows && err == nil && decoder.More() && ctx.Err() == nil {
			itemStart := decoder.InputOffset() - pendingStart
			if err = decoder.Decode(&row); errors.As(err, new(*json.UnmarshalTypeError)) {
				err = nil
				continue
			}
			if err != nil || len(row) == 0 {
				continue
			}
			item := pending.Bytes()[itemStart : decoder.InputOffset()-pendingStart]
			if bytes.Contains(item, null) {
				continue
			}
			rest = append(rest, pending.Next(int(itemStart)+bytes.IndexByte(item, '['))...)
			lineBreaks := bytes.Count(pending.Next(len(item)-bytes.IndexByte(item, '[')), newline)
			rest = fmt.Appendf(rest, "[%d%s]", len(rows), bytes.Repeat(newline, lineBreaks))
			rows = append(rows, slices.Clone(row))
			pendingStart = decoder.InputOffset()
		}
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		if errors.As(err, new(*json.UnmarshalTypeError)) { // a number too large, which may be under an unknown key
			err = nil
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*json.SyntaxError)) {
		err = nil
	}
	return rows, append(rest, pending.Bytes()...), err
}
