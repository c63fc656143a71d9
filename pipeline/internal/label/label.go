// Package label finds classes by clustering or from training areas, and makes the rasters that label a scene with them.
package label

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/kernel"
	"pcraster/internal/saved"
	"pcraster/internal/textfile"
	"pcraster/note"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
)

// Options are pipeline.Labelling, normalised.
type Options struct {
	Rule                    cluster.Rule
	Priors                  string
	Reject                  float64
	Confidence, Probability string
}

// PriorsFile returns the file that Priors names, or "".
func (o Options) PriorsFile() string {
	if strings.EqualFold(o.Priors, "equal") || strings.EqualFold(o.Priors, "sample") {
		return ""
	}
	return o.Priors
}

// PixelBytes is what to allow for a pixel's output with so many classes: a Float32 for each, as the posteriors take.
// Even without those it keeps a chunk's costs in the cache, unless the bands are so few that none are stored.
func (o Options) PixelBytes(bandCount, classes int) int {
	if o.Probability == "" && bandCount <= kernel.MostFusedBands {
		return 3
	}
	return 4*classes + 3
}

// PixelBytesWithComponents is [Options.PixelBytes] for a job that also writes components, or 0 for the default.
func (o Options) PixelBytesWithComponents(bandCount, classes int) int {
	if o.Probability == "" {
		return 0
	}
	return 4*bandCount + o.PixelBytes(bandCount, classes)
}

func (o Options) readPriors(ctx context.Context) (*cluster.PriorList, error) {
	if o.PriorsFile() == "" {
		return nil, nil
	}
	return saved.Read(ctx, "priors", o.Priors, cluster.ReadPriors)
}

func (o Options) priors(list *cluster.PriorList, s *cluster.Signatures) (priors cluster.Priors, err error) {
	if o.Priors == "sample" {
		return s.SamplePriors(), nil
	}
	if list == nil {
		return nil, nil
	}
	if priors, err = list.For(s); err != nil {
		return nil, fmt.Errorf("cannot use the priors in %s: %w", o.Priors, err)
	}
	return priors, nil
}

// suit refuses the options that a model has no use for. Signatures without one, whose model is nil, take all.
func (o Options) suit(m *cluster.Model) error {
	switch {
	case m == nil:
	case o.Rule != "" || o.Priors != "" && o.Priors != "equal" || o.Reject > 0 || o.Confidence != "":
		return fmt.Errorf("--rule, --priors, --reject and --confidence need signatures of --model gaussian, "+
			"and these label by their %s", m.Kind)
	case o.Probability != "" && m.Kind != cluster.Forest:
		return fmt.Errorf("--probability needs signatures of --model gaussian or forest, and these label by their %s", m.Kind)
	}
	return nil
}

// Precheck returns the error that labelling any scene with those classes would meet.
func (o Options) Precheck(ctx context.Context, s *cluster.Signatures) error {
	if err := o.suit(s.Model); err != nil {
		return err
	}
	list, err := o.readPriors(ctx)
	if list != nil && err == nil {
		_, err = o.priors(list, s)
	}
	if err != nil || o.Probability == "" {
		return err
	}
	return output.Format{}.Precheck(ctx, o.Probability, pixel.Float32, 0)
}

// Map is pipeline.ClassMap.
type Map struct {
	Signatures                                     *cluster.Signatures
	Table                                          []output.Category
	Rejected                                       int64
	Outcome                                        *cluster.Outcome
	Raster, SignatureFile, Confidence, Probability string
}

// Bounds are the most that signatures will have, and their model, if they are in hand and have one.
type Bounds struct {
	HighestID, Classes, Dimensions int
	Model                          *cluster.Model
}

// BoundsOf returns the bounds of signatures that are in hand.
func BoundsOf(s *cluster.Signatures) Bounds {
	return Bounds{s.HighestID(), len(s.Classes), s.Dimensions(), s.Model}
}

// Labeller makes the rasters of a classification.
type Labeller struct {
	Options
	scene                            *scene.Scene
	priorList                        *cluster.PriorList
	classes, confidence, probability *output.Raster
	result                           Map
	labels                           *output.Writer
}

// Claim checks all that a classification needs but the signatures.
func Claim(ctx context.Context, sc *scene.Scene, out scene.Output, o Options, most Bounds) *Labeller {
	l := &Labeller{Options: o, scene: sc, result: Map{Raster: out.File, Confidence: o.Confidence, Probability: o.Probability}}
	// For each pair of bands: a class holds its covariance and the inverse factor, and a few matrices make those.
	const bytesPerClass, bytesToPrepare = 16, 60
	n := int64(most.Dimensions)
	sc.Declare(raster.Needs{Held: (bytesPerClass*int64(most.Classes)+bytesToPrepare)*n*n + most.Model.Memory(sc.Workers())})
	if o.Rule == cluster.Echo {
		sc.Declare(echoNeeds(sc.Stack.Grid().Size, most.Classes, int(n)))
	}
	var err error
	l.priorList, err = o.readPriors(ctx)
	sc.Refuse(cmp.Or(o.suit(most.Model), err))
	highest := &cluster.Signatures{Classes: []cluster.Class{{ID: most.HighestID}}}
	l.classes = sc.ClaimRaster(ctx, out, ClassSpec(sc, highest), 1)
	if o.Confidence != "" {
		l.confidence = sc.ClaimRaster(ctx, out.Beside(o.Confidence), confidenceSpec(sc), 1)
	}
	if o.Probability != "" {
		sample := probabilitySpec(sc, make([]cluster.Class, 1))
		l.probability = sc.ClaimRaster(ctx, out.Beside(o.Probability), sample, most.Classes)
	}
	return l
}

