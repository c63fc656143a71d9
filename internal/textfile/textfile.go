// Package textfile reads and writes the text files that users also edit by hand.
package textfile

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns r as UTF-8, honouring a byte order mark.
func Decode(r io.Reader) *bufio.Reader { return bufio.NewReader(decoded(r)) }

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// bufferSize holds most files whole. Buffers are reused, since fresh memory would take a small file longer than all else.
const bufferSize = 1 << 16

var (
	readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferSize) }}
	writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferSize) }}
)

// Read gives read the text of r as [Decode] does. It must not keep the reader's bytes.
func Read[Content any](r io.Reader, read func(text *bufio.Reader) (Content, error)) (Content, error) {
	text, _ := readers.Get().(*bufio.Reader)
	defer readers.Put(text)
	defer text.Reset(nil)
	text.Reset(decoded(r))
	if _, err := text.Peek(1); err != nil && !errors.Is(err, io.EOF) { // else it would pass for a file of another kind
		return *new(Content), err
	}
	return read(text)
}

// Write gives write a buffer for w. That keeps the first error of its methods, so write need not look at them.
func Write(w io.Writer, write func(out *bufio.Writer) error) error {
	out, _ := writers.Get().(*bufio.Writer)
	defer writers.Put(out)
	defer out.Reset(nil)
	out.Reset(w)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

// buffered returns the rest of a text without copying it, if that fits the buffer.
func buffered(text *bufio.Reader) (data []byte, fits bool) {
	data, err := text.Peek(text.Size())
	return data, errors.Is(err, io.EOF)
}

// Rest is [io.ReadAll], but the bytes may be those of the reader.
func Rest(text *bufio.Reader) ([]byte, error) {
	if data, fits := buffered(text); fits {
		return data, nil
	}
	return io.ReadAll(text)
}
