package output

import (
	"context"
	"runtime/debug"
	"slices"

	"pcraster/internal/gdal"
)

// convert copies a finished draft into this format.
func (f format) convert(ctx context.Context, to, draft string, spec Spec, threads int, progress func(permille int)) error {
	config := writeConfig
	if f.config != nil {
		config = slices.Concat(config, f.config(f))
	}
	source, err := gdal.Open(draft, config)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // nothing is written to it
	if f.is("GTiff") && f.draftOverviews(spec) != nil {
		f = f.withDefaults("COPY_SRC_OVERVIEWS=YES")
	}
	makeRoomForGDAL(spec)
	if f.writesCube(source, spec) {
		return f.writeCube(ctx, to, source, spec, progress)
	}
	made, err := f.driver.Copy(ctx, to, source, f.tunedFor(spec, threads).options, progress)
	if err != nil {
		return err
	}
	if f.finish != nil {
		err = f.finish(made, spec)
	} else {
		err = made.Close()
	}
	if err != nil {
		return err
	}
	if !f.isKnownExact() {
		restoreMark(to, source)
	}
	return f.verify(ctx, to, source, spec)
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

// restoreMark adds our mark where the driver has copied no metadata, so that a later run may replace
// the file. Most formats take it in a .aux.xml when they are opened to read, and the others need an update.
func restoreMark(name string, draft *gdal.Dataset) {
	for _, open := range []func(string, gdal.Config) (*gdal.Dataset, error){gdal.Open, gdal.Edit} {
		isMarked := false
		withExisting(name, func(made *gdal.Dataset) { isMarked = tagOf(made.Metadata(""), softwareKey) != "" })
		if isMarked {
			return
		}
		// The raster is good without the mark, and is verified afterwards.
		if made, err := open(name, writeConfig); err == nil {
			_ = made.AddMetadata("", softwareKey+"="+draft.Metadata("").Get(softwareKey))
			_ = made.Close()
		}
	}
}
