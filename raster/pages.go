package raster

import (
	"fmt"
	"image"
	"strings"
)

// page is one image of a file. Only a TIFF can have several.
type page struct {
	*source
	number int // from 2; 0 for the first
}

func bandsOf(pages []page) (count int) {
	for _, p := range pages {
		count += p.bands
	}
	return count
}

// openPages returns the pages of a file that are as large as its first. GDAL lists neither overviews nor masks among them.
// unclear is set if a later page is larger, so that the first may be a preview.
func (in *Inputs) openPages(first *source) (pages []page, unclear string, err error) {
	pages = []page{{source: first}}
	if first.driver != "GTiff" || strings.HasPrefix(strings.ToUpper(first.name), "GTIFF_DIR:") {
		return pages, "", nil
	}
	listed, err := first.listPages()
	if err != nil || len(listed) < 2 {
		return pages, "", err
	}
	for _, other := range listed[1:] {
		if other.size.X*other.size.Y > first.grid.Size.X*first.grid.Size.Y {
			unclear = fmt.Sprintf("page %d of %s is larger than its first; give the pages to use as inputs, such as %s",
				other.number, first.label, shellQuoted(fmt.Sprintf("GTIFF_DIR:%d:%s", other.number, first.label)))
		}
		if other.size != first.grid.Size {
			continue
		}
		s, err := in.openSource(fmt.Sprintf("GTIFF_DIR:%d:%s", other.number, first.name), first.label)
		if err != nil {
			return nil, "", err
		}
		s.files, s.opened = nil, nil // the first page stands for the file
		pages = append(pages, page{s, other.number})
	}
	in.notes.Add("pages", "%s has %d pages; its bands are those of the %d that have the first one's size", first.label, len(listed), len(pages))
	return pages, unclear, nil
}

type listedPage struct {
	number int
	size   image.Point
}

func (s *source) listPages() (listed []listedPage, err error) {
	err = persist(s.name, func(bool) error {
		listed = nil
		for _, item := range s.dataset.Metadata("SUBDATASETS") {
			var p listedPage
			_, description, _ := strings.Cut(item, "_DESC=")
			if n, _ := fmt.Sscanf(description, "Page %d (%dP x %dL", &p.number, &p.size.X, &p.size.Y); n == 3 {
				listed = append(listed, p)
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", s.label, err)
	}
	return listed, nil
}
