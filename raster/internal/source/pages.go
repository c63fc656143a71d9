package source

import (
	"fmt"
	"image"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/vfs"
)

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
