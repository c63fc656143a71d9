// Package sidefile knows the files that lie beside a raster and belong to it.
package sidefile

import (
	"path/filepath"
	"slices"
	"strings"
)

// The endings that other packages treat specially.
const (
	Auxiliary = ".aux.xml" // GDAL keeps in it what a format cannot hold
	Header    = ".hdr"
	Style     = ".qml"
	// Geolocation ends the GeoTIFF that has the longitudes and latitudes of a swath.
	Geolocation = ".lonlat"
)

// Trait is a property of a kind of side file.
type Trait int

// The traits.
const (
	// AfterName endings follow the raster's whole name, so the file can be no other raster's.
	AfterName Trait = 1 << iota
	// AfterStem endings may take the place of the raster's extension.
	AfterStem
	// Exclusive files serve one raster. The others, such as a .prj, may also serve a shapefile of that stem.
	Exclusive
	// Derived files are made again on demand, so nothing is lost with them.
	Derived
	// Read files can change what is read from the raster.
	Read
)

var kinds = []struct {
	ending string
	traits Trait
}{
	{Auxiliary, AfterName | Read},
	{".ovr", AfterName | Read | Derived},
	{".ovr" + Auxiliary, AfterName | Derived},
	{".msk", AfterName | Read},
	{".msk" + Auxiliary, AfterName},
	{".msk.ovr", AfterName | Derived},
	{".aux", AfterName | AfterStem | Exclusive},
	{Geolocation, AfterName | Read},
	{".vat.dbf", AfterName},
	{".vat.cpg", AfterName},
	{"-wal", AfterName},
	{"-shm", AfterName},
	{Header, AfterStem | Exclusive},
	{Style, AfterStem | Exclusive},
	{".sta", AfterStem | Exclusive},
	{".rrd", AfterStem | Exclusive | Derived},
	{".rde", AfterStem | Exclusive},
	{".ige", AfterStem | Exclusive},
	{".tfw", AfterStem | Exclusive},
	{".wld", AfterStem | Exclusive},
	{".rpb", AfterStem | Exclusive},
	{"_rpc.txt", AfterStem | Exclusive},
	{".prj", AfterStem},
}

// Endings returns those of the side files that have a trait.
func Endings(trait Trait) (endings []string) {
	for _, kind := range kinds {
		if kind.traits&trait != 0 {
			endings = append(endings, kind.ending)
		}
	}
	return endings
}

// Stem is a name without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// Is reports whether a file is named as a side file with that trait, after the raster's stem or its whole name.
func Is(name, raster string, trait Trait) bool {
	rest, hasStem := strings.CutPrefix(name, Stem(raster))
	return hasStem && slices.Contains(Endings(trait), strings.ToLower(strings.TrimPrefix(rest, filepath.Ext(raster))))
}

// BelongsTo reports whether a file is named as the raster or as any of its side files.
func BelongsTo(name, raster string) bool {
	return name == raster || strings.HasPrefix(name, raster+".") || Is(name, raster, AfterName|AfterStem)
}

// IsDerived reports whether a file has the ending of a [Derived] one.
func IsDerived(name string) bool {
	return slices.ContainsFunc(Endings(Derived), func(ending string) bool { return strings.HasSuffix(name, ending) })
}
