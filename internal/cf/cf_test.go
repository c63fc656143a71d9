package cf_test

import (
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

func zero([]int) float64 { return 0 }

func units(text string) cf.Attribute { return cf.Text("units", text) }

// describe adds a variable on those axes, and describes it.
func describe(file *synthetic.Arrays, bandAxis string, axes []cf.Dimension, attributes ...cf.Attribute) (*cf.Cube, error) {
	return file.Cube(file.Add("v", pixel.Float32, axes, zero, attributes...), bandAxis)
}

func named(names string) (axes []cf.Dimension) {
	for i, name := range strings.Fields(names) {
		axes = append(axes, cf.Dimension{Name: name, Size: 2 + i})
	}
	return axes
}

// outcome gives the indexes of the rows and the columns, or the error.
func outcome(c *cf.Cube, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint("rows ", c.Y, " columns ", c.X)
}

func TestAxesByName(t *testing.T) {
	for names, want := range map[string]string{
		"time lon lat": "rows 2 columns 1", "downtrack crosstrack bands": "rows 0 columns 1", "nrows nbands ncols": "rows 0 columns 2",
		"height width channel": "rows 0 columns 1", "height y x": "rows 1 columns 2", "a wavelength b": "rows 0 columns 2",
		"number_of_lines pixels_per_line wavelength_3d": "rows 0 columns 1", "Time bottom_top south_north west_east": "rows 2 columns 3",
		"Band_250M:MODIS 40*nscans:MODIS Max_EV_frames:MODIS": "rows 1 columns 2", "x band a": "rows 2 columns 0", "a b": "rows 0 columns 1",
		"a b c": "--band-axis", "dim0 dim1 dim2": "1: dim0 of 2, 2: dim1 of 3", "a b x": "--band-axis",
		"time level lat": "no map", "x lon lat": "contradict",
	} {
		if got := outcome(describe(synthetic.NewArrays(), "", named(names))); !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", names, got, want)
		}
	}
	for given, want := range map[string]string{"2": "rows 0 columns 2", "C": "rows 0 columns 1", "4": "no axis", "d": "no axis"} {
		if got := outcome(describe(synthetic.NewArrays(), given, named("a b c"))); !strings.Contains(got, want) {
			t.Errorf("--band-axis %s: %s, want %s", given, got, want)
		}
	}
	labels := cf.Text("Dimension_Labels", "Line, Sample, Wavelength")
	if got := outcome(describe(synthetic.NewArrays(), "", named("dim0 dim1 dim2"), labels)); got != "rows 0 columns 1" {
		t.Errorf("labelled: %s", got)
	}
}

func TestAttributesOverruleNames(t *testing.T) {
	file := synthetic.NewArrays()
	axes := []cf.Dimension{
		file.AddAxis("y", 3, 100, 2, cf.Text("standard_name", "projection_x_coordinate")), file.AddAxis("w", 4, 450, 10, units("nm")),
		file.AddAxis("q", 5, 300, -2, cf.Text("axis", "Y")),
	}
	c, err := describe(file, "", axes)
	if got := outcome(c, err); got != "rows 2 columns 0" || c.Bands[3].Wavelength.Value != 480 {
		t.Fatal(got)
	}
	axes[2] = file.AddAxis("lat", 5, 0, 1, units("degrees_north"), cf.Text("axis", "X"))
	if got := outcome(describe(file, "", axes)); !strings.Contains(got, "lat contradicts itself") {
		t.Error(got)
	}
}

