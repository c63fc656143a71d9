package textfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

// Package json, given the whole object at once, is the reference for values and for
// what is valid. Errors are those of ReadJSON, which takes no rows apart.

type document struct {
	Version int         `json:"format_version"`
	Name    string      `json:"name"`
	Vector  []float64   `json:"vector"`
	Matrix  [][]float64 `json:"matrix"`
	Absent  [][]float64 `json:"absent,omitempty"`
	Inner   struct {
		Matrix [][]float64 `json:"matrix"`
	} `json:"inner"`
}

func example(rows, columns int) document {
	rng := rand.New(rand.NewPCG(1, 2))
	d := document{Version: 1, Name: `"[[]],[1]\`, Vector: []float64{1, 2}}
	d.Inner.Matrix = [][]float64{{0, math.Copysign(0, -1), 1e-6, 9.9e-7, -1e-10, 1e21, 9.9e20, 5e-324, math.MaxFloat64}, {}, {3}}
	for range rows {
		row := make([]float64, columns)
		for i := range row {
			row[i] = rng.NormFloat64() * math.Pow(10, float64(rng.IntN(40)-15))
		}
		d.Matrix = append(d.Matrix, row)
	}
	return d
}

func TestLargeObjectsAreWrittenAndReadAsAnyOther(t *testing.T) {
	for _, shape := range [][2]int{{0, 0}, {1, 1}, {3, 5}, {170, 1000}} {
		var got bytes.Buffer
		d := example(shape[0], shape[1])
		if err := WriteLarge(t.Context(), &got, new(d), 3); err != nil {
			t.Fatal(err)
		}
		// The braces and five keys have a line each, and so have the rows and the inner matrix.
		if lines := strings.Count(got.String(), "\n"); lines != 2+5+shape[0]+1 {
			t.Errorf("%v: wrote %d lines: %.900s", shape, lines, &got)
		}
		var compact bytes.Buffer
		if standard, _ := json.Marshal(d); json.Compact(&compact, got.Bytes()) != nil || !bytes.Equal(compact.Bytes(), standard) {
			t.Errorf("%v: wrote %.900s\nwant %.900s", shape, &compact, standard)
		}
		var read document
		if err := ReadLarge(t.Context(), Decode(&got), &read, 1); err != nil || !reflect.DeepEqual(read, d) {
			t.Errorf("%v: what is read differs; error %v", shape, err)
		}
	}
}

func TestMatricesAreFoundAtAnyDepthAndLeftAsTheyWere(t *testing.T) {
	type nested struct {
		Version int         `json:"format_version"`
		Unsaved [][]float64 `json:"-"`
		Absent  *document
		Pointer *document
		List    []document
		Empty   []document
	}
	sample := func() *nested {
		return &nested{1, [][]float64{{9}}, nil, new(example(2, 3)), []document{example(1, 1), example(3, 2)}, []document{}}
	}
	var got, compact bytes.Buffer
	written, read := sample(), &nested{Unsaved: [][]float64{{9}}}
	want, _ := json.Marshal(written)
	err := errors.Join(WriteLarge(t.Context(), &got, written, 1), json.Compact(&compact, got.Bytes()))
	if err != nil || !bytes.Equal(compact.Bytes(), want) {
		t.Fatalf("error %v; wrote %s\nwant %s", err, &compact, want)
	}
	if !reflect.DeepEqual(written, sample()) {
		t.Error("writing changed the object")
	}
	if _, err = ReadLargeList(t.Context(), &got, read, 1, "list"); err != nil || !reflect.DeepEqual(read, sample()) {
		t.Errorf("what is read differs; error %v", err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestLargeObjectsFail(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := WriteLarge(t.Context(), io.Discard, &document{Matrix: [][]float64{{math.NaN()}}}, 1); err == nil {
		t.Error("NaN was written")
	}
	if err := WriteLarge(t.Context(), fullDisk{}, new(example(100, 100)), 2); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a full disk gives the error %v", err)
	}
	for _, err := range []error{WriteLarge(cancelled, io.Discard, new(example(2, 2)), 1), ReadLarge(cancelled, Decode(strings.NewReader("{}")), &document{}, 1)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling gives the error %v", err)
		}
	}
}

func FuzzReadLarge(f *testing.F) {
	for _, row := range []string{
		"[1,-0,2.5e-3,0E0]", "[ 1 ,\r\n\t2\n]", "[]", "[ ]", "[1,]", "[,1]", "[1 2]", "[+1]", "[.5]", "[1.]", "[1.e3]", "[01]", "[-01]", "[0x1p0]", "[1_0]", "[-]",
		"[Inf]", "[NaN]", "[1e999]", "[1,null]", "null", `["1"]`, `[1,"]"]`, "[[1]]", "[{}]", "[true]", "[1\f]", "[1", "7",
		"[" + strings.Repeat("1.5, ", 2000) + "2]", "[" + strings.Repeat("1.5, ", 2000) + `"]"]`,
	} {
		f.Add(`{"name": ",[1]\",[2]\\", "matrix": [[4,` + "\n5],\n" + row + ",\n[6]],\n" + `"vector": [8], "format_version": 1}`)
	}
	f.Add(`{"format_version": 1, "vector": [[1]]}`)
	f.Add(`{"format_version": 1, "other": [[9]], "MATRIX": [[1, 2], [3]], "matrix": [[], [4]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		data, _ := io.ReadAll(Decode(strings.NewReader(text)))
		var got, want, standard document
		tiny := iotest.OneByteReader(bytes.NewReader(data))
		err, wantErr := ReadLarge(t.Context(), tiny, &got, 1), ReadJSON(data, &want, 1)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("got %v and error %v, want %v and %v", got, err, want, wantErr)
		}
		isSound := json.Unmarshal(data, &standard) == nil && standard.Version == 1 && nullInList(data) == 0
		if isSound != (err == nil) || isSound && !reflect.DeepEqual(got, standard) {
			t.Errorf("got %v and error %v; encoding/json has %v, sound: %v", got, err, standard, isSound)
		}
	})
}

func TestErrorsGiveTheLineAndTheKey(t *testing.T) {
	for text, want := range map[string]string{
		"\n\"name\": \"a\"\n\"vector\": []}":              "line 3 is not valid JSON",
		"\n\"vector\": [1,\n2,\n]}":                       "line 4 is not valid JSON",
		"\n\"vector\": [1,\n2":                            "line 3 is not valid JSON",
		"\n\"name\": \"a\"}\n\n}":                         "line 4 is not valid JSON",
		"\n\"inner\": {\"matrix\": [[1],\n[2, true]]\n}}": `line 3: "inner.matrix" cannot hold a JSON bool`,
		"\n\n\"name\": 7\n}":                              `line 3: "name" cannot hold a JSON number`,
		"\n\"vector\": [1,\nnull]}":                       "line 3 has null",
	} {
		if err := ReadJSON([]byte(`{"format_version": 1,`+text), &document{}, 1); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
