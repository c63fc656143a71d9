//go:build linux && !race && !purego

package stress

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// cutCase is a file to cut, and a command that reads it from in/ and writes to out/.
type cutCase struct {
	name, file string
	make       func(t *testing.T, in string)
	arguments  string // by default the main job on the file
	// wellFormed matches what is left where that is a whole file of its format, which nothing could tell from a cut one.
	wellFormed string
}

// scene declares nodata, a place and a scale, so that the loss of any changes the result.
func scene() *synthetic.Raster {
	r := synthetic.Landscape(70, 50, synthetic.Multispectral[:3], 1)
	for b := range r.Bands {
		r.Bands[b].Scale = 0.5
	}
	return r
}

func masked() *synthetic.Raster {
	r := scene()
	r.Mask = stripes().Bands[0].Values
	return r
}

func stripes() *synthetic.Raster {
	r := synthetic.New(70, 50, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(x % 3) })
	r.Location = synthetic.UTM33
	return r
}

func saved(r func() *synthetic.Raster, name, driver string, options ...string) func(*testing.T, string) {
	return func(t *testing.T, in string) { check(t, r().Write(filepath.Join(in, name), driver, options...)) }
}

// made writes s.tif and then runs a line of the shell, which may need GDAL's programs.
func made(line string) func(*testing.T, string) {
	return func(t *testing.T, in string) {
		saved(masked, "s.tif", "GTiff")(t, in)
		write(t, in+"/p.geojson", polygons)
		if o := run(t, in, line); o.code == 127 {
			t.Skip(o)
		} else if o.code != 0 {
			t.Fatal(o)
		}
	}
}

const polygons = `{"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32633"}}, "features": [
{"type": "Feature", "properties": {"crop": 11}, "geometry": {"type": "Polygon", "coordinates": [[[300000, 5900000], [301000, 5900000], [301000, 5899000], [300000, 5900000]]]}},
{"type": "Feature", "properties": {"crop": 12}, "geometry": {"type": "Polygon", "coordinates": [[[301000, 5899000], [302000, 5899900], [302000, 5898600], [301000, 5899000]]]}}]}`

// bareENVI has no .aux.xml to make up for its header.
func bareENVI(t *testing.T, in string) {
	saved(scene, "s.bil", "ENVI", "INTERLEAVE=BIL")(t, in)
	check(t, os.Remove(in+"/s.bil.aux.xml"))
}

func archived(name string) func(*testing.T, string) {
	return func(t *testing.T, in string) {
		members := t.TempDir()
		for b := range 3 {
			check(t, scene().Pick(b).Write(fmt.Sprintf("%s/B%d.tif", members, b), "GTiff"))
		}
		var data bytes.Buffer
		switch filepath.Ext(name) {
		case ".zip":
			w := zip.NewWriter(&data)
			check(t, cmp.Or(w.AddFS(os.DirFS(members)), w.Close()))
		case ".tar":
			w := tar.NewWriter(&data)
			check(t, cmp.Or(w.AddFS(os.DirFS(members)), w.Close()))
		default:
			packed := gzip.NewWriter(&data)
			w := tar.NewWriter(packed)
			check(t, cmp.Or(w.AddFS(os.DirFS(members)), w.Close(), packed.Close()))
		}
		write(t, filepath.Join(in, name), data.String())
	}
}

func savedSeries(name, driver string, chunk []int, options ...string) func(*testing.T, string) {
	return func(t *testing.T, in string) {
		check(t, series(40, chunk).Write(filepath.Join(in, name), driver, nil, options...))
	}
}

const (
	surveyed   = classified + " && pcraster classes sample --points 9 pc.classes.tif "
	assessed   = "classes assess --field class --report out/r.csv in/pc.classes.tif --reference in/"
	modelled   = classified + " && pcraster signatures create --sample 60 --training pc.classes.tif s.tif m.json --model "
	classified = "pcraster --classes 3 s.tif pc.tif"
	inPolygons = "signatures create --field crop in/s.tif out/s.json --training in/"
)

