package scene

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// on runs a job on a GeoTIFF of the raster.
func on(t *testing.T, r *synthetic.Raster, job func(*Scene) error) error {
	t.Helper()
	name := filepath.Join(t.TempDir(), "in.tif")
	if err := r.Write(name, "GTiff"); err != nil {
		t.Fatal(err)
	}
	setup := Setup{Input: Input{Files: []string{name}}}
	setup.NewOutputs = func() *output.Set { return output.NewSet(nil, false) }
	_, err := Do(setup, func(sc *Scene) (*struct{}, error) { return nil, job(sc) })
	return err
}

func TestNeedsCannotComeAfterTheBudget(t *testing.T) {
	defer func() {
		if text, _ := recover().(string); !strings.Contains(text, "after the budget") {
			t.Errorf("late needs gave %q", text)
		}
	}()
	t.Error(on(t, synthetic.Correlated(20, 10, 3, pixel.Int16, 1), func(sc *Scene) error {
		if err := sc.SelectChosen(raster.Selection{}); err != nil {
			return err
		}
		err := sc.Prepare(t.Context())
		sc.Declare(raster.Needs{Held: 1})
		return err
	}))
}

func TestAFitOfNoValidPixelSaysWhy(t *testing.T) {
	halves := synthetic.New(20, 10, 2, pixel.Int16, func(b, x, _ int) float64 { return float64((b + x/10) % 2) })
	err := on(t, halves.WithNoData(0), func(sc *Scene) error {
		if err := sc.SelectChosen(raster.Selection{}); err != nil {
			return err
		}
		return sc.ScanToFit(t.Context(), "", func() pixel.Sink { return pixel.Tee{} })
	})
	if !errors.Is(err, ErrNoPixels) || !errors.Is(err, ErrTooFewPixels) || !strings.Contains(err.Error(), "has 100") {
		t.Errorf("got %v", err)
	}
}

// By hand: Uint8 has 254 steps from 1 to 255.
func TestScalingSparesTheLowestValue(t *testing.T) {
	if scale, offset := scaleToFit(10, 518, pixel.Uint8); scale != 2 || offset != 8 {
		t.Errorf("got scale %g and offset %g", scale, offset)
	}
	if scale, offset := scaleToFit(7, 7, pixel.Uint8); scale != 1 || offset != 6 {
		t.Errorf("a constant band got scale %g and offset %g", scale, offset)
	}
}

// counting is an operation that counts the pixels that it is applied to.
type counting struct {
	transform.Affine
	pixels *atomic.Int64
}

func (c counting) Apply(dst, src *pixel.Chunk) {
	c.pixels.Add(int64(src.Len))
	c.Affine.Apply(dst, src)
}

func TestASharedOperationSeesEachPixelOnce(t *testing.T) {
	var first, second atomic.Int64
	err := on(t, synthetic.Correlated(20, 10, 3, pixel.Int16, 1), func(sc *Scene) error {
		if err := cmp.Or(sc.SelectChosen(raster.Selection{}), sc.Prepare(t.Context())); err != nil {
			return err
		}
		op := Share(counting{transform.Identity(3), &first})
		for range 2 {
			sc.FeedThrough(op, counting{transform.Identity(3), &second}, pixel.Tee{})
		}
		return sc.Write(t.Context())
	})
	if err != nil || first.Load() != 200 || second.Load() != 400 {
		t.Errorf("the shared step saw %d of 200 pixels, and the two after it %d: %v", first.Load(), second.Load(), err)
	}
}
