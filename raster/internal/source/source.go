// Package source opens rasters: what a file says of its bands, what its driver costs, and which files lie
// behind it. A [Set] keeps a job's sources within the limit on open files.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"pcraster/internal/gdal"
	"pcraster/internal/unfinished"
	"pcraster/internal/vfs"
	"pcraster/raster/grid"
	"pcraster/raster/internal/cube"
	"pcraster/raster/internal/direct"
	"pcraster/raster/internal/envi"
	"pcraster/raster/pixel"
)

// Source is one open raster.
type Source struct {
	Name       string // for GDAL
	grid.Input        // its label is for people, and has no credentials
	Traits
	direct.Access
	Dataset *gdal.Dataset // nil once it is parked
	Bands   int
	Page    int // in a file of several, from 2; 0 for the first
	Tags    gdal.Metadata
	Header  envi.Header
	// Cube is nil for a raster that GDAL's classic API reads. A cube is parked from the start.
	Cube *cube.Cube

	files       []string
	opened      os.FileInfo  // nil unless it is a local file
	parked      []parkedBand // see [Source.Park]
	members     members      // of a VRT
	stacked     map[int]Band // nil until [Set.Stored] has looked
	floatBounds *bool        // nil until [bandTags.hasFloatBounds] has looked
	// furtherCubes are the variables that follow it in a raster which has several.
	furtherCubes []*cube.Cube

	unpacker       *vfs.Unpacker
	triedUnpacking bool
	copyName       string // for GDAL, once it is unpacked

	tagBytes int64 // of its bands' metadata, once they are described
	// Turn is held by the reader that uses a shared handle.
	Turn sync.Mutex
}

// open reads netCDF, HDF and Zarr files as cubes, known by their names or else by what GDAL finds in them.
func (s *Source) open(bandAxis string) error {
	name, isCube := cube.Recognise(s.Name, vfs.Config())
	if !isCube {
		given := s.Name
		err := s.openClassic()
		if err != nil && !vfs.IsServerError(err) && vfs.IsGzippedRaster(given) { // some drivers read gzip themselves
			return s.openInside(vfs.Gzip+given, func() error { return s.open(bandAxis) })
		}
		namesAFile := vfs.IsLocal(given) || strings.HasPrefix(given, "/vsi") // and is no driver's own syntax
		if err == nil && !s.isArray || !namesAFile || vfs.IsServerError(err) {
			return err
		}
		if name, isCube = cube.OfDriver(given, vfs.Config().DriverOf(given)); !isCube {
			return err
		}
		s.close()
		s.Name = given
	}
	if err := s.openCube(name, bandAxis); !errors.Is(err, cube.ErrNotACube) {
		return err
	}
	return s.openClassic()
}

func (s *Source) openClassic() (err error) {
	if _, base := vfs.FolderOf(s.Name); strings.EqualFold(path.Ext(base), ".hdr") {
		if s.Name, err = envi.DataFileOf(s.Name); err != nil {
			return err
		}
	}
	if err = unfinished.Check(s.Name); err != nil {
		return err
	}
	if info, err := os.Stat(s.Name); err == nil && !info.IsDir() {
		s.opened = info
	}
	if s.Dataset, err = vfs.Open(s.Name); err != nil {
		return explainOpen(s.Name, err)
	}
	if s.Dataset.BandCount() == 0 {
		return s.openOnlyRaster()
	}
	s.Traits, s.Tags, s.Bands = traitsOf(s.Dataset), s.Dataset.Metadata(""), s.Dataset.BandCount()
	s.Grid = grid.Grid{Size: s.Dataset.Size(), Location: s.Dataset.Location(), AreaOrPoint: s.Tags.Get("AREA_OR_POINT")}
	s.Interleaved, s.files = s.Dataset.Interleave() == gdal.ByPixel, []string{s.Name}
	if s.openDirect != nil {
		s.Access = s.openDirect(s)
	}
	return s.inspectFiles(s.Dataset)
}

// Reopen replaces the source's own handle, open or closed, in place: a reader may have borrowed it.
func (s *Source) Reopen() error {
	dataset, err := vfs.Open(s.ReadName())
	if err != nil {
		return s.ReadError(err)
	}
	_ = s.Dataset.Close() // nothing was written
	*s.Dataset = *dataset
	return nil
}

// Each handle keeps a file's tags twice, as text and parsed, and has them twice more while it opens.
const tagCopiesKept, tagCopiesAtOpening = 2, 4

// SharesHandle reports whether all readers take turns with the source's own handle. Another would cost too much
// where the tags are large, as those of hundreds of components are; with so many bands, reading is little of the work.
func (s *Source) SharesHandle() bool {
	const largeTags = 8 << 20
	return s.tagBytes > largeTags && s.Dataset != nil && !vfs.IsRemote(s.Name)
}

// TagBytes is what the tags take in each reader's handle.
func (s *Source) TagBytes() int64 {
	if s.SharesHandle() {
		return 0
	}
	return tagCopiesAtOpening * s.tagBytes
}

// parkedBand is what planning asks of a band after its file is closed.
type parkedBand struct {
	typ   pixel.Type
	block image.Point
	tags  gdal.Metadata
}

// Park closes the source's own handle if that takes much memory, as a time series has hundreds.
// Readers open it again in turn. A file with a stored mask stays open.
func (s *Source) Park() {
	if s.CachesChunks && s.parked == nil {
		s.park()
	}
}

