package pipeline

import (
	"errors"
	"io"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// savedSample is the sample that a fit will save. With nil its methods do nothing.
type savedSample struct {
	document output.Document
	size     int
	seed     uint64
	sample   *stats.Sample
}

func (r *run) claimSample(job FitJob) error {
	if job.Part == nil {
		return nil
	}
	if job.Stats == "" {
		return errors.New("a sample is saved beside the statistics, so they need a name")
	}
	size := max(2, int64(job.Part.LeastSample), r.stack.Grid().Pixels()/64)
	document, err := r.outputs.ClaimDocument(saved.SampleBeside(job.Stats))
	r.savedSample = &savedSample{document: document, size: int(min(size, cluster.DefaultSample)), seed: job.Sampling.Seed}
	return err
}

// alsoSaved adds the sample to a fitting scan. That of the last one is saved.
func (r *run) alsoSaved(sink pixel.Sink) pixel.Sink {
	if r.savedSample == nil {
		return sink
	}
	n := len(r.stack.Bands())
	r.savedSample.sample = stats.NewSample(n, stats.SampleSize(r.savedSample.size, n), r.savedSample.seed)
	return pixel.Tee{r.savedSample.sample, sink}
}

func (s *savedSample) memory(bands int) int64 {
	if s == nil {
		return 0
	}
	return stats.SampleMemory(stats.SampleSize(s.size, bands), bands)
}

func (s *savedSample) write(model *transform.Model) error {
	if s == nil {
		return nil
	}
	return s.document.Write(func(w io.Writer) error { return s.sample.Portable().Write(w, model.Parts[0]) })
}
