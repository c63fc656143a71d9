package fill

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// endsOf adds values in runs of so many, as the chunks of a scan.
func endsOf(values []float64, run int) *Ends {
	ends := new(Ends)
	for part := range slices.Chunk(values, run) {
		plane, valid := make([]float64, kernel.Words(len(part))*kernel.Word), pixel.NewMask(len(part))
		copy(plane, part)
		valid.Fill(len(part))
		ends.Add(plane, valid, [2]pixel.Mask{pixel.NewMask(len(part)), pixel.NewMask(len(part))})
	}
	return ends
}

// The expected levels come from sorting and counting all values.
func TestEndsAreExactInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values, counts := make([]float64, 1+rng.IntN(900)), map[float64]int64{}
		kinds := 1 + rng.IntN(40)
		for i := range values {
			values[i] = float64(rng.IntN(kinds) * rng.IntN(2))
			counts[values[i]]++
		}
		half := rng.IntN(len(values))
		ends := endsOf(values[half:], 1+rng.IntN(300))
		ends.Merge(endsOf(values[:half], 64))
		slices.Sort(values)
		distinct := slices.Compact(values)
		var want []level
		for i, v := range distinct {
			switch fromEnd := min(i, len(distinct)-1-i); {
			case fromEnd < depth-1:
				want = append(want, level{v, counts[v]})
			case fromEnd == depth-1:
				want = append(want, level{v, 0})
			}
		}
		if got := ends.levels(); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// spread returns 200 evenly spaced values.
func spread(lo, hi float64) (values []float64) {
	for i := range 200 {
		values = append(values, lo+(hi-lo)*float64(i)/199)
	}
	return values
}

func with(values []float64, value float64, count int) []float64 {
	return append(slices.Clone(values), slices.Repeat([]float64{value}, count)...)
}

func sceneOf(t pixel.Type, planes ...[]float64) (scene []Band) {
	for _, plane := range planes {
		scene = append(scene, Band{endsOf(plane, 128), t})
	}
	return scene
}

// The cases follow the rule in docs/rules.md.
func TestOneBand(t *testing.T) {
	usual, lowestFloat := spread(1000, 3000), -float64(math.MaxFloat32)
	for name, c := range map[string]struct {
		typ          pixel.Type
		values, want []float64
	}{
		"one pixel of -9999":         {pixel.Int16, with(usual, -9999, 1), []float64{-9999}},
		"both ends":                  {pixel.Int16, with(with(usual, -32768, 3), 32767, 1), []float64{-32768, 32767}},
		"two at one end":             {pixel.Float32, with(with(usual, lowestFloat, 3), -9999, 9), []float64{lowestFloat, -9999}},
		"netCDF's default":           {pixel.Float32, with(usual, 9.96921e36, 1), []float64{9.96921e36}},
		"rounded to Float32":         {pixel.Float32, with(usual, float64(float32(-999.9)), 1), []float64{float64(float32(-999.9))}},
		"-99 below a wide range":     {pixel.Int16, with(spread(0, 9000), -99, 4), []float64{-99}},
		"smeared by resampling":      {pixel.Float32, with(spread(-9990, 300), -9999, 50), []float64{-9999}},
		"255 beside percentages":     {pixel.Uint8, with(spread(0, 100), 255, 5), []float64{255}},
		"255 beside a few codes":     {pixel.Uint8, []float64{0, 1, 1, 2, 255, 255}, []float64{255}},
		"any distant repeated value": {pixel.Int16, with(usual, 12345, 40), []float64{12345}},
		"nothing but fill":           {pixel.Uint16, with(nil, 65535, 9), []float64{65535}},
		"a constant and fill":        {pixel.Int16, []float64{1, 1, -9999}, []float64{-9999}},

		"saturated clouds":      {pixel.Uint8, with(spread(0, 153), 255, 500), nil},
		"one white pixel":       {pixel.Uint8, with(spread(0, 50), 255, 1), nil},
		"saturation":            {pixel.Uint16, with(spread(5000, 60000), 65535, 500), nil},
		"dry cells":             {pixel.Float32, with(spread(0.01, 80), 0, 500), nil},
		"a spectrometer's zero": {pixel.Int16, with(spread(300, 3000), 0, 5), nil},
		"a two-valued layer":    {pixel.Uint16, []float64{0, 0, 65535, 65535}, nil},
		"three codes":           {pixel.Uint8, []float64{0, 0, 128, 128, 255, 255}, nil},
		"one bright roof":       {pixel.Uint16, with(usual, 23456, 1), nil},
		"the ocean's floor":     {pixel.Int16, with(spread(-9990, 0), -9999, 1), nil},
		"huge measurements":     {pixel.Float64, spread(1e30, 9e30), nil},
		"a constant":            {pixel.Uint8, with(nil, 0, 9), nil},
	} {
		if got := Find(sceneOf(c.typ, c.values))[0]; !slices.Equal(got, c.want) {
			t.Errorf("%s: found %v, want %v", name, got, c.want)
		}
	}
}

