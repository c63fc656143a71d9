package raster

import (
	"io"
	"os"

	"pcraster/internal/system"
)

// scatter gathers pieces that lie together in a file, and reads them with one call.
type scatter struct {
	file       *os.File
	pieces     [][]byte
	start, end int64
	gap        [4096]byte // takes the padding of a tile at the edge
	err        error
}

func (v *scatter) reset(file *os.File) { v.file, v.pieces, v.err = file, v.pieces[:0], nil }

func (v *scatter) add(piece []byte, offset int64) {
	skipped := offset - v.end
	if len(v.pieces) == 0 || skipped < 0 || skipped > int64(len(v.gap)) || len(v.pieces) > system.MaxPieces-2 {
		v.flush()
		v.start, v.end = offset, offset+int64(len(piece))
		v.pieces = append(v.pieces, piece)
		return
	}
	v.end = offset + int64(len(piece))
	last := &v.pieces[len(v.pieces)-1]
	switch n := len(*last); {
	case skipped > 0:
		v.pieces = append(v.pieces, v.gap[:skipped], piece)
	case cap(*last) > n && &(*last)[:n+1][n] == &piece[0]:
		*last = (*last)[:n+len(piece)]
	default:
		v.pieces = append(v.pieces, piece)
	}
}

func (v *scatter) flush() {
	if len(v.pieces) > 0 && v.err == nil {
		var n int
		if n, v.err = system.ReadPieces(v.file, v.pieces, v.start); v.err == nil && int64(n) < v.end-v.start {
			v.err = io.EOF
		}
	}
	v.pieces = v.pieces[:0]
}
