package source

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"regexp"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
	"pcraster/internal/vfs"
)

// coordinateVariable matches the variables that only locate the others.
var coordinateVariable = regexp.MustCompile(`(?i)[:/](\w*_(bnds|bounds)|lat|lon|latitude|longitude)$`)

// openOnlyRaster replaces an open container with its one raster. If it has several, the error lists them.
func (s *Source) openOnlyRaster() error {
	var names, quoted []string
	for _, item := range s.Dataset.Metadata("SUBDATASETS") {
		key, name, _ := strings.Cut(item, "=")
		if strings.HasSuffix(key, "_NAME") && !coordinateVariable.MatchString(name) {
			names, quoted = append(names, name), append(quoted, vfs.ShellQuoted(redact.Name(name)))
		}
	}
	if len(names) > 1 {
		var hint string
		if redact.Name(names[0]) != names[0] {
			hint = ", with the URL's credentials and query put back"
		}
		return fmt.Errorf("it holds several rasters; name the ones to use%s:\n  %s", hint, strings.Join(quoted, "\n  "))
	}
	container := s.Name
	if len(names) == 0 || names[0] == container {
		return errors.New("it has no bands")
	}
	s.close()
	s.Name, s.opened = names[0], nil
	err := s.open()
	s.files = append(s.files, container)
	return err
}

var (
	spatialAxis = regexp.MustCompile(`(?i)^\{(n|n_|num_?|number_of_)?(downtrack|crosstrack|(along|across)_?track|\w*scan\w*|` +
		`rows?|\w*lines?|samples?|col(umn)?s?|[xy](_?dim)?|height|width|pixels?|lat(itude)?|lon(gitude)?|northing|easting)\}$`)
	spectralAxis = regexp.MustCompile(`(?i)band|wavelength|wvl|channel|spectral`)
	unnamedAxis  = regexp.MustCompile(`^(\{phony_dim_\d+\})?$`)
	prismaCube   = regexp.MustCompile(`PRS_L\w+/.*_Cube$`)
)

// The transpositions that bring a cube's bands to the front.
const bandsInMiddle, bandsLast = "1,0,2", "2,0,1"

// checkAxes refuses a cube whose first axis is not its bands. GDAL would show its rows as bands, and all would seem well.
func (s *Source) checkAxes() error {
	count, size := s.Dataset.BandCount(), s.Dataset.Size()
	if !s.isArray || count == 1 {
		return nil
	}
	file, array := s.array()
	first, order := s.Tags.Get("NETCDF_DIM_EXTRA"), bandsLast
	if size.X != size.Y && count == size.X || count != size.Y && size.Y < size.X { // two equal sides are the image's
		order = bandsInMiddle
	}
	doubt := "its first axis is not its bands"
	switch named := s.orderByNames(vfs.Config().Axes(file, array)); {
	case spectralAxis.MatchString(first):
		return nil
	case named != "":
		order = named
	case prismaCube.MatchString(s.Name):
		order = bandsInMiddle
	case strings.EqualFold(first, "{downtrack}"):
		order = bandsLast
	case spatialAxis.MatchString(first) && (s.Grid.Transform == nil || !strings.EqualFold(first, "{height}")):
		// Maps, which have a geotransform, may be stacked by height.
	case unnamedAxis.MatchString(first) && s.Grid.Transform == nil && count >= min(size.X, size.Y) && size.X != size.Y:
		doubt = "its axes have no names, and the first is not shorter than the others " +
			"(if it does hold the bands, transpose by [0,1,2])"
	default:
		return nil
	}
	return fmt.Errorf("GDAL shows this cube as %d bands of %d x %d, but %s. Convert it first:\n"+
		"  gdalmdimtranslate -of GTiff -array %s %s cube.tif", count, size.X, size.Y, doubt,
		vfs.ShellQuoted("name="+array+",transpose=["+order+"]"), vfs.ShellQuoted(redact.Name(file)))
}

