package gdal

// #include <cpl_vsi.h>
import "C"

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
)

// Copy is a run of bytes in an open file that stands for one of GDAL's virtual files.
type Copy struct {
	File         *os.File
	Offset, Size int64
}

// copies has the [Copy] for each name, as it follows [copyPrefix].
var copies sync.Map

// copyPrefix starts the names of a file system in which "/vsicopy/KEY/vsizip/a" is the copy
// of "/vsizip/a" under that key if there is one, and else that file itself. So drivers find their side files.
const copyPrefix = "/vsicopy/"

// CopyName returns the name that leads to a virtual file's copy, or to the file while it has none. key has no slash.
func CopyName(key, name string) string { return copyPrefix + key + name }

// AddCopy makes [CopyName] lead to a copy, which must stay open until it is removed and its readers are closed.
func AddCopy(key, name string, c Copy) { copies.Store(key+name, c) }

// RemoveCopy undoes [AddCopy].
func RemoveCopy(key, name string) { copies.Delete(key + name) }

// queries has the query of a URL for each key that stands for one, and queryKeys the reverse.
var (
	queries, queryKeys sync.Map
	queryCount         atomic.Int64
)

// HideQuery returns a name that leads to a URL with a query, and whose neighbours lead to theirs with the same.
func HideQuery(file, query string) string {
	found, _ := queryKeys.LoadOrStore(query, fmt.Sprint("query-", queryCount.Add(1)))
	key, _ := found.(string)
	queries.Store(key, query)
	return CopyName(key, file)
}

// findOriginal returns the name that one of ours stands for. The caller frees it.
//
//export findOriginal
func findOriginal(name *C.char) *C.char {
	key, _, _ := strings.Cut(C.GoString(name), "/")
	found, _ := queries.Load(key)
	query, _ := found.(string)
	return C.CString(strings.TrimPrefix(C.GoString(name), key) + query)
}

//export findCopy
func findCopy(name *C.char, offset, size *C.vsi_l_offset) (descriptor C.int) {
	found, _ := copies.Load(C.GoString(name))
	c, ok := found.(Copy)
	if !ok {
		return -1
	}
	*offset, *size = C.vsi_l_offset(c.Offset), C.vsi_l_offset(c.Size)
	return C.int(c.File.Fd())
}
