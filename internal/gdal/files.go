package gdal

/*
#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <ogr_api.h>

static int statFile(const char *name, long long *size, long long *modified, int *isFolder) {
	VSIStatBufL stat = {0};
	if (VSIStatL(name, &stat)) return 0;
	*size = stat.st_size, *modified = stat.st_mtime, *isFolder = VSI_ISDIR(stat.st_mode);
	return 1;
}

// GDAL 3.12 remembers whether it debugs, and only setting that option by itself tells it anew.
// If it believes not, curl prints its trace to stderr, with the credentials.
static char **listFolder(const char *name) {
	const char *debug = CPLGetThreadLocalConfigOption("CPL_DEBUG", NULL);
	if (debug) {
		char *same = CPLStrdup(debug);
		CPLSetThreadLocalConfigOption("CPL_DEBUG", same);
		CPLFree(same);
	}
	return VSIReadDir(name);
}
*/
import "C"

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"
	"unsafe"
)

// Stat describes a file or folder, which may be a virtual one.
func (config Config) Stat(name string) (size int64, isFolder, exists bool) {
	size, _, isFolder, exists = config.Stamp(name)
	return size, isFolder, exists
}

// Stamp is [Config.Stat] that also tells when the file was last changed.
func (config Config) Stamp(name string) (size int64, modified time.Time, isFolder, exists bool) {
	var bytes, seconds C.longlong
	var folder C.int
	config.listen(func() { exists = C.statFile(cString(name), &bytes, &seconds, &folder) != 0 })
	return int64(bytes), time.Unix(int64(seconds), 0), folder != 0, exists
}

// List returns the sorted names in a folder, which may be a virtual one, or none if it cannot be listed.
func (config Config) List(folder string) (names []string) {
	if slices.Contains(config, TraceRequests) { // only curl's own trace has the status of a listing
		config = append(slices.Clip(config), "CPL_CURL_VERBOSE=YES")
	}
	config.listen(func() { names = takeStrings(C.listFolder(cString(folder))) })
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "." || name == ".." })
}

// IsRaster reports whether a raster driver recognises the file or folder.
func (config Config) IsRaster(name string) bool { return config.DriverOf(name) != "" }

// CheckXML returns an error unless GDAL can parse the file.
func (config Config) CheckXML(name string) error {
	err := config.call(func() bool {
		tree := C.CPLParseXMLFile(cString(name))
		C.CPLDestroyXMLNode(tree)
		return tree != nil
	})
	if errors.Is(err, ErrUnexplained) {
		return errors.New("it holds no XML")
	}
	return err
}

// File is an open file, which may be a virtual one.
type File struct {
	handle *C.VSILFILE
	config Config
	Size   int64
}

// OpenFile opens a file for reading.
func (config Config) OpenFile(name string) (*File, error) {
	size, _, exists := config.Stat(name)
	if !exists {
		return nil, fs.ErrNotExist
	}
	f, err := config.OpenUnsized(name)
	if err == nil {
		f.Size = size
	}
	return f, err
}

// OpenUnsized is [Config.OpenFile] that leaves Size 0. To find that of a gzipped file, GDAL inflates it all.
func (config Config) OpenUnsized(name string) (*File, error) {
	f := &File{config: config}
	failure, _, _ := config.watch(func() { f.handle = C.VSIFOpenL(cString(name), cString("rb")) })
	switch {
	case f.handle != nil:
		return f, nil
	case failure != "":
		return nil, errors.New(failure)
	}
	return nil, fs.ErrPermission
}

// ReadAt implements [io.ReaderAt], for one goroutine at a time.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.config.call(func() bool {
		if len(p) > 0 && C.VSIFSeekL(f.handle, C.vsi_l_offset(offset), C.SEEK_SET) == 0 {
			n = int(C.VSIFReadL(unsafe.Pointer(&p[0]), 1, C.size_t(len(p)), f.handle))
		}
		return true
	})
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// Close frees the file.
func (f *File) Close() { quietly(func() { C.VSIFCloseL(f.handle) }) }

// Inflate decodes a zlib stream into dst and returns its length, or 0 if it is damaged or does not fit.
func Inflate(dst, src []byte) int {
	var length C.size_t
	from, to := unsafe.Pointer(&src[0]), unsafe.Pointer(&dst[0])
	quietly(func() {
		if C.CPLZLibInflate(from, C.size_t(len(src)), to, C.size_t(len(dst)), &length) == nil {
			length = 0
		}
	})
	return int(length)
}

// VectorLayers returns the names of a file's vector layers and tables, or none if it is no vector file.
func (config Config) VectorLayers(name string) (names []string) {
	config.listen(func() {
		dataset := C.GDALOpenEx(cString(name), C.GDAL_OF_VECTOR, nil, vectorOptions, nil)
		if dataset == nil {
			return
		}
		for i := range C.GDALDatasetGetLayerCount(dataset) {
			names = append(names, C.GoString(C.OGR_L_GetName(C.GDALDatasetGetLayer(dataset, i))))
		}
		C.GDALReleaseDataset(dataset)
	})
	return names
}
