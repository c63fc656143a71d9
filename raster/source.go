package raster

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
	"syscall"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
	"pcraster/internal/unfinished"
)

// readConfig returns the options of all reading. Those here override whatever the user's environment says.
func readConfig() gdal.Config {
	return append(remoteDefaults(),
		"GDAL_NUM_THREADS=1", // we read on all cores ourselves, and GDAL 3.6 can crash when it does too
		"VRT_NUM_THREADS=1",
		"GTIFF_DIRECT_IO=NO",
		"GTIFF_VIRTUAL_MEM_IO=NO",
		"GTIFF_IGNORE_READ_ERRORS=NO",
		"GDAL_ONE_BIG_READ=NO",              // that path reads the missing part of a cut file as zeros, and misreads BIL
		"GDAL_ERROR_ON_LIBJPEG_WARNING=YES", // a cut JPEG is only a warning otherwise
		fmt.Sprint("GDAL_MAX_DATASET_POOL_SIZE=", poolSize()),
		"CPL_VSIL_GZIP_WRITE_PROPERTIES=NO", // it would leave a file beside the input
	)
}

// source is one input file.
type source struct {
	name    string        // for GDAL
	label   string        // for people: without credentials
	dataset *gdal.Dataset // nil once it is shelved
	shelved []shelvedBand
	driver  string
	bands   int
	grid    Grid
	tags    gdal.Metadata
	files   []string
	opened  os.FileInfo // nil unless it is a local file
	header  enviHeader  // empty for other formats
	// memberBlock is the block size of a VRT's first source.
	memberBlock image.Point
	// memberBytes is the most that one of a VRT's sources takes while it is open, of those that were inspected.
	memberBytes int64
	// nesting counts the levels of VRTs among a VRT's sources.
	nesting int
	// netCDFFiles counts those files of a VRT whose sources will be shelved if they are read directly.
	netCDFFiles int
	// interleaved is true where a block holds all bands.
	interleaved bool
	// sequential is true where rows can only be had in order: a step back decodes the band from its start.
	sequential bool
	// floatBounds is nil until [bandTags.hasFloatBounds] has looked.
	floatBounds *bool
	// stacked is nil until [Inputs.behind] has looked.
	stacked map[int]storedBand
	// flat is nil unless the pixels can be copied straight from the file. Reading them again then costs less than keeping them.
	flat       *flatFile
	compressed *compressedFile // nil for most
}

// openSource opens a raster that is closed with the inputs.
func (in *Inputs) openSource(name, label string) (*source, error) {
	s := &source{label: label}
	err := in.makeRoom()
	if err == nil {
		err = persist(virtualName(name), func(bool) error { s.close(); s.name = virtualName(name); return s.open() })
	}
	if err != nil {
		s.close()
		return nil, fmt.Errorf("cannot open %s: %w", s.label, err)
	}
	if s.lacksByteOrder() {
		in.notes.warn("byte-order", "the header of %s has no byte order, so it is taken to be this machine's, as in ENVI and GDAL; add \"byte order = 0\" to it, or 1 for big-endian values", s.label)
	}
	in.sources = append(in.sources, s)
	return s, nil
}

func (s *source) open() (err error) {
	if _, base := folderOf(s.name); strings.EqualFold(path.Ext(base), ".hdr") {
		if s.name, err = dataFileOf(s.name); err != nil {
			return err
		}
	}
	if err = unfinished.Check(s.name); err != nil {
		return err
	}
	if info, err := os.Stat(s.name); err == nil && !info.IsDir() {
		s.opened = info
	}
	if s.dataset, err = gdal.Open(s.name, readConfig()); err != nil {
		return explainOpen(s.name, err)
	}
	if container := s.name; s.dataset.BandCount() == 0 {
		only, err := onlyRasterOf(s.dataset)
		if err != nil || only == container {
			return cmp.Or(err, errors.New("it has no bands"))
		}
		s.close()
		s.name, s.opened = only, nil
		err = s.open()
		s.files = append(s.files, container)
		return err
	}
	s.driver, s.tags = s.dataset.Driver().Description(), s.dataset.Metadata("")
	s.grid = Grid{s.dataset.Size(), s.dataset.Location(), s.tags.Get("AREA_OR_POINT")}
	s.bands, s.interleaved = s.dataset.BandCount(), orderOf(s.dataset) == byPixel
	switch s.driver {
	case "ENVI":
		s.header = enviHeaderOf(s.dataset)
		if s.interleaved = s.header.order == byPixel; isLocal(s.name) {
			s.flat = s.header.openFlat(s.dataset)
		}
	case "GTiff":
		s.sequential = isSplitStrip(s.dataset)
		s.openDirectTIFF()
	}
	s.files = []string{s.name}
	return cmp.Or(s.checkAxes(), s.inspectFiles(s.dataset))
}

