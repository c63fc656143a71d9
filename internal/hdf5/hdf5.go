// Package hdf5 asks the HDF5 library that GDAL has loaded where an array's bytes lie, which GDAL's own API does not tell.
// The library decodes under one lock, so reading those bytes ourselves is the only way to use several cores.
package hdf5

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The library is neither linked nor needed to build. These calls have been the same since its release 1.10.3.
typedef int64_t hid;
static struct {
	int (*isThreadsafe)(bool *), (*silence)(hid, void *, void *);
	hid (*openFile)(const char *, unsigned, hid), (*openArray)(hid, const char *, hid);
	hid (*type)(hid), (*settings)(hid), (*space)(hid);
	int (*shape)(hid, uint64_t *, uint64_t *);
	int (*release)(hid), (*order)(hid), (*filters)(hid);
	size_t (*size)(hid), (*precision)(hid);
	int (*filter)(hid, unsigned, unsigned *, size_t *, unsigned *, size_t, char *, unsigned *);
	uint64_t (*offset)(hid);
	int (*chunk)(hid, int, uint64_t *);
	long (*openIDs)(hid, unsigned, size_t, hid *), (*fileName)(hid, char *, size_t), (*path)(hid, char *, size_t);
	int (*chunkBytes)(hid, const uint64_t *, uint64_t *), (*readChunk)(hid, hid, const uint64_t *, uint32_t *, void *);
} h5;

static int findCalls(void) {
	bool safe = false;
#define FIND(field, name) (h5.field = dlsym(RTLD_DEFAULT, name))
	return FIND(isThreadsafe, "H5is_library_threadsafe") && FIND(silence, "H5Eset_auto2") && FIND(openFile, "H5Fopen")
		&& FIND(openArray, "H5Dopen2") && FIND(type, "H5Dget_type") && FIND(settings, "H5Dget_create_plist")
		&& FIND(release, "H5Idec_ref") && FIND(order, "H5Tget_order") && FIND(size, "H5Tget_size")
		&& FIND(precision, "H5Tget_precision") && FIND(filters, "H5Pget_nfilters") && FIND(filter, "H5Pget_filter2")
		&& FIND(space, "H5Dget_space") && FIND(shape, "H5Sget_simple_extent_dims")
		&& FIND(chunk, "H5Pget_chunk") && FIND(openIDs, "H5Fget_obj_ids")
		&& FIND(fileName, "H5Fget_name") && FIND(path, "H5Iget_name")
		&& FIND(offset, "H5Dget_offset") && FIND(chunkBytes, "H5Dget_chunk_storage_size")
		&& (FIND(readChunk, "H5Dread_chunk1") || FIND(readChunk, "H5Dread_chunk"))
		&& h5.isThreadsafe(&safe) >= 0 && safe;
}

enum { mostFilters = 4, mostAxes = 32 };
typedef struct { hid array; uint64_t offset, shape[mostAxes]; int rank, valueBytes, filterCount, filters[mostFilters]; } Storage;

// valueBytes is 0 unless the values are whole and little-endian. Each call first stops this thread printing errors.
static Storage describe(const char *name, const char *path) {
	Storage s = {-1};
	h5.silence(0, NULL, NULL);
	hid file = h5.openFile(name, 0, 0);
	if (file < 0) return s;
	s.array = h5.openArray(file, path, 0);
	h5.release(file); // the array keeps it open
	if (s.array < 0) return s;
	hid type = h5.type(s.array), settings = h5.settings(s.array), space = h5.space(s.array);
	s.rank = h5.shape(space, s.shape, NULL);
	if (h5.order(type) == 0 && h5.precision(type) == 8 * h5.size(type)) s.valueBytes = h5.size(type);
	s.offset = h5.offset(s.array);
	s.filterCount = h5.filters(settings);
	for (int i = 0; i < s.filterCount && i < mostFilters; i++)
		s.filters[i] = h5.filter(settings, i, NULL, NULL, NULL, 0, NULL, NULL);
	h5.release(space);
	h5.release(type);
	h5.release(settings);
	return s;
}

// GDAL takes some files with a 0 in their name for the first of a family, and opens them with %d in its place.
static bool isOpenedAs(const char *name, const char *opened) {
	for (; *name; name++, opened++) {
		if (*name == '0' && !strncmp(opened, "%d", 2)) opened++;
		else if (*name != *opened) return false;
	}
	return !*opened;
}

