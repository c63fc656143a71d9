//go:build linux && !race && !purego

package stress

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// The mosaic repeats one tile. Of every 64 pixels of a row, in 2 bands, 62 are (65535, 60000), one is (1, 2) and one (3, 60000).
const (
	tileSide, tilesAcross = 2048, 33
	side                  = tileSide * tilesAcross
	groups                = side * side / 64 // 62 times this is past 2^32
)

var (
	kinds  = [3][2]float64{{65535, 60000}, {1, 2}, {3, 60000}}
	shares = [3]float64{62. / 64, 1. / 64, 1. / 64}
)

func writeMosaic(t *testing.T, folder string, stored pixel.Type, gdalType string) {
	tile := synthetic.New(tileSide, tileSide, 2, stored, func(b, x, y int) float64 { return kinds[max(0, (x+y)%64-61)][b] })
	check(t, tile.Write(folder+"/tile.tif", "GTiff", "INTERLEAVE=BAND", "TILED=YES"))
	var text strings.Builder
	fmt.Fprintf(&text, `<VRTDataset rasterXSize="%d" rasterYSize="%[1]d"><GeoTransform>0,1,0,0,0,-1</GeoTransform>`, side)
	for b := 1; b <= 2; b++ {
		fmt.Fprintf(&text, `<VRTRasterBand dataType="%s">`, gdalType)
		for i := range tilesAcross * tilesAcross {
			fmt.Fprintf(&text, `<SimpleSource><SourceFilename relativeToVRT="1">tile.tif</SourceFilename><SourceBand>%d</SourceBand>`+
				`<SrcRect xOff="0" yOff="0" xSize="%d" ySize="%[2]d"/><DstRect xOff="%d" yOff="%d" xSize="%[2]d" ySize="%[2]d"/></SimpleSource>`,
				b, tileSide, i%tilesAcross*tileSide, i/tilesAcross*tileSide)
		}
		text.WriteString("</VRTRasterBand>")
	}
	write(t, folder+"/mosaic.vrt", text.String()+"</VRTDataset>")
}

type statistics struct {
	Count, Population int64
	Pixels            pixel.Census
	Mean              []float64
	Covariance        [][]float64
}

func loadStatistics(t *testing.T, folder string) (s statistics) {
	check(t, json.Unmarshal([]byte(read(t, folder)["s.json"]), &s))
	return s
}

// wantMoments compares with the definitions, worked out from the three kinds of pixel.
func (s statistics) wantMoments(t *testing.T, count int64, tolerance float64) {
	t.Helper()
	if all := int64(64 * groups); s.Count != count || s.Population != all || s.Pixels != (pixel.Census{Total: all, Valid: all}) {
		t.Errorf("got %+v, want a count of %d among %d", s, count, all)
	}
	var mean [2]float64
	for k, values := range kinds {
		mean[0], mean[1] = mean[0]+shares[k]*values[0], mean[1]+shares[k]*values[1]
	}
	for i := range 2 {
		for j := range 2 {
			covariance := 0.0
			for k, values := range kinds {
				covariance += shares[k] * (values[i] - mean[i]) * (values[j] - mean[j]) * float64(count) / float64(count-1)
			}
			if !(math.Abs(s.Mean[i]/mean[i]-1) <= tolerance && math.Abs(s.Covariance[i][j]/covariance-1) <= tolerance) {
				t.Errorf("bands %d and %d: mean %v and covariance %v, want %v and %v", i, j, s.Mean[i], s.Covariance[i][j], mean[i], covariance)
			}
		}
	}
}

func TestPastTwoToThe32Pixels(t *testing.T) {
	onlyIfLong(t)
	folder := t.TempDir()
	out := folder + "/out"
	statisticsOf := func(arguments string) statistics {
		files{}.replace(t, out)
		t.Logf("%s: %v", arguments, succeed(t, folder, arguments, "out/s.json").took)
		return loadStatistics(t, out)
	}
	writeMosaic(t, folder, pixel.Float32, "Float32")
	statisticsOf("fit --nodata none mosaic.vrt").wantMoments(t, 64*groups, 1e-12)
	writeMosaic(t, folder, pixel.Uint16, "UInt16")
	statisticsOf("fit --nodata none mosaic.vrt").wantMoments(t, 64*groups, 1e-15)
	statisticsOf("fit --nodata none --sample 1000000 mosaic.vrt").wantMoments(t, 1000000, 0.04) // five standard errors of the rare kinds' counts
	if got := statisticsOf("fit --nodata 65535 mosaic.vrt"); got.Pixels != (pixel.Census{Total: 64 * groups, Valid: 2 * groups, NoData: 62 * groups}) || got.Mean[0] != 2 {
		t.Errorf("got %+v", got)
	}
	if got := statisticsOf("fit mosaic.vrt"); got.Pixels != (pixel.Census{Total: 64 * groups, Valid: 2 * groups, Fill: 62 * groups}) {
		t.Errorf("65535 stands apart, so by default it is fill, but got %+v", got)
	}
	succeed(t, folder, fmt.Sprintf("fit --nodata none --window 0,0,%d,40000 mosaic.vrt north.json", side))
	succeed(t, folder, fmt.Sprintf("fit --nodata none --window 0,40000,%d,%d mosaic.vrt south.json", side, side-40000))
	statisticsOf("merge north.json south.json").wantMoments(t, 64*groups, 1e-14)

	write(t, folder+"/s.gsg", "1 2 2 2\n1 9\n0 30000\n1 1 0\n2 0 1\n2 9\n65535 60000\n1 1 0\n2 0 1\n")
	var result struct{ Classes []struct{ Count int64 } }
	check(t, json.Unmarshal([]byte(succeed(t, folder, "classify --json --nodata none --rule distance --signatures s.gsg mosaic.vrt classes.tif").stdout), &result))
	if got := result.Classes; len(got) != 2 || got[0].Count != 2*groups || got[1].Count != 62*groups {
		t.Errorf("the classes are %+v", got)
	}
	// Its last pixels lie past 4 GiB in the file.
	succeed(t, folder, fmt.Sprintf("fit --bands 1 --window %d,%d,64,1 classes.tif --overwrite out/s.json", side-64, side-1))
	if got := loadStatistics(t, out); got.Count != 64 || got.Mean[0] != (2*1+62*2)/64. {
		t.Errorf("the end of the class raster has %+v", got)
	}
}

// Two parts are made to claim 3 billion pixels each, of means 0.5 and 2.5 and a variance of 0.5.
func TestMergingPastTwoToThe32Pixels(t *testing.T) {
	t.Parallel()
	const count = 3_000_000_000
	folder := t.TempDir()
	for part := range 2 {
		name := fmt.Sprint(part, ".json")
		check(t, synthetic.New(2, 1, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(2*part + x) }).Write(folder+"/in.tif", "GTiff"))
		succeed(t, folder, "fit in.tif", name)
		write(t, folder+"/"+name, regexp.MustCompile(`"(count|population|total|valid)": ?2\b`).ReplaceAllString(read(t, folder)[name], fmt.Sprint(`"$1":`, count)))
	}
	succeed(t, folder, "merge 0.json 1.json s.json")
	got, variance := loadStatistics(t, folder), (2*(count-1)*0.5+2*count)/(2*count-1)
	if got.Count != 2*count || got.Pixels.Valid != 2*count || got.Mean[0] != 1.5 || math.Abs(got.Covariance[0][0]-variance) > 1e-14 {
		t.Errorf("got %+v, want a variance of %v", got, variance)
	}
}
