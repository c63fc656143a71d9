package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// classRaster returns a map of 30 m pixels.
func classRaster(width, height int, t pixel.Type, class func(x, y int) int) *synthetic.Raster {
	r := synthetic.New(width, height, 1, t, func(_, x, y int) float64 { return float64(class(x, y)) })
	r.Location = synthetic.UTM33
	r.Location.Transform = &[6]float64{500000, 30, 0, 4000000, 0, -30}
	return r
}

// withStripes moves to a folder with map.tif: 10 rows of stripes 10 wide, of nodata and then of classes 1 to 3.
// One pixel of class 3 lies in class 1.
func withStripes(t *testing.T) {
	t.Chdir(t.TempDir())
	r := classRaster(40, 10, pixel.Uint8, func(x, _ int) int { return x / 10 }).WithNoData(0)
	r.Bands[0].Values[4*40+15] = 3
	put(t, "map.tif", r)
}

func putText(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, name string, phrases ...string) {
	t.Helper()
	text, err := os.ReadFile(name)
	for _, phrase := range phrases {
		if !strings.Contains(string(text), phrase) {
			t.Errorf("%s lacks %q (%v):\n%.600s", name, phrase, err, text)
		}
	}
}

type mapAnswer struct {
	Count          int
	Matrix         [][]int
	Overall, Kappa float64
	Weighted       float64 `json:"weighted_overall"`
	WeightedMargin float64 `json:"weighted_overall_ci"`
	Classes        []struct {
		ID, Count        int
		Name, Colour     string
		Users, Producers float64
		Area             float64 `json:"area_m2"`
		Estimated        float64 `json:"estimated_area_m2"`
		Margin           float64 `json:"estimated_area_ci_m2"`
	}
	notes string
}

func askClasses(t *testing.T, line string) (a mapAnswer) {
	t.Helper()
	stdout, stderr := command(t, 0, "classes "+line+" --json")
	if err := json.Unmarshal([]byte(stdout), &a); err != nil {
		t.Fatal(err)
	}
	a.notes = stderr
	return a
}

func wantClasses(t *testing.T, line, want string) mapAnswer {
	t.Helper()
	a, rows := askClasses(t, line), []string{}
	for _, c := range a.Classes {
		rows = append(rows, fmt.Sprint(c.ID, " ", c.Name, " ", c.Count))
	}
	if got := strings.Join(rows, ", "); got != want {
		t.Errorf("classes %s gave %s, not %s", line, got, want)
	}
	return a
}

func TestALegendMakesUnionsOfClusters(t *testing.T) {
	inFolder(t)
	command(t, 0, "cluster --classes 4 --legend legend.csv --report r.html in.tif clusters.tif")
	wantText(t, "r.html", "Natural colour", "Where Class 4 lies", "Mean spectrum of Class 4")
	text, _ := os.ReadFile("legend.csv")
	putText(t, "legend.csv", strings.NewReplacer("Class 2", "Forest", "Class 4", "Forest").Replace(string(text)))
	command(t, 0, "classes edit --legend legend.csv --renumber --format COG clusters.tif cover.tif")
	clusters, cover := reopen(t, "clusters.tif"), reopen(t, "cover.tif")
	for i, cluster := range clusters.Bands[0].Values {
		if got, want := cover.Bands[0].Values[i], []float64{0, 1, 2, 3, 2}[int(cluster)]; got != want {
			t.Fatalf("a pixel of cluster %v has class %v", cluster, got)
		}
	}
	old := clusters.Legend
	if err := os.Remove("cover.tif.aux.xml"); err != nil {
		t.Fatal(err)
	}
	wantText(t, "cover.tif", `role="rat"`, "<F>Forest</F>")
	wantClasses(t, "show cover.tif",
		fmt.Sprintf("1 Class 1 %d, 2 Forest %d, 3 Class 3 %d", old[0].Count, old[1].Count+old[3].Count, old[2].Count))
	if c := cover.Legend[1].Colour; cover.Legend[0].Colour != old[0].Colour || c.G <= max(c.R, c.B) {
		t.Errorf("the legend is %v", cover.Legend)
	}
}

