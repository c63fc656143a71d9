package source

import (
	"cmp"
	"fmt"
	"html"
	"image"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
	"pcraster/internal/unfinished"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/integrity"
)

// members is what is known of the rasters that a VRT reads.
type members struct {
	block       image.Point // of the first
	handleBytes int64       // the most that one takes while it is open, of those that were inspected
	nesting     int         // the levels of VRTs among them
	parkedFiles int         // the files of those that will be parked if they are read directly
}

// inspectFiles lists the files behind a dataset, through nested VRTs, and checks that each is whole.
func (s *Source) inspectFiles(dataset *gdal.Dataset) error {
	files, traits := dataset.Files(), traitsOf(dataset)
	if traits.isVRT {
		files = append(files, subdatasetsOf(dataset)...)
	}
	redact.Remember(files...)
	err := integrity.CheckSideFiles(dataset, files)
	if err == nil && traits.checkWhole != nil && len(files) > 0 {
		err = traits.checkWhole(dataset, files)
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		if slices.Contains(s.files, file) {
			continue
		}
		s.files = append(s.files, file)
		err := unfinished.Check(file)
		if err == nil && traits.isVRT && s.needsInspection(file) {
			err = s.inspectMember(file)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", redact.Name(file), err)
		}
	}
	return nil
}

// needsInspection reports whether a VRT's member is worth opening now. TIFF and JPEG 2000
// report their own damage, and a mosaic can have thousands, so only the first gives its block size.
func (s *Source) needsInspection(member string) bool {
	if !vfs.IsLocal(member) {
		return !strings.Contains(member, "/vsi") && !strings.Contains(member, "://") // a subdataset
	}
	return s.members.block.X == 0 || !slices.Contains([]string{".tif", ".tiff", ".jp2"}, strings.ToLower(path.Ext(member)))
}

func (s *Source) inspectMember(name string) error {
	member, err := vfs.Open(name)
	if err != nil {
		return nil // it may be a side file; of a raster, the first read will say why
	}
	defer func() { _ = member.Close() }() // nothing was written
	m, traits, known, outer := &s.members, traitsOf(member), len(s.files), s.members.nesting
	m.nesting = 0
	err = s.inspectFiles(member)
	if traits.isVRT {
		m.nesting++
	}
	m.nesting = max(outer, m.nesting)
	if traits.CachesChunks {
		m.parkedFiles += 1 + len(s.files) - known
	}
	if member.BandCount() == 0 {
		return err
	}
	block, values := member.Band(1).BlockSize(), 1
	if member.Interleave() == gdal.ByPixel {
		values = member.BandCount()
	}
	m.block = cmp.Or(m.block, block)
	if t, err := member.Band(1).Type(); err == nil {
		m.handleBytes = max(m.handleBytes, traits.HandleBytes(block.X*block.Y*values*t.Size()))
	}
	return err
}

var (
	sourceElement   = regexp.MustCompile(`<SourceFilename relativeToVRT="([01])"[^>]*>([^<]*)<`)
	subdatasetName  = regexp.MustCompile(`^(\w{2,}:[^/]|\w+:/[^/])`)
	subdatasetField = regexp.MustCompile(`[:,]("[^"]*"|[^:,"]+)`)
)

// subdatasetsOf names a VRT's members such as NETCDF:"a.nc":rain, which GDAL leaves out of its files.
// One that is relative to the VRT cannot be opened by that name, so its file stands for it.
func subdatasetsOf(vrt *gdal.Dataset) (names []string) {
	for _, m := range sourceElement.FindAllStringSubmatch(strings.Join(vrt.Metadata("xml:VRT"), ""), -1) {
		name := html.UnescapeString(m[2])
		if !subdatasetName.MatchString(name) {
			continue
		}
		if m[1] == "1" {
			_, name = localMember(vrt.Description(), name, true)
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// localMember returns the name by which a VRT's member opens, and the local file that holds it, or "".
// Which field of a subdataset's name is the file depends on the driver, so each is tried.
func localMember(vrt, member string, isRelative bool) (name, file string) {
	var folder string
	if isRelative {
		if info, err := os.Lstat(vrt); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			vrt, _ = filepath.EvalSymlinks(vrt) // a link's members are relative to its target
		}
		folder, _ = filepath.Split(vrt)
	}
	if !subdatasetName.MatchString(member) && vfs.IsLocal(folder+member) {
		return folder + member, folder + member
	}
	for _, m := range subdatasetField.FindAllStringSubmatch(member, -1) {
		field := strings.Trim(m[1], `"`)
		file = folder + field
		if filepath.IsAbs(field) {
			file = field
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return strings.Replace(member, m[0], strings.Replace(m[0], field, file, 1), 1), file
		}
	}
	return "", ""
}