var cutCases = []cutCase{
	{name: "strips", file: "s.tif", make: saved(scene, "s.tif", "GTiff")},
	{name: "tiles", file: "s.tif", make: saved(scene, "s.tif", "GTiff", "TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=32", "INTERLEAVE=BAND", "BIGTIFF=YES")},
	{name: "deflate", file: "s.tif", make: saved(scene, "s.tif", "GTiff", "COMPRESS=DEFLATE", "PREDICTOR=2")},
	{name: "LZW", file: "s.tif", make: saved(scene, "s.tif", "GTiff", "COMPRESS=LZW")},
	{name: "COG", file: "s.tif", make: saved(masked, "s.tif", "COG")},
	{name: "inner mask", file: "s.tif", make: saved(masked, "s.tif", "GTiff")},
	{name: "mask file", file: "m.tif.msk", make: made("gdal_translate --config GDAL_TIFF_INTERNAL_MASK NO s.tif m.tif"), arguments: "in/m.tif out/pc.tif"},
	{name: "tags last", file: "pc.tif", make: made(classified)},
	{name: "components", file: "pc.tif", make: made(classified), arguments: "inverse in/pc.tif out/back.tif"},
	{name: "ENVI", file: "s.bil", make: bareENVI},
	{name: "ENVI header", file: "s.hdr", make: bareENVI, arguments: "in/s.bil out/pc.tif", wellFormed: `(?s)interleave = bil(.*\n([^\n{]*= *[^{\n ][^{\n]*)?|.*\})?$`},
	{name: "aux.xml", file: "s.bil.aux.xml", make: saved(scene, "s.bil", "ENVI"), arguments: "in/s.bil out/pc.tif"},
	{name: "HFA", file: "s.img", make: saved(scene, "s.img", "HFA")},
	{name: "JPEG 2000", file: "s.jp2", make: saved(scene, "s.jp2", "JP2OpenJPEG", "REVERSIBLE=YES", "QUALITY=100")},
	{name: "netCDF", file: "s.nc", make: made("gdal_translate -b 1 -mask none -ot Int32 -co FORMAT=NC s.tif s.nc")},
	{name: "netCDF-4", file: "s.nc", make: made("gdal_translate -b 1 -mask none -co FORMAT=NC4 s.tif s.nc")},
	{name: "ZSTD", file: "z.tif", make: made("gdal_translate -ot Float32 -co COMPRESS=ZSTD -co PREDICTOR=3 s.tif z.tif")},
	{name: "plain cube", file: "s.nc", make: savedSeries("s.nc", "netCDF", nil)},
	{name: "chunked cube", file: "s.nc", make: savedSeries("s.nc", "netCDF", []int{2, 16, 16}, "COMPRESS=DEFLATE")},
	{name: "Zarr chunk", file: "s.zarr/radiance/1.0.1", make: savedSeries("s.zarr", "Zarr", []int{2, 16, 16}), arguments: "in/s.zarr out/pc.tif"},
	{
		name: "Zarr metadata", file: "s.zarr/.zmetadata", make: savedSeries("s.zarr", "Zarr", []int{2, 16, 16}),
		arguments: "in/s.zarr out/pc.tif",
	},
	{name: "netCDF components", file: "pc.nc", make: made("pcraster s.tif pc.nc"), arguments: "inverse in/pc.nc out/back.tif"},
	{
		name: "places of a swath", file: "pc.tif.lonlat", arguments: "inverse in/pc.tif out/back.tif",
		make: func(t *testing.T, in string) {
			check(t, swath(40).Write(in+"/s.nc", "netCDF", nil))
			succeed(t, in, "s.nc pc.tif")
		},
	},
	{name: "tile of a mosaic", file: "t.tif", make: made("gdal_translate -srcwin 30 0 70 50 s.tif t.tif"), arguments: "--mosaic median in/s.tif in/t.tif out/pc.tif"},
	{name: "later date", file: "t.tif", make: made("gdal_translate -srcwin 0.5 0 70 50 -r cubic -a_ullr 300000 5900000 302100 5898500 s.tif t.tif"), arguments: "change in/s.tif in/t.tif out/c.tif"},
	{name: "legend of a map", file: "pc.classes.tif.aux.xml", make: made(classified), arguments: "classes edit in/pc.classes.tif out/c.tif"},
	{name: "FlatGeobuf", file: "p.fgb", make: made(surveyed + "p.fgb"), arguments: assessed + "p.fgb"},
	{name: "KML", file: "p.kml", make: made(surveyed + "p.kml"), arguments: assessed + "p.kml"},
	{name: "CSV of points", file: "p.csv", make: made(surveyed + "p.csv"), arguments: assessed + "p.csv", wellFormed: `\n[^\n]*$`},
	{
		name: "legend", file: "l.csv", make: made(classified + ` && printf 'id,name\n1,Water\n2,"Forest, old"\n3,Town\n' >l.csv`),
		arguments: "classes edit --legend in/l.csv in/pc.classes.tif out/c.tif", wellFormed: `\n(\d(,\w*|,".*")?)?$`,
	},
	{name: "forest", file: "m.json", make: made(modelled + "forest"), arguments: "classify --signatures in/m.json in/s.tif out/c.tif"},
	{name: "kernel", file: "k.json", make: made("pcraster fit --method kernel --sample 100 s.tif k.json"), arguments: "apply --components 2 --stats in/k.json in/s.tif out/pc.tif"},
	{name: "VRT", file: "s.vrt", make: made("gdal_translate s.tif s.vrt")},
	{name: "source of a VRT", file: "s.tif", make: made("gdal_translate s.tif s.vrt"), arguments: "in/s.vrt out/pc.tif"},
	{name: "tar", file: "s.tar", make: archived("s.tar")},
	{name: "tar.gz", file: "s.tar.gz", make: archived("s.tar.gz")},
	{name: "zip", file: "s.zip", make: archived("s.zip")},
	{name: "raster mask", file: "pc.classes.tif", make: made(classified), arguments: "--mask in/pc.classes.tif --mask-values 1 in/s.tif out/pc.tif"},
	{name: "GeoJSON", file: "p.geojson", make: made(":"), arguments: "--mask in/p.geojson in/s.tif out/pc.tif"},
	{name: "GeoPackage", file: "p.gpkg", make: made("ogr2ogr p.gpkg p.geojson"), arguments: inPolygons + "p.gpkg"},
	{name: "shp", file: "p.shp", make: made("ogr2ogr p.shp p.geojson"), arguments: inPolygons + "p.shp"},
	{name: "shx", file: "p.shx", make: made("ogr2ogr p.shp p.geojson"), arguments: inPolygons + "p.shp"},
	{name: "dbf", file: "p.dbf", make: made("ogr2ogr p.shp p.geojson"), arguments: inPolygons + "p.shp"},
	{name: "prj", file: "p.prj", make: made("ogr2ogr -t_srs EPSG:25833 p.shp p.geojson"), arguments: inPolygons + "p.shp", wellFormed: `^$`},
	{name: "CSV of polygons", file: "p.csv", make: made("ogr2ogr -lco GEOMETRY=AS_WKT p.csv p.geojson"), arguments: inPolygons + "p.csv", wellFormed: `\)"(,("\d+")?)?\s*$`},
	{name: "statistics", file: "pc.stats.json", make: made(classified), arguments: "apply --stats in/pc.stats.json in/s.tif out/pc.tif"},
	{name: "signatures", file: "pc.signatures.json", make: made(classified), arguments: "classify --signatures in/pc.signatures.json in/s.tif out/c.tif"},
	{name: "gsg", file: "s.gsg", make: made(classified + " && pcraster signatures edit pc.signatures.json s.gsg"), arguments: "signatures edit in/s.gsg out/s.json"},
	{name: "sample", file: "parts/s.sample", make: made("pcraster batch --fit-only --out-dir parts s.tif"), arguments: "merge --classes 2 in/parts out/s.json"},
	{
		name: "CSV of a spectrum", file: "t.csv", make: made(`printf 'nm,value\n480,125\n560,250\n660,375\n' >t.csv`),
		arguments: "anomaly --target in/t.csv in/s.tif out/a.tif", wellFormed: `660,\d+$`,
	},
	{
		name: "CSV of priors", file: "p.csv", make: made(classified + ` && printf 'class,prior\n1,0.25\n2,0.625\n' >p.csv`),
		arguments: "classify --signatures in/pc.signatures.json --priors in/p.csv in/s.tif out/c.tif", wellFormed: `,[\d.]*\d\n?$`,
	},
}