// close has no error to report: nothing was written.
func (s *source) close() {
	if s.dataset != nil {
		_ = s.dataset.Close()
	}
	if s.flat != nil {
		s.flat.release()
	}
}

// decodedIn returns the size of the pieces in which a band or its mask is decoded. A VRT's own blocks mean nothing.
func (s *source) decodedIn(band gdal.Band) image.Point {
	return cmp.Or(s.memberBlock, band.BlockSize())
}

func (s *source) isJPEG2000() bool { return strings.HasPrefix(s.driver, "JP2") }

// IsVirtual reports whether a name is a URL or one of GDAL's virtual files, and so no path on this machine.
func IsVirtual(name string) bool {
	return strings.HasPrefix(name, "/vsi") || strings.Contains(name, "://")
}

func isLocal(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func explainOpen(name string, err error) error {
	if _, statErr := os.Stat(name); errors.Is(statErr, fs.ErrNotExist) && !strings.ContainsAny(name, ":<") && !strings.HasPrefix(name, "/vsi") {
		return fs.ErrNotExist
	}
	if strings.Contains(err.Error(), "IO error during reading") {
		return fmt.Errorf("it is truncated or corrupt: %w", err)
	}
	return err
}

// inspectFiles lists the files behind a dataset, through nested VRTs, and checks that each is whole.
func (s *source) inspectFiles(dataset *gdal.Dataset) error {
	files, isVRT := dataset.Files(), dataset.Driver().Description() == "VRT"
	if isVRT {
		files = append(files, subdatasetsOf(dataset)...)
	}
	redact.Remember(files...)
	if err := cmp.Or(checkSideFiles(dataset, files), checkWhole(dataset, files)); err != nil {
		return err
	}
	for _, file := range files {
		if slices.Contains(s.files, file) {
			continue
		}
		s.files = append(s.files, file)
		if err := unfinished.Check(file); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if !isVRT || !s.needsInspection(file) {
			continue
		}
		if err := s.inspectMember(file); err != nil {
			return fmt.Errorf("%s: %w", redact.Name(file), err)
		}
	}
	return nil
}

// needsInspection reports whether a VRT's source is worth opening now. TIFF and JPEG 2000
// report their own damage, and a mosaic can have thousands, so only the first gives its block size.
func (s *source) needsInspection(member string) bool {
	if !isLocal(member) {
		return !strings.Contains(member, "/vsi") && !strings.Contains(member, "://") // a subdataset
	}
	return s.memberBlock.X == 0 || !slices.Contains([]string{".tif", ".tiff", ".jp2"}, strings.ToLower(path.Ext(member)))
}

func (s *source) inspectMember(name string) error {
	member, err := gdal.Open(name, readConfig())
	if err != nil {
		return nil // it may be a side file; of a source, the first read will say why
	}
	defer func() { _ = member.Close() }() // nothing was written
	known, outer := len(s.files), s.nesting
	s.nesting = 0
	if err = s.inspectFiles(member); s.memberBlock.X == 0 && member.BandCount() > 0 {
		s.memberBlock = member.Band(1).BlockSize()
	}
	s.memberBytes = max(s.memberBytes, pooledBytes(member))
	if member.Driver().Description() == "VRT" {
		s.nesting = max(outer, s.nesting+1)
	} else {
		s.nesting = outer
	}
	if member.Driver().Description() == netCDF {
		s.netCDFFiles += 1 + len(s.files) - known
	}
	return err
}

// readError says which file failed, and why if GDAL did not.
func (s *source) readError(err error) error {
	if errors.Is(err, syscall.EMFILE) {
		return fmt.Errorf("cannot read %s: %w; raise ulimit -n", s.label, err)
	}
	if isServerError(err) {
		return fmt.Errorf("cannot read %s: %w", s.label, err)
	}
	if isRemote(s.name) {
		return fmt.Errorf("cannot read %s, even after retries; the server failed or the file is damaged: %w", s.label, err)
	}
	if errors.Is(err, gdal.ErrUnexplained) || errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot read %s: it is truncated or corrupt", s.label)
	}
	return fmt.Errorf("cannot read %s, which may be truncated or corrupt: %w", s.label, err)
}
