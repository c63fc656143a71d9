//go:build linux && !race && !purego

package stress

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pcraster/internal/cf"
	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// job is a command that writes: it reads from in/ and writes to out/.
type job struct {
	name, arguments string

	// It runs on two sets of inputs. The first gives the old outputs, and the second the new.
	once     sync.Once
	lock     sync.Mutex // on its folder, which must stay the same: a batch knows scenes by their paths
	old, new files
	took     time.Duration
}

var jobs = []*job{
	{name: "main", arguments: "--components 3 in/scene.tif out/pc.tif"},
	{name: "everything", arguments: "--components 2 --classes 3 --sample 2000 --confidence out/sure.tif --report out/r.html --report out/r.csv --preview out/p.png --overviews in/scene.tif out/pc.tif"},
	{name: "ENVI", arguments: "--components 2 in/scene.tif in/training.tif out/pc.bil"},
	{name: "COG", arguments: "--components 2 --format COG --stats out/s.json in/scene.tif out/pc.tif"},
	{name: "HFA", arguments: "--components 2 --type int16 --overviews in/scene.tif out/pc.img"},
	{name: "ZSTD", arguments: "stretch --bands 1-3 --co COMPRESS=ZSTD --overviews in/scene.tif out/s.tif"},
	// These tiles are too many to stay in memory, so they pass through a scratch file.
	{name: "tiles", arguments: "--components 3 --co BLOCKXSIZE=512 --co BLOCKYSIZE=512 in/scene.tif out/pc.tif"},
	{name: "LZW", arguments: "--components 2 --format COG --co COMPRESS=LZW --classes 3 --sample 2000 in/scene.tif out/pc.tif"},
	{name: "deflate", arguments: "--method mnf --co COMPRESS=DEFLATE in/scene.tif out/pc.tif"},
	{name: "fit", arguments: "fit --report out/r.svg in/scene.tif out/s.json"},
	{name: "apply", arguments: "apply --stats in/pc.stats.json in/scene.tif out/pc.tif"},
	{name: "inverse", arguments: "inverse --overviews in/pc.tif out/back.dat"},
	{name: "merge", arguments: "merge --classes 3 in/parts/scene.stats.json in/parts/other.stats.json out/s.json"},
	{name: "report", arguments: "report in/pc.stats.json out/r.txt out/r.csv out/r.png"},
	{name: "cluster", arguments: "cluster --classes 4 --sample 2000 in/scene.tif out/classes.tif"},
	{name: "classify", arguments: "classify --signatures in/pc.signatures.json --probability out/p.tif in/scene.tif out/classes.dat"},
	{name: "create", arguments: "signatures create --training in/training.tif in/scene.tif out/s.json"},
	{name: "echo", arguments: "classify --signatures in/pc.signatures.json --rule echo in/scene.tif out/classes.tif"},
	{name: "profile", arguments: "profile --bands 1-2 --radii 2 in/scene.tif out/p.tif"},
	{name: "edit", arguments: "signatures edit --merge 1,2 in/pc.signatures.json out/s.gsg"},
	{name: "cleaned", arguments: "classes edit --majority 3 --min-area 9px in/training.tif out/map.tif"},
	{name: "polygons", arguments: "classes edit in/training.tif out/map.fgb"},
	{name: "survey", arguments: "classes sample --points 50 in/training.tif out/points.geojson"},
	{name: "stretch", arguments: "stretch --bands 1-3 in/scene.tif out/s.png"},
	{name: "anomaly", arguments: "anomaly in/scene.tif out/a.tif"},
	{name: "change", arguments: "change --magnitude out/m.tif --matched out/as.tif in/scene.tif in/other.tif out/c.tif"},
	{name: "variates", arguments: "change --variates out/v.tif --report out/r.html in/scene.tif in/other.tif out/c.img"},
	{name: "netCDF", arguments: "--components 2 in/scene.tif out/pc.nc"},
	{name: "EOF", arguments: "--method eof --components 2 --report out/r.csv in/series.nc out/pc.nc"},
	{name: "series", arguments: "inverse in/eof.tif out/back.nc"},
	{name: "swath", arguments: "--components 2 in/swath.nc out/pc.tif"},
	{name: "kernel", arguments: "--method kernel --components 2 --sample 100 in/scene.tif out/pc.tif"},
	{name: "mosaic", arguments: "--mosaic median --index d=b4-b3 --robust --sample 1000 in/scene.tif in/other.tif out/pc.tif"},
	// Its members are unpacked into a scratch file.
	{name: "archive", arguments: "--components 2 in/scene.tar.gz out/pc.tif"},
	{name: "legend", arguments: "cluster --classes 3 --sample 500 --legend out/legend.csv --probability out/p.nc in/scene.tif out/classes.nc"},
	{name: "forest", arguments: "signatures create --model forest --sample 60 --training in/training.tif in/scene.tif out/s.json"},
	{name: "GeoPackage", arguments: "classes edit in/training.tif out/map.gpkg"},
	{name: "shapefile", arguments: "classes edit in/training.tif out/map.shp"},
	{name: "WKT", arguments: "classes edit in/training.tif out/map.csv"},
	{name: "KML", arguments: "classes sample --points 20 in/training.tif out/points.kml"},
	{name: "areas", arguments: "classes show --report out/r.csv --preview out/p.png in/training.tif in/pc.classes.tif"},
	{name: "assess", arguments: "classes assess --reference in/training.tif --report out/r.html --preview out/p.png in/pc.classes.tif"},
	{name: "anomalies", arguments: "batch anomaly --out-dir out in/scene.tif in/other.tif"},
	{name: "changes", arguments: "batch change --before in/scene.tif --out-dir out in/other.tif"},
	{name: "batch", arguments: "batch --components 2 --format ENVI --out-dir out in/scene.tif in/other.tif"},
	{name: "stretches", arguments: "batch stretch --basis shared --bands 1-3 --out-dir out in/scene.tif in/other.tif"},
	{name: "shared", arguments: "batch --basis shared --components 2 --classes 3 --out-dir out in/scene.tif in/other.tif"},
}

