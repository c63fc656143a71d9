package tiles

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/lzw"
	"pcraster/raster/pixel"
)

// Codec is a compression.
type Codec int

// The codecs, of which None leaves tiles as they are.
const (
	None Codec = iota
	Deflate
	Zstd
	LZW
)

// Predictor is one of TIFF's, by its number.
type Predictor int

// The predictors. Each stores a row as differences: of whole values, or of the bytes of floats, highest first.
const (
	NoPredictor Predictor = iota + 1
	Horizontal
	FloatingPoint
)

// Encoding says how tiles are compressed.
type Encoding struct {
	Codec     Codec
	Level     int // from 1 to [MostLevel], in the codec's own scale
	Predictor Predictor
}

// MostLevel is the highest level. Those of ZSTD beyond it would take tens of megabytes a worker.
const MostLevel = 9

const zstdWindow = 256 << 10

// compressorBytes is the memory that a codec takes for a tile of that size.
func (e Encoding) compressorBytes(tile int) int {
	switch e.Codec {
	case Deflate:
		return 2 << 20
	case Zstd:
		return 6<<20 + tile
	case LZW:
		return lzw.EncoderBytes + lzw.MostBytes(tile)
	}
	return 0
}

// encoder turns tiles into the bytes that a TIFF holds. Each result lasts until the next call.
type encoder struct {
	*Layout
	deflater *deflater
	zstd     *zstd.Encoder
	lzw      *lzw.Encoder

	planes, pixels, split, row []byte // the stages of a row
	plain, out                 []byte
	shown                      []float64
	bits                       pixel.Mask
}

func newEncoder(l *Layout) *encoder {
	const slack = 16 // which the kernels may overwrite
	size, bands := l.Type.Size(), l.groupBands()
	values := l.Tile.X * bands
	e := &encoder{
		Layout: l,
		planes: kernel.Aligned[byte](ints.RoundUp(bands, kernel.Group(size)) * l.Tile.X * size),
		pixels: kernel.Aligned[byte](values*size + slack),
		split:  kernel.Aligned[byte](kernel.Group(1) * values),
		row:    kernel.Aligned[byte](values * size),
		shown:  kernel.Aligned[float64](ints.RoundUp(l.Tile.X, kernel.Word)),
		bits:   pixel.NewMask(l.Tile.X),
	}
	switch l.Codec {
	case Deflate:
		e.deflater = newDeflater(l.Level)
	case Zstd:
		// It fails only for options that are out of range. A window that is set before the level keeps blocks large.
		e.zstd, _ = zstd.NewWriter(nil, zstd.WithWindowSize(zstdWindow), zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(l.Level)),
			zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true),
			zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
	case LZW:
		e.lzw = new(lzw.Encoder)
	}
	return e
}

func (e *encoder) bands(tile patch) []byte {
	runs := 0
	if e.Predictor == FloatingPoint {
		runs = e.Type.Size()
	}
	return e.compress(len(e.row), runs, func(y int) []byte { return e.predict(e.pixelRow(tile, tile.Min.Y+y)) })
}

// mask has a bit for each pixel, the highest first.
func (e *encoder) mask(tile patch) []byte {
	row := e.row[:e.Tile.X/8]
	return e.compress(len(row), 0, func(y int) []byte {
		kernel.Widen(e.shown, tile.row(e.groupBands(), tile.Min.Y+y))
		kernel.Within(e.bits, e.shown, 1, math.MaxUint8)
		for i := range row {
			row[i] = bits.Reverse8(byte(e.bits[i/8] >> (i % 8 * 8)))
		}
		return row
	})
}

// compress encodes a tile's rows. runs is the number of runs into which the predictor has sorted a row's bytes, or 0.
func (e *encoder) compress(rowBytes, runs int, row func(y int) []byte) []byte {
	tileBytes := rowBytes * e.Tile.Y
	if e.Codec == Deflate {
		e.deflater.begin(tileBytes)
		for y := range e.Tile.Y {
			e.deflater.add(row(y), runs)
		}
		return e.deflater.end()
	}
	plain := bytes.NewBuffer(e.plain[:0])
	plain.Grow(tileBytes)
	for y := range e.Tile.Y {
		plain.Write(row(y))
	}
	e.plain = plain.Bytes()
	switch e.Codec {
	case Zstd:
		e.out = e.zstd.EncodeAll(e.plain, slices.Grow(e.out[:0], e.zstd.MaxEncodedSize(tileBytes)))
	case LZW:
		e.out = e.lzw.Encode(e.out, e.plain)
	default:
		return e.plain
	}
	return e.out
}

// pixelRow returns a row of a tile, with the bands of each pixel together.
func (e *encoder) pixelRow(tile patch, y int) []byte {
	bands, size := e.groupBands(), e.Type.Size()
	if bands == 1 {
		return tile.row(0, y)
	}
	planeBytes := e.Tile.X * size
	for band := range bands {
		copy(e.planes[band*planeBytes:], tile.row(band, y))
	}
	kernel.Interleave(e.pixels, e.planes, planeBytes, size, bands, e.Tile.X)
	return e.pixels[:len(e.row)]
}

func (e *encoder) predict(row []byte) []byte {
	bands, size := e.groupBands(), e.Type.Size()
	switch e.Predictor {
	case Horizontal:
		subtractEarlier(e.row, row, bands*size, size)
	case FloatingPoint:
		n := len(row) / size
		kernel.Deinterleave(e.split, n, row, size, 1, size, n)
		// The runs go from the highest byte down, and the differences go on from one run into the next.
		for i := range size {
			run, to := e.split[(size-1-i)*n:], e.row[i*n:][:n]
			subtractEarlier(to, run, bands, 1)
			if i > 0 {
				kernel.Subtract(to[:bands], run, run[2*n-bands:], 1)
			}
		}
	default:
		return row
	}
	return e.row
}

// subtractEarlier sets dst to src less what src holds lag bytes earlier, as integers of that size.
func subtractEarlier(dst, src []byte, lag, size int) {
	copy(dst, src[:lag])
	kernel.Subtract(dst[lag:], src[lag:], src, size)
}
