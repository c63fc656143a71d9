package pipeline

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/lucasb-eyer/go-colorful"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/kernel"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Labelling says how pixels get their classes, and what else to write about that.
type Labelling struct {
	Rule cluster.Rule
	// Priors is "equal", the default; "sample", in proportion to the signatures' counts; or a file.
	Priors string
	// Reject leaves unclassified the pixels in this outermost fraction of their class.
	Reject float64
	// Confidence and Probability are further rasters to write, or "".
	Confidence, Probability string
}

// Check returns an error for options that contradict each other.
func (l Labelling) Check() error {
	switch {
	case !(l.Reject >= 0 && l.Reject < 1):
		return errors.New("--reject must be a fraction from 0 to below 1")
	case !l.Rule.IsProbabilistic() && (l.Reject > 0 || l.Confidence+l.Probability != "" || l.Priors != "" && !strings.EqualFold(l.Priors, "equal")):
		return fmt.Errorf("--priors, --reject, --confidence and --probability need --rule likelihood or mahalanobis, not %s", l.Rule)
	}
	return nil
}

// priorsFile is the file to read, or "".
func (l Labelling) priorsFile() string {
	if strings.EqualFold(l.Priors, "equal") || strings.EqualFold(l.Priors, "sample") {
		return ""
	}
	return l.Priors
}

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
	priorList                        cluster.PriorList
	classes, confidence, probability *output.Raster
}