func named(name string) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.name != name })
}

// allOr returns all jobs in a long run, and else the one of that name.
func allOr(name string) []*job {
	if isLong() {
		return jobs
	}
	return named(name)
}

// allOrHalf returns all jobs in a long run, and else every other one from the first or the second.
func allOrHalf(first int) (chosen []*job) {
	for i, j := range jobs {
		if isLong() || i%2 == first {
			chosen = append(chosen, j)
		}
	}
	return chosen
}

// A batch replaces its outputs scene by scene.
func (j *job) isBatch() bool { return strings.HasPrefix(j.arguments, "batch") }

func (j *job) command() string { return "pcraster " + j.arguments + " --overwrite" }

func (j *job) folder() string { return filepath.Join(root, j.name) }

func (j *job) out() string { return filepath.Join(j.folder(), "out") }

var (
	inputsOnce sync.Once
	inputs     [2]files
)

func inputFolder(set int) string { return filepath.Join(root, fmt.Sprint("inputs", set)) }

// makeInputs gives the two sets other sizes, so that even their outputs' headers differ.
func makeInputs(t *testing.T) {
	for set := range inputs {
		folder, width, height := inputFolder(set), 280+20*set, 60
		check(t, os.Mkdir(folder, 0o700))
		for i, name := range []string{"scene.tif", "other.tif"} {
			check(t, synthetic.Landscape(width, height, synthetic.Multispectral, uint64(2*set+i)).Write(filepath.Join(folder, name), "GTiff", "COMPRESS=DEFLATE"))
		}
		training := synthetic.New(width, height, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(1 + x/100) })
		training.Location = synthetic.UTM33
		check(t, training.Write(filepath.Join(folder, "training.tif"), "GTiff"))
		succeed(t, folder, "--components 3 --classes 3 --sample 2000 scene.tif pc.tif")
		succeed(t, folder, "batch --fit-only --out-dir parts scene.tif other.tif")
		check(t, series(width/4, nil).Write(filepath.Join(folder, "series.nc"), "netCDF", nil))
		check(t, swath(width/4).Write(filepath.Join(folder, "swath.nc"), "netCDF", nil))
		succeed(t, folder, "--method eof --components 2 series.nc eof.tif")
		check(t, exec.Command("tar", "-C", folder, "-czf", filepath.Join(folder, "scene.tar.gz"), "scene.tif").Run())
		inputs[set] = read(t, folder)
	}
}

// cube adds an array of correlated layers.
func cube(file *synthetic.Arrays, axes []cf.Dimension) *cf.Variable {
	r := synthetic.Correlated(axes[2].Size, axes[1].Size, axes[0].Size, pixel.Float32, 1)
	return file.Add("radiance", pixel.Float32, axes, func(at []int) float64 { return r.Bands[at[0]].Values[at[1]*r.Size.X+at[2]] })
}

