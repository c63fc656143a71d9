package synthetic

import (
	"cmp"
	"image"
	"math"
	"path/filepath"
)

// WriteDemo writes the files of docs/tutorial.md into a folder: a Landsat download, and polygons and points that tell
// what is truly on its ground.
func WriteDemo(folder string) error {
	scene := newDemoScene(image.Pt(600, 400), 3)
	return cmp.Or(
		scene.writeLandsat(filepath.Join(folder, "synthetic-landsat.tar")),
		scene.writeTraining(filepath.Join(folder, "synthetic-training.gpkg")),
		scene.writeSurvey(filepath.Join(folder, "synthetic-survey.gpkg")),
	)
}

// demoScene is a landscape under a sky.
type demoScene struct {
	size   image.Point
	seed   uint64
	places []place // in row order
}

// place is the truth about a pixel.
type place struct {
	use   landUse
	cover cover
	// cloud and shadow run from 0, for none, to 1.
	cloud, shadow float64
	isImaged      bool
}

func (p place) isClear() bool { return p.isImaged && p.cloud == 0 && p.shadow == 0 }

func newDemoScene(size image.Point, seed uint64) *demoScene {
	s := &demoScene{size: size, seed: seed, places: make([]place, size.X*size.Y)}
	land := terrain(seed)
	for i := range s.places {
		x, y := float64(i%size.X), float64(i/size.X)
		p := &s.places[i]
		p.use, p.cover = land.cover(x, y)
		if p.use == openWater {
			p.cover = cover{water: 1, leaves: 2 * p.cover[soil]} // algae in place of silt, which would look violet
		} else {
			p.cover = land.blemished(p.cover, x, y)
		}
		p.cloud, p.shadow = land.cloud(x, y), land.cloud(x+9, y+12)
		p.isImaged = s.isImaged(x, y)
	}
	return s
}

// at returns a pixel's place, or beyond the edge the nearest one.
func (s *demoScene) at(x, y int) *place {
	return &s.places[min(max(y, 0), s.size.Y-1)*s.size.X+min(max(x, 0), s.size.X-1)]
}

// isImaged tilts the picture within its grid, as an orbit does, which leaves a collar.
func (s *demoScene) isImaged(x, y float64) bool {
	halfWidth, halfHeight := float64(s.size.X)/2, float64(s.size.Y)/2
	x, y = x-halfWidth, y-halfHeight
	const tilt = 0.07
	return math.Abs(x+tilt*y) < halfWidth-tilt*halfHeight && math.Abs(y-tilt*x) < halfHeight-tilt*halfWidth
}

// seen is the cover that a sensor sees at a pixel. It takes in some of the neighbours, so edges are mixed.
func (s *demoScene) seen(x, y int) (mixed cover) {
	spread := [3]float64{0.14, 0.72, 0.14}
	for i := range 9 {
		weight := spread[i%3] * spread[i/3]
		for material, share := range s.at(x+i%3-1, y+i/3-1).cover {
			mixed[material] += weight * share
		}
	}
	return mixed
}

// cloud is how much of the ground a cloud hides.
func (t terrain) cloud(x, y float64) float64 {
	thickness := t.relief(x, y, 46, 4, 21) + 0.7*t.relief(x, y, 300, 1, 22) - 0.52
	return min(max(7*thickness, 0), 1)
}

// blemished gives land the texture that makes a real map speckled: weeds, bare spots, sheds and puddles.
func (t terrain) blemished(c cover, x, y float64) cover {
	var spot cover
	spot[int(t.random(x, y, 23)*float64(len(spot)))] = 1
	share := math.Pow(t.random(x, y, 24), 10)
	for material := range c {
		c[material] += share * (spot[material] - c[material])
	}
	return c
}
