package ledger

import (
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/internal/sidefile"
)

// A GIS that only shows a raster rewrites its .aux.xml, with statistics and with copies of the
// raster's own metadata. So such a file is compared by what else it says.

func isAuxiliary(name string) bool { return strings.HasSuffix(name, sidefile.Auxiliary) }

// element is a node of an XML file.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element  `xml:",any"`
}

func (e element) attribute(name string) string {
	for _, a := range e.Attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// auxiliary reads such a file beside its raster, which it opens only if need be.
type auxiliary struct {
	rasterName string
	raster     *gdal.Dataset
	isTried    bool
	facts      []string
}

// readAuxiliary returns a line for each thing that an .aux.xml adds to its raster, whoever saved it last.
func readAuxiliary(name string) ([]string, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var root element
	if err = xml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	a := auxiliary{rasterName: strings.TrimSuffix(name, sidefile.Auxiliary)}
	a.read(root, 0)
	if a.raster != nil {
		_ = a.raster.Close() // nothing was written
	}
	return slices.Sorted(slices.Values(a.facts)), nil
}

// derivedDomains of metadata follow from the raster or its header.
var derivedDomains = []string{"IMAGE_STRUCTURE", "ENVI", "Esri"}

// read takes the facts about a band, or about the whole raster if band is 0.
func (a *auxiliary) read(parent element, band int) {
	for _, e := range parent.Children {
		switch name, domain := e.XMLName.Local, e.attribute("domain"); {
		case name == "Histograms", slices.Contains(derivedDomains, domain):
		case name == "PAMRasterBand":
			number, _ := strconv.Atoi(e.attribute("band"))
			a.read(e, number)
		case name == "Metadata" && domain == "":
			a.read(e, band)
		case strings.HasPrefix(e.attribute("key"), "STATISTICS_"), a.repeatsRaster(e, band):
		default:
			a.facts = append(a.facts, fmt.Sprint(band, e.flattened()))
		}
	}
}

// flattened leaves out the indentation.
func (e element) flattened() string {
	own := fmt.Sprint(e.XMLName.Local, e.Attributes, strings.TrimSpace(e.Text))
	return "<" + own + strings.Join(lists.Map(e.Children, element.flattened), "") + ">"
}

func (a *auxiliary) repeatsRaster(e element, band int) bool {
	name := e.XMLName.Local
	if name != "MDI" && name != "Description" {
		return false
	}
	if !a.isTried {
		a.isTried = true
		a.raster, _ = gdal.Open(a.rasterName, gdal.Config{"GDAL_PAM_ENABLED=NO"})
	}
	switch key := e.attribute("key"); {
	case a.raster == nil, band < 0, band > a.raster.BandCount():
		return false
	case band == 0:
		return name == "MDI" && a.raster.Metadata("").Get(key) == e.Text
	case name == "MDI":
		return a.raster.Band(band).Metadata("").Get(key) == e.Text
	}
	return a.raster.Band(band).Properties().Description == e.Text
}
