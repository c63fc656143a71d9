// Package gdal binds the calls of GDAL's C API that pcraster uses, and no more.
// A Dataset and its bands may be used by one
// goroutine at a time.
package gdal

/*
#cgo pkg-config: gdal
#cgo CFLAGS: -D_GNU_SOURCE
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <link.h>
#include <malloc.h>
#endif
#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>

typedef struct { char *failure, *warning; int exhausted; } Messages;

// GDAL seldom says that it ran out of disk or of handles, and at times does not even fail.
static void noteExhaustion(Messages *m) {
	if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EMFILE || errno == ENFILE) m->exhausted = errno;
}

// libtiff only warns when a file ends within the tags that give its nodata, scale or place.
static int losesTag(const char *text) {
	const char *phrase = "IO error during reading of \"", *tag = strstr(text, phrase);
	if (tag) tag += strlen(phrase);
	return tag && (!strncmp(tag, "GDAL", 4) || !strncmp(tag, "Geo", 3) || !strncmp(tag, "RPC", 3));
}

// The trace holds a thread's messages, a line each, from beginTrace until endTrace. The two may be nested.
static __thread struct { char *text; size_t length; int depth; } trace;

static void addToTrace(const char *line) {
	size_t length = strlen(line);
	trace.text = CPLRealloc(trace.text, trace.length + length + 1);
	memcpy(trace.text + trace.length, line, length);
	trace.length += length + 1;
	trace.text[trace.length - 1] = '\n';
}

size_t beginTrace(void) {
	trace.depth++;
	return trace.length;
}

char *endTrace(size_t start) {
	char *lines = trace.length > start ? strndup(trace.text + start, trace.length - start) : NULL;
	trace.length = start;
	if (--trace.depth == 0) {
		CPLFree(trace.text);
		trace.text = NULL;
	}
	return lines;
}

// The first failure is the cause; later ones only report that it happened.
static void CPL_STDCALL record(CPLErr level, CPLErrorNum number, const char *text) {
	Messages *m = CPLGetErrorHandlerUserData();
	noteExhaustion(m);
	if (trace.depth && level <= CE_Warning) addToTrace(text);
	if (level == CE_Warning && losesTag(text)) level = CE_Failure;
	if (level >= CE_Failure && !m->failure) m->failure = strdup(text);
	if (level == CE_Warning && !m->warning) m->warning = strdup(text);
}

// The netCDF library stops HDF5 printing its errors, but only on the first thread that it meets.
static const long long *hdf5ErrorClass; // negative until HDF5 starts, which most jobs need not pay for
static int (*setHDF5Printer)(long long stack, void *printer, void *data);

static void silenceHDF5(void) {
	static __thread int silenced;
	if (!silenced && setHDF5Printer && hdf5ErrorClass && *hdf5ErrorClass > 0) silenced = setHDF5Printer(0, NULL, NULL) >= 0;
}

static void findHDF5In(void *library) {
	hdf5ErrorClass = dlsym(library, "H5E_ERR_CLS_g");
	setHDF5Printer = dlsym(library, "H5Eset_auto2");
}

#ifdef __GLIBC__
static int nameHDF5(struct dl_phdr_info *library, size_t size, void *name) {
	*(const char **)name = library->dlpi_name;
	return strstr(library->dlpi_name, "/libhdf5.so") != NULL;
}
#endif

// Where the drivers are plugins, HDF5 comes with the first file that needs it, and its symbols are not global.
void findHDF5OfPlugins(void) {
#ifdef __GLIBC__
	const char *name;
	void *library = !setHDF5Printer && dl_iterate_phdr(nameHDF5, &name) ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	if (library) findHDF5In(library);
#endif
}

// startHDF5 is for a call that would start the library and fail in one go. Asking for a driver's metadata loads its plugin.
void startHDF5(void) {
	GDALDriverH driver = GDALGetDriverByName("HDF5");
	if (driver) GDALGetMetadata(driver, NULL);
	findHDF5OfPlugins();
	if (setHDF5Printer) setHDF5Printer(0, NULL, NULL);
}

// options holds count strings, one after another.
static Messages *listen(const char *options, int count) {
	silenceHDF5();
	const char *list[count + 1];
	for (int i = 0; i < count; i++, options += strlen(options) + 1) list[i] = options;
	list[count] = NULL;
	if (count) CPLSetThreadLocalConfigOptions(list);
	Messages *m = calloc(1, sizeof *m);
	CPLPushErrorHandlerEx(record, m);
	errno = 0;
	return m;
}

static Messages stopListening(Messages *m, int count) {
	noteExhaustion(m);
	Messages heard = *m;
	CPLPopErrorHandler();
	if (count) CPLSetThreadLocalConfigOptions(NULL);
	free(m);
	return heard;
}

static void silenceOtherThreads(void) {
	CPLSetErrorHandler(CPLQuietErrorHandler);
	findHDF5In(RTLD_DEFAULT);
}

static void stopBLASThreads(void) {
	int (*stop)(void) = dlsym(RTLD_DEFAULT, "blas_thread_shutdown_");
	if (stop) stop();
}

static void returnFreedMemory(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

static void mapLargeBuffers(void) {
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}
*/
import "C"

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"pcraster/internal/lists"
	"pcraster/internal/redact"
)

