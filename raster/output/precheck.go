package output

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/system"
	"pcraster/raster/pixel"
)

// Precheck returns an error if the format cannot hold so many bands of a type, wherever they lie. A count of 0 stands for any.
// Of the name only the extension matters. It tries the common formats alone: others may depend on the grid.
func (f Format) Precheck(ctx context.Context, name string, t pixel.Type, count int) error {
	resolved, err := f.resolve(name)
	if err != nil || resolved.isNative() || !resolved.anyGrid {
		return err
	}
	if resolved.reprojects() { // a reprojection works only in its part of the world
		return nil
	}
	folder, err := os.MkdirTemp("", "pcraster-")
	if err != nil {
		return nil // each scene will find out
	}
	defer func() { _ = os.RemoveAll(folder) }()
	spec := Spec{Type: t}
	counts, trial := []int{count}, filepath.Join(folder, "NAME."+resolved.driver.Extension())
	if count == 0 {
		counts = []int{4, 3, 1} // some options need colours
	}
	for _, count := range counts {
		spec.Bands = slices.Repeat([]Band{{Band: bands.Band{Scale: 1}}}, count)
		set := NewSet(nil, false)
		_, err = set.ClaimRaster(ctx, trial, Format{Driver: resolved.driver.Description(), Options: f.Options}, spec)
		set.Close()
		if err == nil || system.IsExhausted(err) || ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return FormatError{errors.New(strings.ReplaceAll(err.Error(), folder+string(filepath.Separator), ""))}
}
