package lzw

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	reference "golang.org/x/image/tiff/lzw"
)

// encode follows the TIFF 6.0 specification, but clears its table only when that holds so many codes.
func encode(data []byte, clearAt int) (stream []byte) {
	bits, width, next, codes := 0, leastWidth, firstCode, map[string]int{}
	put := func(code int) {
		for i := width - 1; i >= 0; i, bits = i-1, bits+1 {
			if bits%8 == 0 {
				stream = append(stream, 0)
			}
			stream[bits/8] |= byte(code>>i&1) << (7 - bits%8)
		}
	}
	put(clearCode)
	for len(data) > 0 {
		n, code := 1, int(data[0])
		for ; n < len(data) && codes[string(data[:n+1])] > 0; n++ {
			code = codes[string(data[:n+1])]
		}
		if put(code); n < len(data) && next < 1<<mostWidth {
			codes[string(data[:n+1])] = next
		}
		if data, next = data[n:], next+1; next == 1<<width && width < mostWidth {
			width++
		}
		if next == clearAt {
			put(clearCode)
			width, next, codes = leastWidth, firstCode, map[string]int{}
		}
	}
	put(endCode)
	return stream
}

// decode returns the block, and checks that nothing was written round the buffer.
func decode(t *testing.T, stream []byte, room int) []byte {
	t.Helper()
	guard := bytes.Repeat([]byte{0xa5}, 64)
	memory := slices.Concat(guard, make([]byte, Lead+room+Slack), guard)
	buffer := memory[len(guard) : len(memory)-len(guard)]
	length := Decode(buffer, slices.Concat(stream, guard[:Slack]))
	if !bytes.HasPrefix(memory, guard) || !bytes.HasSuffix(memory, guard) {
		t.Fatal("it wrote outside the buffer")
	}
	return buffer[Lead:][:length]
}

func readByReference(stream []byte) ([]byte, error) {
	return io.ReadAll(reference.NewReader(bytes.NewReader(stream), reference.MSB, 8))
}

// sample returns noise, few values or long runs.
func sample(rng *rand.Rand) []byte {
	data, values, run := make([]byte, 1+rng.IntN(1<<rng.IntN(16))), 1<<rng.IntN(9), 1<<(3*rng.IntN(4))
	for i := range data {
		if data[i] = byte(rng.IntN(values)); i > 0 && rng.IntN(run) > 0 {
			data[i] = data[i-1]
		}
	}
	return data
}

// The expected values are the encoder's input, and golang.org/x/image vouches for the encoder.
func TestDecodeRestoresWhatWasEncoded(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		data, clearAt := sample(rng), []int{300, 512, 1023, 4094, 5000}[rng.IntN(5)]
		stream := encode(data, clearAt)
		if theirs, err := readByReference(stream); err != nil || !bytes.Equal(theirs, data) {
			t.Fatalf("the encoder is wrong: %v", err)
		}
		if got := decode(t, stream, len(data)+rng.IntN(2)*40); !bytes.Equal(got, data) {
			t.Fatalf("%d bytes, cleared at %d, came back as %d others", len(data), clearAt, len(got))
		}
		if len(decode(t, stream, len(data)-1)) > 0 || len(decode(t, stream[:rng.IntN(len(stream))], len(data))) > 0 {
			t.Fatalf("%d bytes were decoded without room, or from a cut stream", len(data))
		}
	}
}

func TestDamageIsRefusedOrReadAsTheReferenceReadsIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 600 {
		data := sample(rng)
		stream := encode(data, 4094)
		stream[rng.IntN(len(stream))] ^= 1 << rng.IntN(8)
		if got := decode(t, stream, 2*len(data)); len(got) > 0 {
			if want, err := readByReference(stream); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("got %d bytes, and the reference %d and %v", len(got), len(want), err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode([]byte("abababababcabcabcaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"), 270), uint16(100))
	f.Fuzz(func(t *testing.T, stream []byte, room uint16) {
		if got := decode(t, stream, int(room)); len(got) > 0 {
			if want, _ := readByReference(stream); !bytes.Equal(got, want) {
				t.Fatalf("got %d bytes, and the reference %d others", len(got), len(want))
			}
		}
	})
}
