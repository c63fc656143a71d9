package tiles

import (
	"bytes"
	"encoding/binary"
	"hash"
	"hash/adler32"
	"math"
	"slices"

	"github.com/klauspost/compress/flate"
)

// deflater makes a tile's zlib stream, and at level 1 chooses a kind of block for each part of a row.
//
// The low bytes of a score are noise, and the predictor of floats lays them in runs of their own. Those are stored,
// and the runs of high bytes get a Huffman code that the noise does not dilute. That is three times as fast as a
// search for matches, and smaller. Rows without such noise, as at nodata or of whole numbers, are searched.
//
// Nothing here can fail, since all goes to memory.
type deflater struct {
	level            int
	matcher, huffman *flate.Writer
	isSearching      bool // the matcher has seen all that came since its reset
	unsearched       []byte
	out              bytes.Buffer
	checksum         hash.Hash32
}

// blockBytes is the most that a stored block holds, and that the library searches at once.
const blockBytes = math.MaxUint16

func newDeflater(level int) *deflater {
	d := &deflater{level: level, checksum: adler32.New()}
	d.matcher, _ = flate.NewWriter(&d.out, level)
	d.huffman, _ = flate.NewWriter(&d.out, flate.HuffmanOnly)
	return d
}

// begin starts a stream of so many bytes.
func (d *deflater) begin(length int) {
	d.out.Reset()
	d.out.Grow(length + length/32)
	d.out.WriteString("\x78\x01") // RFC 1950: DEFLATE with a window of 32 KiB
	d.checksum.Reset()
	d.huffman.Reset(&d.out)
}

// add takes a row of so many equal runs, or 0 if it has none.
func (d *deflater) add(row []byte, runs int) {
	d.checksum.Write(row)
	signal := d.signalBytes(row, runs)
	// A Huffman code spends a bit on each zero, which is too much where they are nearly all.
	if signal == len(row) || zeros(row[:signal]) > signal*15/16 {
		d.search(row[:signal])
	} else if signal > 0 {
		d.stopSearching()
		d.emit(d.huffman, row[:signal])
	}
	for noise := range slices.Chunk(row[signal:], blockBytes) {
		d.stopSearching()
		d.store(noise, false)
	}
}

func zeros(data []byte) int { return bytes.Count(data, []byte{0}) }

// emit ends its blocks on a whole byte, so that any other kind can follow.
func (d *deflater) emit(w *flate.Writer, data []byte) {
	_, _ = w.Write(data)
	_ = w.Flush()
}

func (d *deflater) search(data []byte) {
	if !d.isSearching {
		d.matcher.Reset(&d.out) // its matches must not reach across blocks that it has not seen
		d.isSearching = true
	}
	for len(data) > 0 {
		n := min(len(data), blockBytes-len(d.unsearched))
		d.unsearched, data = append(d.unsearched, data[:n]...), data[n:]
		if len(d.unsearched) == blockBytes {
			d.searchBlock()
		}
	}
}

// searchBlock mends a habit of the library: it stores a block in which it finds no match, although a code
// alone makes noisy pixels a tenth smaller. A reader gets the same bytes from either, so later matches hold.
func (d *deflater) searchBlock() {
	start := d.out.Len()
	d.emit(d.matcher, d.unsearched)
	if d.out.Len()-start > len(d.unsearched) {
		d.out.Truncate(start)
		d.emit(d.huffman, d.unsearched)
	}
	d.unsearched = d.unsearched[:0]
}

func (d *deflater) stopSearching() {
	if len(d.unsearched) > 0 {
		d.searchBlock()
	}
	d.isSearching = false
}

// signalBytes returns where the noise at a row's end begins.
func (d *deflater) signalBytes(row []byte, runs int) int {
	const shortestRun = 128 // that pays for a code of its own
	if d.level > 1 || runs == 0 || len(row) < runs*shortestRun {
		return len(row)
	}
	// One difference in 256 is 0 by chance. More in the lowest run show repeated values, which a search finds.
	run := len(row) / runs
	end := len(row) - run
	if zeros(row[end:]) > 1+run/50 {
		return len(row)
	}
	// A run with fewer zeros than this gains less from a code than it takes from the runs that share it.
	for end > 0 && zeros(row[end-run:end]) <= run/14 {
		end -= run
	}
	return end
}

// store adds a block without compression (RFC 1951, 3.2.4).
func (d *deflater) store(data []byte, isLast bool) {
	var header [5]byte
	if isLast {
		header[0] = 1
	}
	binary.LittleEndian.PutUint16(header[1:], uint16(len(data)))
	binary.LittleEndian.PutUint16(header[3:], ^uint16(len(data)))
	d.out.Write(header[:])
	d.out.Write(data)
}

func (d *deflater) end() []byte {
	d.stopSearching()
	d.store(nil, true)
	return d.checksum.Sum(d.out.Bytes())
}
