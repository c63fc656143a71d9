package raster

import (
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/redact"
)

// mostStacked is the most files of a VRT that are read directly and stay open. GDAL keeps only some of a longer list open.
const mostStacked = 32

// storedBand is where a band's values are.
type storedBand struct {
	source *source
	number int
	// nearNoData is true where the VRT would turn floats that are nearly its nodata value into that.
	nearNoData bool
}

// vrtBand is the part of a VRTRasterBand that says where its values come from.
type vrtBand struct {
	SubClass string      `xml:"subClass,attr"`
	NoData   *float64    `xml:"NoDataValue"`
	Parts    []vrtSource `xml:",any"` // sources, and elements that describe the band
}

type vrtSource struct {
	XMLName xml.Name
	File    struct {
		Name     string `xml:",chardata"`
		Relative bool   `xml:"relativeToVRT,attr"`
	} `xml:"SourceFilename"`
	Band       string     `xml:"SourceBand"`
	From       *vrtRect   `xml:"SrcRect"`
	To         *vrtRect   `xml:"DstRect"`
	NoData     *float64   `xml:"NODATA"`
	Properties struct{}   `xml:"SourceProperties"`
	Changes    []xml.Name `xml:",any"` // scaling, look-up tables, masks, open options
}

type vrtRect struct {
	X      float64 `xml:"xOff,attr"`
	Y      float64 `xml:"yOff,attr"`
	Width  float64 `xml:"xSize,attr"`
	Height float64 `xml:"ySize,attr"`
}

// copied returns the band's one source, if it passes all of that on unchanged.
func (b vrtBand) copied(whole vrtRect) (from vrtSource, ok bool) {
	sources := slices.DeleteFunc(b.Parts, func(s vrtSource) bool { return !strings.HasSuffix(s.XMLName.Local, "Source") })
	if b.SubClass != "" || len(sources) != 1 {
		return from, false
	}
	from = sources[0]
	isWhole := func(r *vrtRect) bool { return r == nil || *r == whole }
	// GDAL writes the band's nodata value where the source has its own.
	keepsNoData := from.NoData == nil || b.NoData != nil && (*from.NoData == *b.NoData || math.IsNaN(*from.NoData) && math.IsNaN(*b.NoData))
	kind := from.XMLName.Local
	return from, (kind == "SimpleSource" || kind == "ComplexSource") && from.Changes == nil && isWhole(from.From) && isWhole(from.To) && keepsNoData
}

// behind returns where a band's values are: in its own source or, if that is a VRT that only stacks
// local files, in one of those. Reading them there takes the direct paths, and half the time.
func (in *Inputs) behind(s *source, number int) storedBand {
	if s.stacked == nil && s.driver == "VRT" {
		s.stacked = in.openStacked(s)
	}
	if found, ok := s.stacked[number]; ok {
		return found
	}
	return storedBand{source: s, number: number}
}

// openStacked finds the bands of a VRT that are copies of others. It leaves all that is in doubt to GDAL.
func (in *Inputs) openStacked(vrt *source) map[int]storedBand {
	var document struct {
		Bands []vrtBand `xml:"VRTRasterBand"`
	}
	found, opened := map[int]storedBand{}, map[string]*source{}
	if members := len(vrt.files) - 1 - vrt.netCDFFiles; members > mostStacked || !hasRoomForMembers(members) {
		return found
	}
	info, err := os.Lstat(vrt.name) // a link's sources are relative to its target
	if err != nil || !info.Mode().IsRegular() || xml.Unmarshal([]byte(strings.Join(vrt.dataset.Metadata("xml:VRT"), "")), &document) != nil {
		return found
	}
	for i, b := range document.Bands {
		from, ok := b.copied(vrtRect{Width: float64(vrt.grid.Size.X), Height: float64(vrt.grid.Size.Y)})
		name, local := vrt.localMember(from)
		number, err := strconv.Atoi(from.Band) // else a mask
		if !ok || err != nil || !local {
			continue
		}
		if _, tried := opened[name]; !tried {
			if opened[name], _ = in.openSource(name, redact.Name(name)); opened[name] != nil {
				opened[name].shelve()
			}
		}
		stored := storedBand{source: opened[name], number: number, nearNoData: from.NoData != nil}
		if stored.source != nil && stored.source.name == name && vrt.holdsAsIs(i+1, stored) {
			found[i+1] = stored
		}
	}
	return found
}

var netCDFVariable = regexp.MustCompile(`^NETCDF:"([^"]+)"(:.+)$`)

// localMember returns the name of a VRT's source, if that is a local file or a variable of one.
func (s *source) localMember(from vrtSource) (name string, ok bool) {
	var folder string
	if from.File.Relative {
		folder, _ = filepath.Split(s.name)
	}
	if m := netCDFVariable.FindStringSubmatch(from.File.Name); m != nil {
		if filepath.IsAbs(m[1]) {
			folder = ""
		}
		return `NETCDF:"` + folder + m[1] + `"` + m[2], isLocal(folder + m[1])
	}
	name = folder + from.File.Name
	return name, slices.Contains(s.files[1:], name) && isLocal(name)
}

// holdsAsIs reports whether one of the source's bands has the size and the type of another.
func (s *source) holdsAsIs(number int, other storedBand) bool {
	if other.number < 1 || other.number > other.source.bands || other.source.grid.Size != s.grid.Size {
		return false
	}
	band := s.dataset.Band(number)
	own, err := band.Type()
	theirs, theirErr := other.source.typeOf(other.number)
	return err == nil && theirErr == nil && own == theirs && !isBitPacked(band)
}