func TestEditsRecountTheTable(t *testing.T) {
	withStripes(t)
	putText(t, "legend.csv", "id,new_id,name\n1,10,Lake\n2,300,Wood\n3,20,Town\n")
	for flags, want := range map[string]string{
		"--majority 3":                               "1 Class 1 100, 2 Class 2 100, 3 Class 3 100",
		"--min-area 0.1ha":                           "1 Class 1 100, 2 Class 2 100, 3 Class 3 100",
		"--min-area 900m2":                           "1 Class 1 99, 2 Class 2 100, 3 Class 3 101",
		"--merge 3,1 --delete 2 --name 1=Sea":        "3 Sea 200",
		"--legend legend.csv --merge 2,3 --name 3=X": "10 Lake 99, 300 X 201",
		"--legend legend.csv --delete 1 --renumber":  "1 Town 101, 2 Wood 100",
	} {
		a := wantClasses(t, "edit --overwrite map.tif out.tif "+flags, want)
		for i, row := range reopen(t, "out.tif").Legend {
			if c := a.Classes[i]; row.Count != int64(c.Count) || row.Area != 900*float64(c.Count) || row.Name != c.Name {
				t.Errorf("%s wrote the row %v", flags, row)
			}
		}
	}
}

func TestMapsFromElsewhere(t *testing.T) {
	t.Chdir(t.TempDir())
	zero := classRaster(30, 4, pixel.Int16, func(x, _ int) int { return []int{0, 7, -1}[x/10] }).WithNoData(-1)
	zero.Bands[0].Metadata = gdal.Metadata{"flag_values={0,7}", "flag_meanings=open_water crops"}
	put(t, "zero.tif", zero)
	wantClasses(t, "edit --majority 3 zero.tif a.tif", "0 open water 40, 7 crops 40")
	wantClasses(t, "show a.tif", "0 open water 40, 7 crops 40")
	wantClasses(t, "edit --merge 0,7 zero.tif b.tif", "0 open water 80")
	wantClasses(t, "edit --delete 0 zero.tif c.tif", "7 crops 40")

	put(t, "wide.tif", classRaster(20, 4, pixel.Float32, func(x, _ int) int { return []int{-3, 70000}[x/10] }))
	if _, stderr := command(t, 1, "classes edit wide.tif d.tif"); !strings.Contains(stderr, "--renumber") {
		t.Errorf("got %q", stderr)
	}
	a := wantClasses(t, "edit --renumber wide.tif d.tif", "1 Class 1 40, 2 Class 2 40")
	if !strings.Contains(a.notes, "whole numbers") {
		t.Errorf("the notes are %q", a.notes)
	}
}

func TestPolygonsHaveNamesColoursAndAreas(t *testing.T) {
	withStripes(t)
	command(t, 0, "classes edit --name 1==<b>,é --colour 1=navy --report r.html --report r.csv map.tif cover.csv")
	wantText(t, "cover.csv", "WKT,class,name,colour,pixels,area_m2", `,1,"'=<b>,é",#000080,99,89100`,
		",1,900\n", "500450 3999880")
	wantText(t, "r.csv", "id,name,colour,pixels,percent,area_m2\n1,\"'=<b>,é\",#000080,99,33,89100\n")
	wantText(t, "r.html", "=&lt;b&gt;,é")
	for _, name := range []string{"cover.gpkg", "cover.shp", "cover.geojson", "cover.fgb", "cover.kml"} {
		command(t, 0, "classes edit --name 1=Forêt map.tif "+name)
		command(t, 0, "classes edit --overwrite --name 1=Forêt map.tif named.tif")
		command(t, 1, "classes edit map.tif "+name)
		command(t, 0, "classes edit --overwrite --name 1=Forêt map.tif "+name)
		if a := askClasses(t, "assess --field name --reference "+name+" named.tif"); a.Count != 300 || a.Overall != 1 {
			t.Errorf("%s burns back as %v", name, a.Matrix)
		}
	}
}

