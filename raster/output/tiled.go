package output

import (
	"cmp"
	"context"
	"image"
	"os"
	"path/filepath"

	"pcraster/raster"
	"pcraster/raster/output/internal/tifffile"
	"pcraster/raster/output/internal/tiles"
)

// tiledStore encodes tiles as their windows arrive. The draft holds only the tags.
type tiledStore struct {
	w       *Writer
	file    tifffile.Options
	pyramid *tiles.Pyramid
}

// resourcesOf is what an engine can spare for the tiles of one raster.
func resourcesOf(engine *raster.Engine) tiles.Resources {
	return tiles.Resources{Workers: engine.Compressors(), WaitingBytes: int(engine.Budget() / 10)}
}

// createTiled starts a raster whose parts hold each band of a window as one block.
func (r *Raster) createTiled(spec Spec, window image.Point, t *tiling) (*Writer, error) {
	dataset, err := r.createDraft(spec, t.tagOptions())
	if err != nil {
		return nil, err
	}
	w := newWriter(r, dataset, spec, window, window)
	w.store = &tiledStore{w, t.file, tiles.New(t.Layout, r.resources, filepath.Dir(r.target.Draft()))}
	return w, nil
}

func (s *tiledStore) put(window image.Rectangle, packed, shown []byte) error {
	w := s.w
	bands := make([]tiles.Plane, len(w.spec.Bands))
	for i := range bands {
		bands[i].Values = w.blank
	}
	for plane, band := range w.planes {
		if packed != nil {
			bands[band] = tiles.Plane{Values: packed[plane*w.planeBytes():], Stride: w.block.X * w.spec.Type.Size()}
		}
	}
	return s.pyramid.Put(window, bands, tiles.Plane{Values: shown, Stride: w.block.X})
}

func (s *tiledStore) commitMask(_ image.Rectangle, _ []byte, allValid bool) error {
	s.file.Mask = s.file.Mask || !allValid
	return nil
}

func (s *tiledStore) hasMask() bool { return s.file.Mask }

func (s *tiledStore) finish(ctx context.Context, engine *raster.Engine) error {
	defer s.close() // the next raster may need the room
	t := s.w.raster.target
	tags, err := os.ReadFile(t.Draft())
	if err := cmp.Or(err, t.CheckRoom(), s.pyramid.Finish(ctx)); err != nil {
		return err
	}
	job := tifffile.Job{
		Options: s.file, Tags: tags, Tiles: s.pyramid, Threads: engine.Compressors(), Progress: stage(engine, "Finishing"),
	}
	if s.w.spec.Legend != nil {
		job.Item = tableItem(t.Draft())
	}
	if err := job.Write(ctx, t.Path()); err != nil {
		return err
	}
	return cmp.Or(promoteAuxiliary(t), os.Remove(t.Draft()))
}

func (s *tiledStore) close() { s.pyramid.Close() }