// chunkOf returns the rank of the chunks of an array that is open, or at most 0. Others may close meanwhile, which is harmless.
static int chunkOf(const char *name, const char *path, uint64_t *sides) {
	enum { allFiles = 0x1f, arrays = 2, mostOpen = 4096 };
	hid open[mostOpen];
	char found[4096];
	int rank = 0;
	h5.silence(0, NULL, NULL);
	for (long i = h5.openIDs(allFiles, arrays, mostOpen, open) - 1; i >= 0 && rank <= 0; i--) {
		if (h5.path(open[i], found, sizeof found) <= 0 || strcmp(found, path)) continue;
		if (h5.fileName(open[i], found, sizeof found) <= 0 || !isOpenedAs(name, found)) continue;
		hid settings = h5.settings(open[i]);
		rank = h5.chunk(settings, mostAxes, sides);
		h5.release(settings);
	}
	return rank;
}

static void release(hid id) { h5.release(id); }

// readChunk returns the chunk's length, or 0 if it is absent, longer than room or has skipped a filter.
static uint64_t readChunk(hid array, const uint64_t *start, void *buffer, uint64_t room) {
	uint64_t bytes = 0;
	uint32_t skipped = 0;
	h5.silence(0, NULL, NULL);
	if (h5.chunkBytes(array, start, &bytes) < 0 || bytes == 0 || bytes > room) return 0;
	return h5.readChunk(array, 0, start, &skipped, buffer) < 0 || skipped ? 0 : bytes;
}
*/
import "C"

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"unsafe"
)

var isBound = sync.OnceValue(func() bool { return binary.NativeEndian.Uint16([]byte{1, 0}) == 1 && C.findCalls() != 0 })

// Array is an array of a local file whose stored bytes we can decode. One goroutine may use it at a time.
type Array struct {
	id C.hid
	// Offset is where the values start in the file, or -1 if they are in chunks or were never written.
	Offset int64
	// Shuffled and Deflated say what was done to each chunk, in that order.
	Shuffled, Deflated bool
}

// Open returns nil unless the library is there, the array has that shape and values of that size,
// and those need no more than [Array] says. GDAL must have opened the file before.
func Open(file, path string, valueBytes int, shape []int) *Array {
	if !isBound() {
		return nil
	}
	name, at := C.CString(file), C.CString(path)
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(at))
	s := C.describe(name, at)
	if s.array < 0 {
		return nil
	}
	a := &Array{id: s.array, Offset: -1}
	if s.offset <= math.MaxInt64 {
		a.Offset = int64(s.offset)
	}
	const deflate, shuffle = 1, 2
	filters := s.filters[:max(0, min(s.filterCount, C.mostFilters))]
	if a.Shuffled = len(filters) > 0 && filters[0] == shuffle; a.Shuffled {
		filters = filters[1:]
	}
	a.Deflated = slices.Equal(filters, []C.int{deflate})
	// netCDF shows an array as long as its axis, which may have grown beyond it.
	hasShape := slices.EqualFunc(s.shape[:max(0, s.rank)], shape, func(a C.uint64_t, b int) bool { return a == C.uint64_t(b) })
	if !hasShape || int(s.valueBytes) != valueBytes || s.filterCount < 0 || len(filters) > 0 && !a.Deflated {
		a.Close()
		return nil
	}
	return a
}

// ChunkOf returns the size of the chunks of an array that GDAL has open, in any file, or nil. GDAL 3.6 does not tell it.
func ChunkOf(file, path string) (sides []int) {
	if !isBound() {
		return nil
	}
	name, at := C.CString(file), C.CString(path)
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(at))
	var found [C.mostAxes]C.uint64_t
	for _, side := range found[:max(0, C.chunkOf(name, at, &found[0]))] {
		sides = append(sides, int(side))
	}
	return sides
}

// Close frees the array and its file.
func (a *Array) Close() { C.release(a.id) }

// ReadChunk reads the stored bytes of the chunk that starts at that index. It returns nil if the library has to decode it.
func (a *Array) ReadChunk(buffer []byte, start []int) []byte {
	index := make([]C.uint64_t, len(start))
	for i, at := range start {
		index[i] = C.uint64_t(at)
	}
	if n := C.readChunk(a.id, &index[0], unsafe.Pointer(&buffer[0]), C.uint64_t(len(buffer))); n > 0 {
		return buffer[:n]
	}
	return nil
}