func TestASurveyGoesOutAndComesBack(t *testing.T) {
	withStripes(t)
	command(t, 0, "classes sample --points 20 map.tif survey.gpkg")
	a := askClasses(t, "assess --reference survey.gpkg --field class map.tif")
	if fmt.Sprint(a.Matrix) != "[[20 0 0] [0 20 0] [0 0 20]]" {
		t.Errorf("the points fall as %v", a.Matrix)
	}
	// The first two lie in class 1, and the others in 2 and 3.
	putText(t, "seen.csv",
		"x,y,cover\n500315,3999985,water\n500345,3999985,Water\n500615,3999985,Forest\n500915,3999985,Forest\n")
	wantClasses(t, "edit --label-from seen.csv --field cover map.tif cover.tif", "1 Forest 201, 2 Water 99")
	putText(t, "test.csv",
		"x,y,cover\n500315,3999985,WATER\n500615,3999985,Town\n500915,3999985,Forest\n500015,3999985,Forest\n")
	a = wantClasses(t, "assess --reference test.csv --field cover cover.tif", "1 Forest 201, 2 Water 99, 3 Town 0")
	if fmt.Sprint(a.Matrix) != "[[1 0 1] [0 1 0] [0 0 0]]" {
		t.Errorf("the matrix is %v", a.Matrix)
	}
	for _, phrase := range []string{`no class for "Town"`, "where the map has no class: 1 pixel", "a single sample"} {
		if !strings.Contains(a.notes, phrase) {
			t.Errorf("the notes lack %q:\n%s", phrase, a.notes)
		}
	}
}

func TestTheFromToTable(t *testing.T) {
	withStripes(t)
	put(t, "later.tif", classRaster(40, 10, pixel.Uint8, func(x, _ int) int { return []int{1, 1, 4, 3}[x/10] }))
	a := wantClasses(t, "show --report r.csv --report r.html --report r.png map.tif later.tif",
		"1 Class 1 99, 2 Class 2 100, 3 Class 3 101, 4 Class 4 0")
	if !slices.EqualFunc(a.Matrix, [][]int{{99, 0, 0, 0}, {0, 0, 0, 100}, {1, 0, 100, 0}, {0, 0, 0, 0}}, slices.Equal) {
		t.Errorf("the matrix is %v", a.Matrix)
	}
	wantText(t, "r.csv", "from_id,from_name,to_id,to_name,pixels,area_m2\n", "2,Class 2,4,Class 4,100,90000\n")
	wantText(t, "r.html", "33.7%")
}

// The example of Olofsson and others (2014), with a hundredth of its pixels, each a hundred times as large.
func TestOlofssonsTableFromFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	firstRows := []int{0, 4, 7, 71}
	r := classRaster(500, 200, pixel.Uint8, func(_, y int) int {
		class, _ := slices.BinarySearch(firstRows, y+1)
		return class
	})
	r.Location.Transform = &[6]float64{500000, 300, 0, 4000000, 0, -300}
	put(t, "map.tif", r)
	points := "x,y,seen\n"
	for class, counts := range [][]int{{66, 0, 5, 4}, {0, 55, 8, 12}, {1, 0, 153, 11}, {2, 1, 9, 313}} {
		column := 0
		for seen, count := range counts {
			for end := column + count; column < end; column++ {
				points += fmt.Sprintf("%d,%d,%d\n", 500150+300*column, 3999850-300*firstRows[class], seen+1)
			}
		}
	}
	putText(t, "points.csv", points)
	a := askClasses(t, "assess --reference points.csv --field seen --report r.html --report r.svg --report r.txt map.tif")
	got := fmt.Sprintf("%d %.4f %.4f", a.Count, a.Weighted, a.WeightedMargin)
	for _, c := range a.Classes {
		got += fmt.Sprintf("; %.3f %.3f %.0f %.0f", c.Users, c.Producers, c.Estimated/1e4, c.Margin/1e4)
	}
	const want = "640 0.9465 0.0185; 0.880 0.749 21158 6158; 0.733 0.847 11686 3756; " +
		"0.927 0.935 285770 15510; 0.963 0.962 581386 16282"
	if got != want || math.Abs(a.Overall-587.0/640) > 1e-12 {
		t.Errorf("got %s, and %v overall", got, a.Overall)
	}
	wantText(t, "r.html", "211.6 ± 61.6")
}

