package product

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/cf"
)

var prisma = sensor{marks: prismaName.FindString, manifest: true, read: readPRISMA}

var prismaName = regexp.MustCompile(`^PRS_L2D_(?:[A-Z]+_(\d{8}))?.*\.he5$`)

// readPRISMA gives the bands no fill value. Dark bands are 0 in valid pixels too, and only a pixel that is 0 in all is fill.
func readPRISMA(folder fs.FS, name string) (*Product, error) {
	p := &Product{Kind: "PRISMA L2D", Remarks: []string{noCloudLayer}}
	if date := prismaName.FindStringSubmatch(name)[1]; date != "" {
		p.Date = dashed(date)
	}
	return p, withArrays(folder, name, func(f *cf.File) error {
		return cmp.Or(p.addDetector(f, name, "Vnir"), p.addDetector(f, name, "Swir"))
	})
}

// addDetector adds the bands in use of one spectrometer, by ascending wavelength.
func (p *Product) addDetector(f *cf.File, name, detector string) error {
	found, err := needArrays(f, "/HDFEOS/SWATHS/PRS_L2D_HCO/Data_Fields/"+strings.ToUpper(detector)+"_Cube")
	if err != nil {
		return err
	}
	cube := found[0]
	centres, widths := f.Attributes.Numbers("List_Cw_"+detector), f.Attributes.Numbers("List_Fwhm_"+detector)
	if len(cube.Dimensions) != 3 || len(centres) != cube.Dimensions[1].Size {
		return fmt.Errorf("List_Cw_%s contradicts %s: it has %d wavelengths, which is not the number of bands",
			detector, cube.Name(), len(centres))
	}
	least, hasLeast := f.Attributes.Number("L2Scale" + detector + "Min")
	most, _ := f.Attributes.Number("L2Scale" + detector + "Max")
	if !hasLeast || !(most > least) || math.IsInf(most-least, 0) {
		return fmt.Errorf("L2Scale%sMin and L2Scale%[1]sMax give no range of reflectance", detector)
	}
	array := &Array{Path: cube.Path, BandAxis: "2"}
	if err := placePRISMA(array, f.Attributes, cube.Dimensions[2].Size, cube.Dimensions[0].Size); err != nil {
		return err
	}
	var list []Band
	for i, centre := range centres {
		b := Band{
			Identity: atWavelength(cf.Shortest(centre)), File: name, Array: array, Layer: i + 1, Layers: len(centres),
			Scale: (most - least) / math.MaxUint16, Offset: least,
		}
		if len(widths) == len(centres) && widths[i] > 0 && widths[i] < centre {
			b.FWHM = cf.Shortest(widths[i])
		}
		if centre > 0 && centre < 1e6 {
			list = append(list, b)
		}
	}
	if list == nil {
		return fmt.Errorf("List_Cw_%s has no band in use", detector)
	}
	slices.SortStableFunc(list, func(a, b Band) int { return cmp.Compare(a.Wavelength, b.Wavelength) })
	p.Bands = append(p.Bands, list...)
	return nil
}

// placePRISMA goes by the corners, which are the centres of pixels.
func placePRISMA(array *Array, attributes cf.Attributes, columns, rows int) error {
	const pixel, slack = 30, 2 // metres, and pixels
	west, hasWest := attributes.Number("Product_ULcorner_easting")
	north, hasNorth := attributes.Number("Product_ULcorner_northing")
	code, hasCode := attributes.Number("Epsg_Code")
	if !hasWest || !hasNorth || !hasCode || !(math.Abs(west)+math.Abs(north) < 1e9) {
		return errors.New("it lacks its upper left corner or its Epsg_Code")
	}
	east, hasEast := attributes.Number("Product_LRcorner_easting")
	south, hasSouth := attributes.Number("Product_LRcorner_northing")
	across, down := (east-west)/pixel+1, (north-south)/pixel+1
	if hasEast && hasSouth && max(math.Abs(across-float64(columns)), math.Abs(down-float64(rows))) > slack {
		return fmt.Errorf("its corners contradict its cubes: they span %.0f x %.0f pixels of 30 m, not %d x %d",
			across, down, columns, rows)
	}
	array.Transform = [6]float64{west - pixel/2, pixel, 0, north + pixel/2, 0, -pixel}
	array.CRS = "EPSG:" + strconv.FormatFloat(code, 'f', 0, 64)
	return nil
}
