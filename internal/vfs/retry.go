package vfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
)

const mostTries = 3

// Retry runs a step that reads the named file, and holds the one rule for servers: only a 404 means that
// a file is absent. Any other failed request fails the step, even if GDAL went on without a side file.
// The step is repeated while its failure may be transient, since GDAL retries neither all requests nor all failures.
func Retry(name string, step func(again bool) error) error {
	for try := 1; ; try++ {
		var err error
		failed := gdal.FailedRequests(func() { err = step(try > 1) })
		// It is no use trying again if the file is absent, or an inner step has given up.
		if len(failed) == 0 && (err == nil || !IsRemote(name) || errors.Is(err, fs.ErrNotExist) || IsServerError(err)) {
			return err
		}
		if err = blame(name, failed, err); err == nil {
			return nil
		}
		gdal.ForgetRemote()
		var server serverError
		if errors.As(err, &server) && (!server.isTransient() || server.Retried) || try == mostTries {
			return err
		}
		if server.isTransient() && len(failed) > 0 {
			seconds, _ := strconv.ParseFloat(cmp.Or(os.Getenv("GDAL_HTTP_RETRY_DELAY"), defaultRetryDelay), 64)
			time.Sleep(time.Duration(float64(try) * seconds * float64(time.Second)))
		}
	}
}

// blame returns the error of a step that ended with stepErr, and in which those requests failed.
func blame(name string, failed []gdal.Request, stepErr error) error {
	if len(failed) == 0 {
		return stepErr
	}
	refusedAlike := map[int]bool{} // by status
	for _, request := range failed {
		failure := serverError{request}
		switch {
		case failure.isTransient() || request.Kind == gdal.ForBytes:
			return failure
		case request.Kind == gdal.ForListing || refusedAlike[request.Status]: // many servers list no folder
		case spoilsQuery(name, request):
		case statusOfAbsent(name, request) != request.Status:
			return failure
		default:
			refusedAlike[request.Status] = true
		}
	}
	// This server refuses whatever it lacks. A refused side file can pass for absent, but a needed file cannot.
	if errors.Is(stepErr, fs.ErrNotExist) {
		return serverError{failed[0]}
	} else if stepErr != nil {
		return fmt.Errorf("%w; %w", stepErr, serverError{failed[0]})
	}
	return nil
}

// spoilsQuery reports whether GDAL has put a side file's ending after the name's query, which voids a signature.
func spoilsQuery(name string, request gdal.Request) bool {
	_, query := splitQuery(name)
	return query != "" && strings.Contains(request.URL, query+".")
}

// statusOfAbsent returns what the server answers for a file that cannot exist, beside the refused one.
// S3 answers 403, not 404, to those who may not list the bucket.
func statusOfAbsent(name string, refused gdal.Request) int {
	remote := remotePath.FindString(name)
	if remote == "" || strings.HasSuffix(strings.ToLower(remote), ".vrt") { // its sources can be anywhere
		remote = "/vsicurl/" + refused.URL
	}
	file, query := splitQuery(remote)
	// GDAL would answer a name that it has asked for before from its cache, without a status.
	absent := fmt.Sprintf("%s.absent-%d%s", file, time.Now().UnixNano(), query)
	failed := gdal.FailedRequests(func() { Config().Stat(absent) })
	if i := slices.IndexFunc(failed, func(r gdal.Request) bool { return r.Kind == gdal.ForSize }); i >= 0 {
		return failed[i].Status
	}
	return http.StatusNotFound
}

// serverError is a request that got neither its answer nor a 404 for an absent file.
type serverError struct{ gdal.Request }

// IsServerError reports whether a server failed, rather than a file.
func IsServerError(err error) bool { return errors.As(err, &serverError{}) }

func (e serverError) isTransient() bool {
	isBusy := e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests
	isDown := e.Status >= http.StatusInternalServerError && e.Status != http.StatusNotImplemented
	return isBusy || isDown || e.Status < http.StatusBadRequest
}

func (e serverError) Error() string {
	what := cmp.Or(redact.Name(e.URL), "the list of its files")
	if e.Status < http.StatusBadRequest {
		return fmt.Sprintf("the request for %s failed, even after retries: %s", what, redact.Text(e.Problem))
	}
	answer := fmt.Sprintf("the server answered %d (%s) for %s", e.Status, http.StatusText(e.Status), what)
	if e.isTransient() {
		return answer + ", even after retries"
	}
	return answer
}
