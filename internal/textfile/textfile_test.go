package textfile

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAFailedReadIsNotTakenForFaultyText(t *testing.T) {
	failingAfter := func(text string) *bufio.Reader {
		return Decode(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrClosedPipe)))
	}
	if _, err := IsJSON(failingAfter("")); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failure at the start gives the error %v", err)
	}
	if err := ReadLarge(t.Context(), failingAfter(`{"matrix": [[1], [2`), &document{}, 1); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failure within a row gives the error %v", err)
	}
}
