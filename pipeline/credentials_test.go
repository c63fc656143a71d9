package pipeline_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/raster/pixel"
)

func TestNamesWithSpacesKeepTheirSecrets(t *testing.T) {
	file := saveAs(t, scene(3, pixel.Int16), "a.tif", "GTiff")
	url := serve(t, filepath.Dir(file), nil).URL
	for _, name := range []string{
		url + "/a b.tif?sig=SECRET1", url + "/a.tif?rscd=attachment; filename=a.tif&sig=SECRET2",
		"/vsicurl?header.Authorization=Bearer SECRET3&url=" + url + "/absent.tif",
	} {
		// Whether a URL with a space opens depends on the release of curl.
		if result, err := tryRotate(t, defaults, name); strings.Contains(fmt.Sprint(err), "SECRET") {
			t.Error(err)
		} else if err == nil {
			wantNoSecret(t, result.Raster)
		}
	}
	wantNoSecret(t, rotate(t, defaults, "/vsicurl?header.Authorization=Bearer SECRET4&url="+url+"/a.tif").Raster)
	wantNoSecret(t, rotate(t, defaults, "/vsicurl?url="+url+"/a.tif&header.Authorization=Bearer SECRET5").Raster)
}

func wantNoSecret(t *testing.T, output string) {
	t.Helper()
	for name, text := range contents(t, filepath.Dir(output)) {
		if strings.Contains(text, "SECRET") {
			t.Errorf("%s holds the secret", name)
		}
	}
}

// The server gives nothing without the signature.
func TestAQueryIsPassedOnToSideFiles(t *testing.T) {
	r := at(t, punch(scene(3, pixel.Int16), 0, 1777, left).WithNoData(1777), 30, 0, 0)
	folder := t.TempDir()
	put(t, r, filepath.Join(folder, "x.img"), "ENVI")
	put(t, r, filepath.Join(folder, "whole.tif"), "GTiff")
	put(t, scene(3, pixel.Int16), filepath.Join(folder, "nowhere.tif"), "GTiff")
	put(t, r, filepath.Join(folder, "bare.tif"), "GTiff", "PROFILE=BASELINE")
	put(t, r, filepath.Join(folder, "world.tif"), "GTiff", "PROFILE=BASELINE", "TFW=YES")
	check(t, os.Remove(filepath.Join(folder, "world.tif.aux.xml")))
	check(t, os.Rename(filepath.Join(folder, "world.tfw"), filepath.Join(folder, "world.WLD")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.RawQuery != "sig=SECRET" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeFile(w, request, filepath.Join(folder, request.URL.Path))
	}))
	defer server.Close()
	for _, name := range []string{"x.img", "x.hdr", "whole.tif", "bare.tif", "world.tif"} {
		result := rotate(t, defaults, server.URL+"/"+name+"?sig=SECRET")
		if name != "world.tif" {
			checkFit(t, result.Model, r, notLeft)
		}
		if got := load(t, result.Raster).Location.Transform; got == nil || *got != *r.Location.Transform {
			t.Errorf("%s lies at %v", name, got)
		}
		wantNoSecret(t, result.Raster)
	}
	checkFit(t, fit(t, server.URL+"/nowhere.tif?sig=SECRET").Model, scene(3, pixel.Int16), nil)
}

// A signature may be for one file alone, and a script may answer to any name.
func TestAQueryForOneFileNeedsNoSideFiles(t *testing.T) {
	r := scene(3, pixel.Int16)
	file := save(t, r)
	for _, answersAll := range []bool{false, true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/in.tif" && !answersAll {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			http.ServeFile(w, request, file)
		}))
		checkFit(t, fit(t, server.URL+"/in.tif?id=1").Model, r, nil)
		server.Close()
	}
}
