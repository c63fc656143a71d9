package pipeline_test

import (
	"fmt"
	"image"
	"math"
	"reflect"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

func atSize(size float64) raster.View { return raster.View{Resolution: raster.Resolution{Size: size}} }

// areaMeans averages the valid pixels of r by the area that they share with cells so many pixels wide, and rounds.
// A cell without any is NaN.
func areaMeans(r *synthetic.Raster, side float64, valid func(x, y int) bool) *synthetic.Raster {
	shared := func(cell, i int) float64 {
		return max(0, min(float64(cell+1)*side, float64(i+1))-max(float64(cell)*side, float64(i)))
	}
	cells := func(pixels int) int { return int(float64(pixels) / side) }
	return synthetic.New(cells(r.Size.X), cells(r.Size.Y), len(r.Bands), pixel.Float64, func(b, column, row int) float64 {
		var sum, area float64
		for y := int(float64(row) * side); shared(row, y) > 0; y++ {
			for x := int(float64(column) * side); shared(column, x) > 0; x++ {
				if weight := shared(column, x) * shared(row, y); valid(x, y) {
					sum, area = sum+weight*valueAt(r, b, x, y), area+weight
				}
			}
		}
		return sum / area
	})
}

// Cells of 3 pixels are summed directly, and those of 2.5 by GDAL. Both round to whole numbers.
var cellSides = []float64{3, 2.5}

const rounding = 0.501

func TestAveragingKeepsRealZeros(t *testing.T) {
	nir := at(t, synthetic.Correlated(60, 45, 1, pixel.Uint16, 1), 10, 0, 0)
	both := synthetic.New(60, 45, 2, pixel.Uint16, func(b, x, y int) float64 {
		if b == 0 {
			return valueAt(nir, 0, x, y)
		}
		return float64(80 * ((x*x + y) % 3 / 2))
	})
	files := []string{save(t, nir), save(t, at(t, both.Pick(1), 10, 0, 0))}
	for _, side := range cellSides {
		samePixels(t, seenAs(t, atSize(10*side), files...), areaMeans(both, side, func(_, _ int) bool { return true }), rounding)
	}
}

func TestASmallWindowOfAHugeSourceIsAveraged(t *testing.T) {
	r := at(t, synthetic.Correlated(60, 45, 2, pixel.Uint16, 1), 10, 0, 0)
	file, vrt := save(t, r), `<VRTDataset rasterXSize="3000000" rasterYSize="3000000">`
	vrt += "<GeoTransform>0,10,0,0,0,-10</GeoTransform>"
	for b := 1; b <= 2; b++ {
		vrt += fmt.Sprintf(`<VRTRasterBand dataType="UInt16" band="%d"><SimpleSource><SourceFilename>%s</SourceFilename>
<SourceBand>%[1]d</SourceBand><SrcRect xOff="0" yOff="0" xSize="60" ySize="45"/>
<DstRect xOff="150000" yOff="300000" xSize="60" ySize="45"/></SimpleSource></VRTRasterBand>`, b, file)
	}
	name := write(t, temp(t, "huge.vrt"), vrt+"</VRTDataset>")
	for _, side := range cellSides {
		view, want := atSize(10*side), areaMeans(r, side, func(_, _ int) bool { return true })
		view.Window = image.Rectangle{Max: want.Size}.Add(image.Pt(int(150000/side), int(300000/side)))
		samePixels(t, seenAs(t, view, name), want, rounding)
	}
}

// The one pixel of fill lies far from the windows that a probe reads.
func TestAveragingFindsFillOnTheSourcesGrid(t *testing.T) {
	valid := func(x, y int) bool { return x != 1100 || y != 20 }
	r := at(t, synthetic.Correlated(1200, 600, 2, pixel.Int16, 1), 10, 0, 0)
	r.Bands[0].Values[20*1200+1100], r.Bands[1].Values[20*1200+1100] = -9999, -9999
	file := save(t, r, tiled("256")...)
	for _, side := range []float64{30, 7.5} {
		job := viewing(atSize(10 * side))
		job.Threads = 1
		result := rotate(t, job, file)
		wantNote(t, result.Notes, "fill-value", "-9999")
		samePixels(t, seenAs(t, job.Input.View, file), areaMeans(r, side, valid), rounding)
		job.Threads = 3
		if again := rotate(t, job, file); !reflect.DeepEqual(again.Model.Covariance, result.Model.Covariance) {
			t.Error("the threads change the result")
		}
	}
}

func TestCloudsNeverEnterAResampledPixel(t *testing.T) {
	f := landsat8(t, "2024-06-01", 4)
	stored := f.want.Pick(0, 1).Map(func(_, x, y int, v float64) float64 {
		if !f.clear(x, y) {
			return 30000
		}
		return v
	})
	put(t, stored.Pick(0), f.file("_SR_B1.TIF"), "GTiff")
	put(t, stored.Pick(1), f.file("_SR_B2.TIF"), "GTiff")
	put(t, at(t, synthetic.New(width, height, 1, pixel.Uint16, func(_, x, y int) float64 {
		if f.clear(x, y) {
			return 0
		}
		return 8
	}), 30, 0, 0), f.file("_QA_PIXEL.TIF"), "GTiff")
	job := choosing(t, "B1,B2")
	job.Input.Raw, job.Input.Resolution.Size = true, 90
	want := areaMeans(stored, 3, f.clear).Map(func(_, x, y int, v float64) float64 {
		if !f.clear(3*x+1, 3*y+1) {
			return math.NaN()
		}
		return v
	})
	job.Input.Window.Max, job.Output.Type = want.Size, pixel.Float64
	got := invert(t, pipeline.InverseJob{Output: job.Output}, rotate(t, job, f.folder).Raster)
	samePixels(t, got, want.Map(func(_, _, _ int, v float64) float64 {
		if math.IsNaN(v) {
			return *got.Bands[0].NoData
		}
		return v
	}), rounding)
	// The clear values are below 126, and a kernel may overshoot.
	for _, method := range []gdal.Resampling{"bilinear", "cubic", "lanczos", "max", "mode", "rms"} {
		for _, size := range []float64{20, 75} {
			job := choosing(t, "B1,B2")
			job.Input.Raw, job.Input.Resolution.Size, job.Input.Resampling = true, size, method
			if most := rotate(t, job, f.folder).Model.Bands[0].Maximum; most > 250 {
				t.Errorf("%s to %g m reaches %g", method, size, most)
			}
		}
	}
}

func TestMaskedPixelsNeverEnterAnAverage(t *testing.T) {
	kept := func(x, y int) bool { return x%15 != 0 || y%5 != 0 } // no cell's centre is hidden
	r := at(t, synthetic.Correlated(60, 45, 2, pixel.Uint16, 1), 10, 0, 0)
	mask := at(t, synthetic.New(60, 45, 1, pixel.Uint8, func(_, x, y int) float64 {
		if kept(x, y) {
			return 1
		}
		return 0
	}), 10, 0, 0)
	for _, side := range cellSides {
		view := atSize(10 * side)
		view.Masks = []raster.Mask{maskOf(save(t, mask))}
		samePixels(t, seenAs(t, view, save(t, r)), areaMeans(r, side, kept), rounding)
	}
}

// A grid that is turned by a hair goes through GDAL's warper, which is the reference for one that is not.
func TestMixingAlongTheAxesEqualsTheWarpers(t *testing.T) {
	source := synthetic.Correlated(61, 47, 2, pixel.Float32, 1).Map(func(b, x, y int, v float64) float64 {
		if (x/3+b)%5 == 0 && y/2%4 == b {
			return math.NaN()
		}
		return v
	})
	straight := save(t, at(t, source, 10, 0, 0))
	source.Location.Transform[2] = 1e-13
	turned := save(t, source)
	for _, size := range []int{7, 13, 20, 25} {
		grid := save(t, at(t, synthetic.Correlated(570/size, 430/size, 1, pixel.Float32, 2), float64(size), 11.25, 7.75))
		for _, method := range []gdal.Resampling{gdal.Average, gdal.Bilinear} {
			view := atSize(float64(size))
			view.Resampling = method
			samePixels(t, seenAs(t, view, grid, straight), seenAs(t, view, grid, turned), 1e-3)
		}
	}
}