// claimClasses checks all that a classification needs but the signatures, whose highest ID, count and bands are at most those.
func (r *run) claimClasses(ctx context.Context, out Output, l Labelling, highest, count, dimensions int) (*classOutputs, error) {
	c, err := &classOutputs{Labelling: l, name: out.File}, l.Check()
	if err == nil && l.priorsFile() != "" {
		c.priorList, err = readFile("priors", l.priorsFile(), cluster.ReadPriors)
	}
	if err == nil {
		c.classes, err = r.claimRaster(ctx, out, r.thematicSpec("Class", []output.Category{{Value: highest}}), 1)
	}
	r.engine.Held += signatureMemory(count, min(dimensions, len(r.stack.Candidates())))
	if err == nil && l.Confidence != "" {
		c.confidence, err = r.claimRaster(ctx, out.beside(l.Confidence), r.confidenceSpec(), 1)
	}
	if err == nil && l.Probability != "" {
		c.probability, err = r.claimRaster(ctx, out.beside(l.Probability), r.probabilitySpec(make([]cluster.Class, 1)), count)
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

func (r *run) thematicSpec(name string, legend []output.Category) output.Spec {
	t := pixel.Uint8
	if !t.Holds(float64(legend[len(legend)-1].Value)) {
		t = pixel.Uint16
	}
	return output.Spec{Grid: r.stack.Grid(), Type: t, NoData: bands.Some(0), Legend: legend, Bands: []output.Band{{Band: bands.Band{Name: name, Scale: 1}}}}
}

func (r *run) confidenceSpec() output.Spec {
	edges := slices.Concat([]float64{1}, cluster.ConfidenceTails[:], []float64{0})
	sure, unsure := colorful.Color{R: 0.05, G: 0.2, B: 0.45}, colorful.Color{R: 1, G: 0.93, B: 0.6}
	var legend []output.Category
	for level := 1; level < len(edges); level++ {
		red, green, blue := sure.BlendLab(unsure, float64(level-1)/float64(len(edges)-2)).Clamped().RGB255()
		legend = append(legend, output.Category{Value: level, Name: fmt.Sprintf("p %g to %g", edges[level], edges[level-1]), Colour: color.RGBA{red, green, blue, 255}})
	}
	return r.thematicSpec("Confidence", legend)
}

func (r *run) probabilitySpec(classes []cluster.Class) output.Spec {
	spec := output.Spec{Grid: r.stack.Grid(), Type: pixel.Float32, NoData: spareValue(pixel.Float32)}
	for _, c := range classes {
		spec.Bands = append(spec.Bands, output.Band{Band: bands.Band{Name: c.Name, Scale: 1}, Metadata: []string{fmt.Sprint("CLASS=", c.ID)}})
	}
	return spec
}

// addClasses adds the classification to the writing scan. features maps the
// stack's stored values to the signatures' dimensions. The returned function
// describes the result once the scan is done.
func (r *run) addClasses(c *classOutputs, s *cluster.Signatures, features transform.Affine) (func() *ClassMap, error) {
	priors, err := c.priors(s)
	if err != nil {
		return nil, err
	}
	classifier := s.Classifier(c.Rule, priors, c.Reject > 0 || c.confidence != nil)
	if c.Rule != cluster.Mahalanobis && c.Rule.IsProbabilistic() {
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
	decide := func(target *output.Raster, spec output.Spec, op pixel.Op) (writer *output.Writer) {
		if target != nil && err == nil {
			writer, err = r.create(target, spec)
			var sink pixel.Sink = writer
			if target == c.classes {
				sink = r.alsoClassMap(writer)
			}
			decisions = append(decisions, pixel.Through(op, sink))
		}
		return writer
	}
	labels := decide(c.classes, r.thematicSpec("Class", legend), classifier.Label(c.Reject))
	decide(c.confidence, r.confidenceSpec(), classifier.Confidence())
	decide(c.probability, r.probabilitySpec(classifier.Classes), classifier.Probability())

	first, rest := classifier.Costs, pixel.Sink(decisions)
	if direct := classifier.Direct(); direct != nil && len(decisions) == 1 && c.Reject == 0 {
		first, rest = direct, labels
	}
	if linear, ok := first.(transform.Affine); ok {
		r.sinks = append(r.sinks, pixel.Through(linear.After(features), rest))
	} else if features.IsIdentity() {
		r.sinks = append(r.sinks, pixel.Through(first, rest))
	} else {
		r.sinks = append(r.sinks, pixel.Through(features, pixel.Through(first, rest)))
	}
	return func() *ClassMap {
		m := &ClassMap{Signatures: s, Table: labels.Legend(), Rejected: r.stack.Census().Valid, Raster: c.name, Confidence: c.Confidence, Probability: c.Probability}
		for _, row := range m.Table {
			m.Rejected -= row.Count
		}
		if m.Rejected > 0 {
			r.note("rejected", "left %s unclassified: in the outermost %g of their class", counted(m.Rejected, "pixel", "pixels"), c.Reject)
		}
		return m
	}, err
}

func (r *run) noteSingular(s *cluster.Signatures) { r.notes = append(r.notes, singularNotes(s)...) }

// singularNotes names the classes whose covariance has to be regularised.
func singularNotes(s *cluster.Signatures) (notes []transform.Note) {
	var flat, small []string
	for _, c := range s.Singular() {
		if c.Count < int64(cluster.PixelsPerBand*s.Dimensions()) {
			small = append(small, fmt.Sprintf("%v has %s", c, counted(c.Count, "pixel", "pixels")))
		} else {
			flat = append(flat, c.String())
		}
	}
	if small != nil {
		notes = append(notes, transform.Note{Kind: "small-classes", Warning: true, Text: fmt.Sprintf(
			"too few pixels to estimate a covariance of %d bands well, so part of the pooled one is added: %s", s.Dimensions(), strings.Join(small, ", "))})
	}
	if flat != nil {
		notes = append(notes, transform.Note{Kind: "regularised", Text: "no spread in some direction, so a little of the pooled covariance is added: " + strings.Join(flat, ", ")})
	}
	return notes
}

// ReadSignatures reads and checks a signature file, JSON or .gsg.
func ReadSignatures(name string) (*cluster.Signatures, error) {
	return readFile("signatures", name, cluster.Read)
}

// HoldsSignatures reports whether a file holds sound signatures. Of a statistics file, which can be huge, it reads only the start.
func HoldsSignatures(name string) bool {
	if isStats, _ := readFile("statistics", name, transform.StartsLikeFile); isStats {
		return false
	}
	_, err := ReadSignatures(name)
	return err == nil
}

// claimSignatures returns the step that writes a signature file, in the format that its name says.
func claimSignatures(outputs *output.Set, name string) (save func(*cluster.Signatures) ([]transform.Note, error), err error) {
	isGSG := strings.HasSuffix(strings.ToLower(name), ".gsg")
	document, err := outputs.ClaimText(name)
	return func(s *cluster.Signatures) (notes []transform.Note, err error) {
		write := s.Write
		if isGSG {
			write = s.WriteGSG
			notes = []transform.Note{{Kind: "gsg", Text: "a .gsg file keeps no colours, bands, rotation or filling of gaps, and takes a name as one word of 31 characters"}}
		}
		return notes, document.Write(write)
	}, err
}
