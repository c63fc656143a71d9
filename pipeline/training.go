package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// CreateSignaturesJob measures classes that the user has marked.
type CreateSignaturesJob struct {
	Input Input
	// Training is polygons in any CRS, or a class raster on any grid in which 0 and nodata are unlabelled.
	Training string
	// Field is the polygons' attribute that holds the class: a number, or a name.
	// Names take the numbers that are left, in alphabetical order.
	Field string
	// Gaps are dropped by default. If they are filled, the signatures keep the model for [Classify].
	Gaps Gaps
	// File is the signature file to write: ArcGIS's format if it ends in .gsg, else JSON.
	File string
	Settings
}

// CreateSignatures finds the mean and covariance of each class's valid pixels.
func CreateSignatures(ctx context.Context, job CreateSignaturesJob) (*SignatureResult, error) {
	if err := normaliseGaps(&job.Gaps); err != nil {
		return nil, err
	}
	r, err := start(job.Settings, job.Input, job.File)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err = r.addPlane(raster.Overlay{File: job.Training, Attribute: job.Field}); err != nil {
		return nil, err
	}
	labels := r.inputs.LabelsOf(0)
	switch {
	case labels.IsPolygons && job.Field == "":
		return nil, fmt.Errorf("say with --field which attribute of %s holds the class; it has %q", job.Training, labels.Attributes)
	case !labels.IsPolygons && job.Field != "":
		return nil, fmt.Errorf("--field does not apply: %s is a raster", job.Training)
	}
	if err = checkIDs(labels.Values, job.Training); err != nil {
		return nil, err
	}
	if err = r.selectBands(false); err != nil {
		return nil, err
	}
	save, err := saved.ClaimSignatures(r.outputs, job.File)
	if err != nil {
		return nil, err
	}
	filling, err := r.learnGapsOfClasses(ctx, job.Gaps, 0)
	if err != nil {
		return nil, err
	}
	var byClass *stats.ByClass
	err = r.scanToFit(ctx, "Statistics", func() pixel.Sink {
		byClass = stats.NewByClass(r.stack.Types(), cluster.MaxClasses)
		return byClass
	})
	if err != nil {
		return nil, r.suggestFilling(err, job.Gaps)
	}
	r.noteStack()
	r.noteFitted()
	r.notePixels()
	s := r.ownSpace()
	r.recordFilling(s, filling)
	if s.Classes, err = r.trainedClasses(byClass, labels, job); err != nil {
		return nil, err
	}
	if err = s.Check(); err != nil {
		return nil, fmt.Errorf("cannot make signatures from %s: %w", job.Training, err)
	}
	r.noteSingular(s)
	s.Notes = r.notes
	notes, err := save(s)
	if err == nil {
		err = r.outputs.Commit(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &SignatureResult{s, append(r.notes, notes...), job.File}, nil
}

// checkIDs allows 0, which is no class.
func checkIDs(values []float64, file string) error {
	for _, v := range values {
		if v < 0 || v > cluster.MaxID || v != math.Trunc(v) {
			return fmt.Errorf("%s has a class %v; classes are whole numbers from 1 to %d", file, v, cluster.MaxID)
		}
	}
	return nil
}

func (r *run) trainedClasses(byClass *stats.ByClass, labels raster.PlaneLabels, job CreateSignaturesJob) (classes []cluster.Class, err error) {
	values, moments := byClass.Moments()
	if err = checkIDs(values, job.Training); err != nil {
		return nil, err
	}
	nameOf := func(id float64) string {
		if int(id) < len(labels.Names) {
			return labels.Names[int(id)]
		}
		return ""
	}
	for i, id := range values {
		moments[i].Rescale(r.scaling())
		c := cluster.NewClass(int(id), moments[i])
		if name := nameOf(id); name != "" {
			c.Name = name
		}
		if k := slices.IndexFunc(labels.Legend, func(own output.Category) bool { return own.Value == c.ID }); k >= 0 {
			c.Colour = cluster.Colour(labels.Legend[k].Colour)
		}
		classes = append(classes, c)
	}
	r.noteLookalikes(labels.Names)
	var missed []string
	for _, id := range labels.Values {
		if !slices.Contains(values, id) {
			missed = append(missed, strings.TrimSpace(fmt.Sprint("class ", id, " ", nameOf(id))))
		}
	}
	if len(labels.Values) > 0 && labels.Values[0] == 0 {
		r.warn("unlabelled", "the polygons of class 0 are left out: 0 is nodata in a class raster")
		missed = missed[1:]
	}
	if len(missed) > 0 {
		r.warn("small-classes", "left out, for want of any valid pixel: %s", strings.Join(missed, ", "))
	}
	if classes == nil {
		return nil, fmt.Errorf("%w: %s labels none of the scene's valid pixels", ErrTooFewPixels, job.Training)
	}
	return classes, nil
}

// noteLookalikes warns of names that differ only in case. That may be a slip, or a code such as geologists use.
func (r *run) noteLookalikes(names []string) {
	first := map[string]string{}
	for _, name := range names {
		key := strings.ToLower(name)
		if earlier, seen := first[key]; !seen {
			first[key] = name
		} else if earlier != name {
			r.warn("class-names", "%q and %q are two classes; 'signatures edit --merge' makes them one", earlier, name)
		}
	}
}
