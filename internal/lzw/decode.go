// Package lzw decodes and encodes TIFF's LZW a block at a time.
package lzw

import (
	"encoding/binary"
	"math"
	"unsafe"
)

const (
	clearCode, endCode, firstCode = 256, 257, 258
	leastWidth, mostWidth         = 9, 12
	mostCodes                     = 5120
	// step is the bytes of one copy.
	step = 16
	// Lead is the bytes that a buffer needs before the decoded block.
	Lead = 256
	// Slack is the bytes that a buffer and a source need after their blocks.
	Slack = step
)

// span is where a code's string lies in the buffer.
type span struct{ start, length uint32 }

// decoder makes each string, a literal too, one fixed-size copy from earlier in the buffer. Imagery gives short
// strings, on which decoders that follow chains of prefixes spend their time in mispredicted branches.
type decoder struct {
	buffer, src []byte
	at, bit     int // in those
	// next is the code that the string about to be written, with the byte after it, will get.
	next, width int
	// Encoders may go on past the last code before they clear, and libtiff allows that as far as mostCodes.
	table [mostCodes]span
}

// Decode writes the block in all but the Slack of src to buffer, after its Lead, and returns the
// block's length. It returns 0 for a block that is damaged, unusual or longer than the room for it.
func Decode(buffer, src []byte) int {
	if len(buffer) < Lead+Slack || len(buffer) > math.MaxInt32 || len(src) < Slack+2 {
		return 0
	}
	d := decoder{buffer: buffer, src: src, at: Lead, next: firstCode, width: leastWidth}
	if d.peek() != clearCode {
		return 0
	}
	for literal := range uint32(Lead) {
		buffer[literal], d.table[literal] = byte(literal), span{literal, 1}
	}
	d.table[clearCode].length, d.table[endCode].length = step+1, step+1 // which stops copyShort
	for end, bits := len(buffer)-Slack, 8*(len(src)-Slack); ; {
		limit := 1 << d.width
		if d.width == mostWidth {
			limit = mostCodes
		}
		d.copyShort(min(limit-d.next, (bits-d.bit)/d.width, (end-d.at)/step))
		if d.next == limit && d.width < mostWidth {
			d.width++
		}
		if d.bit+d.width > bits {
			return 0
		}
		code := d.peek()
		switch d.bit += d.width; {
		case code == clearCode:
			d.next, d.width = firstCode, leastWidth
		case code == endCode:
			return d.at - Lead
		case code >= d.next || d.next == mostCodes || d.at+int(d.table[code].length) > end:
			return 0
		default:
			d.copyAny(d.table[code])
		}
	}
}

func (d *decoder) peek() int {
	return int(binary.BigEndian.Uint32(d.src[d.bit/8:]) << (d.bit % 8) >> (32 - d.width))
}

// copyAny writes a string. The last byte comes apart, because in the newest string it is the first one written now.
func (d *decoder) copyAny(s span) {
	last := int(s.length) - 1
	copy(d.buffer[d.at:d.at+last], d.buffer[s.start:])
	d.buffer[d.at+last] = d.buffer[int(s.start)+last]
	d.table[d.next] = span{uint32(d.at), s.length + 1}
	d.at, d.next = d.at+last+1, d.next+1
}

// copyShort takes up to count codes, and stops before one that is not for a short, finished string.
// The count keeps it within the source, the buffer and the table; checking each access again would double its time.
func (d *decoder) copyShort(count int) {
	buffer, src, table := unsafe.Pointer(&d.buffer[0]), unsafe.Pointer(&d.src[0]), unsafe.Pointer(&d.table)
	entry := func(code uint) *span { return (*span)(unsafe.Add(table, code*uint(unsafe.Sizeof(span{})))) }
	at, bit, next, width := uint(d.at), uint(d.bit), uint(d.next), uint(d.width)
	for stop, unused := next+uint(count), (32-width)%32; next < stop; next++ {
		code := uint(binary.BigEndian.Uint32((*[4]byte)(unsafe.Add(src, bit/8))[:]) << (bit % 8) >> (unused % 32))
		s := *entry(code)
		if s.length > step || code+1 >= next {
			break
		}
		*(*[step]byte)(unsafe.Add(buffer, at)) = *(*[step]byte)(unsafe.Add(buffer, s.start))
		*entry(next) = span{uint32(at), s.length + 1}
		at, bit = at+uint(s.length), bit+width
	}
	d.at, d.bit, d.next = int(at), int(bit), int(next)
}
