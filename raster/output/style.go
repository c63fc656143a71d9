package output

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"

	"pcraster/internal/fileset"
	"pcraster/internal/sidefile"
)

// A GeoTIFF's colour table has an entry for every value of its type, and QGIS
// would list them all. A style file beside the raster makes it list the classes.

// styleMark starts the styles that we wrote. QGIS drops it when a user saves one.
const styleMark = "<!-- Written by pcraster, and replaced with its raster. -->\n"

// styleOf names the file in which QGIS looks for a raster's style.
func styleOf(name string) string { return sidefile.Stem(name) + sidefile.Style }

// hasOurStyle reports whether an earlier run left a style for that raster.
func hasOurStyle(name string) bool {
	return string(readHead(styleOf(name), len(styleMark))) == styleMark
}

// takesStyle reports whether the raster gets a style. One that a user made stays as it is.
func takesStyle(name string, spec Spec) bool {
	return spec.Legend != nil && styleOf(name) != name && (hasOurStyle(name) || !fileset.Exists(styleOf(name)))
}

func writeStyle(t *fileset.Target, spec Spec) error {
	if !takesStyle(t.Name, spec) {
		return nil
	}
	text := bytes.NewBufferString(styleMark + `<qgis version="3.22" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="paletted" band="1" opacity="1" alphaBand="-1">
      <colorPalette>
`)
	for _, c := range spec.Legend {
		fmt.Fprintf(text, `        <paletteEntry value="%d" color="#%02x%02x%02x" alpha="255" label="`,
			c.Value, c.Colour.R, c.Colour.G, c.Colour.B)
		_ = xml.EscapeText(text, []byte(c.Name)) // a buffer cannot fail
		text.WriteString("\"/>\n")
	}
	text.WriteString("      </colorPalette>\n    </rasterrenderer>\n  </pipe>\n</qgis>\n")
	return os.WriteFile(styleOf(t.Path()), text.Bytes(), 0o666)
}
