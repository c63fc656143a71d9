package output

import (
	"errors"
	"image"
	"os"

	"pcraster/internal/gdal"
	"pcraster/internal/system"
)

// blockFile stores pixels in an uncompressed GeoTIFF that GDAL has laid out.
// GDAL writes all else in the file, but would pass pixels through a 64 KiB
// buffer, which takes three times as long as writing rows of blocks in place.
type blockFile struct {
	file       *os.File
	starts     []int64 // of each band's blocks, which follow one another in row order
	across     int
	blockBytes int
	// bandBytes is the length of a band, whose last strip may be short.
	bandBytes int64
}

func openBlockFile(name string, dataset *gdal.Dataset, valueSize int) (*blockFile, error) {
	block, size := dataset.Band(1).BlockSize(), dataset.Size()
	last := image.Pt((size.X-1)/block.X, (size.Y-1)/block.Y)
	f := &blockFile{across: last.X + 1, blockBytes: block.X * block.Y * valueSize}
	for i := range dataset.BandCount() {
		start, _ := dataset.Band(i + 1).BlockPlace(image.Point{})
		lastStart, lastSize := dataset.Band(i + 1).BlockPlace(last)
		if start <= 0 || lastStart != start+f.offset(last) {
			return nil, errors.New("GDAL did not lay its blocks out in order")
		}
		f.starts = append(f.starts, start)
		if i == 0 || f.offset(last)+lastSize < f.bandBytes {
			f.bandBytes = f.offset(last) + lastSize
		}
	}
	var err error
	if f.file, err = os.OpenFile(name, os.O_WRONLY, 0); err != nil {
		return nil, err
	}
	if err = system.Reserve(f.file, f.starts[len(f.starts)-1]+f.bandBytes); err != nil {
		_ = f.file.Close()
		return nil, err
	}
	return f, nil
}

func (f *blockFile) offset(place image.Point) int64 {
	return (int64(place.Y)*int64(f.across) + int64(place.X)) * int64(f.blockBytes)
}

// write stores neighbouring blocks of one row, from the one in that place on.
func (f *blockFile) write(band int, place image.Point, blocks []byte) error {
	offset := f.offset(place)
	_, err := f.file.WriteAt(blocks[:min(int64(len(blocks)), f.bandBytes-offset)], f.starts[band]+offset)
	return err
}