// series is a cube of dates on a grid of degrees. Without a chunk, its values lie in one run.
func series(width int, chunk []int) *synthetic.Arrays {
	file := synthetic.NewArrays()
	cube(file, []cf.Dimension{
		file.AddAxis("time", 5, 14, 30, cf.Text("units", "days since 2020-01-01")),
		file.AddAxis("lat", 30, 50, -0.25, cf.Text("units", "degrees_north")),
		file.AddAxis("lon", width, 10, 0.25, cf.Text("units", "degrees_east")),
	}).Chunk = chunk
	return file
}

// swath is a cube whose pixels each have their own place.
func swath(width int) *synthetic.Arrays {
	file, axes := synthetic.NewArrays(), []cf.Dimension{{Name: "u", Size: 5}, {Name: "v", Size: 30}, {Name: "w", Size: width}}
	for i, name := range []string{"longitude", "latitude"} {
		file.Add(name, pixel.Float32, axes[1:], func(at []int) float64 { return float64(4*at[1-i]+at[i]) / 32 })
	}
	cube(file, axes)
	return file
}

// use points a link at a set of inputs.
func use(t *testing.T, link string, set int) {
	_ = os.Remove(link)
	check(t, os.Symlink(inputFolder(set), link))
}

// prepare records what undisturbed runs write.
func (j *job) prepare(t *testing.T) {
	inputsOnce.Do(func() { makeInputs(t) })
	for set, outputs := range []*files{&j.old, &j.new} {
		files{}.replace(t, j.out())
		use(t, filepath.Join(j.folder(), "in"), set)
		j.took = succeed(t, j.folder(), j.arguments, "--overwrite").took
		*outputs = read(t, j.out())
	}
}

// each runs a test on those jobs side by side, and sees that it leaves the inputs alone.
func each(t *testing.T, chosen []*job, test func(*testing.T, *job)) {
	t.Parallel()
	for _, j := range chosen {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			j.lock.Lock()
			defer j.lock.Unlock()
			if j.once.Do(func() { j.prepare(t) }); j.new == nil {
				t.Fatal("the job fails even undisturbed")
			}
			test(t, j)
			for set, want := range inputs {
				if !maps.Equal(read(t, inputFolder(set)), want) {
					t.Error("the inputs have changed")
				}
			}
		})
	}
}

// results leaves out hidden files and a batch's log, which holds times.
func (f files) results() files {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") || filepath.Base(name) == "batch.jsonl"
	})
	return kept
}

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

// state is what has become of a job's outputs.
type state string

const (
	allOld state = "old"
	allNew state = "new"
	mixed  state = "mixed"
)

// state fails the test unless each output is, byte for byte, as it was before or as an undisturbed run writes it.
func (j *job) state(t *testing.T, before files, o outcome) state {
	t.Helper()
	now, old, fresh := read(t, j.out()).results(), before.results(), j.new.results()
	setAside := read(t, j.out())
	for _, name := range slices.Concat(now.names(), old.names()) {
		text, exists := now[name]
		if !exists { // while a batch changes its basis, the old files wait out of sight
			text = setAside[".batch/superseded/"+name]
		}
		if text != old[name] && text != fresh[name] || text == "" {
			t.Errorf("%s (exists: %v, %d bytes) is neither old nor new after %v", name, exists, len(text), o)
		}
	}
	switch {
	case maps.Equal(now, fresh):
		return allNew
	case maps.Equal(now, old):
		return allOld
	}
	return mixed
}

// wantTidy looks for unfinished files.
func (j *job) wantTidy(t *testing.T, o outcome) {
	t.Helper()
	for _, pattern := range []string{".pcraster*", ".batch/work/*", "parts/.pcraster*", "parts/.batch/work/*"} {
		if left, _ := filepath.Glob(filepath.Join(j.out(), pattern)); left != nil {
			t.Errorf("%v is left after %v", left, o)
		}
	}
}

// wantAllOrNothing checks a run that could clean up after itself. It succeeded, or else it changed nothing and gave that cause.
func (j *job) wantAllOrNothing(t *testing.T, before files, o outcome, code int, cause string) {
	t.Helper()
	switch state := j.state(t, before, o); {
	case o.code == 0 && state != allNew, o.code != 0 && state != allOld && !j.isBatch():
		t.Errorf("the outputs are %s after %v", state, o)
	case o.code != 0 && (o.code != code || !o.says(cause)):
		t.Errorf("want exit %d and %q from %v", code, cause, o)
	}
	j.wantTidy(t, o)
}
