package raster

import (
	"image"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// An open netCDF-4 file takes a megabyte, and keeps what is decoded from it until its last handle is closed.
// A time series has hundreds, so each is closed once it is described, and a reader keeps only a few open.
const mostChunkCaches = 3

const netCDF = "netCDF"

func (s *source) cachesChunks() bool { return s.driver == netCDF }

// shelvedBand is what planning asks of a band after its file is closed.
type shelvedBand struct {
	typ   pixel.Type
	block image.Point
	tags  gdal.Metadata
}

// shelve closes the inputs' own handle of a netCDF file, unless it has a stored mask.
func (s *source) shelve() {
	if !s.cachesChunks() {
		return
	}
	shelved := make([]shelvedBand, s.bands)
	for i := range shelved {
		typ, err := s.typeOf(i + 1)
		if err != nil || s.maskKind(i+1) != gdal.NoMask {
			return
		}
		shelved[i] = shelvedBand{typ, s.blockOf(i + 1), s.tagsOf(i + 1)}
	}
	s.close()
	s.dataset, s.shelved = nil, shelved
}

func (s *source) typeOf(band int) (pixel.Type, error) {
	if s.shelved != nil {
		return s.shelved[band-1].typ, nil
	}
	return s.dataset.Band(band).Type()
}

// blockOf returns the size of the pieces in which a band is decoded.
func (s *source) blockOf(band int) image.Point {
	if s.shelved != nil {
		return s.shelved[band-1].block
	}
	return s.decodedIn(s.dataset.Band(band))
}

func (s *source) tagsOf(band int) gdal.Metadata {
	if s.shelved != nil {
		return s.shelved[band-1].tags
	}
	return s.dataset.Band(band).Metadata("")
}

func (s *source) maskKind(band int) gdal.MaskKind {
	if s.shelved != nil {
		return gdal.NoMask
	}
	return s.dataset.Band(band).MaskKind()
}

// admitChunkCache makes room for one more netCDF file. Every window reads
// the files in the same order, so the one to close is the latest, not the oldest.
func (r *reader) admitChunkCache(s *source) {
	r.chunkCaches = slices.DeleteFunc(r.chunkCaches, func(open *source) bool { return r.datasets[open] == nil })
	if last := mostChunkCaches - 1; len(r.chunkCaches) > last {
		r.drop(r.chunkCaches[last])
		r.chunkCaches = r.chunkCaches[:last]
	}
	r.chunkCaches = append(r.chunkCaches, s)
}

// closeChunkCaches closes the handles of netCDF files that the inputs still have, until the function that it returns is called.
func (s *Stack) closeChunkCaches() (reopen func() error) {
	closed := map[*source]bool{}
	for _, r := range s.storedReads() {
		if r.source != nil && r.source.cachesChunks() && r.source.shelved == nil {
			closed[r.source] = true
			_ = r.source.dataset.Close() // nothing was written
		}
	}
	return func() error {
		for source := range closed {
			dataset, err := gdal.Open(source.name, readConfig())
			if err != nil {
				return source.readError(err)
			}
			*source.dataset = *dataset // readers may have borrowed it
		}
		return nil
	}
}