// orderByNames returns the transposition if the rows or columns that GDAL shows are named like bands; else "".
func (s *Source) orderByNames(axes []gdal.Axis) string {
	n, size := len(axes), s.Dataset.Size()
	if n < 3 || axes[n-2].Size != size.Y || axes[n-1].Size != size.X || spectralAxis.MatchString(axes[n-3].Name) {
		return ""
	}
	var leading string
	for i := range n - 3 {
		leading += fmt.Sprint(i, ",")
	}
	switch {
	case spectralAxis.MatchString(axes[n-1].Name):
		return fmt.Sprintf("%s%d,%d,%d", leading, n-1, n-3, n-2)
	case spectralAxis.MatchString(axes[n-2].Name):
		return fmt.Sprintf("%s%d,%d,%d", leading, n-2, n-3, n-1)
	}
	return ""
}

// array returns the file that holds a cube, and the cube's full name in it.
func (s *Source) array() (file, array string) {
	file, array = s.Name, s.Dataset.Band(1).Metadata("").Get("NETCDF_VARNAME")
	if files := s.Dataset.Files(); len(files) > 0 {
		file = files[0]
	}
	if i := strings.LastIndexByte(s.Name, ':'); i > 0 && !vfs.IsLocal(s.Name) && !strings.HasPrefix(s.Name, "/vsi") {
		array = s.Name[i+1:]
	}
	array = cmp.Or(array, "THE_NAME_THAT_gdalmdiminfo_SHOWS")
	// The classic API shows the spaces in HDF5 names as underscores.
	return file, "/" + strings.ReplaceAll(strings.TrimLeft(array, "/"), "/Data_Fields/", "/Data Fields/")
}

// Page is one image of a file. Only a TIFF can have several.
type Page struct {
	*Source
	Number int // from 2; 0 for the first
}

// BandsOf counts the bands of all pages.
func BandsOf(pages []Page) (count int) {
	for _, p := range pages {
		count += p.Bands
	}
	return count
}

// OpenPages returns the pages of a file that are as large as its first. GDAL lists no overview or mask among them.
// unclear is set if a later page is larger, so that the first may be a preview.
func (set *Set) OpenPages(first *Source) (pages []Page, unclear string, err error) {
	pages = []Page{{Source: first}}
	if !first.isTIFF || strings.HasPrefix(strings.ToUpper(first.Name), "GTIFF_DIR:") {
		return pages, "", nil
	}
	var items gdal.Metadata
	err = vfs.Retry(first.Name, func(bool) error {
		items = first.Dataset.Metadata("SUBDATASETS")
		return nil
	})
	if err != nil {
		return nil, "", fmt.Errorf("cannot open %s: %w", first.Label, err)
	}
	listed := 0
	for _, item := range items {
		number, size := 0, image.Point{}
		_, description, _ := strings.Cut(item, "_DESC=")
		if n, _ := fmt.Sscanf(description, "Page %d (%dP x %dL", &number, &size.X, &size.Y); n < 3 {
			continue
		}
		listed++
		switch prefix := fmt.Sprintf("GTIFF_DIR:%d:", number); {
		case listed == 1:
		case int64(size.X)*int64(size.Y) > first.Grid.Pixels():
			unclear = fmt.Sprintf("page %d of %s is larger than its first; give the pages to use as inputs, such as %s",
				number, first.Label, vfs.ShellQuoted(prefix+first.Label))
		case size == first.Grid.Size:
			s, err := set.Open(prefix+first.Name, first.Label)
			if err != nil {
				return nil, "", err
			}
			s.files, s.opened = nil, nil // the first page stands for the file
			pages = append(pages, Page{s, number})
		}
	}
	if listed > 1 {
		set.Notes.Add("pages", "%s has %d pages; its bands are those of the %d that have the first one's size",
			first.Label, listed, len(pages))
	}
	return pages, unclear, nil
}
