package tiles

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"pcraster/raster/pixel"
)

// Tiles are read back by the standard library's zlib and by the predictors as TIFF 6.0 and Adobe's Technical Note 3
// define them, written out below. Overviews are compared with a plain loop.

// picture is a raster in which NaN marks invalid pixels.
type picture struct {
	size  image.Point
	bands [][]float64
}

// newPicture has noise, a stretch of whole numbers, a corner that is invalid and some invalid specks.
func newPicture(l Layout) picture {
	p, rng := picture{size: l.Size}, rand.New(rand.NewPCG(1, 2))
	for band := range l.Bands {
		values := make([]float64, area(l.Size))
		for i := range values {
			x, y := i%l.Size.X, i/l.Size.X
			values[i] = asStored(l.Type, 20+float64(band)+60*rng.Float64())
			if y%23 > 18 {
				values[i] = float64(1 + x/9)
			}
			if x+8*y < 300 || y%5 == 0 && x%7 == 0 {
				values[i] = math.NaN()
			}
		}
		p.bands = append(p.bands, values)
	}
	return p
}

func asStored(t pixel.Type, v float64) float64 {
	switch {
	case t == pixel.Float32:
		return float64(float32(v))
	case t.IsFloat():
		return v
	}
	return math.RoundToEven(v)
}

func (p picture) halved(l Layout) picture {
	half := picture{size: image.Pt((p.size.X+1)/2, (p.size.Y+1)/2)}
	for _, values := range p.bands {
		means := make([]float64, area(half.size))
		for i := range means {
			x, y := i%half.size.X*2, i/half.size.X*2
			var sums [2]float64
			count := 0.0
			for k := range 4 {
				at := image.Pt(x+k%2, y+k/2)
				if at.In(image.Rectangle{Max: p.size}) && !math.IsNaN(values[at.Y*p.size.X+at.X]) {
					sums[k%2] += values[at.Y*p.size.X+at.X]
					count++
				}
			}
			means[i] = asStored(l.Type, (sums[0]+sums[1])/count)
			if l.Nearest {
				means[i] = values[y*p.size.X+x]
			}
		}
		half.bands = append(half.bands, means)
	}
	return half
}

// stored returns each band's bytes, and the mask's.
func (p picture) stored(l Layout) (bands [][]byte, mask []byte) {
	mask = make([]byte, area(p.size))
	for _, values := range p.bands {
		filled := make([]float64, len(values))
		for i, v := range values {
			filled[i] = l.NoData
			if !math.IsNaN(v) {
				filled[i], mask[i] = v, 255
			}
		}
		band := make([]byte, len(values)*l.Type.Size())
		l.Type.Pack(band, filled)
		bands = append(bands, band)
	}
	return bands, mask
}

