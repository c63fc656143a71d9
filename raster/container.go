package raster

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
)

// dataFileOf returns the raster that a .hdr describes; GDAL opens only the data file.
func dataFileOf(header string) (string, error) {
	f, base := folderOf(header)
	if _, err := f.Stat(base); err != nil {
		return "", err
	}
	stem, names := strings.TrimSuffix(base, path.Ext(base)), f.list()
	if len(names) == 0 { // a server may not list its files
		names = []string{stem, stem + ".img", stem + ".dat", stem + ".bil", stem + ".bsq", stem + ".bip", stem + ".raw"}
	}
	var found []string
	for _, name := range names {
		if name != stem && strings.TrimSuffix(name, path.Ext(name)) != stem || sideFileName.MatchString(name) {
			continue
		}
		if dataset, err := gdal.Open(f.file(name), readConfig()); err == nil {
			if slices.Contains(dataset.Files(), f.file(base)) {
				found = append(found, name)
			}
			_ = dataset.Close() // nothing was written
		}
	}
	switch len(found) {
	case 0:
		if f.query != "" {
			return "", errors.New("GDAL cannot pair a header with its data file when the URL has a query; leave that out, or download both files")
		}
		return "", errors.New("it is a header, and no data file beside it opens with it")
	case 1:
		return f.file(found[0]), nil
	}
	return "", fmt.Errorf("it could be the header of %s; name the data file", strings.Join(found, " or "))
}

// coordinateVariable matches the variables that only locate the others.
var coordinateVariable = regexp.MustCompile(`(?i)[:/](\w*_(bnds|bounds)|lat|lon|latitude|longitude)$`)

// onlyRasterOf returns the name of a container's one raster. If it has several, the error lists them.
func onlyRasterOf(container *gdal.Dataset) (string, error) {
	var names, quoted []string
	for _, item := range container.Metadata("SUBDATASETS") {
		if key, name, _ := strings.Cut(item, "="); strings.HasSuffix(key, "_NAME") && !coordinateVariable.MatchString(name) {
			names, quoted = append(names, name), append(quoted, shellQuoted(redact.Name(name)))
		}
	}
	switch len(names) {
	case 0:
		return "", errors.New("it has no bands")
	case 1:
		return names[0], nil
	}
	var hint string
	if redact.Name(names[0]) != names[0] {
		hint = ", with the URL's credentials and query put back"
	}
	return "", fmt.Errorf("it holds several rasters; name the ones to use%s:\n  %s", hint, strings.Join(quoted, "\n  "))
}

func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

var (
	spatialAxis = regexp.MustCompile(`(?i)^\{(n|n_|num_?|number_of_)?(downtrack|crosstrack|(along|across)_?track|\w*scan\w*|rows?|\w*lines?|samples?|col(umn)?s?|` +
		`[xy](_?dim)?|height|width|pixels?|lat(itude)?|lon(gitude)?|northing|easting)\}$`)
	spectralAxis = regexp.MustCompile(`(?i)band|wavelength|wvl|channel|spectral`)
	unnamedAxis  = regexp.MustCompile(`^(\{phony_dim_\d+\})?$`)
	prismaCube   = regexp.MustCompile(`PRS_L\w+/.*_Cube$`)
)

// The transpositions that bring a cube's bands to the front.
const bandsInMiddle, bandsLast = "1,0,2", "2,0,1"

// checkAxes refuses a cube whose first axis is not its bands. GDAL would show its rows as bands, and all would seem well.
func (s *source) checkAxes() error {
	count, size := s.dataset.BandCount(), s.dataset.Size()
	if s.driver != netCDF && s.driver != "HDF5Image" || count == 1 {
		return nil
	}
	file, array := s.array()
	first, order := s.tags.Get("NETCDF_DIM_EXTRA"), bandsLast
	if size.X != size.Y && count == size.X || count != size.Y && size.Y < size.X { // two equal sides are the image's
		order = bandsInMiddle
	}
	doubt := "its first axis is not its bands"
	switch named := s.orderByNames(readConfig().Axes(file, array)); {
	case spectralAxis.MatchString(first):
		return nil
	case named != "":
		order = named
	case prismaCube.MatchString(s.name):
		order = bandsInMiddle
	case strings.EqualFold(first, "{downtrack}"):
		order = bandsLast
	case spatialAxis.MatchString(first) && (s.grid.Transform == nil || !strings.EqualFold(first, "{height}")): // maps may be stacked by height
	case unnamedAxis.MatchString(first) && s.grid.Transform == nil && count >= min(size.X, size.Y) && size.X != size.Y:
		doubt = "its axes have no names, and the first is not shorter than the others (if it does hold the bands, transpose by [0,1,2])"
	default:
		return nil
	}
	return fmt.Errorf("GDAL shows this cube as %d bands of %d x %d, but %s. Convert it first:\n  gdalmdimtranslate -of GTiff -array %s %s cube.tif",
		count, size.X, size.Y, doubt, shellQuoted("name="+array+",transpose=["+order+"]"), shellQuoted(redact.Name(file)))
}

// orderByNames returns the transposition for an array whose rows or columns, as GDAL shows them, are named like bands; else "".
func (s *source) orderByNames(axes []gdal.Axis) string {
	n, size := len(axes), s.dataset.Size()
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
func (s *source) array() (file, array string) {
	file, array = s.name, s.dataset.Band(1).Metadata("").Get("NETCDF_VARNAME")
	if files := s.dataset.Files(); len(files) > 0 {
		file = files[0]
	}
	if i := strings.LastIndexByte(s.name, ':'); i > 0 && !isLocal(s.name) && !strings.HasPrefix(s.name, "/vsi") {
		array = s.name[i+1:]
	}
	array = cmp.Or(array, "THE_NAME_THAT_gdalmdiminfo_SHOWS")
	// The classic API shows the spaces in HDF5 names as underscores.
	return file, "/" + strings.ReplaceAll(strings.TrimLeft(array, "/"), "/Data_Fields/", "/Data Fields/")
}
