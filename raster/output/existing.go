package output

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"pcraster/internal/fileset"
	"pcraster/internal/gdal"
	"pcraster/internal/unfinished"
	"pcraster/internal/vfs"
)

// softwareKey marks the rasters that we wrote. GDAL's tools copy it to whatever
// they make from them, so its value tells a whole output from a band of one.
const (
	softwareKey   = vfs.OutputTag
	softwareValue = "%dx%dx%d" // columns, rows and bands
)

func withExisting(name string, use func(*gdal.Dataset)) {
	if !fileset.Exists(name) {
		return
	}
	if dataset, err := gdal.Open(name, writeConfig); err == nil {
		use(dataset)
		_ = dataset.Close() // nothing was written
	}
}

// filesOf lists, without their folder, the files of the raster that has that name.
func filesOf(name string) (files []string) {
	if hasOurStyle(name) {
		files = append(files, filepath.Base(styleOf(name)))
	}
	withExisting(name, func(old *gdal.Dataset) {
		for _, file := range old.Files() {
			if filepath.Dir(file) == filepath.Dir(name) && old.Driver().Description() != "VRT" {
				files = append(files, filepath.Base(file))
			}
		}
	})
	return files
}

// refuseContainer protects a file that holds more than one raster: an output replaces the whole file.
func refuseContainer(name string) error {
	if !fileset.Exists(name) || ownCubeTags(name) != nil {
		return nil
	}
	var held string
	withExisting(name, func(old *gdal.Dataset) {
		if count := len(old.Metadata("SUBDATASETS")) / 2; count > 1 { // each has a name and a description
			held = fmt.Sprintf("%d rasters", count)
		}
	})
	// A text grid also reads as a table, and only a format for both kinds of layer can hold them together.
	if driver, found := gdal.DriverForExtension(extensionOf(name)); !found || driver.HoldsVectors() {
		if layers := writeConfig.VectorLayers(name); layers != nil {
			held = "the layers " + strings.Join(layers, ", ")
		}
	}
	if held == "" {
		return nil
	}
	return fmt.Errorf("cannot write %s: it holds %s, which would be lost; give the output a file of its own", name, held)
}

// Replacing describes a job that is about to write a raster, for [Replacing.RefuseForgottenOutput].
type Replacing struct {
	Inputs []string
	Format Format
	// IsInputKind tells, from the metadata of a raster of ours, that the job reads such rasters and writes none.
	IsInputKind func(tag func(key string) string) bool
}

// RefuseForgottenOutput catches "pcraster --overwrite june.tif july.tif", where the last input has become the
// output. The command line cannot tell, so the only rasters that may be replaced are our own earlier outputs.
func (job Replacing) RefuseForgottenOutput(name string) error {
	if !fileset.Exists(name) || unfinished.IsMarked(name) {
		return nil
	}
	if err := refuseContainer(name); err != nil {
		return err
	}
	// What does not open may be a damaged output, unless it is a text or side file that a glob took in.
	_, isRasterName := gdal.DriverForExtension(extensionOf(name))
	replaceable := isRasterName || !fileset.LiesBeside(name, job.Inputs)
	withExisting(name, func(old *gdal.Dataset) { replaceable = job.isEarlierOutput(old) })
	if tags := ownCubeTags(name); tags != nil {
		replaceable = !job.IsInputKind(tags.Get)
	}
	if replaceable {
		return nil
	}
	return fmt.Errorf("%s exists and is no earlier output of this job, so it looks like one more band or scene, "+
		"and even --overwrite spares it; add the name of the output at the end, or delete that file yourself", name)
}

func (job Replacing) isEarlierOutput(old *gdal.Dataset) bool {
	tags := old.Metadata("")
	tag := func(key string) string { return tagOf(tags, key) }
	var columns, rows, bands int
	if _, err := fmt.Sscanf(tag(softwareKey), softwareValue, &columns, &rows, &bands); err != nil {
		return false
	}
	format, err := job.Format.resolve(old.Description())
	hasItsSize := old.Size().X == columns && old.Size().Y == rows || err == nil && format.reprojects()
	return hasItsSize && old.BandCount() >= bands && !job.IsInputKind(tag) // some formats add an alpha band
}

// tagOf returns one of our metadata items, which netCDF renames.
func tagOf(tags gdal.Metadata, key string) string {
	return cmp.Or(tags.Get(key), tags.Get("NC_GLOBAL#GDAL_"+key))
}

func extensionOf(name string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
}