// ParkTiles parks the sources that are small compressed TIFFs, and reports whether that was all of them.
// Readers can then use the set without its being opened and described again, which takes several times as long.
func (set *Set) ParkTiles() bool {
	const mostPixels = 1 << 22
	for _, s := range set.sources {
		if !s.isTIFF || s.Flat != nil || s.Grid.Pixels() > mostPixels {
			return false
		}
		s.park()
		if s.parked == nil {
			return false
		}
	}
	return true
}

func (s *Source) park() {
	parked := make([]parkedBand, s.Bands)
	for i := range parked {
		typ, err := s.TypeOf(i + 1)
		if err != nil || s.MaskKind(i+1) != gdal.NoMask {
			return
		}
		parked[i] = parkedBand{typ, s.BlockOf(i + 1), s.TagsOf(i + 1)}
	}
	s.close()
	s.Dataset, s.parked = nil, parked
}

// TypeOf returns the type of a band, counted from 1.
func (s *Source) TypeOf(band int) (pixel.Type, error) {
	if s.parked != nil {
		return s.parked[band-1].typ, nil
	}
	return s.Dataset.Band(band).Type()
}

// BlockOf returns the size of the pieces in which a band is decoded. A VRT's own blocks mean nothing.
func (s *Source) BlockOf(band int) image.Point {
	if s.parked != nil {
		return s.parked[band-1].block
	}
	return cmp.Or(s.members.block, s.Dataset.Band(band).BlockSize())
}

// CheapestRead returns the least part of a band that can be read without waste.
func (s *Source) CheapestRead(band int) image.Point {
	const run = 256 // pixels of a row that are worth a call
	switch block := s.BlockOf(band); {
	case s.Sequential:
		return s.Grid.Size
	case s.Flat != nil:
		return image.Pt(min(block.X, run), 1)
	default:
		return block
	}
}

// MaskBlockOf is [Source.BlockOf] for a band's stored mask.
func (s *Source) MaskBlockOf(band int) image.Point {
	return cmp.Or(s.members.block, s.Dataset.Band(band).Mask().BlockSize())
}

// TagsOf returns a band's metadata.
func (s *Source) TagsOf(band int) gdal.Metadata {
	if s.parked != nil {
		return s.parked[band-1].tags
	}
	return s.Dataset.Band(band).Metadata("")
}

// MaskKind says what stored mask a band has.
func (s *Source) MaskKind(band int) gdal.MaskKind {
	if s.parked != nil {
		return gdal.NoMask
	}
	return s.Dataset.Band(band).MaskKind()
}

// close has no error to report: nothing was written.
func (s *Source) close() {
	if s.Dataset != nil {
		_ = s.Dataset.Close()
	}
	if s.Flat != nil {
		s.Flat.Release()
	}
}

func explainOpen(name string, err error) error {
	isPath := !strings.ContainsAny(name, ":<") && !strings.HasPrefix(name, "/vsi")
	if _, statErr := os.Stat(name); isPath && errors.Is(statErr, fs.ErrNotExist) {
		return fs.ErrNotExist
	}
	if text := err.Error(); strings.Contains(text, "IO error during reading") || strings.Contains(text, "decompression failed") {
		return fmt.Errorf("it is truncated or corrupt: %w", err)
	}
	// The caller names the file. Another name, such as that of a VRT's source, must stay.
	if cause, found := strings.CutPrefix(err.Error(), "`"+name+"' not recognized"); found {
		return errors.New("it is not recognized" + cause)
	}
	return err
}

// ReadError says which file failed, and why if GDAL did not.
func (s *Source) ReadError(err error) error {
	switch {
	case errors.Is(err, syscall.EMFILE):
		return fmt.Errorf("cannot read %s: %w; raise ulimit -n", s.Label, err)
	case vfs.IsServerError(err):
		return fmt.Errorf("cannot read %s: %w", s.Label, err)
	case vfs.IsRemote(s.Name):
		return fmt.Errorf("cannot read %s, even after retries; the server failed or the file is damaged: %w", s.Label, err)
	case errors.Is(err, gdal.ErrUnexplained) || errors.Is(err, io.EOF):
		return fmt.Errorf("cannot read %s: it is truncated or corrupt", s.Label)
	}
	return fmt.Errorf("cannot read %s, which may be truncated or corrupt: %w", s.Label, err)
}

// Overstates reports whether a TIFF's first block cannot hold so many bytes. GDAL would allocate them first.
func (s *Source) Overstates(band int, bytes float64) bool {
	if !s.isTIFF || s.parked != nil {
		return false
	}
	offset, stored := s.Dataset.Band(band).BlockPlace(image.Point{})
	if size, _, exists := vfs.Config().Stat(s.Name); exists && offset+stored > size {
		return true
	}
	// Of these codecs ZSTD packs best, 2^15 to 1, and GDAL may show a bit as a byte. Others have no such bound.
	const mostRatio = 1 << 18
	codec := s.Dataset.Metadata("IMAGE_STRUCTURE").Get("COMPRESSION")
	isBounded := slices.Contains([]string{"", "PACKBITS", "LZW", "DEFLATE", "LZMA", "ZSTD"}, codec)
	return isBounded && offset > 0 && bytes > mostRatio*float64(stored)
}
