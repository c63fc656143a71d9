package pipeline

import (
	"context"
	"fmt"
	"image/color"
	"strings"

	"pcraster/cluster"
	"pcraster/internal/kernel"
	"pcraster/internal/saved"
	"pcraster/internal/textfile"
	"pcraster/note"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// signatureMemory estimates what so many covariances take: as sums, matrices, factors and text.
func signatureMemory(classes, bands int) int64 { return 90 * int64(classes) * int64(bands*bands) }

// classBytes is what to allow for a pixel's output with so many classes: a Float32 for each, as the posteriors
// take. Even without those it keeps a chunk's costs in the cache, unless the bands are so few that none are stored.
func (r *run) classBytes(l Labelling, classes int) int {
	if l.Probability == "" && len(r.inputs.Bands) <= kernel.MostFusedBands {
		return 3
	}
	return 4*classes + 3
}

// ClassMap is a class raster that a job wrote.
type ClassMap struct {
	Signatures *cluster.Signatures
	// Table has a row for each class: the raster's attribute table.
	Table []output.Category
	// Rejected counts the valid pixels that were left unclassified.
	Rejected int64
	// Outcome says how clustering went; nil if the signatures were given.
	Outcome *cluster.Outcome
	// The files written, or "".
	Raster, SignatureFile, Confidence, Probability string
}

// classOutputs are the claimed rasters of a classification.
type classOutputs struct {
	Labelling
	name                             string
	priorList                        *cluster.PriorList
	classes, confidence, probability *output.Raster
}

// newOutputs checks the options and reads the priors. It claims nothing yet.
func (l Labelling) newOutputs() (*classOutputs, error) {
	c := &classOutputs{Labelling: l}
	var err error
	if l.PriorsFile() != "" {
		c.priorList, err = saved.Read("priors", l.PriorsFile(), cluster.ReadPriors)
	}
	return c, err
}

// claimClasses checks all that a classification needs but the signatures, whose highest ID, count and bands are at most those.
func (r *run) claimClasses(ctx context.Context, out Output, l Labelling, highest, count, dimensions int) (*classOutputs, error) {
	c, err := l.newOutputs()
	c.name = out.File
	if err == nil {
		c.classes, err = r.claimRaster(ctx, out, r.thematicSpec("Class", []output.Category{{Value: highest}}), 1)
	}
	r.needs.Held += signatureMemory(count, min(dimensions, len(r.stack.Candidates())))
	if err == nil && l.Confidence != "" {
		c.confidence, err = r.claimRaster(ctx, out.Beside(l.Confidence), r.confidenceSpec(), 1)
	}
	if err == nil && l.Probability != "" {
		c.probability, err = r.claimRaster(ctx, out.Beside(l.Probability), r.probabilitySpec(make([]cluster.Class, 1)), count)
	}
	return c, err
}

func (c *classOutputs) priors(s *cluster.Signatures) (cluster.Priors, error) {
	if c.priorList != nil {
		priors, err := c.priorList.For(s)
		if err != nil {
			err = fmt.Errorf("cannot use the priors in %s: %w", c.Priors, err)
		}
		return priors, err
	}
	if strings.EqualFold(c.Priors, "sample") {
		return s.SamplePriors(), nil
	}
	return nil, nil
}

// addClasses is [run.addLabels] for saved classes, which may not suit the scene.
func (r *run) addClasses(c *classOutputs, s *cluster.Signatures, features transform.Affine) error {
	r.watchClasses(s, features)
	return r.addLabels(c, s, features)
}

// addLabels adds the classification to the writing scan. features maps the
// stack's stored values to the signatures' dimensions.
func (r *run) addLabels(c *classOutputs, s *cluster.Signatures, features transform.Affine) error {
	priors, err := c.priors(s)
	if err != nil {
		return err
	}
	classifier := s.Classifier(c.Rule, priors, c.Reject > 0 || c.confidence != nil)
	r.notes = append(r.notes, headingNotes(c.Priors, c.priorList.Headings())...)
	if c.Rule == cluster.Mahalanobis {
		r.notes = append(r.notes, ignoredNotes(s)...)
	} else if c.Rule.IsProbabilistic() {
		r.noteSingular(s)
	}
	var legend []output.Category
	for i, class := range s.Classes {
		if priors != nil && priors[i] == 0 {
			r.note("priors", "%v has a prior of 0, so it gets no pixel", class)
		}
		legend = append(legend, output.Category{Value: class.ID, Name: class.Name, Colour: color.RGBA(class.Colour)})
	}
	var decisions pixel.Tee
	var labelSink pixel.Sink // the class raster and its picture
	decide := func(target *output.Raster, spec output.Spec, op pixel.Op) (writer *output.Writer) {
		if target != nil && err == nil {
			writer, err = r.create(target, spec)
			var sink pixel.Sink = writer
			if target == c.classes {
				sink = r.alsoClassMap(writer)
				labelSink = sink
			}
			decisions = append(decisions, pixel.Through(op, sink))
		}
		return writer
	}
	labels := decide(c.classes, r.thematicSpec("Class", legend), classifier.Label(c.Reject))
	decide(c.confidence, r.confidenceSpec(), classifier.Confidence())
	decide(c.probability, r.probabilitySpec(classifier.Classes), classifier.Probability())
	if err != nil {
		return err
	}

	// Where only the label is wanted, some rules give it without every class's cost.
	first, rest := classifier.Costs, pixel.Sink(decisions)
	if direct := classifier.Direct(); direct != nil && len(decisions) == 1 && c.Reject == 0 {
		first, rest = direct, labelSink
	}
	if linear, ok := first.(transform.Affine); ok {
		r.sinks = append(r.sinks, pixel.Through(linear.After(features), rest))
	} else if features.IsIdentity() {
		r.sinks = append(r.sinks, pixel.Through(first, rest))
	} else {
		r.sinks = append(r.sinks, pixel.Through(features, pixel.Through(first, rest)))
	}
	r.classes = &classification{
		ClassMap: ClassMap{Signatures: s, Raster: c.name, Confidence: c.Confidence, Probability: c.Probability},
		labels:   labels, reject: c.Reject,
	}
	return nil
}

// classification is a class map whose counts the writing scan has yet to give.
type classification struct {
	ClassMap
	labels *output.Writer
	reject float64
}

// describeClasses follows the writing scan. It returns nil if the job labelled nothing.
func (r *run) describeClasses() *ClassMap {
	if r.classes == nil {
		return nil
	}
	m := r.classes.ClassMap
	m.Table, m.Rejected = r.classes.labels.Legend(), r.stack.Census().Valid
	for _, row := range m.Table {
		m.Rejected -= row.Count
	}
	if m.Rejected > 0 {
		r.note("rejected", "left %s unclassified: in the outermost %g of their class", counted(m.Rejected, "pixel", "pixels"), r.classes.reject)
	}
	return &m
}

func (r *run) noteSingular(s *cluster.Signatures) { r.notes = append(r.notes, singularNotes(s)...) }

// ignoredNotes names the bands that the rules with a covariance leave out.
func ignoredNotes(s *cluster.Signatures) []note.Note {
	ignored := s.Ignored()
	if ignored == nil {
		return nil
	}
	return []note.Note{note.New("ignored-bands",
		"constant over all classes, or following from earlier bands, so the likelihood and mahalanobis rules ignore: %s",
		strings.Join(ignored, ", "))}
}

// headingNotes names the lines of a priors or remap file that were not read as rows.
func headingNotes(file string, headings []textfile.Line) (notes []note.Note) {
	for _, line := range headings {
		notes = append(notes, note.New("heading", "line %d of %s, %.60q, is taken as a heading", line.Number, file, line.Text))
	}
	return notes
}

// singularNotes names the bands that are ignored, and the classes whose covariance has to be regularised.
func singularNotes(s *cluster.Signatures) []note.Note {
	notes := ignoredNotes(s)
	var flat, small []string
	for _, c := range s.Singular() {
		if c.Count < int64(cluster.PixelsPerBand*s.Dimensions()) {
			small = append(small, fmt.Sprintf("%v has %s", c, counted(c.Count, "pixel", "pixels")))
		} else {
			flat = append(flat, c.String())
		}
	}
	if small != nil {
		notes = append(notes, note.Warning("small-classes",
			"too few pixels to estimate a covariance of %d bands well, so part of the pooled one is added: %s", s.Dimensions(), strings.Join(small, ", ")))
	}
	if flat != nil {
		notes = append(notes, note.Note{Kind: "regularised", Text: "no spread in some direction, so a little of the pooled covariance is added: " + strings.Join(flat, ", ")})
	}
	return notes
}

// ClassResult is what [Cluster] or [Classify] did.
type ClassResult struct {
	*ClassMap
	Pixels pixel.Census
	Notes  []note.Note
	// Reports are the reports and the preview written.
	Reports []string
}

// finishClasses follows the writing scan of a job whose main output is the class map.
func (r *run) finishClasses(ctx context.Context) (*ClassResult, error) {
	result := &ClassResult{ClassMap: r.describeClasses(), Pixels: r.stack.Census()}
	result.Notes, result.Reports = r.notes, r.reporter.names()
	if err := r.writeReports(nil, result.ClassMap); err != nil {
		return nil, err
	}
	if err := r.outputs.Commit(ctx); err != nil {
		return nil, err
	}
	return result, nil
}
