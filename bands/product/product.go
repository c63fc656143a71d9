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
	"pcraster/internal/textfile"
)

// Product is one scene as its provider describes it.
type Product struct {
	Kind  string // such as "Landsat 8 Level 2"
	Date  string // YYYY-MM-DD
	Bands []Band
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
	File            string  // relative to the product's folder; it may be missing
	Scale, Offset   float64 // from stored values to reflectance
	Fill, Saturated bands.Optional
	// SaturationBits are this band's in the product's SaturationFile.
	SaturationBits uint64
}

// Quality is a layer that marks the pixels to drop.
type Quality struct {
	// Files are the same layer at several resolutions. Polygons drop what lies inside them.
	Files []string
	Band  int // 0 for the only one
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
	Identity
}

type sensor struct {
	// marks returns an ID of the product that a file of that name shows a folder to hold, or "".
	marks func(name string) string
	// manifest is true if such a file describes the product, and so stands for it.
	manifest bool
	read     func(folder fs.FS, name string) (*Product, error)
	identify func(name string) (File, bool)
}

var sensors = []sensor{landsat, sentinel2, hls}

// Find returns, of the names in a folder, one for each product, to be passed to [Read].
func Find(names []string) (found []string) {
	for _, s := range sensors {
		var seen []string
		for _, name := range names {
			if id := s.marks(name); id != "" && !slices.Contains(seen, id) && !strings.HasPrefix(name, ".") {
				seen, found = append(seen, id), append(found, name)
			}
		}
	}
	return found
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
var bareAncillary = regexp.MustCompile(`(?i)^(SCL|TCI|PVI|AOT|WVP|QA_PIXEL|QA_RADSAT|Fmask|cloud_mask|thumbnail|MSK_\w+)(_\d\dm)?\.\w+$`)

// Identify recognises a loose file of a product by its name, given without folders.
func Identify(name string) (File, bool) {
	for _, s := range sensors {
		if f, ok := s.identify(name); ok {
			return f, true
		}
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

func readManifest(folder fs.FS, name string) (string, error) {
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(textfile.Decode(file), maxManifestBytes+1))
	if len(text) > maxManifestBytes {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", maxManifestBytes>>20)
	}
	return string(text), err
}

// exists is false only for a file that is known to be absent. One that cannot be reached fails the run when it is opened.
func exists(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name)
	return !errors.Is(err, fs.ErrNotExist)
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
