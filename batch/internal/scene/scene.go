// Package scene lists the scenes of a batch, names them, and notices when their files change.
package scene

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pcraster/internal/redact"
	"pcraster/internal/vfs"
)

// Scene is a unit of work: a file, or a window of one.
type Scene struct {
	File   string
	Window image.Rectangle
	// ID is the same whichever way its path is spelled.
	ID string
	// Stem is the name that its outputs would best have.
	Stem string
	// Clashes says that another scene of the list has that stem too.
	Clashes bool
}

// List returns each scene once, in an order that does not depend on the list's.
func List(files []string, windows []image.Rectangle, outDir string) (scenes []Scene, err error) {
	if len(files) == 0 || slices.Contains(files, "") {
		return nil, errors.New("no scene was given, or one has no name")
	}
	if err = refuseScenesIn(outDir, files); err != nil {
		return nil, err
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		place, stem := placeOf(file, here), stemOf(file)
		for _, w := range windows {
			s := Scene{File: file, Window: w, ID: digest(place, w.String()), Stem: stem}
			if !w.Empty() {
				s.Stem += "_" + WindowText(w, "_")
			}
			scenes = append(scenes, s)
		}
	}
	byStem := func(a, b Scene) int { return strings.Compare(strings.ToLower(a.Stem), strings.ToLower(b.Stem)) }
	slices.SortFunc(scenes, func(a, b Scene) int { return cmp.Or(byStem(a, b), strings.Compare(a.ID, b.ID)) })
	scenes = slices.CompactFunc(scenes, func(a, b Scene) bool { return a.ID == b.ID })
	for i := 1; i < len(scenes); i++ {
		if byStem(scenes[i-1], scenes[i]) == 0 {
			scenes[i-1].Clashes, scenes[i].Clashes = true, true
		}
	}
	return scenes, nil
}

// WindowText gives column, row, width and height, or "" for no window.
func WindowText(w image.Rectangle, separator string) string {
	if w.Empty() {
		return ""
	}
	return strings.ReplaceAll(fmt.Sprint(w.Min.X, w.Min.Y, w.Dx(), w.Dy()), " ", separator)
}

func digest(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))[:24]
}

var (
	// An extension starts with a letter, which keeps the end of a folder such as HLS.L30.T33UUP.v2.0.
	extension = regexp.MustCompile(`(?i)(\.tar|\.safe)?\.[a-z][a-z0-9]{0,4}$`)
	// Every Sentinel-2 product calls its manifest the same.
	anonymous = regexp.MustCompile(`(?i)^(MTD_MSIL\w+\.xml|(item|stac)\.json)$`)
	unsafe    = regexp.MustCompile(`[\x00-\x1f\x7f"*:<>?\\|]+`)
)

// longestStem leaves room for a suffix and endings within the 255 bytes of a file's name.
const longestStem = 160

func stemOf(file string) string {
	name := path.Clean(redact.Name(file))
	if anonymous.MatchString(path.Base(name)) && strings.Contains(name, "/") {
		name = path.Dir(name)
	}
	stem := unsafe.ReplaceAllString(extension.ReplaceAllString(path.Base(name), ""), "_")
	stem = strings.ToValidUTF8(stem[:min(len(stem), longestStem)], "_")
	return cmp.Or(strings.TrimLeft(stem, "./"), "scene")
}

// refuseScenesIn keeps outputs from replacing scenes, and from passing for scenes in the next run.
func refuseScenesIn(outDir string, files []string) error {
	out, err := os.Stat(outDir)
	if err != nil {
		return nil //nolint:nilerr // it holds nothing yet
	}
	for _, file := range files {
		for _, place := range []string{file, filepath.Dir(filepath.Clean(file))} {
			if info, err := os.Stat(place); err == nil && os.SameFile(info, out) {
				return fmt.Errorf("--out-dir holds the scene %s; give the outputs a folder of their own", redact.Name(file))
			}
		}
	}
	return nil
}

// signedQuery matches the query of a signed URL, which changes while the scene does not.
var signedQuery = regexp.MustCompile(`(?i)[?&](x-amz-signature|x-goog-signature|signature|sig|token)=`)

// signingKey matches the parameters with which S3, Google, CloudFront and Azure sign. Others may choose the file.
var signingKey = regexp.MustCompile(`(?i)^(x-(amz|goog)-[\w-]+|signature|sig|token|expires|policy|key-pair-id|` +
	`(awsaccesskey|googleaccess)id|s[eiprstv]|s(ip|pr|rt)|sk([estv]|[ot]id))=`)

// placeOf returns a local file's absolute path, a URL without its signature, and any other name as it is.
func placeOf(file, here string) string {
	switch {
	case signedQuery.MatchString(file):
		address, query, _ := strings.Cut(file, "?")
		kept := slices.DeleteFunc(strings.Split(query, "&"), signingKey.MatchString)
		return redact.Name(address) + "?" + strings.Join(kept, "&")
	case vfs.IsVirtual(file):
		return file
	case filepath.IsAbs(file):
		return filepath.Clean(file)
	}
	return filepath.Join(here, file)
}