// Add adds the classification to the writing scan. features maps the stack's stored
// values to the signatures' dimensions. The further sinks get the labels too. It leaves its error to the scene.
func (l *Labeller) Add(s *cluster.Signatures, features pixel.Op, further ...pixel.Sink) {
	priors, err := l.priors(l.priorList, s)
	if l.scene.Refuse(err) {
		return
	}
	l.noteClasses(s, priors)
	l.result.Signatures = s
	classifier, spec := s.Classifier(l.Rule, priors, l.Reject > 0 || l.confidence != nil), ClassSpec(l.scene, s)
	if l.Rule == cluster.Echo {
		l.scene.Refuse(l.addEcho(classifier, features, spec, further))
		return
	}
	l.labels = l.scene.Create(l.classes, spec)
	first, rest := l.decide(classifier, pixel.Join(l.labels, further...))
	l.scene.FeedThrough(features, first, rest)
}

// decide returns the operation on the features, and the sink that makes all rasters from its result.
func (l *Labeller) decide(c *cluster.Classifier, labels pixel.Sink) (pixel.Op, pixel.Sink) {
	decisions := pixel.Tee{pixel.Through(c.Label(l.Reject), labels)}
	if l.confidence != nil {
		writer := l.scene.Create(l.confidence, confidenceSpec(l.scene))
		decisions = append(decisions, pixel.Through(c.Confidence(), writer))
	}
	if l.probability != nil {
		writer := l.scene.Create(l.probability, probabilitySpec(l.scene, c.Classes))
		decisions = append(decisions, pixel.Through(c.Probability(), writer))
	}
	// Where only the label is wanted, some rules give it without every class's cost.
	if direct := c.Direct(); direct != nil && len(decisions) == 1 && l.Reject == 0 {
		return direct, labels
	}
	return c.Costs, decisions
}

// Finish follows the writing scan.
func (l *Labeller) Finish() *Map {
	m := l.result
	m.Table, m.Rejected = l.labels.Legend(), l.scene.Stack.Census().Valid
	for _, row := range m.Table {
		m.Rejected -= row.Count
	}
	if m.Rejected > 0 {
		l.scene.Notes.Add("rejected", "left %s unclassified, for lying in the outermost %.4g%% of their class",
			note.Counted(m.Rejected, "pixel", "pixels"), 100*l.Reject)
	}
	return &m
}

func (l *Labeller) noteClasses(s *cluster.Signatures, priors cluster.Priors) {
	notes := HeadingNotes(l.Priors, l.priorList.Headings())
	if l.Rule.UsesOwnCovariance() {
		notes = append(notes, SingularNotes(s)...)
	} else if l.Rule.IsProbabilistic() {
		notes = append(notes, ignoredNotes(s)...)
	}
	for i, prior := range priors {
		if prior == 0 {
			notes.Add("priors", "%v has a prior of 0, so it gets no pixel", s.Classes[i])
		}
	}
	l.scene.Notes = append(l.scene.Notes, notes...)
}

// HeadingNotes names the lines of a priors or remap file that were not read as rows.
func HeadingNotes(file string, headings []textfile.Line) (notes note.List) {
	for _, line := range headings {
		notes.Add("heading", "line %d of %s, %.60q, is taken as a heading", line.Number, file, line.Text)
	}
	return notes
}

// ignoredNotes names the bands that the rules with a covariance leave out.
func ignoredNotes(s *cluster.Signatures) (notes note.List) {
	if ignored := s.Ignored(); ignored != nil {
		notes.Add("ignored-bands", "constant over all classes, or following from earlier bands, "+
			"so the likelihood and mahalanobis rules ignore: %s", strings.Join(ignored, ", "))
	}
	return notes
}

// SingularNotes names the bands that are ignored, and the classes whose covariance has to be regularised.
// Neither concerns a model.
func SingularNotes(s *cluster.Signatures) []note.Note {
	if s.Model != nil {
		return nil
	}
	notes := ignoredNotes(s)
	var flat, small []string
	for _, c := range s.Singular() {
		if c.Count < int64(cluster.PixelsPerBand*s.Dimensions()) {
			small = append(small, fmt.Sprintf("%v has %s", c, note.Counted(c.Count, "pixel", "pixels")))
		} else {
			flat = append(flat, c.String())
		}
	}
	if small != nil {
		notes.Warn("small-classes", "too few pixels to estimate a covariance of %d bands well, "+
			"so part of the pooled one is added: %s", s.Dimensions(), strings.Join(small, ", "))
	}
	if flat != nil {
		notes.Add("regularised", "no spread in some direction, so a little of the pooled covariance is added: %s",
			strings.Join(flat, ", "))
	}
	return notes
}
