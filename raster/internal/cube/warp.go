package cube

import (
	"image"

	"pcraster/internal/gdal"
)

// Warper returns [gdal.Dataset.Warp] for a cube.
func (r *Reader) Warper(c *Cube) func([]byte, *gdal.Mapping, gdal.Location, image.Point, gdal.Warp) error {
	return func(buffer []byte, m *gdal.Mapping, window gdal.Location, size image.Point, w gdal.Warp) error {
		var held image.Rectangle
		// The warper asks for one band at a time, and a chunk has many.
		supply := func(plane []byte, band int, bounds image.Rectangle) error {
			bytes := bounds.Dx() * bounds.Dy() * w.Type.Size()
			if bounds != held {
				if err := r.Read(r.patch.AtLeast(len(w.Bands)*bytes), c, bounds, w.Bands); err != nil {
					return err
				}
				held = bounds
			}
			copy(plane, r.patch[band*bytes:][:bytes])
			return nil
		}
		return gdal.WarpSupplied(buffer, supply, c.Size(), m, window, size, w)
	}
}
