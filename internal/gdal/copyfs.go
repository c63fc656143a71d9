package gdal

/*
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <cpl_conv.h>
#include <cpl_vsi.h>

extern int findCopy(char *name, vsi_l_offset *offset, vsi_l_offset *size);
extern char *findOriginal(char *name);

// A copyFile reads a copy through its descriptor, or else the original.
typedef struct {
	VSILFILE *original;
	int descriptor, atEnd;
	vsi_l_offset offset, size, at;
} copyFile;

static int statOriginal(const char *name, VSIStatBufL *stat, int flags) {
	char *original = findOriginal((char *)name);
	int status = VSIStatExL(original, stat, flags);
	free(original);
	return status;
}

static VSILFILE *openOriginal(const char *name, const char *access) {
	char *original = findOriginal((char *)name);
	VSILFILE *file = VSIFOpenL(original, access);
	free(original);
	return file;
}

static int copyStat(void *unused, const char *name, VSIStatBufL *stat, int flags) {
	vsi_l_offset offset, size;
	if (findCopy((char *)name, &offset, &size) < 0) return statOriginal(name, stat, flags);
	memset(stat, 0, sizeof *stat);
	stat->st_mode = S_IFREG | 0444, stat->st_size = size;
	return 0;
}

// Without a list GDAL asks for each side file, which is all that a URL with a query allows.
static char **copyList(void *unused, const char *folder, int most) {
	char *original = findOriginal((char *)folder);
	char **names = strchr(original, '?') ? NULL : VSIReadDirEx(original, most);
	free(original);
	return names;
}

static void *copyOpen(void *unused, const char *name, const char *access) {
	copyFile f = {0};
	if (strpbrk(access, "wa+")) return NULL;
	f.descriptor = findCopy((char *)name, &f.offset, &f.size);
	if (f.descriptor < 0 && !(f.original = openOriginal(name, access))) return NULL;
	return memcpy(CPLMalloc(sizeof f), &f, sizeof f);
}

static vsi_l_offset copyTell(void *file) {
	copyFile *f = file;
	return f->original ? VSIFTellL(f->original) : f->at;
}

static int copySeek(void *file, vsi_l_offset by, int from) {
	copyFile *f = file;
	if (f->original) return VSIFSeekL(f->original, by, from);
	f->at = by + (from == SEEK_END ? f->size : from == SEEK_CUR ? f->at : 0), f->atEnd = 0;
	return 0;
}

static size_t copyRead(void *file, void *to, size_t size, size_t count) {
	copyFile *f = file;
	if (f->original) return VSIFReadL(to, size, count, f->original);
	size_t wanted = size * count, done = 0;
	while (done < wanted && f->at < f->size) {
		ssize_t n = pread(f->descriptor, (char *)to + done, MIN(wanted - done, f->size - f->at), f->offset + f->at);
		if (n < 0 && errno == EINTR) continue;
		if (n <= 0) {
			CPLError(CE_Failure, CPLE_FileIO, "cannot read its scratch copy: %s", strerror(n ? errno : EIO));
			break;
		}
		done += n, f->at += n;
	}
	f->atEnd = done < wanted;
	return size ? done / size : 0;
}

static int copyAtEnd(void *file) {
	copyFile *f = file;
	return f->original ? VSIFEofL(f->original) : f->atEnd;
}

static int copyClose(void *file) {
	copyFile *f = file;
	int status = f->original ? VSIFCloseL(f->original) : 0;
	VSIFree(f);
	return status;
}

static void installCopies(const char *prefix) {
	VSIFilesystemPluginCallbacksStruct *c = VSIAllocFilesystemPluginCallbacksStruct();
	c->stat = copyStat, c->read_dir = copyList, c->open = copyOpen, c->close = copyClose;
	c->tell = copyTell, c->seek = copySeek, c->read = copyRead, c->eof = copyAtEnd;
	VSIInstallPluginHandler(prefix, c);
	VSIFreeFilesystemPluginCallbacksStruct(c);
}
*/
import "C"

// GDAL has no lock for its list of file systems, so ours is added before any thread can use one. It keeps the string.
func init() { C.installCopies(C.CString(copyPrefix)) }
