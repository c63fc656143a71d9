package lzw

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// The expected stream is that of the plain encoder in these tests, and golang.org/x/image reads it back.
func TestEncodeFollowsTheSpecification(t *testing.T) {
	rng, encoder := rand.New(rand.NewPCG(3, 4)), new(Encoder)
	noise := make([]byte, 4200)
	for i := range noise {
		noise[i] = byte(rng.Uint32())
	}
	var blocks [][]byte
	for range 100 {
		blocks = append(blocks, sample(rng))
	}
	// Some of these end just where the codes get wider, or where the table is full.
	for _, near := range []int{254, 766, 1790, 3900} {
		for length := near - 10; length < near+near/40; length++ {
			blocks = append(blocks, noise[:length])
		}
	}
	for _, block := range blocks {
		stream := encoder.Encode(nil, block)
		if read, err := readByReference(stream); err != nil || !bytes.Equal(read, block) {
			t.Fatalf("a block of %d bytes reads back as %d: %v", len(block), len(read), err)
		}
		if want := encode(block, lastCode); len(stream) > len(want) || !bytes.HasPrefix(want, stream[:max(0, len(stream)-3)]) {
			t.Fatalf("a block of %d bytes gives another stream, of %d bytes and not %d", len(block), len(stream), len(want))
		}
	}
}
