package textfile

import (
	"bufio"
	"errors"
	"io"
	"slices"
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

// A name must come back from a table as it went in, and no cell on the way may start as a formula does.
func FuzzNamesInTables(f *testing.F) {
	f.Add("=1+1; @a, \"b\"")
	f.Add("+;'+")
	f.Fuzz(func(t *testing.T, name string) {
		inert := Inert(name)
		if slices.ContainsFunc(strings.Split(inert, ";"), isFormula) || FromInert(inert) != name {
			t.Errorf("it is written as %q, and read as %q", inert, FromInert(inert))
		}
	})
}
