package lzw

import (
	"encoding/binary"
	"slices"
)

// lastCode is where the table is cleared, as libtiff does.
const lastCode = 1<<mostWidth - 2

// EncoderBytes is the size of an [Encoder].
const EncoderBytes = 2<<(mostWidth+8) + 4<<mostWidth

// Encoder finds each string by direct lookup, which is several times as fast as libtiff's hashing.
// The zero value is ready.
type Encoder struct {
	codes [1 << (mostWidth + 8)]uint16 // by the code of a string and the byte after it; 0 for none
	keys  [1 << mostWidth]uint32       // by code: its index in codes
}

// MostBytes is the room that [Encoder.Encode] needs for a block of that length.
func MostBytes(length int) int { return length*3/2 + length/1024 + 16 }

// Encode returns the stream of a block that is not empty, in buffer if that has room.
func (e *Encoder) Encode(buffer, block []byte) []byte {
	buffer = slices.Grow(buffer[:0], MostBytes(len(block)))
	buffer = buffer[:cap(buffer)]
	var out position
	width := uint(leastWidth)
	for len(block) > 0 {
		out = out.put(buffer, clearCode, width)
		next := uint(firstCode)
		for width = leastWidth; len(block) > 0 && next < lastCode; {
			out, block, next = e.encodeInWidth(buffer, out, block, next, width)
			if next == 1<<width {
				width++
			}
		}
		for _, key := range e.keys[firstCode:next] {
			e.codes[key] = 0
		}
	}
	return buffer[:(out.put(buffer, endCode, width).bits+7)/8]
}

// encodeInWidth writes strings until the block ends, or next, the code for a new string, outgrows the width or the table.
func (e *Encoder) encodeInWidth(buffer []byte, out position, block []byte, next, width uint) (position, []byte, uint) {
	code, limit := uint(block[0]), min(uint(1)<<width, lastCode)
	for i := 1; i < len(block); i++ {
		key := (code<<8 | uint(block[i])) % uint(len(e.codes))
		if longer := e.codes[key]; longer != 0 {
			code = uint(longer)
			continue
		}
		out = out.put(buffer, code, width)
		e.codes[key], e.keys[next%uint(len(e.keys))] = uint16(next), uint32(key)
		code = uint(block[i])
		next++
		if next == limit {
			return out, block[i:], next
		}
	}
	return out.put(buffer, code, width), nil, next + 1 // a decoder counts the last string too
}

// position is the end of a stream. As a value, it stays in registers.
type position struct {
	bits   uint   // written so far
	recent uint32 // the last of them
}

// put adds a code, the highest bit first.
func (p position) put(buffer []byte, code, width uint) position {
	recent := p.recent<<(width%32) | uint32(code)
	binary.BigEndian.PutUint32(buffer[p.bits/8:], recent<<((32-width-p.bits%8)%32))
	return position{p.bits + width, recent}
}
