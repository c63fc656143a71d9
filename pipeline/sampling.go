package pipeline

import (
	"pcraster/cluster"
	"pcraster/stats"
)

// Sampling says which pixels stand for the scene.
type Sampling struct {
	// Size is the number of valid pixels. By default a rotation takes all, and clustering 50,000 or as many as fit in 24 MiB.
	Size int
	// Seed chooses another sample, and other starts for clustering, ICA and the filling of gaps.
	Seed uint64
}

// planSample returns the size of the sample to take: the user's, else the pixels that the job wants, as far as they fit.
// It sets memory aside for that, and for all else that a fitting scan gathers.
func (r *run) planSample(s Sampling, wanted int) int {
	size, bands := int(min(int64(max(0, s.Size)), r.stack.Grid().Pixels())), len(r.stack.Candidates())
	if size == 0 {
		size = stats.SampleSize(wanted, max(1, bands))
	}
	r.engine.Held += stats.SampleMemory(size, bands)
	if wanted > 0 { // clustering is the most that is done with it
		r.engine.Held += cluster.WorkingMemory(size, bands, r.engine.Workers())
	}
	r.engine.Held += r.reporter.memory()
	r.engine.Held += r.savedSample.memory(bands)
	return size
}
