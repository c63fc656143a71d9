package label

import (
	"context"
	"image"

	"pcraster/cluster"
	"pcraster/cluster/echo"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/focal"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func echoNeeds(size image.Point, classes, dimensions int) raster.Needs {
	disk := focal.SpoolBytes[float32](size, min(classes, dimensions)) + echo.ScratchBytes(size)
	return raster.Needs{Late: echo.Memory(size, classes), Disk: disk}
}

// addEcho labels by fields. They grow in the order of whole rows, which a scan does not keep.
// So the scan spools the features, or the costs if those are fewer.
func (l *Labeller) addEcho(c *cluster.Classifier, features pixel.Op, spec output.Spec, further []pixel.Sink) error {
	sc, size := l.scene, spec.Grid.Size
	spool, err := scene.NewSpool[float32](sc, min(features.Outputs(), c.Costs.Outputs()))
	if err != nil {
		return err
	}
	scratch, err := sc.NewScratch(echo.ScratchBytes(size))
	if err != nil {
		return err
	}
	fields := echo.New(scratch, size, c.Echo())
	var spooled pixel.Sink = fields
	if features.Outputs() < c.Costs.Outputs() {
		centre, costs := c.Centred() // so that Float32 keeps the digits that tell classes apart
		centring := transform.Identity(len(centre))
		centring.Centre = centre
		sc.FeedThrough(features, centring, spool)
		spooled = pixel.Through(costs, fields)
	} else {
		sc.FeedThrough(features, c.Costs, spool)
	}
	sc.Then(func(ctx context.Context) error {
		if err := sc.ScanSource(ctx, "Fields", spool.Strips(fields.StripRows()), spooled); err != nil {
			return err
		}
		labels, err := fields.Labels(ctx)
		if err != nil {
			return err
		}
		if l.labels, err = sc.CreateInWindows(l.classes, spec, labels.Window); err != nil {
			return err
		}
		return sc.ScanSource(ctx, "Writing", labels, pixel.Join(l.labels, further...))
	})
	return nil
}