// GDAL may bring in OpenBLAS, whose threads spin on every core for the first
// tenth of a second. It starts them again if it is ever called.
func init() { C.stopBLASThreads() }

var register = sync.OnceFunc(func() {
	C.silenceOtherThreads() // the default handler would print URLs, credentials included
	C.GDALAllRegister()
})

// Version returns the release of the GDAL in use, such as "3.6.2".
func Version() string { return C.GoString(C.GDALVersionInfo(cString("RELEASE_NAME"))) }

var cachePins atomic.Int32

// SetCacheSize limits the block cache, which all datasets of the process share, unless its size is pinned.
func SetCacheSize(bytes int) {
	if cachePins.Load() == 0 {
		quietly(func() { C.GDALSetCacheMax64(C.GIntBig(bytes)) })
	}
}

// PinCacheSize sets the limit and keeps it until every pin is released,
// so that jobs side by side do not shrink it under each other.
func PinCacheSize(bytes int) (release func()) {
	SetCacheSize(bytes)
	cachePins.Add(1)
	return func() { cachePins.Add(-1) }
}

// ReturnFreedMemory makes the C library give back to the system what GDAL has freed. It would keep some for each thread.
func ReturnFreedMemory() { C.returnFreedMemory() }

// KeepNoLargeBuffers makes the C library return each buffer of 128 KiB or more as it is freed, from now on.
// New ones then cost page faults.
func KeepNoLargeBuffers() { C.mapLargeBuffers() }

// Config is a list of GDAL configuration options, KEY=VALUE. It overrides the
// environment for the calls on one dataset and for nothing else.
type Config []string

// watch runs f with the options set. It returns the first failure and warning that GDAL raised,
// and what the system ran out of, or 0. Both options and handlers belong to the OS thread.
func (config Config) watch(f func()) (failure, warning string, exhausted syscall.Errno) {
	register()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	count := C.int(len(config))
	listening := C.listen(cString(strings.Join(config, "\x00")), count)
	f()
	messages := C.stopListening(listening, count)
	text := func(c *C.char) string {
		if c == nil {
			return ""
		}
		defer C.free(unsafe.Pointer(c))
		return redact.Text(strings.TrimSpace(C.GoString(c)))
	}
	return text(messages.failure), text(messages.warning), syscall.Errno(messages.exhausted)
}

// ErrUnexplained is a failure for which GDAL gave no message.
var ErrUnexplained = errors.New("GDAL gave no reason")

// call runs f, which reports whether GDAL's return code was good. Neither that
// nor silence is enough: each GDAL release has calls that fail by one sign only.
func (config Config) call(f func() (ok bool)) error {
	var ok bool
	failure, _, exhausted := config.watch(func() { ok = f() })
	switch {
	case exhausted != 0:
		return exhausted
	case failure != "":
		return errors.New(failure)
	case !ok:
		return ErrUnexplained
	}
	return nil
}

// listen runs a query whose answer says all that there is to say.
func (config Config) listen(f func()) { _, _, _ = config.watch(f) }

// quietly is listen without options.
func quietly(f func()) { Config(nil).listen(f) }

func cInts(numbers []int) []C.int { return lists.Map(numbers, func(n int) C.int { return C.int(n) }) }

// cString returns text as the argument of a call. It is Go's memory, so C must not keep it.
func cString(text string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(text), 0)[0])) }

// cStrings owns C memory for the length of a call: lists and structs cannot point to Go's.
type cStrings []unsafe.Pointer

func (s *cStrings) add(text string) *C.char {
	c := C.CString(text)
	*s = append(*s, unsafe.Pointer(c))
	return c
}

func (s *cStrings) list(texts []string) **C.char {
	array := C.calloc(C.size_t(len(texts)+1), C.size_t(unsafe.Sizeof(uintptr(0))))
	*s = append(*s, array)
	for i, text := range texts {
		unsafe.Slice((**C.char)(array), len(texts))[i] = s.add(text)
	}
	return (**C.char)(array)
}

func (s *cStrings) free() {
	for _, p := range *s {
		C.free(p)
	}
}

// constantList returns a list of options that lasts as long as the program.
func constantList(options ...string) **C.char { return new(cStrings).list(options) }

// takeStrings copies a C list that is the caller's, and frees it.
func takeStrings(list **C.char) []string {
	defer C.CSLDestroy(list)
	return goStrings(unsafe.Pointer(list))
}

// goStrings copies a C list. It takes an untyped pointer because releases differ in const.
func goStrings(list unsafe.Pointer) (texts []string) {
	for ; list != nil && *(**C.char)(list) != nil; list = unsafe.Add(list, unsafe.Sizeof(list)) {
		texts = append(texts, C.GoString(*(**C.char)(list)))
	}
	return texts
}