func TestGrids(t *testing.T) {
	for _, c := range []struct {
		name string
		x, y []float64
		want string
	}{
		{"south up", []float64{1, 3, 5}, []float64{-5, 5}, "&[0 2 0 10 0 -10] false true"},
		{"over the antimeridian", []float64{170, 180, -170}, []float64{5, -5}, "&[165 10 0 10 0 -10] false false"},
		{"one row", []float64{5, 3, 1}, []float64{7}, "&[0 2 0 8 0 -2] true false"},
		{"nearly even", []float64{0, 1.05, 2}, []float64{1, 0}, "&[-0.5 1 0 1.5 0 -1] false false"},
		{"uneven", []float64{0, 1, 4}, []float64{1, 0}, "lon is uneven, with steps from 1 to 3"},
		{"repeated", []float64{2, 2}, []float64{1, 0}, "lon is uneven"},
		{"with a hole", []float64{0, 1}, []float64{1, math.NaN()}, "lat has no coordinate at step 2"},
		{"beyond the pole", []float64{0, 1}, []float64{4e6, 3e6}, "contradicts itself"},
	} {
		file := synthetic.NewArrays()
		axes := []cf.Dimension{file.AddList("lat", "lat", c.y, units("degrees_north")), file.AddList("lon", "lon", c.x, units("degrees_east"))}
		cube, err := describe(file, "", axes)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(cube.Transform, cube.FlipX, cube.FlipY)
		}
		if !strings.Contains(got, c.want) || err == nil && cube.CRS != "EPSG:4326" {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAxesThatOnlyCountAreNoPlace(t *testing.T) {
	file := synthetic.NewArrays()
	axes := []cf.Dimension{file.AddAxis("y", 4, 0.5, 1), file.AddAxis("x", 3, 0.5, 1)}
	if c, err := describe(file, "", axes); err != nil || c.Transform != nil || c.FlipY {
		t.Fatalf("%+v, %v", c, err)
	}
	file.Add("navigation/lon", pixel.Float32, axes, zero)
	file.Add("navigation/lat", pixel.Float32, axes, zero)
	if c, err := describe(file, "", axes); err != nil || c.Longitude.Path != "/navigation/lon" || len(file.Rasters()) != 2 {
		t.Fatalf("%+v, %v", c, err)
	}
}

// The parameters are those that EPSG publishes for each code, and PROJ's database gives the expected places.
func TestGridMappingsAgreeWithEPSG(t *testing.T) {
	type parameters map[string][]float64
	for _, c := range []struct {
		code, name string
		given      parameters
	}{
		{"32633", "transverse_mercator", parameters{
			"longitude_of_central_meridian": {15}, "scale_factor_at_central_meridian": {0.9996}, "false_easting": {500000},
		}},
		{"3413", "polar_stereographic", parameters{
			"latitude_of_projection_origin": {90}, "straight_vertical_longitude_from_pole": {-45}, "standard_parallel": {70},
		}},
		{"3035", "lambert_azimuthal_equal_area", parameters{
			"latitude_of_projection_origin": {52}, "longitude_of_projection_origin": {10}, "false_easting": {4321000},
			"false_northing": {3210000}, "semi_major_axis": {6378137}, "inverse_flattening": {298.257222101},
		}},
		{"5070", "albers_conical_equal_area", parameters{
			"latitude_of_projection_origin": {23}, "longitude_of_central_meridian": {-96}, "standard_parallel": {29.5, 45.5},
		}},
		{"3978", "lambert_conformal_conic", parameters{
			"latitude_of_projection_origin": {49}, "longitude_of_central_meridian": {-95}, "standard_parallel": {49, 77},
		}},
		{"6933", "lambert_cylindrical_equal_area", parameters{"standard_parallel": {30}}},
	} {
		file, mapping := synthetic.NewArrays(), cf.Attributes{cf.Text("grid_mapping_name", c.name)}
		for name, values := range c.given {
			mapping = append(mapping, cf.Number(name, values...))
		}
		file.Add("projection", pixel.Int32, nil, zero, mapping...)
		axes := []cf.Dimension{file.AddAxis("y", 2, 9, -5, units("m")), file.AddAxis("x", 2, 9, 5, units("m"))}
		cube, err := describe(file, "", axes, cf.Text("grid_mapping", "projection"))
		if err != nil {
			t.Fatal(err)
		}
		ours, _ := gdal.ParseCRS(cube.CRS)
		theirs, _ := gdal.ParseCRS("EPSG:" + c.code)
		m, err := gdal.NewMapping(gdal.Location{CRS: ours}, gdal.Location{CRS: theirs})
		if err != nil || ours.WKT == "" {
			t.Fatal(cube.CRS, err)
		}
		points := []gdal.Point{{X: 7e5, Y: 1e6}}
		m.Forward(points)
		m.Close()
		if !(math.Hypot(points[0].X-7e5, points[0].Y-1e6) < 3) { // the datums differ by less
			t.Errorf("%s moves a point to %v in EPSG:%s", cube.CRS, points[0], c.code)
		}
	}
}

func TestAFileCannotNameAnAddressAsItsCRS(t *testing.T) {
	if got := (cf.Attributes{cf.Text("crs_wkt", "http://localhost/crs"), cf.Text("crs", "/etc/crs")}).CRS(); got != "" {
		t.Error(got)
	}
}

func dateOf(value float64, unit, calendar string) (bands.Band, error) {
	file := synthetic.NewArrays()
	time := file.AddList("time", "time", []float64{value}, units(unit), cf.Text("calendar", calendar))
	c, err := describe(file, "", append(named("y x"), time))
	if err != nil {
		return bands.Band{}, err
	}
	return c.Bands[0], nil
}

// The dates were computed with cftime's num2date, but for months, years and CDO's unit, which it does not take.
func TestCalendars(t *testing.T) {
	for _, c := range []struct {
		value                float64
		unit, calendar, want string
	}{
		{59, "days since 2020-01-01", "", "2020-02-29"}, {59, "days since 2020-01-01", "noleap", "2020-03-01"},
		{59.5, "days since 2021-1-1 00:00:00", "360_day", "2021-02-30T12:00:00"}, {59, "days since 2021-01-01", "366_day", "2021-02-29"},
		{59, "days since 1900-01-01", "julian", "1900-02-29"}, {59, "days since 1900-01-01", "gregorian", "1900-03-01"},
		{17067072, "hours since 1-1-1 00:00:0.0", "standard", "1948-01-01"},
		{17067072, "hours since 0001-01-01", "proleptic_gregorian", "1948-01-03"},
		{1.6e9, "seconds since 1970-01-01T00:00:00Z", "", "2020-09-13T12:26:40"}, {-1, "minutes since 2000-01-01 00:00 -6:00", "", "2000-01-01T05:59:00"},
		{14, "months since 1960-01-01", "", "1961-03-01"}, {2, "years since 2000-06-15", "", "2002-06-15"},
		{20200131.5, "day as %Y%m%d.%f", "", "2020-01-31T12:00:00"},
		{1e9, "days since 2000-01-01", "", ""}, {1, "days since 2000-13-01", "", ""}, {1, "days since 2000-01-01", "none", ""},
	} {
		b, err := dateOf(c.value, c.unit, c.calendar)
		if err != nil || b.Date != c.want {
			t.Errorf("%v %s (%s) is %q, %v; want %q", c.value, c.unit, c.calendar, b.Date, err, c.want)
		}
	}
}

func FuzzDates(f *testing.F) {
	f.Add(59.5, "days since 2021-1-1 00:00:00", "360_day")
	f.Add(14.0, "months since 1-01-31 3:00 +0530", "")
	f.Add(20200131.5, "day as %Y%m%d.%f", "julian")
	f.Fuzz(func(t *testing.T, value float64, unit, calendar string) {
		b, err := dateOf(value, unit, calendar)
		if err != nil || b.Date == "" {
			return
		}
		values, attributes, ok := cf.EncodeDates([]string{b.Date}, b.Calendar)
		if !ok || !bands.IsDate(b.Date) {
			t.Fatalf("%q is no date", b.Date)
		}
		if again, _ := dateOf(values[0], attributes.Text("units"), attributes.Text("calendar")); again.Date != b.Date {
			t.Fatalf("%s comes back as %s", b.Date, again.Date)
		}
	})
}

func FuzzAxes(f *testing.F) {
	f.Add("time lon lat", "", "degrees_east", "axis", "X", 1.0)
	f.Add("a b c d", "a,2", "km", "bounds", "v", -2.5)
	f.Fuzz(func(t *testing.T, names, bandAxis, unit, key, text string, step float64) {
		file, axes := synthetic.NewArrays(), named(names)
		if len(axes) == 0 || len(axes) > 5 {
			return
		}
		for i, d := range axes {
			file.AddAxis(d.Name, d.Size, step, step, cf.Attributes{units(unit), cf.Text(key, text)}[:i%3]...)
		}
		c, err := describe(file, bandAxis, axes, cf.Text(key, text))
		file.Rasters()
		if err == nil && (c.X == c.Y || len(c.Bands) != c.Count() || c.Transform != nil && !(c.Transform[1] > 0 && c.Transform[5] < 0)) {
			t.Fatalf("accepted %+v", c)
		}
	})
}

func TestLayOutFindsTheBandsAxes(t *testing.T) {
	band := func(variable, date string, level, scale float64) bands.Band {
		b := bands.Band{Variable: variable, Date: "2020-01-0" + date, Scale: scale}
		if level != 0 {
			b.Level = bands.Level{Axis: "depth", Value: level, Unit: "m"}
		}
		return b
	}
	for want, list := range map[string][]bands.Band{
		"a(time y x)":             {band("a", "1", 0, 1), band("a", "2", 0, 1)},
		"a(time y x) b(time y x)": {band("a", "1", 0, 1), band("a", "2", 0, 1), band("b", "1", 0, 1), band("b", "2", 0, 1)},
		"a(depth time y x)":       {band("a", "1", 5, 1), band("a", "2", 5, 1), band("a", "1", 9, 1), band("a", "2", 9, 1)},
		"a(time depth y x)":       {band("a", "1", 5, 1), band("a", "1", 9, 1), band("a", "2", 5, 1), band("a", "2", 9, 1)},
		"a(band y x)":             {band("a", "1", 5, 1), band("a", "1", 9, 1), band("a", "2", 5, 1)},
		"PC1(y x) PC2(y x)":       {{Name: "PC1 (90%)", Scale: 2}, {Name: "PC2 (10%)", Scale: 3}},
	} {
		l := cf.LayOut(cf.Raster{Axis: "band", Size: image.Pt(2, 2), Type: pixel.Int16, Bands: list, BandTags: make([][]string, len(list))})
		var got []string
		for _, v := range l.Cubes {
			var axes []string
			for _, d := range v.Dimensions {
				axes = append(axes, d.Name)
			}
			got = append(got, v.Name()+"("+strings.Join(axes, " ")+")")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// Each line is an attribute of a grid mapping: its name, a space, and a text or numbers.
func FuzzGridMappings(f *testing.F) {
	f.Add("km", "grid_mapping_name lambert_conformal_conic\nstandard_parallel 30 60\nfalse_easting 4\nearth_radius 6e6")
	f.Add("rad", "grid_mapping_name geostationary\nperspective_point_height 35786023\nsweep_angle_axis x")
	f.Add("m", "crs_wkt EPSG:32633\nGeoTransform 0.5 1 0 2.5 0 -1")
	f.Fuzz(func(t *testing.T, unit, text string) {
		var mapping cf.Attributes
		for line := range strings.SplitSeq(text, "\n") {
			key, value, _ := strings.Cut(line, " ")
			mapping = append(mapping, cf.Text(key, value))
		}
		file := synthetic.NewArrays()
		file.Add("crs", pixel.Int32, nil, zero, mapping...)
		axes := []cf.Dimension{file.AddAxis("y", 2, 2, -1, units(unit)), file.AddAxis("x", 3, 1, 1, units(unit))}
		c, err := describe(file, "", axes, cf.Text("grid_mapping", "crs"))
		if err != nil || c.Transform == nil {
			return
		}
		if m := c.Transform; math.IsNaN(0*(m[0]+m[1]+m[2]+m[3]+m[4]+m[5])) || m[1]*m[5] == m[2]*m[4] {
			t.Fatalf("accepted %v", m)
		}
	})
}

// xarray leaves such a coordinate after .sel(band="B04"), and ERA5's files have one for their version.
func TestASingleTextAmongTheCoordinatesIsPassedOver(t *testing.T) {
	file := synthetic.NewArrays()
	file.Variables = append(file.Variables, &cf.Variable{Path: "/expver", IsText: true})
	c, err := describe(file, "", named("time y x"), cf.Text("coordinates", "expver"))
	if err != nil || len(c.Bands) != 2 || c.Bands[0].Level != (bands.Level{}) {
		t.Errorf("got %+v, %v", c, err)
	}
}
