package store

import (
	"errors"
	"io"

	"pcraster/raster/pixel"
)

// Piece says where the rows of some planes lie in a window. All is in bytes, but for the two counts.
type Piece struct {
	At                        int
	Rows, RowBytes, RowStride int
	Planes, PlaneStride       int
}

// runs returns the piece with rows and planes joined where nothing lies between them.
func (p Piece) runs() Piece {
	if p.RowBytes == p.RowStride {
		p.Rows, p.RowBytes = 1, p.Rows*p.RowBytes
	}
	if p.Rows == 1 && p.RowBytes == p.PlaneStride {
		p.Planes, p.RowBytes = 1, p.Planes*p.RowBytes
	}
	return p
}

// each visits the rows of data with their places in the window.
func (p Piece) each(data []byte, visit func(at int, row []byte) error) error {
	for plane := range p.Planes {
		for row := range p.Rows {
			if err := visit(p.At+plane*p.PlaneStride+row*p.RowStride, data[:p.RowBytes]); err != nil {
				return err
			}
			data = data[p.RowBytes:]
		}
	}
	return nil
}

// WritePiece is for those who fill window i in slot i, piece by piece. Several may work on one window.
func (s *Store) WritePiece(slot int, p Piece, data []byte, spare *pixel.Buffer) error {
	p = p.runs()
	_, file, offset := s.locate(slot)
	if file >= 0 {
		s.editing[slot%Files].Lock()
		defer s.editing[slot%Files].Unlock()
	}
	// A call costs as much as copying this much there and back.
	const callBytes = 4 << 10
	bytes := (p.Planes-1)*p.PlaneStride + (p.Rows-1)*p.RowStride + p.RowBytes
	if file < 0 || p.Planes*p.Rows <= 2 || bytes > callBytes*p.Planes*p.Rows {
		return p.each(data, func(at int, row []byte) error { return s.Write(slot, at, row) })
	}
	stretch := spare.AtLeast(bytes)[:bytes]
	if _, err := s.files[file].ReadAt(stretch, offset+int64(p.At)); err != nil && !errors.Is(err, io.EOF) {
		s.abandonFiles()
		return ErrNoRoom
	}
	_ = p.each(data, func(at int, row []byte) error {
		copy(stretch[at-p.At:], row)
		return nil
	})
	return s.Write(slot, p.At, stretch)
}