func TestBandsOfAScene(t *testing.T) {
	narrow, wide, bright := spread(1000, 3000), spread(1000, 60000), spread(5000, 60000)
	for name, c := range map[string]struct {
		scene []Band
		want  [][]float64
	}{
		"one band gives the fill away": {
			sceneOf(pixel.Uint16, with(narrow, 65535, 1), with(wide, 65535, 7)), [][]float64{{65535}, {65535}}},
		"any value in all bands": {
			sceneOf(pixel.Int16, with(narrow, 123, 30), with(narrow, 123, 30)), [][]float64{{123}, {123}}},
		"but not in different pixels": {
			sceneOf(pixel.Int16, with(narrow, 123, 30), with(narrow, 123, 31)), [][]float64{nil, nil}},
		"a spectrometer's few zeros": {
			sceneOf(pixel.Int16, append(slices.Repeat([][]float64{narrow}, 99), with(spread(300, 500), 0, 5))...), make([][]float64, 100)},
		"the collar of one date in a stack": {
			sceneOf(pixel.Uint16, with(with(bright, 5001, 1), 0, 30), with(spread(5000, 9000), 0, 30), bright), [][]float64{{0}, {0}, nil}},
	} {
		if got := Find(c.scene); !slices.EqualFunc(got, c.want, slices.Equal) {
			t.Errorf("%s: found %v, want %v", name, got, c.want)
		}
	}
}

func TestBlack(t *testing.T) {
	dark, light := spread(1, 200), spread(100, 200)
	for name, c := range map[string]struct {
		typ            pixel.Type
		values         []float64
		black          Black
		declares, want bool
	}{
		"a collar":                        {pixel.Uint16, with(dark, 0, 50), Black{Count: 50}, false, true},
		"cells that are often dry":        {pixel.Float32, with(dark, 0, 90), Black{Count: 50}, false, false},
		"a ragged collar":                 {pixel.Uint16, with(light, 0, 90), Black{Count: 50}, false, true},
		"dark pixels beside nodata":       {pixel.Uint16, with(dark, 0, 50), Black{Count: 50}, true, false},
		"a collar beside nodata":          {pixel.Uint16, with(light, 0, 50), Black{Count: 50}, true, true},
		"shadows in a photograph":         {pixel.Uint8, with(dark, 0, 50), Black{Count: 50}, false, false},
		"a photograph with black corners": {pixel.Uint8, with(dark, 0, 90), Black{50, true}, false, true},
		"cover with a bare corner":        {pixel.Uint8, with(spread(1, 100), 0, 90), Black{50, true}, false, false},
		"codes with an empty corner":      {pixel.Uint8, with([]float64{128, 255}, 0, 90), Black{50, true}, false, false},
		"presence in the same cells":      {pixel.Uint16, with(with(nil, 1, 40), 0, 50), Black{50, true}, false, false},
	} {
		if got := BlackIsFill(sceneOf(c.typ, c.values, c.values), c.black, c.declares); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// The cases follow the rule in docs/rules.md.
func TestStackedCollars(t *testing.T) {
	clean := spread(1, 3000)
	june, july, few := with(clean, 0, 30), with(clean, 0, 70), with(clean, 0, 9)
	for name, c := range map[string]struct {
		scene []Band
		want  []int
	}{
		"heights and an image": {sceneOf(pixel.Int16, clean, june, june, june), []int{1, 2, 3}},
		"two dates":            {sceneOf(pixel.Uint16, june, june, june, july, july, july), []int{0, 1, 2, 3, 4, 5}},
		"months of snow":       {sceneOf(pixel.Uint16, june, july, july, july, clean), nil},
		"two layers":           {sceneOf(pixel.Uint16, june, june, clean), nil},
		"a few dark pixels":    {sceneOf(pixel.Uint16, few, few, few, clean), nil},
		"heights of a canopy":  {sceneOf(pixel.Float32, june, june, june, clean), nil},
	} {
		if got := StackedCollars(c.scene); !slices.Equal(got, c.want) {
			t.Errorf("%s: found %v, want %v", name, got, c.want)
		}
	}
}
