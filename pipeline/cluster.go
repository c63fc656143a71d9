package pipeline

import (
	"cmp"
	"context"

	"pcraster/cluster"
	"pcraster/cluster/iso"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Clustering says how ISO clustering finds classes. Zero values are the defaults of package cluster.
type Clustering struct {
	// The data chooses a class count from Classes to MaxClasses, if that is larger.
	Classes, MaxClasses int
	Iterations          int
	Convergence         float64 // the share of the sample that must keep its class
	MinClassSize        int     // in sampled pixels
}

func (c Clustering) most() int { return max(c.Classes, c.MaxClasses) }

// ClusterJob finds classes in any raster and labels its pixels.
type ClusterJob struct {
	Input      Input
	Sampling   Sampling
	Clustering Clustering
	// Start is a signature file to start from, or "". It also decides the bands, and by default the class count.
	Start string
	// Gaps are by default dropped, or filled if they were for Start.
	Gaps      Gaps
	Labelling Labelling
	// Output is the class raster; its Type is ignored. The signatures go to its stem + ".signatures.json".
	Output    Output
	Reporting Reporting
	Settings
}

// Normalise is as [RotateJob.Normalise].
func (job *ClusterJob) Normalise() error {
	return cmp.Or(job.Clustering.check(job.Start == ""), normaliseGaps(&job.Gaps),
		job.Labelling.normalise(), job.Reporting.Check())
}

// Cluster finds classes in a sample of a scene, and writes their signatures and the class raster.
func Cluster(ctx context.Context, job ClusterJob) (*ClassResult, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	var first *cluster.Signatures
	var err error
	highest := job.Clustering.most()
	if job.Start != "" {
		if first, err = ReadSignatures(job.Start); err != nil {
			return nil, err
		}
		job.Clustering.Classes = cmp.Or(job.Clustering.Classes, len(first.Classes))
		highest = max(highest, first.HighestID())
	}
	if err = job.Clustering.check(true); err != nil {
		return nil, err
	}
	r, err := start(job.Settings, job.Input, job.Output.File, job.Start, job.Labelling.PriorsFile())
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.outputBytes = r.classBytes(job.Labelling, job.Clustering.most())
	space, err := r.selectSpace(first, job.Start, job.Gaps)
	if err != nil {
		return nil, err
	}
	found, err := r.claimClustering(ctx, job.Output, saved.WithEnding(job.Output.File, saved.SignaturesEnding), job.Clustering, job.Labelling, highest, raster.MaxBands)
	if err == nil {
		err = r.reporter.claim(r.outputs, job.Reporting)
	}
	if err != nil {
		return nil, err
	}

	r.needs.Rescans = true
	r.holdForClustering(job.Sampling)
	size := r.planSample(job.Sampling, cluster.DefaultSample)
	var filling *gaps.Model
	if first == nil || !first.RecordsBands() { // else selectSpace has settled it
		if filling, err = r.learnGapsOfClasses(ctx, job.Gaps, job.Sampling.Seed); err != nil {
			return nil, err
		}
	}
	var sample *stats.Sample
	err = r.scanToFit(ctx, "Sampling", func() pixel.Sink {
		sample = stats.NewSample(len(r.stack.Bands()), size, job.Sampling.Seed)
		return sample
	})
	if err != nil {
		return nil, r.suggestFilling(err, job.Gaps)
	}
	r.noteStack()
	r.noteFitted()
	r.notePixels()
	signatures, features, err := space()
	if err != nil {
		return nil, err
	}
	r.recordFilling(signatures, filling)
	if job.Gaps == DropGaps {
		signatures.Gaps = nil // that of Start
	}
	if err = r.addClusters(ctx, found, signatures, features, sample.Take(), job.Sampling.Seed); err != nil {
		return nil, err
	}
	if err = r.scanOutputs(ctx); err != nil {
		return nil, err
	}
	return r.finishClasses(ctx)
}

// clusterOutputs are the claimed files of a clustering.
type clusterOutputs struct {
	*classOutputs
	Clustering
	signatureFile string
	save          func(*cluster.Signatures) ([]note.Note, error)
}

func (r *run) claimClustering(ctx context.Context, out Output, signatureFile string, c Clustering, l Labelling, highest, dimensions int) (*clusterOutputs, error) {
	classes, err := r.claimClasses(ctx, out, l, highest, c.most(), dimensions)
	if err != nil {
		return nil, err
	}
	save, err := saved.ClaimSignatures(r.outputs, signatureFile)
	return &clusterOutputs{classes, c, signatureFile, save}, err
}

// find puts in s the classes of a sample of stored values, which features maps to their dimensions.
func (c Clustering) find(ctx context.Context, s *cluster.Signatures, features transform.Affine, sample []*pixel.Chunk, seed uint64, threads int) (outcome cluster.Outcome, notes []note.Note, err error) {
	if !features.IsIdentity() {
		sample = pixel.Map(features, sample)
	}
	outcome, err = iso.Find(ctx, s, sample, iso.Options{
		Classes: c.Classes, MaxClasses: c.MaxClasses, Iterations: c.Iterations, Convergence: c.Convergence, MinClassSize: c.MinClassSize, Seed: seed,
	}, threads)
	if outcome.Shortfall != "" {
		notes = append(notes, note.Warning("fewer-classes", "found %s, not %d: %s", counted(int64(len(s.Classes)), "class", "classes"), c.Classes, outcome.Shortfall))
	}
	if outcome.Outliers > 0 {
		notes = append(notes, note.New("outliers", "left out of the sample %s, too few for a class and far from all", counted(int64(outcome.Outliers), "pixel", "pixels")))
	}
	return outcome, append(notes, note.New("clustered", "%v", outcome)), err
}

// addClusters finds classes in a sample of stored values, saves them in s, and
// adds their raster to the writing scan. If s has classes, it starts from those.
func (r *run) addClusters(ctx context.Context, c *clusterOutputs, s *cluster.Signatures, features transform.Affine, sample []*pixel.Chunk, seed uint64) error {
	outcome, notes, err := c.find(ctx, s, features, sample, seed, r.engine.Workers())
	if err != nil {
		return err
	}
	r.notes = append(r.notes, notes...)
	if err = r.addLabels(c.classOutputs, s, features); err != nil {
		return err
	}
	r.classes.Outcome, r.classes.SignatureFile = &outcome, c.signatureFile
	s.Notes = r.notes
	_, err = c.save(s) // its notes are for a .gsg file
	return err
}

// inComponents returns signatures, as yet without classes, for the components that a model keeps.
func inComponents(model *transform.Model) *cluster.Signatures {
	return &cluster.Signatures{Rotation: &cluster.Rotation{Basis: model.Basis(), Components: model.Pick(model.Components)}}
}
