package pipeline_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// serveFailing serves a folder on loopback, and answers the first so many requests for a file with that status.
// An ending such as ".tif GET" fails all requests by that method alone.
func serveFailing(t *testing.T, folder, ending string, status int, times int64) (url string) {
	t.Setenv("GDAL_HTTP_RETRY_DELAY", "0.001")
	var asked atomic.Int64
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path+" "+r.Method, ending):
			w.WriteHeader(status)
		case strings.HasSuffix(r.URL.Path, ending) && asked.Add(1) <= times:
			w.WriteHeader(status)
		case strings.HasSuffix(r.URL.Path, "/"):
			http.NotFound(w, r)
		default:
			http.ServeFile(w, r, filepath.Join(folder, r.URL.Path))
		}
	}))
	t.Cleanup(s.Close)
	return s.URL + "/"
}

const always = 1 << 30

func TestOnlyA404MeansThatASideFileIsAbsent(t *testing.T) {
	// Only the side file tells that 1777, amid the even values, is nodata.
	r := synthetic.New(width, height, 2, pixel.Int16, func(b, x, y int) float64 { return float64(1700 + 2*((x+b*y)%80)) })
	r = punch(r, 0, 1777, left)
	file := save(t, r)
	const band = `<PAMRasterBand band="%d"><NoDataValue>1777</NoDataValue></PAMRasterBand>`
	write(t, file+".aux.xml", "<PAMDataset>"+fmt.Sprintf(band, 1)+fmt.Sprintf(band, 2)+"</PAMDataset>")
	url := func(status int, times int64) string {
		return serveFailing(t, filepath.Dir(file), ".aux.xml", status, times) + "in.tif"
	}
	checkFit(t, fit(t, url(http.StatusNotFound, always)).Model, r, nil)
	checkFit(t, fit(t, url(http.StatusServiceUnavailable, 2)).Model, r, notLeft)
	job := replacing(t)
	for _, status := range []int{401, 403, 429, 500, 503} {
		refused(t, job, []string{url(status, always)}, strconv.Itoa(status), "in.tif.aux.xml")
	}
	refused(t, job, []string{serveFailing(t, filepath.Dir(file), ".aux.xml GET", 503, always) + "in.tif"}, "503")
}

func TestOnlyA404MeansThatAProductsFileIsAbsent(t *testing.T) {
	f, job := landsat8(t, "2024-06-01", 4), replacing(t)
	url := func(ending string, status int) []string {
		return []string{serveFailing(t, f.folder, ending, status, always) + f.id + "_MTL.txt"}
	}
	refused(t, job, url("_SR_B2.TIF", 404), "band B2 is missing")
	refused(t, job, url("_QA_PIXEL.TIF", 404), "quality layer is missing")
	for _, job.Input.KeepClouds = range []bool{false, true} {
		for ending, status := range map[string]int{"_SR_B2.TIF": 503, "_QA_PIXEL.TIF": 403, "_MTL.txt": 401} {
			refused(t, job, url(ending, status), "answered "+strconv.Itoa(status), ending)
		}
	}
	safe := sentinel2(t, "2A")
	for _, ending := range []string{"B04_10m.jp2", "SCL_20m.jp2"} {
		job.Input.KeepClouds = false
		refused(t, job, []string{serveFailing(t, safe.folder, ending, 503, always) + "MTD_MSIL2A.xml"}, "503", ending)
	}
}