// A cut input is refused by name or, where nothing that matters is lost, gives the very outputs of the whole one.
func TestCutInputs(t *testing.T) {
	t.Parallel()
	for _, c := range some(t, 8, cutCases) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			folder, arguments := t.TempDir(), cmp.Or(c.arguments, "in/"+c.file+" out/pc.tif")+" --overwrite"
			in, out := filepath.Join(folder, "in"), filepath.Join(folder, "out")
			files{}.replace(t, in)
			files{}.replace(t, out)
			c.make(t, in)
			succeed(t, folder, arguments)
			given, want, rng := read(t, in), read(t, out), random(t)
			whole, stem := given[c.file], filepath.Base(strings.Split(c.file, ".")[0])
			for round := range max(2, 4**rounds) {
				// Tags, indexes and last numbers lie near the ends.
				near := rng.IntN(min(len(whole), 2<<rng.IntN(12)))
				length := []int{len(whole) - 1 - near, rng.IntN(len(whole)), len(whole) - 1 - near, near}[round%4]
				given[c.file] = whole[:length]
				write(t, filepath.Join(in, c.file), whole[:length])
				want.replace(t, out)
				o := run(t, folder, fmt.Sprintf("exec pcraster %s # with %d of %d bytes", arguments, length, len(whole)))
				passes := o.code == 0 && c.wellFormed != "" && regexp.MustCompile(c.wellFormed).MatchString(whole[:length])
				if !passes && !maps.Equal(read(t, out), want) {
					t.Errorf("the outputs differ after %v", o)
				}
				if o.code != 0 && (o.code != 1 || !o.says(`pcraster: .*\b`+stem+`\.`)) {
					t.Errorf("want exit 1 and the file's name from %v", o)
				}
				if !maps.Equal(read(t, in), given) {
					t.Fatalf("the inputs have changed after %v", o)
				}
			}
		})
	}
}
