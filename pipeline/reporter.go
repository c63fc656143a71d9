package pipeline

import (
	"io"
	"slices"

	"pcraster/internal/redact"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/stats"
	"pcraster/transform"
)

// Reporting says what a job also writes for people to look at. It changes no statistic and no pixel.
type Reporting struct {
	// Files are reports, each in the [report.Format] that its name says.
	Files []string
	// Preview is a PNG of the colour composite; from [Cluster] and [Classify] of the class map, and from [Stretch] and [Anomaly] of their raster.
	Preview string
	// Command is what a page gives as the way to repeat the run.
	Command []string
}

// names lists the files to write.
func (p Reporting) names() []string {
	if p.Preview == "" {
		return p.Files
	}
	return append(slices.Clip(p.Files), p.Preview)
}

// reporter gathers pictures from a job's scans and writes its reports. The zero value does neither.
type reporter struct {
	Reporting
	documents []output.Document // for each of names
	// hasFigures says that a report shows pixels; a preview needs fewer.
	hasFigures bool

	// keepsSource makes the fitting scan fill source, for a job that has no other scan.
	keepsSource bool
	source      *stats.Thumbnail
	wanted      []report.Wanted
	scores      []*stats.Thumbnail // for each of wanted
	classMap    *stats.Thumbnail
	// product describes a raster that is not components, and productMap is its thumbnail.
	product    *report.Product
	productMap *stats.Thumbnail
}

// sourceBytes bounds a thumbnail of all bands.
const sourceBytes = 32 << 20

func (p *reporter) claim(outputs *output.Set, reporting Reporting) error {
	if err := reporting.Check(); err != nil {
		return err
	}
	p.Reporting = reporting
	for _, name := range p.Files {
		format, _ := report.FormatOf(name)
		p.hasFigures = p.hasFigures || format.HasPictures()
	}
	for _, name := range p.names() {
		document, err := outputs.ClaimDocument(name)
		if err != nil {
			return err
		}
		p.documents = append(p.documents, document)
	}
	return nil
}

// claimSavedReports is for a job that plans no sample, which would set the pictures' memory aside.
func (r *run) claimSavedReports(reporting Reporting) error {
	err := r.reporter.claim(r.outputs, reporting)
	r.needs.Held += r.reporter.memory()
	return err
}

// keeping returns the model as a report is to show it: with those components kept.
func keeping(model *transform.Model, numbers []int) *transform.Model {
	shown := *model
	shown.Components = numbers
	return &shown
}

func (p *reporter) wantsPixels() bool { return p.hasFigures || p.Preview != "" }

// memory is what the thumbnails take while scans run.
func (p *reporter) memory() int64 {
	switch {
	case !p.wantsPixels():
		return 0
	case p.keepsSource:
		return sourceBytes
	}
	return report.PictureBytes
}

// alsoSource adds a new thumbnail of the stored values to the sink of a fitting scan, if one is needed.
func (r *run) alsoSource(sink pixel.Sink) pixel.Sink {
	if !r.reporter.keepsSource || !r.reporter.wantsPixels() {
		return sink
	}
	types := r.stack.Types()
	t := pixel.UnionOf(types)
	r.reporter.source = stats.NewThumbnail(r.stack.Grid().Size, min(report.MapPixels, sourceBytes/(len(types)*t.Size())), len(types), t)
	return pixel.Tee{sink, r.reporter.source}
}

// addScorePictures takes the pictures of a model's components from the thumbnail of the source, or else in the writing scan.
func (r *run) addScorePictures(model *transform.Model) {
	p, grid := &r.reporter, r.stack.Grid().Size
	if !p.wantsPixels() {
		return
	}
	if p.source != nil {
		grid = p.source.Size()
	}
	if p.wanted = report.Pictures(len(model.Eigenvalues), model.Components); !p.hasFigures {
		p.wanted = p.wanted[:1]
	}
	var sinks pixel.Tee
	for _, wanted := range p.wanted {
		thumbnail := stats.NewMappedThumbnail(grid, wanted.Pixels, scores(model, wanted.Numbers))
		p.scores, sinks = append(p.scores, thumbnail), append(sinks, thumbnail)
	}
	if p.source == nil {
		r.sinks = append(r.sinks, sinks)
		return
	}
	p.source.Scan(sinks)
	p.source = nil
}

// alsoClassMap adds a thumbnail to the sink of the class labels, if one is needed.
func (r *run) alsoClassMap(labels pixel.Sink) pixel.Sink {
	if !r.reporter.wantsPixels() {
		return labels
	}
	r.reporter.classMap = stats.NewThumbnail(r.stack.Grid().Size, report.MapPixels, 1, pixel.Uint16)
	return pixel.Tee{r.reporter.classMap, labels}
}

// alsoProduct adds a thumbnail of the first bands to the sink of a raster, if a report is about that.
func (r *run) alsoProduct(writer *output.Writer) pixel.Sink {
	p := &r.reporter
	if p.product == nil || !p.wantsPixels() {
		return writer
	}
	shown := writer.Spec().Bands[:min(3, len(writer.Spec().Bands))]
	for _, b := range shown {
		p.product.Names = append(p.product.Names, b.Label())
	}
	t := pixel.Float32
	if p.product.IsColours { // rounded as the raster is
		t = pixel.Uint8
	}
	p.productMap = stats.NewThumbnail(r.stack.Grid().Size, report.MapPixels, len(shown), t)
	return pixel.Tee{p.productMap, writer}
}

// writeReports follows the last scan. Either the model or the classes may be nil.
func (r *run) writeReports(model *transform.Model, classes *ClassMap) error {
	p, grid := &r.reporter, r.stack.Grid()
	if p.documents == nil {
		return nil
	}
	content := &report.Report{Model: model, Run: report.Run{
		Bands: r.stack.Bands(), Dropped: r.stack.Dropped(), Size: grid.Size, CRS: grid.CRS.Name, Pixels: r.stack.Census(), Notes: r.notes,
	}}
	for i, thumbnail := range p.scores {
		content.Scores, p.scores[i] = append(content.Scores, report.Scores{Numbers: p.wanted[i].Numbers, Pictures: thumbnail.Pictures()}), nil
	}
	if content.Product = p.product; p.productMap != nil {
		content.Product.Pictures = p.productMap.Pictures()
	}
	if classes != nil {
		content.Classes = &report.Classes{Signatures: classes.Signatures}
		for _, row := range classes.Table {
			content.Classes.Cover = append(content.Classes.Cover, report.Cover{Pixels: row.Count, Area: row.Area})
		}
		if p.classMap != nil {
			content.Classes.Map = p.classMap.Pictures()[0]
		}
	}
	return p.write(content)
}

func (p *reporter) write(content *report.Report) error {
	content.Software = "pcraster " + Version
	for _, word := range p.Command {
		content.Command = append(content.Command, redact.Name(word))
	}
	for i, document := range p.documents {
		write := content.WritePreview
		if i < len(p.Files) {
			format, _ := report.FormatOf(p.Files[i])
			write = func(w io.Writer) error { return content.Write(w, format) }
		}
		if err := document.Write(write); err != nil {
			return err
		}
	}
	return nil
}
