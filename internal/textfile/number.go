package textfile

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
)

// appendNumber formats a finite number as package json does: the fewest digits that read back the same.
// Package strconv would take a third of a job of 2,000 bands, so it is left only the rare cases.
func appendNumber(text []byte, v float64) []byte {
	size := math.Abs(v)
	if size < 1e-38 || size >= 1e15 || math.Float64bits(v)&fractionMask == 0 {
		return appendRareNumber(text, v)
	}
	digits, point := shortest(size)
	// Whole words are stored, and the text is then cut to length.
	const room, zeros = 48, 0x3030303030303030
	start := len(text)
	text = slices.Grow(text, room)[:start+room]
	text[start] = '-'
	start += int(math.Float64bits(v) >> 63)
	out := text[start:]
	first, middle, last := byte(digits/1e16), spread(digits/1e8%1e8), spread(digits%1e8)
	count := 17 - bits.LeadingZeros64(last)/8
	if last == 0 {
		count -= bits.LeadingZeros64(middle) / 8
	}
	isFraction := size >= 1e-6 && point <= 0
	at := 1
	if isFraction {
		at = 2 - point
		copy(out, "0.000000")
	}
	out[at] = '0' + first
	binary.LittleEndian.PutUint64(out[at+1:], middle|zeros)
	binary.LittleEndian.PutUint64(out[at+9:], last|zeros)
	if isFraction {
		return text[:start+at+count]
	}
	// The digits before the point move up to make room for it.
	whole, leading := max(1, point), uint64(first)|middle<<8|zeros
	if moved := uint64(1)<<uint(8*whole) - 1; whole <= 8 {
		binary.LittleEndian.PutUint64(out, leading&moved|leading<<8&^moved)
	} else {
		copy(out[:whole], out[1:])
	}
	out[whole] = '.'
	if text = text[:start+whole]; count > whole {
		text = text[:start+count+1]
	}
	if point <= 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(point-1), 10)
	}
	return text
}

func appendRareNumber(text []byte, v float64) []byte {
	if size := math.Abs(v); size == 0 || size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	}
	text = strconv.AppendFloat(text, v, 'e', -1, 64)
	if end := len(text); string(text[end-4:end-1]) == "e-0" {
		return append(text[:end-2], text[end-1])
	}
	return text
}

const fractionMask = 1<<52 - 1

// powersOfTen are 10^i, exactly: shifted until the highest of 128 bits is set, and the number of bits before that.
var powersOfTen = func() (table [56]struct {
	high, low uint64
	length    int
}) {
	power := big.NewInt(1)
	for i := range table {
		shifted := new(big.Int).Lsh(power, 128)
		shifted.Rsh(shifted, uint(power.BitLen()))
		words := shifted.FillBytes(make([]byte, 16))
		table[i].high, table[i].low, table[i].length = binary.BigEndian.Uint64(words), binary.BigEndian.Uint64(words[8:]), power.BitLen()
		power.Mul(power, big.NewInt(10))
	}
	return table
}()

// shortest returns the 17 digits, with as many zeros at the end as can be, for which 0.digits × 10^point reads back as v.
// v is within the reach of powersOfTen, and no power of two. The method is Giulietti's Schubfach.
func shortest(v float64) (digits uint64, point int) {
	significand, exponent := math.Float64bits(v)&fractionMask|1<<52, int(math.Float64bits(v)>>52)-1075
	// In units of 10^unit, the numbers that round to v span at least 1 and less than 10.
	unit := exponent * 1262611 >> 22 // times log10(2)
	power := &powersOfTen[-unit]
	shift := uint(exponent+power.length) & 63
	inQuarterUnits := func(quarters uint64) uint64 { // its last bit is set if it is inexact
		carried, _ := bits.Mul64(power.low, quarters<<shift)
		high, low := bits.Mul64(power.high, quarters<<shift)
		low, carry := bits.Add64(low, carried, 0)
		return (high + carry) | oneIf(low > 1)
	}
	odd := significand & 1 // then halfway rounds to the neighbour
	lo, exact, hi := inQuarterUnits(4*significand-2)+odd, inQuarterUnits(4*significand), inQuarterUnits(4*significand+2)-odd
	// The nearest whole number is within that span. A multiple of ten that is too, is shorter.
	digits = (exact + 1 + exact>>2&1) / 4
	if tens := hi / 40 * 10; 4*tens >= lo {
		digits = tens
	}
	short := oneIf(digits < 1e16)
	return digits * (1 + 9*short), unit + 17 - int(short)
}

func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// spread returns the eight decimal digits of n, a byte each, the first in the lowest. It halves all groups at once, dividing by multiplying.
func spread(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8
}
