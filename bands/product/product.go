// Package product knows how providers lay out their scenes. It turns a folder into
// bands and cloud rules, and recognises loose files by their names. It reads no pixel.
//
// A new sensor is one file that defines a [sensor], and its entry in sensors.
package product

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcraster/bands"
	"pcraster/internal/cf"
	"pcraster/internal/textfile"
)

// Product is one scene as its provider describes it.
type Product struct {
	Kind  string // such as "Landsat 8 Level 2"
	Date  string // YYYY-MM-DD
	Bands []Band
	// Temperature is the surface's in kelvin, or nil. It is read only for an index.
	Temperature *Band
	// Quality are the layers that mark clouds; none if the product has none that we read.
	Quality []Quality
	// SaturationFile is a layer whose bits flag the bands that are saturated, or "". It may be missing.
	SaturationFile string
	// Remarks say what is missing or may surprise.
	Remarks []string
}

// Identity says what a band measures.
type Identity struct {
	Name, Common string
	Wavelength   float64 // of the centre, in nanometres
	// Extra is true for a band that is used only when it is named.
	Extra bool
}

// Band is a reflective band of a product.
type Band struct {
	Identity
	File string // relative to the product's folder; it may be missing
	// Coarser are the provider's files of the same band at coarser resolutions, finest first.
	Coarser       []string
	Scale, Offset float64 // from stored values to reflectance; a scale of 0 leaves what the file declares
	// Without Fill, a pixel that is 0 in all bands is fill.
	Fill, Saturated bands.Optional
	// Layer is the band's number among the Layers of its file. Both are 0 for a file of one band.
	Layer, Layers int
	// Array is nil unless the file holds several arrays.
	Array *Array
	FWHM  float64 // in nanometres; 0 if unknown
	Bad   bool
	// SaturationBits are this band's in the product's SaturationFile.
	SaturationBits uint64
}

// Array is a cube in a netCDF or HDF5 file, with what its own attributes do not say.
type Array struct {
	Path     string
	BandAxis string // as --band-axis takes it
	// Transform and CRS place it, or the map of its lookup table.
	Transform [6]float64
	CRS       string
	// Columns and Rows are the paths of a lookup table in the file of the product's first band, or "".
	Columns, Rows string
}

// ArrayFS is a folder that can look into netCDF and HDF5 files. The products that come as such a file need one.
type ArrayFS interface {
	fs.FS
	// WithArrays opens a file for the length of a call.
	WithArrays(name string, use func(*cf.File) error) error
}

func withArrays(folder fs.FS, name string, use func(*cf.File) error) error {
	if arrays, ok := folder.(ArrayFS); ok {
		return arrays.WithArrays(name, use)
	}
	return errors.New("its folder cannot open arrays")
}

// Quality is a layer that marks the pixels to drop.
type Quality struct {
	// Files are the same layer at several resolutions. Polygons drop what lies inside them.
	Files []string
	Band  int // 0 for the only one
	Array *Array
	// Clouds drops clouds and fill; Fill is what remains of that where clouds are kept.
	Clouds, Fill Rule
}

// Rule names the pixels of a quality layer that have any of the bits or one of the values. The zero Rule names none.
type Rule struct {
	Meaning string
	Bits    uint64
	Values  []int64
}

// File is what a file's name says about it.
type File struct {
	// Scene tells one acquisition from another; it and Date are "" if the name does not say.
	Scene, Date string
	// Ancillary is true for quality, angle, thumbnail and metadata files.
	Ancillary bool
	// Identity is that of a file of one band.
	Identity
	// Quality has the paths, from the file's folder, at which its scene's cloud layer may lie.
	Quality []string
}

type sensor struct {
	// marks returns an ID of the product that a file of that name shows a folder to hold, or "".
	marks func(name string) string
	// manifest is true if such a file describes the product, and so stands for it.
	manifest bool
	// among, if set, must hold for the names in a folder before any of them marks a product.
	among    func(names []string) bool
	read     func(folder fs.FS, name string) (*Product, error)
	identify func(name string) (File, bool)
}

var sensors = []sensor{landsat, landsatARD, sentinel2, sentinel2COGs, hls, emit, prisma, enmap, planetScope, aster, dimap}

// Find returns, of the names in a folder, one for each product, to be passed to [Read].
func Find(names []string) (found []string) {
	for _, s := range sensors {
		if s.among != nil && !s.among(names) {
			continue
		}
		var seen []string
		for _, name := range names {
			if id := s.marks(name); id != "" && !slices.Contains(seen, id) && !strings.HasPrefix(name, ".") {
				seen, found = append(seen, id), append(found, name)
			}
		}
	}
	return found
}

// Handle returns what stands for the product of a name from [Find]: that name if it is a manifest's, and else an ID,
// which is the name of no file.
func Handle(name string) string {
	for _, s := range sensors {
		if id := s.marks(name); id != "" && !s.manifest {
			return id
		}
	}
	return name
}

