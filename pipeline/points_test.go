package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pcraster/cluster"
	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
)

// spot returns the place in UTM of a column and row of belts.
func spot(x, y float64) gdal.Point { return gdal.Point{X: 300000 + 30*x, Y: 5900000 - 30*y} }

func TestPointsTrainOnThePixelsThatHoldThem(t *testing.T) {
	// The first is on a corner, the fourth is in the pixel of the fifth, and the last is outside.
	places := []gdal.Point{spot(3, 2), spot(80.9, 5.1), spot(0.5, 56.5), spot(7.2, 30.2), spot(7.8, 30.8), spot(-0.1, 3)}
	crops := []string{"rye", "rye", "oats", "rye", "oats", "oats"}
	degrees := slices.Clone(places)
	toDegrees := must(gdal.NewMapping(gdal.Location{CRS: synthetic.UTM33.CRS},
		gdal.Location{CRS: must(gdal.ParseCRS("EPSG:4326"))(t)}))(t)
	defer toDegrees.Close()
	degrees[0] = spot(3.5, 2.5)
	toDegrees.Forward(degrees)
	table := func(heading, format string, points []gdal.Point) string {
		for i, p := range points {
			heading += fmt.Sprintf(format, p.X, p.Y, crops[i])
		}
		return heading
	}
	values := belts().Bands[0].Values
	for name, rows := range map[string]string{
		"WKT":         table("WKT,crop\n", "POINT Z(%f %f 5),%s\n", places),
		"x and y":     table("X,Y,crop\n", "%f,%f,%s\n", places),
		"degrees":     table("Latitude,Lon,crop\n", "%.9[2]f,%.9[1]f,%[3]s\n", degrees),
		"spreadsheet": strings.ReplaceAll(table("\ufeffx;y;Crop\r\n", "%f;%f;%s\r\n;;\r\n", places), ".", ","),
	} {
		result := must(trainOn(t, rows))(t)
		oats, rye := result.Signatures.Classes[0], result.Signatures.Classes[1]
		near(t, name, []float64{float64(oats.Count), oats.Mean[0], float64(rye.Count), rye.Mean[0]}, []float64{
			2, (values[56*width] + values[30*width+7]) / 2, 2, (values[2*width+3] + values[5*width+80]) / 2,
		}, 1e-9)
		wantNote(t, result.Notes, "points", "outside the scene: 1")
		wantNote(t, result.Notes, "points", "a later one: 1")
	}
}

func TestBadPoints(t *testing.T) {
	for phrase, rows := range map[string]string{
		"not two numbers": "x,y,crop\n300100,5899900,a\n300200,#N/A,a\n",
		"not degrees":     "lon,lat,crop\n300100,5899900,a\n",
		"It has no CRS":   "x,y,crop\n12,53,a\n",
		"or lon and lat":  "east,north,crop\n300100,5899900,a\n",
	} {
		_, err := trainOn(t, rows)
		wantError(t, err, phrase)
	}
}

func TestIDsAndNamesStayTogether(t *testing.T) {
	for _, c := range []struct{ heading, rows, want string }{
		{"fid,crop,code", "1,rye,20 2,oats,31 3,rye,20", "20 rye, 31 oats"},
		{"crop,colour,label", "20,#f00,rye 31,#0f0,oats 20,#f00,rye", "20 rye, 31 oats"},
		{"crop,clc", "rye,20 oats,31 rye,20.0", "1 oats, 2 rye"}, // the same class must have the same text
		{"crop,clc", "rye,20 oats,31 rye,20", "20 rye, 31 oats"},
		{"id,crop", "7,rye 5,oats", "5 oats, 7 rye"},
		{"id,crop,height", "1,rye,12 2,oats,9", "1 oats, 2 rye"}, // row numbers and measurements are no ids
		{"crop,code", "rye,20 oats,20 rye,20", "1 oats, 2 rye"},
		{"crop,code", "rye,0 oats,1 rye,0", "1 oats, 2 rye"},
		{"crop,code", "ma\u00efs,3 mai\u0308s,3", "3 ma\u00efs"},
		{"crop,owner", "4,ann 6,bob", "4 Class 4, 6 Class 6"},
	} {
		text := "x,y," + c.heading + "\n"
		for i, row := range strings.Fields(c.rows) {
			text += fmt.Sprintf("%d,5899900,%s\n", 300100+100*i, row)
		}
		var got []string
		for _, class := range must(trainOn(t, text))(t).Signatures.Classes {
			got = append(got, fmt.Sprint(class.ID, " ", class.Name))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s with %s gave %q, want %s", c.heading, c.rows, got, c.want)
		}
	}
}

func TestHeldOutPointsAreTestedAndNotTrainedOn(t *testing.T) {
	rows := "x,y,crop\n"
	for i := range 30 {
		p := spot(float64(i)+0.5, float64(i%3*20)+10.5)
		rows += fmt.Sprintf("%f,%f,%d\n", p.X, p.Y, 1+i%3)
	}
	for _, model := range cluster.ModelKinds {
		result := must(pipeline.CreateSignatures(t.Context(), pipeline.CreateSignaturesJob{
			Input: pipeline.Input{Files: []string{save(t, belts())}}, Training: write(t, temp(t, "p.csv"), rows),
			Field: "crop", File: temp(t, "s.json"), Model: model, Holdout: 0.3,
		}))(t)
		got := fmt.Sprint(*result.Holdout, result.Signatures.Classes[0].Count)
		if want := "{features 9 30 [[3 0 0] [0 3 0] [0 0 3]]} 7"; got != want {
			t.Errorf("%s gave %s, want %s", model, got, want)
		}
	}
}
