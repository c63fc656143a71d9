package cube

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/gdal"
)

// GDAL's short names for the formats that hold cubes.
const (
	NetCDF = "netCDF"
	HDF5   = "HDF5"
	HDF4   = "HDF4"
	Zarr   = "Zarr"
)

// Name is a file of arrays, and perhaps one of them.
type Name struct {
	Driver string
	File   string
	Array  string // its path; "" for the file's only raster
}

// Prefixed gives the name as users write it, which for netCDF, HDF5 and Zarr is GDAL's way too.
func (n Name) Prefixed() string {
	array := strings.TrimPrefix(strings.TrimPrefix(n.Array, "/scientific_datasets"), "/")
	switch {
	case array == "":
		return fmt.Sprintf(`%s:"%s"`, strings.ToUpper(n.Driver), n.File)
	case n.Driver == HDF5:
		array = "//" + strings.ReplaceAll(array, " ", "_")
	case n.Driver != NetCDF || strings.Contains(array, "/"):
		array = "/" + array
	}
	return fmt.Sprintf(`%s:"%s":%s`, strings.ToUpper(n.Driver), n.File, array)
}

var (
	quotedName   = regexp.MustCompile(`(?i)^(NETCDF|HDF5|HDF4|ZARR):"([^"]+)"(?::([^:]*))?$`)
	unquotedName = regexp.MustCompile(`(?i)^(NETCDF|HDF5|HDF4|ZARR):((?:[^":]|://)+?)(?::([^:]*))?$`)
	numberedName = regexp.MustCompile(`^HDF4_SDS:\w+:"?([^"]+?)"?:(\d+)$`)
	listedArray  = regexp.MustCompile(`^\[[\dx]+\] (.+) \([^()]+\)$`)

	drivers    = []string{NetCDF, HDF5, HDF4, Zarr}
	extensions = []string{".nc", ".nc4", ".cdf", ".h5", ".he5", ".hdf5", ".hdf", ".h4"}
)

// Recognise returns what a name stands for, if it has the form of a cube's. See [OfDriver] for other names.
func Recognise(name string, config gdal.Config) (Name, bool) {
	m := quotedName.FindStringSubmatch(name)
	if m == nil {
		m = unquotedName.FindStringSubmatch(name)
	}
	if m != nil {
		i := slices.IndexFunc(drivers, func(driver string) bool { return strings.EqualFold(driver, m[1]) })
		return Name{drivers[i], m[2], m[3]}, true
	}
	if m := numberedName.FindStringSubmatch(name); m != nil {
		array := numberedArray(m[1], m[2], config)
		return Name{HDF4, m[1], array}, array != ""
	}
	file, _, _ := strings.Cut(name, "?")
	switch extension := strings.ToLower(path.Ext(strings.TrimRight(file, "/"))); {
	case extension == ".zarr" && !isPlainFile(name): // release 0.1.0 wrote a GeoTIFF under such a name
		return Name{Driver: Zarr, File: strings.TrimRight(name, "/")}, true
	case slices.Contains(extensions, extension):
		return OfDriver(name, config.DriverOf(name))
	}
	return Name{}, false
}

func isPlainFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// OfDriver returns the name of a file that one of GDAL's drivers has claimed, if that is a driver of cubes.
func OfDriver(file, driver string) (Name, bool) {
	driver = strings.TrimSuffix(driver, "Image")
	return Name{Driver: driver, File: file}, slices.Contains(drivers, driver)
}

// IsZarr reports whether a folder with those files is a Zarr store.
func IsZarr(names []string) bool {
	return slices.ContainsFunc([]string{".zgroup", ".zarray", ".zmetadata", "zarr.json"}, func(mark string) bool {
		return slices.Contains(names, mark)
	})
}

// numberedArray returns the name of the array that GDAL lists under a number in an HDF4 file, or "".
func numberedArray(file, number string, config gdal.Config) string {
	dataset, err := gdal.Open(file, config)
	if err != nil {
		return ""
	}
	defer func() { _ = dataset.Close() }() // nothing was written
	listed := dataset.Metadata("SUBDATASETS")
	for _, item := range listed {
		key, name, _ := strings.Cut(item, "=")
		m := listedArray.FindStringSubmatch(listed.Get(strings.Replace(key, "_NAME", "_DESC", 1)))
		if strings.HasPrefix(name, "HDF4_SDS:") && strings.HasSuffix(name, ":"+number) && m != nil {
			return m[1]
		}
	}
	return ""
}
