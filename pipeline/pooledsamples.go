package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// pooledSamples gathers the saved samples of a merge's parts, as stored values of the first part's bands.
type pooledSamples struct {
	method transform.Method // that the job asks for
	wanted bool             // for classes or for ICA
	size   int              // 0 before the first part
	sample *stats.Portable
	save   func(*cluster.Signatures) ([]note.Note, error) // nil without classes
}

func claimPooledClasses(outputs *output.Set, job MergeJob) (p *pooledSamples, err error) {
	p = &pooledSamples{method: job.Rotation.Method, wanted: job.Clustering.most() > 0}
	if p.wanted && job.Stats != "" {
		p.save, err = saved.ClaimSignatures(outputs, saved.SignaturesBeside(job.Stats))
	}
	return p, err
}

// add pools the sample of a part that the pool of that source has accepted.
func (p *pooledSamples) add(name string, part *transform.Model, source transform.Source) error {
	if isFirst := p.size == 0; isFirst {
		p.wanted = p.wanted || cmp.Or(p.method, part.Method) == transform.ICA && saved.IsRegular(saved.SampleBeside(name))
		p.size = stats.SampleSize(cluster.DefaultSample, len(part.Bands))
		p.sample = stats.NewPortable(len(part.Bands))
	}
	if !p.wanted {
		return nil
	}
	own, err := saved.Read("sample", saved.SampleBeside(name), func(r io.Reader) (*stats.Portable, error) {
		if len(part.Parts) != 1 {
			return nil, errors.New("its statistics are not those of one scene")
		}
		return stats.ReadPortable(r, part.Parts[0], len(part.Bands))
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
	p.sample.Pool(own, p.size, func(stored []float64, b int) float64 {
		from := pairs[b].Index
		return stored[from]*(ownScale[from]/scale[b]) + (ownOffset[from]-offset[b])/scale[b]
	})
	return nil
}

// chunks returns the pooled sample, or nil if none was wanted.
func (p *pooledSamples) chunks() []*pixel.Chunk {
	if !p.wanted {
		return nil
	}
	return p.sample.Chunks(p.size)
}

// cluster finds and saves the classes, if the job asks for any, and adds their notes to the model's.
func (p *pooledSamples) cluster(ctx context.Context, model *transform.Model, found measured, job MergeJob) (*ClassMap, error) {
	if job.Clustering.most() == 0 {
		return nil, nil
	}
	s := inComponents(model)
	outcome, notes, err := job.Clustering.find(ctx, s, scores(model, model.Components), found.sample, found.seed, found.threads)
	if err != nil {
		return nil, err
	}
	model.Notes = append(model.Notes, notes...)
	s.Notes = model.Notes
	classes := &ClassMap{Signatures: s, Outcome: &outcome}
	if p.save != nil {
		classes.SignatureFile = saved.SignaturesBeside(job.Stats)
		_, err = p.save(s)
	}
	return classes, err
}
