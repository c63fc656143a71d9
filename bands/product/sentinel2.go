package product

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
)

var sentinel2 = sensor{marks: mtdName.FindString, manifest: true, read: readSentinel2, identify: identifySentinel2}

// msi is in the order of the manifest's band_id. The 60 m bands are extra.
var msi = []Identity{
	{"B01", "coastal", 443, true}, {"B02", "blue", 492, false}, {"B03", "green", 560, false}, {"B04", "red", 665, false},
	{"B05", "rededge1", 704, false}, {"B06", "rededge2", 740, false}, {"B07", "rededge3", 783, false},
	{"B08", "nir", 833, false}, {"B8A", "nir08", 865, false}, {"B09", "nir09", 945, true}, {"B10", "cirrus", 1374, true},
	{"B11", "swir1", 1614, false}, {"B12", "swir2", 2202, false},
}

var (
	mtdName       = regexp.MustCompile(`(?i)^MTD_MSIL(1C|2A)\.xml$`)
	sentinel2Name = regexp.MustCompile(`(?i)^(?:L2A_)?(T\d\d[A-Z]{3}_(\d{8})T\d{6})_(B\d[\dA]|SCL|TCI|PVI|AOT|WVP)(?:_(\d\d)m)?\.[\w.]+$`)
)

func identifySentinel2(name string) (File, bool) {
	m := sentinel2Name.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	f := loose(m[1], dashed(m[2]), m[3], name, msi)
	for _, size := range []string{"20m", "60m"} {
		scl := m[1] + "_SCL_" + size + path.Ext(name)
		f.Quality = append(f.Quality, scl, "../R"+size+"/"+scl)
	}
	f.Quality = append(f.Quality, "../QI_DATA/MSK_CLASSI_B00.jp2")
	return f, true
}

func readSentinel2(folder fs.FS, name string) (*Product, error) {
	mtd, err := readFields(folder, name)
	if err != nil {
		return nil, err
	}
	listed, err := listedLayers(mtd)
	if err != nil {
		return nil, err
	}
	const divisorKey = "QUANTIFICATION_VALUE"
	divisor, err := parseFactor(divisorKey, mtd.get("", divisorKey, "BOA_"+divisorKey, "L2A_BOA_"+divisorKey))
	if err != nil || divisor < 1 {
		return nil, cmp.Or(err, fmt.Errorf("%s is %g", divisorKey, divisor))
	}
	level := strings.ToUpper(mtdName.FindStringSubmatch(name)[1])
	p := &Product{Kind: "Sentinel-2 L" + level}
	p.Date, _, _ = strings.Cut(mtd.get("", "PRODUCT_START_TIME"), "T")
	present := func(files []string) (found []string) {
		for _, file := range files {
			if name, ok := firstPresent(folder, formsOf(file)...); ok {
				found = append(found, name)
			}
		}
		return found
	}
	var coarser []string
	for id, identity := range msi {
		files := listed[identity.Name]
		if files == nil {
			continue
		}
		b := Band{Identity: identity, File: files[0], Scale: 1 / divisor, Fill: bands.Some(0), Saturated: bands.Some(65535)}
		if err := b.readMSIFields(mtd, strconv.Itoa(id), divisor); err != nil {
			return nil, err
		}
		if found := present(files); len(found) > 0 {
			if b.File, b.Coarser = found[0], found[1:]; !slices.Contains(formsOf(files[0]), b.File) && !b.Extra {
				coarser = append(coarser, b.Name)
			}
		}
		p.Bands = append(p.Bands, b)
	}
	if err := p.leaveOutAbsent(folder); err != nil {
		return nil, err
	}
	if coarser != nil {
		p.Remarks = append(p.Remarks, "taken from coarser files, since the finest are missing: "+strings.Join(coarser, ", "))
	}
	if level == "1C" {
		p.findCloudMasks(folder)
		return p, nil
	}
	scl := present(listed["SCL"])
	if len(scl) == 0 {
		scl = append(listed["SCL"], "SCL")[:1] // for the error, should the clouds be wanted
	}
	p.Quality = sceneClasses(scl...)
	return p, nil
}

func sceneClasses(files ...string) []Quality {
	clouds := Rule{Meaning: "fill, defects, shadow, cloud and cirrus", Values: []int64{0, 1, 3, 8, 9, 10}}
	return []Quality{{Files: files, Clouds: clouds}}
}

// formsOf returns where a listed file may be: in its place, converted, or fetched into the manifest's own folder.
func formsOf(file string) []string {
	converted := strings.TrimSuffix(file, path.Ext(file)) + ".tif"
	return slices.Compact([]string{file, converted, path.Base(file), path.Base(converted)})
}

// listedLayers returns the files of each layer, finest first.
func listedLayers(mtd fields) (map[string][]string, error) {
	listed, extension := map[string][]string{}, ".jp2"
	if strings.EqualFold(mtd.get("", "Granule@imageFormat", "Granules@imageFormat"), "GeoTIFF") {
		extension = ".tif"
	}
	for _, f := range mtd {
		file := f.value + extension
		if m := sentinel2Name.FindStringSubmatch(path.Base(file)); m != nil && strings.HasPrefix(f.key, "IMAGE_FILE") {
			layer := strings.ToUpper(m[3])
			if listed[layer] = append(listed[layer], file); len(listed[layer]) > 3 {
				return nil, errors.New("it lists several tiles; give the band files of one")
			} else if err := checkInside(file); err != nil {
				return nil, err
			}
			slices.Sort(listed[layer]) // R10m, R20m, R60m
		}
	}
	return listed, nil
}

// readMSIFields takes the band's offset, which products have from baseline 04.00 on, and its own satellite's wavelength.
func (b *Band) readMSIFields(mtd fields, id string, divisor float64) error {
	for _, f := range mtd {
		isOffset := f.key == "BOA_ADD_OFFSET" || f.key == "RADIO_ADD_OFFSET"
		if f.index != id || !isOffset && f.key != "CENTRAL" {
			continue
		}
		v, err := parseFactor(f.key, f.value)
		if err != nil {
			return err
		}
		if isOffset {
			b.Offset = v / divisor
		} else if v > 0 {
			b.Wavelength = v
		}
	}
	return nil
}

// findCloudMasks finds the clouds of a Level-1C product: a raster from baseline 04.00 on, polygons before.
func (p *Product) findCloudMasks(folder fs.FS) {
	quality := path.Join(path.Dir(path.Dir(p.Bands[0].File)), "QI_DATA")
	raster, polygons := path.Join(quality, "MSK_CLASSI_B00.jp2"), path.Join(quality, "MSK_CLOUDS_B00.gml")
	_, rasterErr := fs.Stat(folder, raster) // first, as some servers refuse a name that they do not have
	if rasterErr == nil || !exists(folder, polygons) {
		p.Quality = []Quality{
			{Files: []string{raster}, Band: 1, Clouds: Rule{Meaning: "opaque cloud", Values: []int64{1}}},
			{Files: []string{raster}, Band: 2, Clouds: Rule{Meaning: "cirrus", Values: []int64{1}}},
		}
		return
	}
	// The file of a clear scene has no feature.
	if text, err := readManifest(folder, polygons); err != nil || strings.Contains(text, "MaskFeature") {
		p.Quality = []Quality{{Files: []string{polygons}, Clouds: Rule{Meaning: "cloud and cirrus"}}}
	}
}
