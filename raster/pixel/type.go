package pixel

import (
	"fmt"
	"math"
	"strings"

	"pcraster/internal/kernel"
)

// Type is the type in which a band's values are stored.
type Type uint8

// The real types that GDAL reads. The zero Type means "not chosen".
const (
	Uint8 Type = iota + 1
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Uint64
	Int64
	Float32
	Float64
)

var types = [...]struct {
	name   string
	size   int
	lo, hi float64
}{
	Uint8:  {"uint8", 1, 0, math.MaxUint8},
	Int8:   {"int8", 1, math.MinInt8, math.MaxInt8},
	Uint16: {"uint16", 2, 0, math.MaxUint16},
	Int16:  {"int16", 2, math.MinInt16, math.MaxInt16},
	Uint32: {"uint32", 4, 0, math.MaxUint32},
	Int32:  {"int32", 4, math.MinInt32, math.MaxInt32},
	// The 64-bit maxima are the last float64 that still convert.
	Uint64:  {"uint64", 8, 0, 1<<64 - 1<<11},
	Int64:   {"int64", 8, math.MinInt64, 1<<63 - 1<<10},
	Float32: {"float32", 4, -math.MaxFloat32, math.MaxFloat32},
	Float64: {"float64", 8, -math.MaxFloat64, math.MaxFloat64},
}

func (t Type) String() string { return types[t].name }

// Size is the number of bytes in a value.
func (t Type) Size() int { return types[t].size }

// IsFloat reports whether t can hold fractions and NaN.
func (t Type) IsFloat() bool { return t >= Float32 }

// Range returns the lowest and highest finite values.
func (t Type) Range() (lo, hi float64) { return types[t].lo, types[t].hi }

// Holds reports whether v is in t's range and, for an integer type, whole.
func (t Type) Holds(v float64) bool {
	if t.IsFloat() {
		return math.IsNaN(v) || math.IsInf(v, 0) || math.Abs(v) <= types[t].hi
	}
	return types[t].lo <= v && v <= types[t].hi && v == math.Trunc(v)
}

// UnionOf returns the smallest type that holds the values of one or more others.
func UnionOf(all []Type) Type {
	t := all[0]
	for _, u := range all {
		t = t.Union(u)
	}
	return t
}

// Union returns the smallest type that holds all values of both t and u.
func (t Type) Union(u Type) Type {
	covers := func(wide, narrow Type) bool {
		if wide == Float32 {
			return narrow == Float32 || narrow.Size() <= 2
		}
		return !narrow.IsFloat() && types[wide].lo <= types[narrow].lo && types[narrow].hi <= types[wide].hi
	}
	for wide := Uint8; wide < Float64; wide++ {
		if covers(wide, t) && covers(wide, u) {
			return wide
		}
	}
	return Float64
}

// MarshalText returns the type's name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a type's name in any letter case; "byte" is uint8.
func (t *Type) UnmarshalText(text []byte) error {
	name := strings.ToLower(string(text))
	for known := Uint8; known <= Float64; known++ {
		if name == known.String() || name == "byte" && known == Uint8 {
			*t = known
			return nil
		}
	}
	return fmt.Errorf("%q is not a data type", text)
}

// NoDataRange returns the stored values that a declared nodata value stands for
// in that type: none, with ok false, if it is NaN or the type cannot hold it.
func NoDataRange(value float64, t Type) (lo, hi float64, ok bool) {
	// Files declare -3.4e38 and store the lowest float32, and the like.
	for _, ends := range [][2]float64{{3.39999e38, 3.41e38}, {1.79e308, math.MaxFloat64}} {
		if size := math.Abs(value); t.IsFloat() && ends[0] <= size && size <= ends[1] {
			a, b := math.Copysign(ends[0], value), math.Copysign(ends[1], value)
			return min(a, b), max(a, b), true
		}
	}
	if !t.Holds(value) && (t < Uint64 || t.IsFloat()) || math.IsNaN(value) {
		return 0, 0, false
	}
	if t == Float32 {
		value = float64(float32(value))
	}
	return value, value, true
}

// IsFinite reports whether v is neither infinite nor NaN.
func IsFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Buffer is aligned memory for stored values, which grows as needed.
type Buffer []byte

// AtLeast returns all of the buffer. If that had fewer bytes, it is new.
func (b *Buffer) AtLeast(bytes int) []byte {
	if len(*b) < bytes {
		*b = kernel.Aligned[byte](bytes)
	}
	return *b
}

type converter struct {
	unpack func(dst []float64, src []byte)
	pack   func(dst []byte, src []float64)
}

func converterOf[T kernel.Number]() converter {
	return converter{
		func(dst []float64, src []byte) { kernel.Widen(dst, kernel.View[T](src)) },
		func(dst []byte, src []float64) { kernel.Narrow(kernel.View[T](dst), src) },
	}
}

var converters = [...]converter{
	Uint8: converterOf[uint8](), Int8: converterOf[int8](),
	Uint16: converterOf[uint16](), Int16: converterOf[int16](),
	Uint32: converterOf[uint32](), Int32: converterOf[int32](),
	Uint64: converterOf[uint64](), Int64: converterOf[int64](),
	Float32: converterOf[float32](), Float64: converterOf[float64](),
}

// Unpack converts the stored values in src to the start of dst.
func (t Type) Unpack(dst []float64, src []byte) { converters[t].unpack(dst, src) }

// Pack rounds the values of src, which must be in t's range, to the start of dst.
func (t Type) Pack(dst []byte, src []float64) { converters[t].pack(dst, src) }
