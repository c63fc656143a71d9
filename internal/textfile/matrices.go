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
	"reflect"
	"slices"
	"strings"

	"pcraster/internal/parallel"
)

// eachMatrix visits every [][]float64 that v holds, in the order of its JSON. It replaces each pointer and each
// list of objects on the way by a copy, so that setting a matrix changes nothing that v shared.
func eachMatrix(v reflect.Value, visit func(*[][]float64)) {
	switch {
	case v.Type() == reflect.TypeFor[[][]float64]():
		matrix, _ := reflect.TypeAssert[*[][]float64](v.Addr())
		visit(matrix)
	case v.Kind() == reflect.Pointer && !v.IsNil():
		own := reflect.New(v.Type().Elem())
		own.Elem().Set(v.Elem())
		v.Set(own)
		eachMatrix(own.Elem(), visit)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		v.Set(reflect.AppendSlice(v.Slice3(0, 0, 0), v))
		for i := range v.Len() {
			eachMatrix(v.Index(i), visit)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() && v.Type().Field(i).Tag.Get("json") != "-" {
				eachMatrix(v.Field(i), visit)
			}
		}
	}
}

// standIn is the text of the matrix that takes the place of a real one.
const standIn = "[[]]"

// WriteLarge writes an object at full precision, with a line for each band, class or matrix row.
// The text of its matrices is several times their size, so it is handled a row at a time.
func WriteLarge[Object any](ctx context.Context, w io.Writer, object Object, threads int) error {
	var matrices [][][]float64
	eachMatrix(reflect.ValueOf(&object).Elem(), func(field *[][]float64) {
		if len(*field) > 0 {
			matrices = append(matrices, *field)
			*field = [][]float64{{}}
		}
	})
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

// ReadLarge is [ReadJSON] for an object that is mostly matrices.
func ReadLarge[Object any](ctx context.Context, text io.Reader, object *Object, newest int) error {
	_, err := ReadLargeList(ctx, text, object, newest, "")
	return err
}

// ReadLargeList is [ReadLarge] for an object with a list, under that key, whose items hold matrices too.
// It returns the text without the matrices' numbers, in which all else is on its own line still.
func ReadLargeList[Object any](
	ctx context.Context, text io.Reader, object *Object, newest int, listKey string,
) ([]byte, error) {
	rows, rest, err := takeRows(ctx, text, listKey)
	if err != nil {
		return nil, err
	}
	if err := ReadJSON(rest, object, newest); err != nil {
		return nil, err
	}
	eachMatrix(reflect.ValueOf(object).Elem(), func(matrix *[][]float64) {
		for i, row := range *matrix {
			if len(row) > 0 {
				(*matrix)[i] = rows[int(row[0])]
			}
		}
	})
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
