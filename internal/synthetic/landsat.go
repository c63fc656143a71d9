package synthetic

import (
	"archive/tar"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// The product follows Collection 2, Level 2. No real scene has path 0 and row 0.
const (
	landsatID     = "LC08_L2SP_000000_20240601_20240610_02_T1"
	landsatScale  = 2.75e-5
	landsatOffset = -0.2
)

// The values of QA_PIXEL, with the confidence bits that real products set.
const (
	qaFill   = 1
	qaClear  = 21824
	qaCloud  = 22280
	qaShadow = 23888
)

var landsatWavelengths = []float64{443, 482, 561, 655, 865, 1609, 2201}

// writeLandsat packs a file for each band, the quality layer and the MTL into a tar file.
func (s *demoScene) writeLandsat(name string) error {
	folder, err := os.MkdirTemp(filepath.Dir(name), "landsat")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // the archive has the files
	write := func(layer string, r *Raster) error {
		r.Location, r.Metadata = UTM33, gdal.Metadata{"TIFFTAG_IMAGEDESCRIPTION=" + disclaimer}
		return r.Write(filepath.Join(folder, landsatID+"_"+layer+".TIF"), "GTiff", "TILED=YES")
	}
	err = write("QA_PIXEL", s.quality())
	reflectances := s.reflectances()
	for b := range reflectances.Bands {
		err = cmp.Or(err, write(fmt.Sprintf("SR_B%d", b+1), reflectances.Pick(b)))
	}
	err = cmp.Or(err, os.WriteFile(filepath.Join(folder, landsatID+"_MTL.txt"), []byte(landsatMTL()), 0o644))
	if err != nil {
		return err
	}
	return writeTar(name, folder)
}

func (s *demoScene) reflectances() *Raster {
	r := New(s.size.X, s.size.Y, len(landsatWavelengths), pixel.Uint16, func(_, _, _ int) float64 { return 0 })
	rng := rand.New(rand.NewPCG(s.seed, 1))
	var spectra []cover
	for _, nm := range landsatWavelengths {
		spectra = append(spectra, reflectance(nm))
	}
	for i, p := range s.places {
		if !p.isImaged {
			continue
		}
		seen := s.seen(i%s.size.X, i/s.size.X)
		for b, nm := range landsatWavelengths {
			ground, cloud := seen.reflects(spectra[b])*(1-0.7*p.shadow), 0.7-nm/7000
			value := ground*(1-p.cloud) + cloud*p.cloud + 0.01 + 0.003*rng.NormFloat64()
			r.Bands[b].Values[i] = math.Round((value - landsatOffset) / landsatScale)
		}
	}
	return r.WithNoData(0)
}

func (s *demoScene) quality() *Raster {
	return New(s.size.X, s.size.Y, 1, pixel.Uint16, func(_, x, y int) float64 {
		switch p := s.at(x, y); {
		case !p.isImaged:
			return qaFill
		case p.cloud > 0:
			return qaCloud
		case p.shadow > 0:
			return qaShadow
		}
		return qaClear
	}).WithNoData(qaFill)
}

func landsatMTL() string {
	var files, factors strings.Builder
	for b := 1; b <= len(landsatWavelengths); b++ {
		fmt.Fprintf(&files, "    FILE_NAME_BAND_%d = \"%s_SR_B%[1]d.TIF\"\n", b, landsatID)
		fmt.Fprintf(&factors, "    REFLECTANCE_MULT_BAND_%d = %g\n", b, landsatScale)
		fmt.Fprintf(&factors, "    REFLECTANCE_ADD_BAND_%d = %g\n", b, landsatOffset)
	}
	return `GROUP = LANDSAT_METADATA_FILE
  GROUP = PRODUCT_CONTENTS
    ORIGIN = "` + disclaimer + `"
    LANDSAT_PRODUCT_ID = "` + landsatID + `"
    PROCESSING_LEVEL = "L2SP"
    FILE_NAME_QUALITY_L1_PIXEL = "` + landsatID + `_QA_PIXEL.TIF"
` + files.String() + `  END_GROUP = PRODUCT_CONTENTS
  GROUP = IMAGE_ATTRIBUTES
    SPACECRAFT_ID = "LANDSAT_8"
    SENSOR_ID = "OLI_TIRS"
    DATE_ACQUIRED = 2024-06-01
  END_GROUP = IMAGE_ATTRIBUTES
  GROUP = LEVEL2_SURFACE_REFLECTANCE_PARAMETERS
` + factors.String() + `  END_GROUP = LEVEL2_SURFACE_REFLECTANCE_PARAMETERS
END_GROUP = LANDSAT_METADATA_FILE
END
`
}

func writeTar(name, folder string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(file)
	return cmp.Or(archive.AddFS(os.DirFS(folder)), archive.Close(), file.Close())
}
