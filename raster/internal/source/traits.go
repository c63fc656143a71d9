package source

import (
	"strings"

	"pcraster/internal/gdal"
	"pcraster/raster/internal/direct"
	"pcraster/raster/internal/envi"
	"pcraster/raster/internal/integrity"
)

// Traits are what sets a GDAL driver apart. The zero value suits most.
type Traits struct {
	// BandsApart is true where a band can be decoded without the others, unless the file interleaves them.
	BandsApart bool
	// CachesChunks is true where an open file keeps much of what was decoded from it. Few may be open at once.
	CachesChunks bool
	// CodecBytes are the working copies of a block that is being decoded. Such a codec is most of a job's time.
	CodecBytes int64

	idleBytes    int64 // of an open file, before any pixel is read
	cacheBytes   int64 // of an open file, once it is read
	isVRT        bool
	isTIFF       bool // it may have pages, and says how large each stored block is
	isArray      bool // its files hold cubes
	prefixesTags bool // some releases put the array's path before the name of each tag
	typesTags    bool // the type of a valid range tells its units
	// openDirect finds how the pixels are best reached, as by a faster way than GDAL's.
	openDirect func(*Source) direct.Access
	// checkWhole finds a cut file that the driver accepts. It is given the files that GDAL lists, at least one.
	checkWhole func(*gdal.Dataset, []string) error
}

// drivers has the traits by GDAL's short name. "JP2" stands for all that start so.
var drivers = map[string]Traits{
	"GTiff":     {BandsApart: true, isTIFF: true, openDirect: openTIFF},
	"ENVI":      {openDirect: openENVI, checkWhole: integrity.CheckENVI},
	"JP2":       {CodecBytes: 20 << 20},
	"HDF5Image": {isArray: true, prefixesTags: true},
	"HDF4Image": {isArray: true},
	"Zarr":      {isArray: true},
	"PCIDSK":    {checkWhole: integrity.CheckPCIDSK},
	"PNG":       {openDirect: openStream},
	"JPEG":      {openDirect: openStream},
	"AAIGrid":   {openDirect: openStream},
	"VRT":       {isVRT: true},
	// The library keeps 16 MiB of each open variable, in many pieces.
	"netCDF": {CachesChunks: true, idleBytes: 1200 << 10, cacheBytes: 20 << 20,
		isArray: true, typesTags: true, checkWhole: integrity.CheckNetCDF},
}

// cubeTraits make a series of more than a few files be read one file at a time.
var cubeTraits = Traits{CachesChunks: true, cacheBytes: 20 << 20, typesTags: true}

// MostChunkCaches is how many sources that cache chunks a reader keeps open.
const MostChunkCaches = 3

func traitsOf(dataset *gdal.Dataset) Traits {
	name := dataset.Driver().Description()
	if strings.HasPrefix(name, "JP2") {
		name = "JP2"
	}
	return drivers[name]
}

// HandleBytes is what a handle keeps once it is read: a block as it is stored and as it is decoded, and a decoder.
func (t Traits) HandleBytes(blockBytes int) int64 {
	const decoderBytes = 192 << 10
	return 2*int64(blockBytes) + decoderBytes + t.cacheBytes
}

// openStream is for a format whose rows have no index, so that each handle would decode it from its start.
func openStream(s *Source) direct.Access {
	return direct.Access{Interleaved: s.Interleaved, Sequential: true}
}

func openTIFF(s *Source) direct.Access {
	return direct.OpenTIFF(s.Name, s.Dataset, s.unpacker.IsPacked(s.Name))
}

func openENVI(s *Source) direct.Access {
	s.Header = envi.HeaderOf(s.Dataset)
	return direct.OpenENVI(s.Name, s.Dataset, s.Header, s.unpacker.IsPacked(s.Name))
}
