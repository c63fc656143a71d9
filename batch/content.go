package batch

import (
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"pcraster/internal/system"
)

// auxiliaryEnding names the file in which GDAL keeps what a format cannot hold. A GIS adds statistics
// to it just by showing the raster, so it is compared by what else it says.
const auxiliaryEnding = ".aux.xml"

func isAuxiliary(name string) bool { return strings.HasSuffix(name, auxiliaryEnding) }

// holdsWork reports whether anything would be lost with a file. Overviews and statistics are made again on demand.
func holdsWork(name string) bool {
	info, err := os.Stat(name)
	switch {
	case err != nil, info.Size() == 0:
		return false
	case strings.HasSuffix(strings.TrimSuffix(name, auxiliaryEnding), ".ovr"), strings.HasSuffix(name, ".rrd"):
		return false
	case isAuxiliary(name):
		facts, err := readAuxiliary(name)
		return err != nil || len(facts) > 0
	}
	return true
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// checksum is a CRC, which costs little beside reading the file. It has only to notice honest edits.
func checksum(name string) (string, error) {
	sum := crc32.NewIEEE()
	if isAuxiliary(name) {
		if facts, err := readAuxiliary(name); err == nil {
			_, _ = fmt.Fprint(sum, facts)
			return fmt.Sprintf("%08x", sum.Sum32()), nil
		}
	}
	file, err := system.Open(name, os.O_RDONLY, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer[:]) // a bare file would bring its own buffer
	return fmt.Sprintf("%08x", sum.Sum32()), err
}

func hasChecksum(name, want string) bool {
	sum, err := checksum(name)
	return err == nil && sum == want
}

func haveSameContent(name, other string) bool {
	if describeFile(name).Bytes != describeFile(other).Bytes {
		return false
	}
	sum, err := checksum(other)
	return err == nil && hasChecksum(name, sum)
}

// element is a node of an XML file.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element  `xml:",any"`
}

// readAuxiliary returns what an .aux.xml says, in an order that does not depend on who saved it last.
func readAuxiliary(name string) ([]string, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var root element
	if err = xml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	return slices.Sorted(slices.Values(root.facts(""))), nil
}

// facts returns a line for each value within an element, except those that follow from the pixels.
func (e element) facts(path string) (lines []string) {
	name := e.XMLName.Local
	isDerived := func(a xml.Attr) bool {
		return strings.HasPrefix(a.Value, "STATISTICS_") || a.Value == "IMAGE_STRUCTURE" || a.Value == "Esri"
	}
	if name == "Histograms" || slices.ContainsFunc(e.Attributes, isDerived) {
		return nil
	}
	path += fmt.Sprint("/", name, e.Attributes)
	isContainer := name == "PAMDataset" || name == "PAMRasterBand" || name == "Metadata"
	if !isContainer {
		lines = append(lines, path+strings.TrimSpace(e.Text))
	}
	for i, child := range e.Children {
		place := path
		if !isContainer { // the order of categories or colours is their meaning
			place += fmt.Sprint("/", i)
		}
		lines = append(lines, child.facts(place)...)
	}
	return lines
}
