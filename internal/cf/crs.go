package cf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// gridMappingOf returns the attributes that describe a variable's CRS, or none.
func (f *File) gridMappingOf(v *Variable) Attributes {
	if named := f.named(v, "grid_mapping"); named != nil {
		return named[0].Attributes
	}
	// Arithmetic in xarray drops the attribute, and keeps the variable.
	left := f.nearest(v, func(m *Variable) bool {
		return len(m.Dimensions) == 0 && (m.Name() == "spatial_ref" || m.Name() == "crs")
	})
	if left != nil {
		return left.Attributes
	}
	return nil
}

var (
	// crsText matches definitions only. GDAL would also take a file's name or a URL, and fetch it.
	crsText       = regexp.MustCompile(`^([A-Z_]+ *\[|\+(proj|init)=|(?i:EPSG):\d+$)`)
	geographicCRS = regexp.MustCompile(`^(GEOGCS|GEOGCRS|GEODCRS|\+proj=longlat|(?i:EPSG):4\d\d\d$)`)
)

func isGeographic(crs string) bool { return geographicCRS.MatchString(crs) }

// CRS returns a definition that the attributes spell out, or "".
func (list Attributes) CRS() string {
	for name := range strings.FieldsSeq("crs_wkt spatial_ref esri_pe_string epsg_code crs proj4_params proj4 proj4text") {
		if text := list.Text(name); crsText.MatchString(text) {
			return text
		}
	}
	return ""
}

// projections gives PROJ's name for each of CF's grid mappings.
var projections = map[string]string{
	"albers_conical_equal_area": "aea", "azimuthal_equidistant": "aeqd", "geostationary": "geos",
	"lambert_azimuthal_equal_area": "laea", "lambert_conformal_conic": "lcc", "lambert_cylindrical_equal_area": "cea",
	"latitude_longitude": "longlat", "mercator": "merc", "orthographic": "ortho", "polar_stereographic": "stere",
	"rotated_latitude_longitude": "ob_tran +o_proj=longlat", "sinusoidal": "sinu", "stereographic": "stere",
	"transverse_mercator": "tmerc", "vertical_perspective": "nsper",
}

// parameters gives PROJ's name for those of CF's that it takes as they are.
var parameters = [][2]string{
	{"latitude_of_projection_origin", "lat_0"}, {"longitude_of_projection_origin", "lon_0"},
	{"longitude_of_central_meridian", "lon_0"}, {"straight_vertical_longitude_from_pole", "lon_0"},
	{"scale_factor_at_projection_origin", "k_0"}, {"scale_factor_at_central_meridian", "k_0"},
	{"perspective_point_height", "h"}, {"grid_north_pole_latitude", "o_lat_p"}, {"north_pole_grid_longitude", "o_lon_p"},
	{"longitude_of_prime_meridian", "pm"},
}

// projString turns CF's parameters into a definition in metres, or "" for a mapping that it does not know.
// metres is the length of the coordinates' unit, which is that of the false origin too.
func projString(mapping Attributes, metres float64) string {
	name := projections[mapping.Text("grid_mapping_name")]
	if name == "" {
		return ""
	}
	terms := []string{"+proj=" + name}
	add := func(key string, value float64) { terms = append(terms, fmt.Sprintf("+%s=%.17g", key, value)) }
	for _, p := range parameters {
		if value, ok := mapping.Number(p[0]); ok {
			add(p[1], value)
		}
	}
	for _, p := range [][2]string{{"false_easting", "x_0"}, {"false_northing", "y_0"}} {
		if value, ok := mapping.Number(p[0]); ok {
			add(p[1], value*metres)
		}
	}
	if parallels := mapping.Numbers("standard_parallel"); len(parallels) > 0 && slices.Contains([]string{"aea", "lcc"}, name) {
		add("lat_1", parallels[0])
		add("lat_2", parallels[len(parallels)-1])
	} else if len(parallels) > 0 {
		add("lat_ts", parallels[0])
	}
	if pole, ok := mapping.Number("grid_north_pole_longitude"); ok {
		add("lon_0", 180+pole)
	}
	if mapping.Text("sweep_angle_axis") == "x" || mapping.Text("fixed_angle_axis") == "y" {
		terms = append(terms, "+sweep=x")
	}
	figure := figureOf(mapping)
	if name == "longlat" && figure == wgs84 && len(terms) == 1 {
		return "EPSG:4326"
	}
	return strings.Join(append(terms, figure), " ")
}

const wgs84 = "+datum=WGS84"

// figureOf returns the terms for the shape of the Earth.
func figureOf(mapping Attributes) string {
	major, hasMajor := mapping.Number("semi_major_axis")
	minor, hasMinor := mapping.Number("semi_minor_axis")
	flattening, _ := mapping.Number("inverse_flattening")
	radius, hasRadius := mapping.Number("earth_radius")
	switch {
	case hasRadius:
		return fmt.Sprintf("+R=%.17g", radius)
	case !hasMajor, major == 6378137 && float32(flattening) == float32(298.257223563):
		return wgs84
	case flattening > 0:
		return fmt.Sprintf("+a=%.17g +rf=%.17g", major, flattening)
	case hasMinor:
		return fmt.Sprintf("+a=%.17g +b=%.17g", major, minor)
	}
	return fmt.Sprintf("+R=%.17g", major)
}
