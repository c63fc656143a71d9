package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// PartSample is the sample that a fit saves beside its statistics, as one part of a later merge.
type PartSample struct {
	scene    *scene.Scene
	document output.Document
	size     int
	seed     uint64
	sample   *stats.Sample
}

// ClaimSample claims a sample of one pixel in 64 of the grid, or of least if that is more, and never of more than
// clustering takes. So a pool of many scenes has enough, in little room.
func ClaimSample(sc *scene.Scene, statsFile string, least int, seed uint64) *PartSample {
	size := int(min(max(2, int64(least), sc.Stack.Grid().Pixels()/64), cluster.DefaultSample))
	n := len(sc.Stack.Candidates())
	sc.Declare(raster.Needs{Held: stats.SampleMemory(stats.SampleSize(size, n), n)})
	document, err := sc.Outputs.ClaimDocument(saved.SampleBeside(statsFile))
	sc.Refuse(err)
	return &PartSample{scene: sc, document: document, size: size, seed: seed}
}

// NewSink starts the sample afresh, for a fitting scan.
func (s *PartSample) NewSink() pixel.Sink {
	n := len(s.scene.Stack.Bands())
	s.sample = stats.NewSample(n, stats.SampleSize(s.size, n), s.seed)
	return s.sample
}

// Write saves the sample of the scan that gave that model.
func (s *PartSample) Write(model *transform.Model) error {
	return s.document.Write(func(w io.Writer) error { return s.sample.Write(w, model.Parts[0]) })
}

// pooledSample gathers the parts' saved samples, as stored values of the first part's bands.
type pooledSample struct {
	Options
	sample *stats.Sample // nil before the first part
}

// add pools the sample of a part that the pool of that source has accepted.
func (p *pooledSample) add(ctx context.Context, name string, part *transform.Model, source transform.Source) error {
	if p.sample == nil {
		needsPixels := cmp.Or(p.Method, part.Method).SamplePixels() > 0 || p.Robust || part.Robust != nil
		p.WantSample = p.WantSample || needsPixels && saved.IsRegular(saved.SampleBeside(name))
		p.sample = stats.NewSample(len(part.Bands), stats.SampleSize(cluster.DefaultSample, len(part.Bands)), 0)
	}
	if !p.WantSample {
		return nil
	}
	own, err := saved.Read(ctx, "sample", saved.SampleBeside(name), func(r io.Reader) (*stats.Sample, error) {
		if len(part.Parts) != 1 {
			return nil, errors.New("its statistics are not those of one scene")
		}
		return stats.ReadSample(r, part.Parts[0], len(part.Bands))
	})
	if err != nil {
		return fmt.Errorf("%w; this merge needs the pixels that batch --fit-only saves with each part", err)
	}
	pairs, err := bands.Match(source.Used(), source.StackSize, part.Used(), part.StackSize)
	if err != nil {
		return err
	}
	scale, offset := bands.Scaling(source.Used(), source.Raw)
	ownScale, ownOffset := bands.Scaling(part.Used(), part.Raw)
	p.sample.Pool(own, func(stored []float64, b int) float64 {
		from := pairs[b].Index
		return stored[from]*(ownScale[from]/scale[b]) + (ownOffset[from]-offset[b])/scale[b]
	})
	return nil
}
