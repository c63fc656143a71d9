package pipeline

import (
	"pcraster/cluster"
	"pcraster/cluster/iso"
	"pcraster/stats"
)

// Sampling says which pixels stand for the scene.
type Sampling struct {
	// Size is the number of valid pixels. By default a rotation takes all, and clustering 50,000 or as many as fit in 24 MiB.
	Size int
	// Seed chooses another sample, and other starts for clustering, ICA and the filling of gaps.
	Seed uint64
}

// sampleSize returns the user's size, else the pixels that the job wants, as far as they fit.
func (r *run) sampleSize(s Sampling, wanted int) int {
	if s.Size > 0 {
		return int(min(int64(s.Size), r.stack.Grid().Pixels()))
	}
	return stats.SampleSize(wanted, max(1, len(r.stack.Candidates())))
}

// planSample returns the size of the sample to take. It sets memory aside for that, and for all else that a fitting scan gathers.
func (r *run) planSample(s Sampling, wanted int) int {
	size, bands := r.sampleSize(s, wanted), len(r.stack.Candidates())
	r.needs.Held += stats.SampleMemory(size, bands) + r.reporter.memory() + r.savedSample.memory(bands)
	return size
}

// holdForClustering sets aside what clustering takes besides its sample.
func (r *run) holdForClustering(s Sampling) {
	r.needs.Held += iso.WorkingMemory(r.sampleSize(s, cluster.DefaultSample), len(r.stack.Candidates()), r.engine.Workers())
}