var handleStart = regexp.MustCompile(`^(HLS\.|L[COTE]0\d_|AST_|\d{8}_\d{6}_)`)

// MayBeHandle reports whether a name could be an ID from [Handle], which is cheaper to ask than what a folder holds.
func MayBeHandle(name string) bool {
	f, known := Identify(name)
	return handleStart.MatchString(name) && (!known || f.Ancillary && path.Ext(name) == "")
}

// IsManifest reports whether a file of that name stands for a whole product.
func IsManifest(name string) bool {
	return slices.ContainsFunc(sensors, func(s sensor) bool { return s.manifest && s.marks(name) != "" })
}

// Read describes the product that a name from [Find], or a manifest, stands for.
func Read(folder fs.FS, name string) (*Product, error) {
	for _, s := range sensors {
		if s.marks(name) == "" {
			continue
		}
		p, err := s.read(folder, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return p, nil
	}
	return nil, fmt.Errorf("%s belongs to no known product", name)
}

// bareAncillary is how catalogues and users name such layers once they have lost the scene's name.
var bareAncillary = regexp.MustCompile(`(?i)^(SCL|TCI|(L2A_)?PVI|AOT|WVP|CLD|SNW|` +
	`QA_PIXEL|QA_RADSAT|Fmask|cloud_mask|thumbnail|MSK_\w+)(_\d\dm)?\.\w+$`)

// Identify recognises a loose file of a product by its name, given without folders.
func Identify(name string) (File, bool) {
	for _, s := range sensors {
		if s.identify == nil {
			continue
		}
		if f, ok := s.identify(name); ok {
			return f, true
		}
	}
	if bareBand.MatchString(name) {
		return File{Quality: []string{"SCL" + path.Ext(name)}}, false
	}
	bare := bareAncillary.MatchString(name)
	return File{Ancillary: bare}, bare
}

// loose describes a file whose name ends in layer: a band if the table has it and the file is a raster.
func loose(scene, date, layer, name string, table []Identity) File {
	i := slices.IndexFunc(table, func(b Identity) bool { return strings.EqualFold(b.Name, layer) })
	if i < 0 || !slices.Contains([]string{".tif", ".tiff", ".jp2", ".vrt", ".img"}, strings.ToLower(path.Ext(name))) {
		return File{Scene: scene, Date: date, Ancillary: true}
	}
	return File{Scene: scene, Date: date, Identity: table[i]}
}

// maxManifestBytes is a hundred times the size of real ones.
const maxManifestBytes = 8 << 20

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxManifestBytes>>20)

// readManifest returns the start of a file that is too large, with errTooLarge.
func readManifest(folder fs.FS, name string) (string, error) {
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(textfile.Decode(file), maxManifestBytes+1))
	if len(text) > maxManifestBytes {
		err = errTooLarge
	}
	return string(text), err
}

// exists is false only for a file that is known to be absent. One that cannot be reached fails the run when it is opened.
func exists(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name)
	return !errors.Is(err, fs.ErrNotExist)
}

// firstPresent returns the first of the names that exists, or else the first of all.
func firstPresent(folder fs.FS, names ...string) (name string, found bool) {
	if i := slices.IndexFunc(names, func(name string) bool { return exists(folder, name) }); i >= 0 {
		return names[i], true
	}
	return names[0], false
}

// leaveOutAbsent makes extra the bands whose files are missing, for products that users fetch file by file.
func (p *Product) leaveOutAbsent(folder fs.FS) error {
	var absent []string
	var anyPresent bool
	for i := range p.Bands {
		if b := &p.Bands[i]; exists(folder, b.File) {
			anyPresent = true
		} else if !b.Extra {
			absent, b.Extra = append(absent, b.Name), true
		}
	}
	if !anyPresent {
		return errors.New("none of the band files that it lists is there")
	}
	if absent != nil {
		p.Remarks = append(p.Remarks, "left out, since their files are missing: "+strings.Join(absent, ", "))
	}
	return nil
}

const noCloudLayer = "it has no cloud layer, so clouds are not masked"

// atWavelength names a spectrometer's band.
func atWavelength(nanometres float64) Identity {
	return Identity{Name: bands.WavelengthName(nanometres), Wavelength: nanometres}
}

// checkInside keeps a manifest from pointing outside its product.
func checkInside(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\:?{}\x00") {
		return fmt.Errorf("it lists %q, which is no file inside the product", name)
	}
	return nil
}

func dashed(yyyymmdd string) string { return yyyymmdd[:4] + "-" + yyyymmdd[4:6] + "-" + yyyymmdd[6:] }

// fromOrdinal turns YYYYDDD into YYYY-MM-DD.
func fromOrdinal(text string) string {
	day, err := time.Parse("2006002", text)
	if err != nil {
		return text
	}
	return day.Format(time.DateOnly)
}

// parseFactor reads a finite number.
func parseFactor(key, text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(math.Abs(v) <= 1e30) {
		return 0, fmt.Errorf("%s is %q, not a number", key, text)
	}
	return v, nil
}
