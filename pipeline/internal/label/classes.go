package label

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"pcraster/cluster"
	"pcraster/cluster/iso"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// Clusterer is a [Labeller] that first finds its classes, and saves them.
type Clusterer struct {
	*Labeller
	options iso.Options
	save    func(*cluster.Signatures) ([]note.Note, error)
}

// Search describes a clustering.
type Search struct {
	iso.Options
	Pixels int    // in its sample
	File   string // for its signatures
	// HighestID and Dimensions are as in [Bounds].
	HighestID, Dimensions int
}

// ClaimClustering is [Claim] for classes that are yet to be found.
func ClaimClustering(ctx context.Context, sc *scene.Scene, out scene.Output, o Options, s Search) *Clusterer {
	l := Claim(ctx, sc, out, o, Bounds{s.HighestID, max(s.Classes, s.MaxClasses), s.Dimensions, nil})
	bands := len(sc.Stack.Candidates())
	further := 8 * int64(s.Pixels) * int64(max(0, s.Dimensions-bands)) // a kernel can have more components than bands
	sc.Declare(raster.Needs{Held: further + iso.WorkingMemory(s.Pixels, max(bands, s.Dimensions), sc.Workers())})
	l.result.SignatureFile = s.File
	save, err := saved.ClaimSignatures(sc.Outputs, s.File)
	sc.Refuse(err)
	return &Clusterer{l, s.Options, save}
}

// Add finds classes in a sample of stored values, saves them in s, and does [Labeller.Add].
// If s has classes, it starts from those.
func (c *Clusterer) Add(
	ctx context.Context, s *cluster.Signatures, features pixel.Op, sample []*pixel.Chunk, further ...pixel.Sink,
) error {
	outcome, notes, err := Cluster(ctx, s, features, sample, c.options, c.scene.Workers())
	if err != nil {
		return err
	}
	c.scene.Notes, c.result.Outcome = append(c.scene.Notes, notes...), &outcome
	c.Labeller.Add(s, features, further...)
	s.Notes = c.scene.Notes
	_, err = c.save(s) // its notes are for a .gsg file
	return cmp.Or(c.scene.Refusal, err)
}

// Cluster puts in s the classes of a sample of stored values, which features maps to their dimensions.
func Cluster(
	ctx context.Context, s *cluster.Signatures, features pixel.Op, sample []*pixel.Chunk,
	o iso.Options, threads int,
) (outcome cluster.Outcome, notes note.List, err error) {
	if !transform.IsIdentity(features) {
		sample = pixel.Map(features, sample)
	}
	if outcome, err = iso.Find(ctx, s, sample, o, threads); err == nil {
		err = s.ColourByLook(ctx)
	}
	if outcome.Shortfall != "" {
		notes.Warn("fewer-classes", "found %s, not %d: %s",
			note.Counted(len(s.Classes), "class", "classes"), o.Classes, outcome.Shortfall)
	}
	if outcome.Outliers > 0 {
		notes.Add("outliers", "left out of the sample %s, too few for a class and far from all",
			note.Counted(outcome.Outliers, "pixel", "pixels"))
	}
	notes.Add("clustered", "%v", outcome)
	return outcome, notes, err
}

// InComponents returns signatures, as yet without classes, for the components that a model keeps.
func InComponents(model *transform.Model) *cluster.Signatures {
	rotation := &cluster.Rotation{Basis: model.Basis(), Components: model.Pick(model.Components)}
	return &cluster.Signatures{Rotation: rotation}
}

// CheckIDs refuses labels that cannot be classes. It allows 0, which is no class.
func CheckIDs(values []float64, file string) error {
	for _, v := range values {
		if v < 0 || v > cluster.MaxID || v != math.Trunc(v) {
			return fmt.Errorf("%s has a class %v; classes are whole numbers from 1 to %d", file, v, cluster.MaxID)
		}
	}
	return nil
}

// Trained returns the classes that a scan measured under the labels from that file.
func Trained(sc *scene.Scene, byClass *stats.ByClass, labels raster.PlaneLabels, file string) ([]cluster.Class, error) {
	values, moments := byClass.Moments()
	if err := CheckIDs(values, file); err != nil {
		return nil, err
	}
	nameOf := func(id float64) string {
		if int(id) < len(labels.Names) {
			return labels.Names[int(id)]
		}
		return ""
	}
	var classes []cluster.Class
	for i, id := range values {
		moments[i].Rescale(sc.Scaling())
		c := cluster.NewClass(int(id), moments[i])
		c.Name, c.Colour = nameOf(id), cluster.Colour{}
		if k := slices.IndexFunc(labels.Legend, func(own output.Category) bool { return own.Value == c.ID }); k >= 0 {
			c.Colour = cluster.Colour(labels.Legend[k].Colour)
		}
		classes = append(classes, c)
	}
	cluster.Complete(classes)
	noteLookalikes(sc, labels.Names)
	if labels.Companion != "" && labels.ByName {
		sc.Notes.Add("class-ids", "the classes take their ids from the attribute %q", labels.Companion)
	} else if labels.Companion != "" {
		sc.Notes.Add("class-ids", "the classes take their names from the attribute %q", labels.Companion)
	}
	var missed []string
	for _, id := range labels.Values {
		if !slices.Contains(values, id) {
			missed = append(missed, strings.TrimSpace(fmt.Sprint("class ", id, " ", nameOf(id))))
		}
	}
	if len(labels.Values) > 0 && labels.Values[0] == 0 {
		sc.Notes.Warn("unlabelled", "the features of class 0 are left out: 0 is nodata in a class raster")
		missed = missed[1:]
	}
	if len(missed) > 0 {
		sc.Notes.Warn("small-classes", "left out, for want of any valid pixel: %s", strings.Join(missed, ", "))
	}
	if classes == nil {
		return nil, fmt.Errorf("%w: %s labels none of the scene's valid pixels", scene.ErrTooFewPixels, file)
	}
	return classes, nil
}

// noteLookalikes warns of names that differ only in case. That may be a slip, or a code such as geologists use.
func noteLookalikes(sc *scene.Scene, names []string) {
	first := map[string]string{}
	for _, name := range names {
		key := strings.ToLower(name)
		if earlier, seen := first[key]; !seen {
			first[key] = name
		} else if earlier != name {
			sc.Notes.Warn("class-names", "%q and %q are two classes; 'signatures edit --merge' makes them one", earlier, name)
		}
	}
}
