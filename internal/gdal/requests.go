package gdal

/*
#include <stdlib.h>
#include <cpl_vsi.h>

size_t beginTrace(void);
char *endTrace(size_t start);
*/
import "C"

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// TraceRequests is the option that [FailedRequests] needs. GDAL takes any file that it cannot
// fetch for absent, and gives the server's answer only in these categories of debug messages.
const TraceRequests = "CPL_DEBUG=VSICURL S3 GS AZURE ADLS OSS SWIFT WEBHDFS CURL_INFO_HEADER_IN"

// DiscardLog goes with [TraceRequests]. Where GDAL silences its own errors, it
// prints debug messages instead of passing them on, and those hold whole URLs.
const DiscardLog = "CPL_LOG=" + os.DevNull

// RequestKind is what a server was asked for.
type RequestKind int

// The kinds of request.
const (
	ForSize    RequestKind = iota // which also tells whether the file exists
	ForBytes                      // of a file that exists
	ForListing                    // of a folder; its URL is not known
)

// Request is an HTTP request and its last answer.
type Request struct {
	Kind    RequestKind
	URL     string // it may hold credentials
	Status  int    // 0 if there was no answer
	Problem string // why the answer is missing or incomplete, or ""
	Retried bool   // GDAL has asked again already
}

func (r Request) failed() bool {
	isAbsent := r.Status == 404 && r.Kind != ForBytes
	isHTTP := r.Kind == ForListing || strings.HasPrefix(r.URL, "http")
	return isHTTP && !isAbsent && (r.Status >= 400 || r.Problem != "")
}

// FailedRequests runs step, and returns the requests of its goroutine that got neither their answer nor a
// 404 for an absent file. It leaves out those that a call of FailedRequests within step has returned.
func FailedRequests(step func()) []Request {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := C.beginTrace()
	step()
	trace := C.endTrace(start)
	if trace == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(trace))
	return slices.DeleteFunc(parseTrace(C.GoString(trace)), func(r Request) bool { return !r.failed() })
}

var (
	sizeLine     = regexp.MustCompile(`^\w+: GetFileSize\((.*)\)(?:=\d+ |:) response_code=(\d+)(?:, curl error msg=(.*))?`)
	downloadLine = regexp.MustCompile(`^\w+: Downloading ([\d-]+) \((.*)\)\.\.\.`)
	problemLine  = regexp.MustCompile(`^\w+: DownloadRegion\(.*\): response_code=\d+, msg=(.*)`)
	statusLine   = regexp.MustCompile(`^\w+: Got response_code=(\d+)`)
	retryLine    = regexp.MustCompile(`^HTTP error code: \d+ - (.*)\. Retrying again`)
	listingLine  = regexp.MustCompile(`^CURL_INFO_HEADER_IN: HTTP/[\d.]+ (\d+)`)
	// ownAbort is curl's complaint when GDAL hangs up because it has what it wants.
	ownAbort = regexp.MustCompile(`(?i)writ(e|ing)`)
)

// parseTrace returns the requests in GDAL's messages. An attempt that GDAL repeated gives way to the repeat.
func parseTrace(trace string) (requests []Request) {
	var lastRange, retriedURL string
	begin := func(r Request, repeats func(earlier Request) bool) {
		if n := len(requests) - 1; n >= 0 && requests[n].Kind == r.Kind && repeats(requests[n]) {
			requests = requests[:n]
		}
		r.Retried = r.URL != "" && r.URL == retriedURL
		requests = append(requests, r)
	}
	for line := range strings.Lines(trace) {
		last := len(requests) - 1
		if m := sizeLine.FindStringSubmatch(line); m != nil {
			r := Request{Kind: ForSize, URL: m[1], Status: number(m[2]), Problem: problem(m[3])}
			begin(r, func(earlier Request) bool { return earlier.URL == r.URL })
		} else if m = downloadLine.FindStringSubmatch(line); m != nil {
			// Where a redirect has expired, GDAL asks for the same range at the first URL.
			begin(Request{Kind: ForBytes, URL: m[2]}, func(earlier Request) bool {
				return m[1] == lastRange && (earlier.URL == m[2] || earlier.Status == 403 && strings.Contains(earlier.URL, "?"))
			})
			lastRange = m[1]
		} else if m = listingLine.FindStringSubmatch(line); m != nil {
			begin(Request{Kind: ForListing, Status: number(m[1])}, func(Request) bool { return true })
		} else if m = retryLine.FindStringSubmatch(line); m != nil {
			retriedURL = m[1]
		} else if m = problemLine.FindStringSubmatch(line); m != nil && last >= 0 {
			requests[last].Problem = problem(m[1])
		} else if m = statusLine.FindStringSubmatch(line); m != nil && last >= 0 {
			requests[last].Status = number(m[1])
		}
	}
	return requests
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the pattern has matched digits
	return n
}

func problem(curlMessage string) string {
	if ownAbort.MatchString(curlMessage) {
		return ""
	}
	return curlMessage
}

// ForgetRemote drops what GDAL has cached of remote files, which includes its failures.
func ForgetRemote() { quietly(func() { C.VSICurlClearCache() }) }