// build puts a picture's windows in a random order, all at once.
func build(t *testing.T, l Layout, p picture, window image.Point, r Resources, folder string) (*Pyramid, error) {
	pyramid, across := New(l, r, folder), divideUp(l.Size, window)
	t.Cleanup(pyramid.Close)
	bands, mask := p.stored(l)
	var group errgroup.Group
	for _, i := range rand.New(rand.NewPCG(3, uint64(window.X))).Perm(area(across)) {
		corner := image.Pt(i%across.X*window.X, i/across.X*window.Y)
		first := corner.Y*l.Size.X + corner.X
		var planes []Plane
		for _, band := range bands {
			planes = append(planes, Plane{band[first*l.Type.Size():], l.Size.X * l.Type.Size()})
		}
		bounds := image.Rectangle{corner, corner.Add(window)}.Intersect(image.Rectangle{Max: l.Size})
		group.Go(func() error { return pyramid.Put(bounds, planes, Plane{mask[first:], l.Size.X}) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return pyramid, pyramid.Finish(context.Background())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tileOf(t *testing.T, p *Pyramid, k Key) []byte {
	data := make([]byte, p.Length(k))
	check(t, p.Read(data, k))
	return data
}

func decompress(t *testing.T, codec Codec, data []byte) []byte {
	var err error
	switch codec {
	case Deflate:
		reader, headerErr := zlib.NewReader(bytes.NewReader(data))
		check(t, headerErr)
		data, err = io.ReadAll(reader)
	case Zstd:
		reader, _ := zstd.NewReader(nil)
		defer reader.Close()
		data, err = reader.DecodeAll(data, nil)
	}
	check(t, err)
	return data
}

func unpredict(l Layout, row []byte) {
	size, bands := l.Type.Size(), l.groupBands()
	number := func(i int) uint64 {
		return binary.LittleEndian.Uint64(append(row[i:i+size:i+size], make([]byte, 8)...))
	}
	switch l.Predictor {
	case Horizontal:
		for i := bands * size; i < len(row); i += size {
			copy(row[i:], binary.LittleEndian.AppendUint64(nil, number(i)+number(i-bands*size))[:size])
		}
	case FloatingPoint:
		for i := bands; i < len(row); i++ {
			row[i] += row[i-bands]
		}
		for i, b := range bytes.Clone(row) {
			n := len(row) / size
			row[i%n*size+size-1-i/n] = b
		}
	}
}

// wantTile compares the pixels of a tile, and of its mask, that lie within the raster.
func wantTile(t *testing.T, p *Pyramid, k Key, bands [][]byte, mask []byte) {
	whole, within := p.bounds(k)
	size, width := p.Type.Size(), p.LevelSize(k.Level).X
	data, rowBytes := decompress(t, p.Codec, tileOf(t, p, k)), p.Tile.X*p.groupBands()*size
	if len(data) != rowBytes*p.Tile.Y {
		t.Fatalf("tile %v has %d bytes", k, len(data))
	}
	var bits []byte
	if p.Masked {
		bits = decompress(t, p.Codec, tileOf(t, p, Key{k.Level, p.MaskGroup(), k.Index}))
	}
	for y := range within.Dy() {
		row := data[y*rowBytes:][:rowBytes]
		unpredict(p.Layout, row)
		for i := range within.Dx() * p.groupBands() {
			x, band := i/p.groupBands(), k.Group+i%p.groupBands()
			at := (whole.Min.Y+y)*width + whole.Min.X + x
			if got, want := row[i*size:][:size], bands[band][at*size:][:size]; !bytes.Equal(got, want) {
				t.Fatalf("tile %v, band %d at %d,%d is %x, want %x", k, band, x, y, got, want)
			}
			if p.Masked && bits[(y*p.Tile.X+x)/8]>>(7-x%8)&1 != mask[at]&1 {
				t.Fatalf("the mask of tile %v is wrong at %d,%d", k, x, y)
			}
		}
	}
}

func TestTilesHoldThePixelsAndTheirOverviewsWhateverTheWindows(t *testing.T) {
	nan := math.NaN()
	for _, l := range []Layout{
		{Type: pixel.Float32, Bands: 3, Interleaved: true, NoData: nan, Encoding: Encoding{Deflate, 1, FloatingPoint}},
		{Type: pixel.Float32, Bands: 2, NoData: -9999.9, Encoding: Encoding{Deflate, 1, FloatingPoint}},
		{Type: pixel.Float64, Bands: 1, NoData: nan, Encoding: Encoding{Zstd, 1, FloatingPoint}},
		{Type: pixel.Int16, Bands: 9, Interleaved: true, NoData: -32768, Encoding: Encoding{Deflate, 6, Horizontal}},
		{Type: pixel.Uint8, Bands: 3, Interleaved: true, Masked: true, Encoding: Encoding{Zstd, 9, Horizontal}},
		{Type: pixel.Uint32, Bands: 2, Masked: true, Encoding: Encoding{None, 1, NoPredictor}},
		{Type: pixel.Uint8, Bands: 1, Nearest: true, Encoding: Encoding{Deflate, 1, NoPredictor}},
		{Type: pixel.Uint16, Bands: 1, Nearest: true, Masked: true, Encoding: Encoding{Deflate, 9, NoPredictor}},
	} {
		l.Size, l.Tile, l.Overviews = image.Pt(301, 67), image.Pt(144, 16), 3
		t.Run(fmt.Sprint(l.Type, l.Bands, l.Encoding), func(t *testing.T) {
			want, folder := newPicture(l), t.TempDir()
			whole, err := build(t, l, want, l.Size, Resources{1, 1 << 30}, folder)
			check(t, err)
			pieced, err := build(t, l, want, image.Pt(100, 7), Resources{3, l.TileBytes()}, folder)
			check(t, err)
			for level := range l.Overviews + 1 {
				bands, mask := want.stored(l)
				for i := range l.Groups() * l.Count(level) {
					k := Key{level, i % l.Groups(), i / l.Groups()}
					wantTile(t, pieced, k, bands, mask)
					if !bytes.Equal(tileOf(t, whole, k), tileOf(t, pieced, k)) {
						t.Fatalf("tile %v depends on the windows", k)
					}
				}
				want = want.halved(l)
			}
			if left, _ := os.ReadDir(folder); len(left) > 0 || pieced.waiting.scratch.file == nil {
				t.Errorf("want a scratch file without a name, and found %v", left)
			}
		})
	}
}

// Level 2 searches every row. Scores are centred, and the highest byte of values far from 0 hardly changes.
func TestStoringTheNoiseOfFloatsCostsNoSpace(t *testing.T) {
	l := Layout{Size: image.Pt(512, 32), Tile: image.Pt(512, 32), Type: pixel.Float32, Bands: 1, NoData: math.NaN()}
	noise, rng := make([]float64, area(l.Size)), rand.New(rand.NewPCG(1, 2))
	length := func(level int) float64 {
		l.Encoding = Encoding{Deflate, level, FloatingPoint}
		p, err := build(t, l, picture{l.Size, [][]float64{noise}}, l.Size, Resources{1, 0}, t.TempDir())
		check(t, err)
		return float64(p.Length(Key{}))
	}
	for mean, most := range map[float64]float64{0: 1, 1000: 1.03} {
		for i := range noise {
			noise[i] = mean + 100*rng.NormFloat64()
		}
		if ratio := length(1) / length(2); ratio >= most {
			t.Errorf("about %v, level 1 takes %.3f times the space of level 2", mean, ratio)
		}
	}
}

// Bytes of 64 equally likely values carry 6 bits each, and hardly ever repeat a stretch.
func TestNoiseWithoutMatchesIsStillCoded(t *testing.T) {
	row, rng := make([]byte, 1024), rand.New(rand.NewPCG(1, 2))
	for _, level := range []int{1, 6} {
		d := newDeflater(level)
		d.begin(200 * len(row))
		for range 200 {
			for i := range row {
				row[i] = byte(rng.IntN(64))
			}
			d.add(row, 0)
		}
		if share := float64(len(d.end())) / float64(200*len(row)); share > 0.77 {
			t.Errorf("level %d keeps %.3f of the bytes, want about 6/8", level, share)
		}
	}
}

func TestAMissingWindowOrScratchFileIsAnError(t *testing.T) {
	l := Layout{Size: image.Pt(40, 40), Tile: image.Pt(16, 16), Type: pixel.Uint8, Bands: 1}
	if err := New(l, Resources{1, 0}, t.TempDir()).Finish(context.Background()); err == nil {
		t.Error("an empty pyramid was finished")
	}
	if _, err := build(t, l, newPicture(l), l.Size, Resources{1, 0}, filepath.Join(t.TempDir(), "absent")); !os.IsNotExist(err) {
		t.Errorf("without its folder: %v", err)
	}
}
