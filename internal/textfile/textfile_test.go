package textfile

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReadGivesTheWholeTextOrTheReadersError(t *testing.T) {
	for _, size := range []int{0, 1, bufferSize - 1, bufferSize, bufferSize + 1} {
		want := strings.Repeat("x", size)
		text := func(r *bufio.Reader) (string, error) {
			data, err := Rest(r)
			return string(data), err
		}
		if got, err := Read(strings.NewReader("\ufeff"+want), text); err != nil || got != want {
			t.Errorf("%d bytes came as %d; error %v", size, len(got), err)
		}
		if _, err := Read(io.MultiReader(strings.NewReader(want), iotest.ErrReader(io.ErrClosedPipe)), text); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("a failure after %d bytes gives the error %v", size, err)
		}
	}
	isJSON := func(r *bufio.Reader) (bool, error) { return IsJSON(r), nil }
	if _, err := Read(iotest.ErrReader(io.ErrClosedPipe), isJSON); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failure at the start gives the error %v", err)
	}
}
