package vector

import (
	"strings"
	"testing"

	"pcraster/internal/gdal"
)

func TestWhichLayerIsMeant(t *testing.T) {
	labels := []gdal.Label{{Value: 1}}
	fields := gdal.VectorLayer{Name: "fields", HasField: true, Polygons: []gdal.Polygon{{}}, Labels: labels}
	district := gdal.VectorLayer{Name: "district", Polygons: []gdal.Polygon{{}}, Labels: labels}
	survey := gdal.VectorLayer{Name: "survey", HasField: true, Points: []gdal.FeaturePoint{{}}, Labels: labels}
	for _, c := range []struct {
		layers []gdal.VectorLayer
		choice Choice
		want   string
	}{
		{[]gdal.VectorLayer{survey, fields}, Choice{PrefersPolygons: true}, "fields"},
		{[]gdal.VectorLayer{survey, fields}, Choice{}, "its layers of polygons or points are survey, fields"},
		{[]gdal.VectorLayer{fields, survey}, Choice{Name: "survey"}, "survey"},
		{[]gdal.VectorLayer{district, survey}, Choice{PrefersPolygons: true}, "survey"},
	} {
		layer, err := chooseLayer(c.layers, c.choice, gdal.VectorQuery{Attribute: "cover", Points: true})
		if err != nil && !strings.HasPrefix(err.Error(), c.want) || err == nil && layer.Name != c.want {
			t.Errorf("%+v: got %+v, %v; want %s", c.choice, layer, err, c.want)
		}
	}
}
