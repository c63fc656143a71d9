package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"

	"pcraster/internal/gdal"
)

// convert copies a finished draft into this format.
func (f format) convert(ctx context.Context, to, draft string, spec Spec, threads int, progress func(permille int)) error {
	source, err := gdal.Open(draft, writeConfig)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // nothing is written to it
	if f.is("GTiff") && f.draftOverviews(spec) != nil {
		f = f.withDefaults("COPY_SRC_OVERVIEWS=YES")
	}
	makeRoomForGDAL(spec)
	made, err := f.driver.Copy(ctx, to, source, f.tunedFor(spec, threads).options, progress)
	if err != nil {
		return err
	}
	if f.is("ENVI") {
		err = completeENVI(made, spec)
	}
	if err = cmp.Or(err, made.Close()); err == nil && f.is("ENVI") {
		err = removeFolderFromHeader(filepath.Dir(to))
	}
	if err != nil {
		return err
	}
	return f.verify(to, spec)
}

// makeRoomForGDAL trades the scans' buffers for a block cache.
func makeRoomForGDAL(spec Spec) {
	const cacheBytes = 32 << 20
	if spec.Grid.Pixels()*int64(len(spec.Bands)*spec.Type.Size()) > cacheBytes/8 { // else it costs more than the work
		debug.FreeOSMemory()
		gdal.ReturnFreedMemory()
	}
	gdal.SetCacheSize(cacheBytes)
}

// verify catches drivers that warn and then write something else.
func (f format) verify(name string, spec Spec) error {
	made, err := gdal.Open(name, writeConfig)
	if err != nil {
		return err
	}
	defer func() { _ = made.Close() }() // nothing is written to it
	if made.BandCount() < len(spec.Bands) {
		return fmt.Errorf("%s cannot hold %d bands", f.driver.Description(), len(spec.Bands))
	}
	if t, _ := made.Band(1).Type(); t.Union(spec.Type) != t {
		return fmt.Errorf("%s cannot hold %v values; choose another --type or --format", f.driver.Description(), spec.Type)
	}
	if spec.NoData.Set && made.Band(1).Properties().NoData == nil {
		return errors.New(f.driver.Description() + " cannot declare a nodata value; choose another --format")
	}
	return nil
}
