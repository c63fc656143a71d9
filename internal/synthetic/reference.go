package synthetic

import (
	"cmp"
	"errors"
	"image"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"pcraster/internal/gdal"
)

// writeSurvey writes a simple random sample of the clear pixels as points, each with its true land use.
func (s *demoScene) writeSurvey(name string) error {
	const count = 1000
	var points []gdal.Feature
	for _, i := range rand.New(rand.NewPCG(s.seed, 2)).Perm(len(s.places)) {
		if p := s.places[i]; p.isClear() && len(points) < count {
			centre := onMap(float64(i%s.size.X)+0.5, float64(i/s.size.X)+0.5)
			points = append(points, gdal.Feature{Rings: [][]gdal.Point{{centre}}, Values: []string{string(p.use)}})
		}
	}
	return writeLayer(name, true, points)
}

// writeTraining writes small squares that each hold one land use, as a user would draw them.
func (s *demoScene) writeTraining(name string) error {
	const side, perUse = 4, 30
	var squares []gdal.Feature
	counts, columns := map[landUse]int{}, s.size.X/side
	for _, i := range rand.New(rand.NewPCG(s.seed, 3)).Perm(columns * (s.size.Y / side)) {
		x, y := i%columns*side, i/columns*side
		use := s.at(x, y).use
		if counts[use] == perUse || !s.isAll(use, image.Rect(x, y, x+side, y+side)) {
			continue
		}
		counts[use]++
		left, top, right, bottom := float64(x), float64(y), float64(x+side), float64(y+side)
		ring := []gdal.Point{onMap(left, top), onMap(left, bottom), onMap(right, bottom), onMap(right, top), onMap(left, top)}
		squares = append(squares, gdal.Feature{Rings: [][]gdal.Point{ring}, Values: []string{string(use)}})
	}
	return writeLayer(name, false, squares)
}

// isAll tells whether an area is clear and of one land use.
func (s *demoScene) isAll(use landUse, area image.Rectangle) bool {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if p := s.at(x, y); p.use != use || !p.isClear() {
				return false
			}
		}
	}
	return true
}

func onMap(column, row float64) gdal.Point {
	t := UTM33.Transform
	return gdal.Point{X: t[0] + column*t[1], Y: t[3] + row*t[5]}
}

// writeLayer writes a GeoPackage whose features have the field "cover".
func writeLayer(name string, ofPoints bool, features []gdal.Feature) error {
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	driver, _ := gdal.DriverNamed("GPKG")
	layer, err := driver.CreateLayer(name, gdal.LayerSpec{
		Name: strings.TrimSuffix(filepath.Base(name), ".gpkg"), CRS: UTM33.CRS, OfPoints: ofPoints,
		Fields:  []gdal.Field{{Name: "cover", Kind: gdal.TextField}},
		Options: []string{"DESCRIPTION=" + disclaimer},
	}, nil)
	if err != nil {
		return err
	}
	return cmp.Or(layer.Add(features), layer.Close())
}
