// Package report shows what a rotation and its classes mean: as tables, as a
// sheet of plots, or as one self-contained page.
package report

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/classmap"
	"pcraster/cluster"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// Report is what there is to show. It needs a Model or Classes; whatever else is absent is left out.
type Report struct {
	Run
	Model *transform.Model
	// Scores has the pictures that [Pictures] asks for, in that order, or none.
	Scores []Scores
	// Kept is 0 where a robust fit set a pixel aside, and has the size of the first scores.
	Kept    stats.Picture
	Classes *Classes
	// Product, if set, takes the place of the components' composite.
	Product *Product
	Change  *Change
	// Look, if set, shows the scene itself.
	Look *Look
	// Comparison, if set, is of the Classes of a finished map.
	Comparison *Comparison
}

// Run says where the results came from.
type Run struct {
	Software string // with its version
	Command  []string
	Given    []string // the inputs as the user named them, such as a product's folder; saved files lack them
	Bands    []bands.Band
	Dropped  []bands.Dropped
	Size     image.Point
	CRS      string
	Pixels   pixel.Census
	Notes    []note.Note
}

// Scores are pictures of some components, all of one size.
type Scores struct {
	Numbers  []int
	Pixels   int // the most that each may have
	Pictures []stats.Picture
}

// Classes is a classification.
type Classes struct {
	// Signatures have no statistics for a finished map: see [OfLegend].
	Signatures *cluster.Signatures
	// Cover has an entry for each class, and Map holds their IDs. Saved signatures have neither.
	Cover []Cover
	Map   stats.Picture
}

// Cover is how much of the map a class takes.
type Cover = classmap.Cover

// Format is a kind of report, named by its file extension.
type Format string

// The formats.
const (
	HTML Format = ".html" // the page
	Text Format = ".txt"  // the tables, aligned
	CSV  Format = ".csv"  // the tables, at full precision
	SVG  Format = ".svg"  // the plots on one sheet
	PNG  Format = ".png"  // the same sheet in pixels
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (Format, error) {
	f := Format(strings.ToLower(filepath.Ext(name)))
	if f == ".htm" {
		f = HTML
	}
	if !slices.Contains([]Format{HTML, Text, CSV, SVG, PNG}, f) {
		return "", fmt.Errorf("the name of a report ends in .html, .txt, .csv, .svg or .png, and %q does not", name)
	}
	return f, nil
}

// HasPictures reports whether the format shows pixels.
func (f Format) HasPictures() bool { return f != Text && f != CSV }

// Write writes the report.
func (r *Report) Write(w io.Writer, f Format) error {
	if r.Model == nil && r.Classes == nil {
		return errors.New("a report needs a rotation or classes")
	}
	switch f {
	case Text:
		return writeText(w, r.Tables())
	case CSV:
		if r.Change == nil && r.Classes.isFinished() {
			return writeRows(w, r.plainTable())
		}
		return writeCSV(w, r.Tables())
	case HTML:
		return r.layOut().writePage(w)
	case SVG:
		_, err := io.WriteString(w, r.layOut().sheet().svg())
		return err
	case PNG:
		return png.Encode(w, r.layOut().sheet().pixels())
	}
	return fmt.Errorf("there is no report format %q", f)
}

// WritePreview writes as a PNG the product, the first EOF, the colour composite or, without a rotation, the class map. Nodata is transparent.
func (r *Report) WritePreview(w io.Writer) error {
	switch {
	case r.Product != nil && r.Product.Pictures != nil:
		return encodePNG(w, r.Product.picture())
	case len(r.Scores) > 0 && r.Model.Method == transform.EOF:
		return encodePNG(w, signedMap(r.Scores[0].Pictures[0], color.Transparent))
	case len(r.Scores) > 0:
		return encodePNG(w, composite(r.Scores[0].Pictures))
	case r.Classes != nil && r.Classes.Map.Values != nil:
		return encodePNG(w, r.Classes.picture())
	}
	return errors.New("a preview needs pixels")
}
