package integrity

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
	"pcraster/internal/vfs"
)

// CheckSideFiles finds a cut .aux.xml or .msk, which GDAL would do without. files are those that it lists.
func CheckSideFiles(dataset *gdal.Dataset, files []string) error {
	main := dataset.Description()
	for _, file := range files {
		if strings.EqualFold(file, main+".aux.xml") {
			if err := vfs.Config().CheckXML(file); err != nil {
				return damaged(file, err)
			}
		}
	}
	if hasDamagedMask(dataset) {
		return damaged(main+".msk", errors.New("GDAL finds no mask in it"))
	}
	return nil
}

func damaged(file string, why error) error {
	return fmt.Errorf("%s is truncated or corrupt: %w", path.Base(redact.Name(file)), why)
}

// hasDamagedMask reports whether a .msk starts as GDAL's do, and yet is none. Other programs use that ending too.
func hasDamagedMask(dataset *gdal.Dataset) bool {
	name := dataset.Description() + ".msk"
	file, err := os.Open(name)
	if err != nil {
		return errors.Is(err, fs.ErrPermission) && vfs.IsLocal(name)
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 3))
	startsWithHead := func(magic string) bool { return strings.HasPrefix(magic, string(head)) }
	if !slices.ContainsFunc([]string{"II*", "II+", "MM\x00"}, startsWithHead) {
		return false
	}
	for i := range dataset.BandCount() {
		if dataset.Band(i+1).MaskKind() != gdal.NoMask {
			return false
		}
	}
	// The user may have told GDAL to look for no side files.
	mask, err := vfs.Open(name)
	if err != nil {
		return true
	}
	defer func() { _ = mask.Close() }() // nothing was written
	return mask.Metadata("").Get("INTERNAL_MASK_FLAGS_1") == ""
}

var (
	enviComment    = regexp.MustCompile(`(?m)^[ \t]*[;#][^}\n]*$`)
	enviDataType   = regexp.MustCompile(`(?m)^[ \t]*data[ _]+type[ \t]*=[ \t]*\S`)
	enviInterleave = regexp.MustCompile(`(?m)^[ \t]*interleave[ \t]*=[ \t]*(bsq|bil|bip)`)
	// enviCutLine is a last line that ends in its key, or before a value that is never empty.
	enviCutLine = regexp.MustCompile(`^([^=}]+|(byte.order|header.offset|map.info|coordinate.system.string|` +
		`data.*values?|band.names|wavelength|fwhm|bbl)\s*=)$`)
)

// checkENVIHeader cannot tell a header that has lost only optional lines, or the end of a last number, from a whole one.
func checkENVIHeader(dataset *gdal.Dataset, name string) error {
	data, err := fs.ReadFile(vfs.Folder{}, name)
	if err != nil {
		return err
	}
	text := enviComment.ReplaceAllString(strings.ReplaceAll(strings.ToLower(string(data)), "\r", "\n"), "")
	unended := strings.Trim(text[strings.LastIndexByte(text, '\n')+1:], " \t\x00\x1a")
	switch {
	case strings.LastIndexByte(text, '{') > strings.LastIndexByte(text, '}'):
		return errors.New("its last list has no closing brace")
	case enviCutLine.MatchString(unended):
		return fmt.Errorf("it ends with %.40q", unended)
	case !enviDataType.MatchString(text):
		return errors.New(`it has no line like "data type = 2"`)
	case dataset.BandCount() > 1 && !enviInterleave.MatchString(text):
		return errors.New(`it has no line like "interleave = bsq"`)
	}
	return nil
}
