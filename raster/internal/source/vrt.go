package source

import (
	"cmp"
	"encoding/xml"
	"os"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/redact"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/direct"
)

// mostStacked is the most files of a VRT that are read directly and stay open. GDAL keeps only some of a longer list open.
const mostStacked = 32

// Band is where a band's values are.
type Band struct {
	Source *Source
	Number int
	// NearNoData is true where the VRT would turn floats that are nearly its nodata value into that.
	NearNoData bool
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
	keepsNoData := from.NoData == nil || b.NoData != nil && cmp.Compare(*from.NoData, *b.NoData) == 0 // NaN equals NaN
	isPlain := from.XMLName.Local == "SimpleSource" || from.XMLName.Local == "ComplexSource"
	return from, isPlain && from.Changes == nil && isWhole(from.From) && isWhole(from.To) && keepsNoData
}

// Stored returns where a band's values are: in its own source or, if that is a VRT that only stacks
// local files, in one of those. Reading them there takes the direct paths, and half the time.
func (set *Set) Stored(s *Source, number int) Band {
	if s.stacked == nil && s.isVRT {
		s.stacked = set.openStacked(s)
	}
	return cmp.Or(s.stacked[number], Band{Source: s, Number: number})
}

// openStacked finds the bands of a VRT that are copies of others. It leaves all that is in doubt to GDAL.
func (set *Set) openStacked(vrt *Source) map[int]Band {
	var document struct {
		Bands []vrtBand `xml:"VRTRasterBand"`
	}
	found, opened := map[int]Band{}, map[string]*Source{}
	members := len(vrt.files) - 1 - vrt.members.parkedFiles
	if members > mostStacked || !canOpen(members+OtherFiles+vfs.PoolSize()) {
		return found
	}
	text := strings.Join(vrt.Dataset.Metadata("xml:VRT"), "")
	info, err := os.Lstat(vrt.Name)
	if err != nil || !info.Mode().IsRegular() || xml.Unmarshal([]byte(text), &document) != nil {
		return found
	}
	for i, b := range document.Bands {
		from, isCopy := b.copied(vrtRect{Width: float64(vrt.Grid.Size.X), Height: float64(vrt.Grid.Size.Y)})
		name, file := localMember(vrt.Name, from.File.Name, from.File.Relative)
		isPlain := name == file && slices.Contains(vrt.files[1:], file) || strings.HasPrefix(name, `NETCDF:"`)
		number, err := strconv.Atoi(from.Band) // else a mask
		if !isCopy || !isPlain || err != nil {
			continue
		}
		if _, tried := opened[name]; !tried {
			// A VRT counts the rows and the bands of a cube as GDAL's classic drivers do.
			if opened[name], _ = set.openBy(name, redact.Name(name), (*Source).openClassic); opened[name] != nil {
				opened[name].Park()
			}
		}
		stored := Band{Source: opened[name], Number: number, NearNoData: from.NoData != nil}
		if stored.Source != nil && stored.Source.Name == name && vrt.holdsAsIs(i+1, stored) {
			found[i+1] = stored
		}
	}
	return found
}

// holdsAsIs reports whether one of the source's bands has the size and the type of another.
func (s *Source) holdsAsIs(number int, other Band) bool {
	if other.Number < 1 || other.Number > other.Source.Bands || other.Source.Grid.Size != s.Grid.Size {
		return false
	}
	band := s.Dataset.Band(number)
	own, err := band.Type()
	theirs, theirErr := other.Source.TypeOf(other.Number)
	return err == nil && theirErr == nil && own == theirs && !direct.IsBitPacked(band)
}