func TestBadMapsAndReferencesAreNamed(t *testing.T) {
	withStripes(t)
	put(t, "float.tif", classRaster(9, 9, pixel.Float32, func(x, _ int) int { return x }).
		Map(func(_, _, _ int, v float64) float64 { return v / 4 }))
	put(t, "bands.tif", synthetic.Landscape(20, 20, synthetic.Multispectral, 1))
	put(t, "plain.tif", synthetic.New(9, 9, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(1 + x%2) }))
	putText(t, "off.csv", "x,y,id,cover\n500015,3999985,1,Lake\n")
	putText(t, "on.csv", "x,y,id,cover\n500315,3999985,1,Lake\n")
	putText(t, "twice.csv", "id,name\n1,a\n1,b\n")
	for line, want := range map[string]string{
		"show float.tif":                                                 "not a class map: it has the value 0.25",
		"show bands.tif":                                                 "one band, not the 6",
		"show map.tif on.csv":                                            "no raster",
		"assess --reference float.tif map.tif":                           "does not hold classes",
		"assess --reference off.csv --field id map.tif":                  "misses the map",
		"assess --reference on.csv map.tif":                              "--field",
		"assess --reference on.csv --field cover map.tif":                "none of the labels",
		"edit --legend twice.csv map.tif out.tif":                        "line 3: class 1 is already on line 2",
		"edit --delete 9 map.tif out.tif":                                "no class 9",
		"edit --min-area 1ha plain.tif out.tif":                          "in pixels",
		"edit --overwrite map.tif map.tif":                               "this run reads it",
		"edit --overwrite --label-from on.csv --field id map.tif on.csv": "this run reads it",
	} {
		if _, stderr := command(t, 1, "classes "+line); !strings.Contains(stderr, want) {
			t.Errorf("classes %s printed %q, without %q", line, stderr, want)
		}
	}
	a := askClasses(t, "assess --reference on.csv --field id map.tif")
	if !strings.Contains(a.notes, "no sample lies in class 2, class 3") {
		t.Errorf("the notes are %q", a.notes)
	}
	wantFiles(t, "bands.tif", "float.tif", "map.tif", "off.csv", "on.csv", "plain.tif", "twice.csv")
}

func TestWrongUsageOfClassMaps(t *testing.T) {
	wantUsageErrors(t, map[string]string{
		"classes":                                     "one of edit",
		"classes edit in.tif":                         "MAP OUT",
		"classes edit --majority 4 in.tif o.tif":      "odd",
		"classes edit --min-area 5 in.tif o.tif":      "with its unit",
		"classes edit --field a in.tif o.tif":         "--label-from",
		"classes edit --format COG in.tif o.gpkg":     "gets polygons",
		"classes sample in.tif o.gpkg":                "--points",
		"classes sample --points 5 in.tif o.tif":      ".gpkg",
		"classes assess in.tif":                       "--reference",
		"--legend l.csv in.tif o.tif":                 "needs --classes",
		"cluster --classes 2 --legend l in.tif o.tif": ".csv",
	})
}
