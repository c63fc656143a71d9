package source

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/vfs"
)

// coordinateVariable matches the variables that only locate the others.
var coordinateVariable = regexp.MustCompile(`(?i)[:/](\w*_(bnds|bounds)|lat|lon|latitude|longitude)$`)

// openOnlyRaster replaces an open container with its one raster. If it has several, the error lists them.
func (s *Source) openOnlyRaster() error {
	var names []string
	for _, item := range s.Dataset.Metadata("SUBDATASETS") {
		key, name, _ := strings.Cut(item, "=")
		if strings.HasSuffix(key, "_NAME") && !coordinateVariable.MatchString(name) {
			names = append(names, name)
		}
	}
	if len(names) > 1 {
		return chooseAmong(severalRasters, names)
	}
	if len(names) == 0 || names[0] == s.Name {
		return errors.New("it has no bands")
	}
	return s.openInside(names[0], s.openClassic)
}

// openInside replaces a container with a raster that it holds.
func (s *Source) openInside(name string, open func() error) error {
	container := s.Name
	s.close()
	s.Name, s.opened = name, nil
	err := open()
	s.files = append(s.files, container)
	return err
}

// arrayName returns the path, without its first slash, of the array that a classic driver has opened, or "".
func (s *Source) arrayName() string {
	if i := strings.LastIndexByte(s.Name, ':'); i > 0 && !vfs.IsLocal(s.Name) && !strings.HasPrefix(s.Name, "/vsi") {
		return strings.TrimLeft(s.Name[i+1:], "/")
	}
	return ""
}

// OpenPages returns the images of a file that are as large as its first. A TIFF can have several, and so can a
// netCDF file that pcraster wrote. GDAL lists no overview or mask among them.
// unclear is set if a later page is larger, so that the first may be a preview.
func (set *Set) OpenPages(first *Source) (pages []*Source, unclear string, err error) {
	pages = []*Source{first}
	for i, c := range first.furtherCubes {
		pages = append(pages, set.addCube(c, first.Label))
		pages[i+1].Page = i + 2
	}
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
			s.Page = number
			pages = append(pages, s)
		}
	}
	if listed > 1 {
		set.Notes.Add("pages", "%s has %d pages; its bands are those of the %d that have the first one's size",
			first.Label, listed, len(pages))
	}
	return pages, unclear, nil
}
