package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
)

var writeConfig = gdal.Config{
	"GDAL_PAM_ENABLED=YES", // many formats keep our metadata in a .aux.xml
	"GDAL_TIFF_INTERNAL_MASK=YES",
	"GDAL_NUM_THREADS=1", // threaded decoding must not meet threaded compression
}

// Format says how a raster is stored. The zero value goes by the file's
// extension, and is an uncompressed tiled GeoTIFF where that says nothing.
type Format struct {
	Driver  string   // a GDAL driver's short name, such as "COG", "ENVI" or "HFA"
	Options []string // its creation options, KEY=VALUE
	// Overviews adds pyramids, with which GIS software draws a large raster quickly.
	Overviews bool
}

// Beside returns the format of a further raster of the job. It goes by that name, except that a TIFF
// is a COG if f is. It has overviews if f has them, but not f's options, which may suit only f's type.
func (f Format) Beside(name string) Format {
	further := Format{Overviews: f.Overviews}
	if strings.EqualFold(f.Driver, "COG") && usualDriver(extensionOf(name)) == "GTiff" {
		further.Driver = "COG"
	}
	return further
}

// FormatError is a driver or creation option that cannot work, whatever the data.
type FormatError struct{ error }

// format is a Format that has been checked.
type format struct {
	traits
	driver    gdal.Driver
	options   []string
	overviews bool
}

func (f Format) resolve(name string) (format, error) {
	extension := extensionOf(name)
	usual := usualDriver(extension)
	driverName := f.Driver
	switch {
	case extension == "json" || extension == "hdr":
		return format{}, FormatError{fmt.Errorf("%s is no name for a raster; the last name is the output raster", name)}
	case strings.EqualFold(driverName, "GeoTIFF"):
		driverName = "GTiff"
	case driverName == "" && usual != "":
		driverName = usual
	case driverName == "":
		if driver, found := gdal.DriverForExtension(extension); found {
			driverName = driver.Description()
		}
	}
	driver, found := gdal.DriverNamed(cmp.Or(driverName, "GTiff"))
	if !found || !driver.WritesRasters() || slices.Contains([]string{"VRT", "MEM"}, driver.Description()) {
		return format{}, FormatError{fmt.Errorf("cannot write rasters as %q; try --format GTiff, COG, ENVI or HFA", driverName)}
	}
	if err := checkName(name, driver, driverName == ""); err != nil {
		return format{}, FormatError{err}
	}
	if err := checkPairs(f.Options); err != nil {
		return format{}, FormatError{err}
	}
	if err := driver.CheckOptions(f.Options); err != nil {
		return format{}, FormatError{fmt.Errorf("--co: %w", err)}
	}
	resolved := format{formats[driver.Description()], driver, slices.Clone(f.Options), f.Overviews}
	return resolved.withDefaults(resolved.extensions[extension]...), nil
}

// checkPairs refuses two values for one creation option, of which GDAL would take the first in silence.
func checkPairs(options []string) error {
	values := map[string]string{}
	for _, option := range options {
		key, value, isPair := strings.Cut(option, "=")
		if !isPair {
			return fmt.Errorf("--co: %q is not KEY=VALUE", option)
		}
		key = strings.ToUpper(key)
		if earlier, isRepeated := values[key]; isRepeated && !strings.EqualFold(earlier, value) {
			return fmt.Errorf("--co: %s is given twice, as %s and as %s", key, earlier, value)
		}
		values[key] = value
	}
	return nil
}

// otherVectorExtensions are those of common formats that GDAL is often built without.
var otherVectorExtensions = []string{"parquet", "geoparquet", "arrow", "feather", "dwg", "shx", "prj"}

// checkName refuses a name that promises another kind of file than the driver writes.
func checkName(name string, driver gdal.Driver, isFallback bool) error {
	extension := extensionOf(name)
	if driver.HasExtension(extension) || usualDriver(extension) != "" {
		return nil
	}
	owner, isKnown := gdal.AnyDriverForExtension(extension)
	isTIFF := driver.HasExtension("tif")
	switch {
	case isTIFF && (isKnown && owner.HoldsVectors() || slices.Contains(otherVectorExtensions, extension)):
		return fmt.Errorf("%s is the name of a vector file, and the output is a raster; name it .tif", name)
	case isTIFF && extension == "zarr": // GDAL 3.6 does not know the extension
		return fmt.Errorf("%s is the name of a Zarr store, which pcraster only reads; name it .nc or .tif", name)
	case isKnown && isFallback:
		return fmt.Errorf("%s is a name for %s, which this GDAL cannot write; name it .tif, or give --format",
			name, owner.Description())
	}
	return nil
}

// Extension checks the format and returns the usual end of its files' names, such as ".tif".
func (f Format) Extension() (string, error) {
	resolved, err := f.resolve("")
	if err != nil {
		return "", err
	}
	return "." + cmp.Or(resolved.extension, resolved.driver.Extension(), "dat"), nil
}

func (f format) is(driver string) bool { return f.driver.Description() == driver }

func (f format) option(key string) string { return gdal.Metadata(f.options).Get(key) }

// appends reports whether the user expects an existing file to keep what it holds.
func (f format) appends() bool {
	return !slices.Contains([]string{"", "NO", "FALSE", "OFF", "0"}, strings.ToUpper(f.option("APPEND_SUBDATASET")))
}

// isNative reports whether the file that a scan writes is already the output.
func (f format) isNative() bool { return f.is("GTiff") && len(f.options) == 0 }

func (f format) withDefaults(defaults ...string) format {
	for _, option := range defaults {
		if key, _, _ := strings.Cut(option, "="); f.option(key) == "" && f.driver.HasOption(key) {
			f.options = append(slices.Clip(f.options), option)
		}
	}
	return f
}

// tunedFor fills in the options that the user left out.
func (f format) tunedFor(spec Spec, threads int) format {
	if !f.isLossy() && (!f.hasTIFFFloats || !spec.Type.IsFloat()) {
		f = f.withDefaults(f.lossless...)
	}
	f = f.withDefaults("BIGTIFF=IF_SAFER", "NUM_THREADS="+strconv.Itoa(threads))
	if f.tune != nil {
		f = f.tune(f, spec)
	}
	return f
}

// label returns the name of a band or class as the format can hold it.
func (f format) label(name string) string {
	if f.labels == nil {
		return name
	}
	return f.labels.Replace(name)
}
