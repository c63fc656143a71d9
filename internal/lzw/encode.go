package lzw

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// lastCode is where the table is cleared, as libtiff does.
	lastCode = 1<<mostWidth - 2
	// slotBits makes the hash table so sparse that few strings collide, and still quick to clear.
	slotBits = 15
)

// EncoderBytes is the size of an [Encoder].
const EncoderBytes = 4<<slotBits + 2<<mostWidth

// Encoder finds a table's worth of strings, and then packs their codes. The two small loops are
// twice as fast as libtiff's one. The zero value is ready.
type Encoder struct {
	// slots holds each known string as its prefix's code, its last byte and its own code; or 0.
	slots [1 << slotBits]uint32
	// written holds, under each new code, the code that goes into the stream as it is given out.
	written [1 << mostWidth]uint16
}

// MostBytes is the room that [Encoder.Encode] needs for a block of that length.
func MostBytes(length int) int { return length*3/2 + length/1024 + 16 }

// Encode returns the stream of a block that is not empty, in buffer if that has room.
func (e *Encoder) Encode(buffer, block []byte) []byte {
	buffer = slices.Grow(buffer[:0], MostBytes(len(block)))
	out, width := stream{buffer: buffer[:cap(buffer)]}, leastWidth
	for len(block) > 0 {
		out.put(clearCode, width)
		used, next := e.findStrings(block)
		for first, width := firstCode, leastWidth; first < next; first, width = 1<<width, width+1 {
			out.putAll(e.written[first:min(next, 1<<width)], width)
		}
		block, width = block[used:], bits.Len(uint(next))
	}
	out.put(endCode, width)
	return out.buffer[:(out.bits+7)/8]
}

// findStrings goes on until the block ends or the table is full. It returns the bytes used and the first free code.
func (e *Encoder) findStrings(block []byte) (used, next int) {
	const golden = 0x9e3779b1
	clear(e.slots[:])
	code := uint32(block[0])
	next = firstCode
bytes:
	for i := 1; i < len(block); i++ {
		key := code<<8 | uint32(block[i])
		slot := key * golden >> (32 - slotBits)
		for ; e.slots[slot] != 0; slot = (slot + 1) % uint32(len(e.slots)) {
			if e.slots[slot]>>mostWidth == key {
				code = e.slots[slot] % (1 << mostWidth)
				continue bytes
			}
		}
		e.slots[slot], e.written[next] = key<<mostWidth|uint32(next), uint16(code)
		code = uint32(block[i])
		next++
		if next == lastCode {
			return i, next
		}
	}
	e.written[next] = uint16(code)
	return len(block), next + 1 // a decoder counts the last string too
}

// stream takes bits, the highest first.
type stream struct {
	buffer []byte
	bits   uint   // written so far
	recent uint64 // the last of them
}

// put adds up to 56 bits.
func (s *stream) put(value uint64, width int) {
	s.recent = s.recent<<(width&63) | value
	binary.BigEndian.PutUint64(s.buffer[s.bits/8:], s.recent<<((64-uint(width)-s.bits%8)%64))
	s.bits += uint(width)
}

func (s *stream) putAll(codes []uint16, width int) {
	for shift := width & 63; len(codes) >= 4; codes = codes[4:] {
		s.put(((uint64(codes[0])<<shift|uint64(codes[1]))<<shift|uint64(codes[2]))<<shift|uint64(codes[3]), 4*width)
	}
	for _, code := range codes {
		s.put(uint64(code), width)
	}
}
