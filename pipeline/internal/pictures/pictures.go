// Package pictures gathers thumbnails from a job's scans, and writes its reports and preview.
package pictures

import (
	"context"
	"image"
	"io"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/stats"
	"pcraster/transform"
)

// Request is pipeline.Reporting, checked.
type Request struct {
	Files   []string
	Preview string
	Command []string
	Legend  string
}

// Names lists the files to write.
func (r Request) Names() []string {
	all := slices.Concat(r.Files, []string{r.Preview, r.Legend})
	return slices.DeleteFunc(all, func(name string) bool { return name == "" })
}

// Files are the claimed reports and preview.
type Files struct {
	Request
	documents []output.Document // for each of Names
	// hasFigures says that a report shows pixels; a preview needs fewer.
	hasFigures bool
}

// ClaimFiles is [Claim] for a job without a scene.
func ClaimFiles(outputs *output.Set, request Request) (f Files, err error) {
	f.Request = request
	for _, name := range f.Files {
		format, _ := report.FormatOf(name)
		f.hasFigures = f.hasFigures || format.HasPictures()
	}
	for _, name := range f.Names() {
		document, err := outputs.ClaimDocument(name)
		if err != nil {
			return f, err
		}
		f.documents = append(f.documents, document)
	}
	return f, nil
}

// Save writes the files.
func (f Files) Save(content *report.Report) error {
	content.Command = lists.Map(f.Command, redact.Name)
	for i, document := range f.documents {
		write := content.WritePreview
		if i < len(f.Files) {
			format, _ := report.FormatOf(f.Files[i])
			write = func(w io.Writer) error { return content.Write(w, format) }
		} else if f.Names()[i] == f.Legend {
			write = content.WriteLegend
		}
		if err := document.Write(write); err != nil {
			return err
		}
	}
	return nil
}

// Reporter gathers pictures from a scene's scans.
type Reporter struct {
	files Files
	scene *scene.Scene

	source   *stats.Thumbnail // of all bands, where there is no writing scan
	wanted   []report.Scores
	scores   []*stats.Thumbnail // for each of wanted
	classMap *stats.Thumbnail
	kept     *stats.Thumbnail // 0 where a robust fit set a pixel aside
	// look shows the scene itself.
	look      *stats.Thumbnail
	isNatural bool
	// product describes a raster that is not components, and productMap is its thumbnail.
	product    *report.Product
	productMap *stats.Thumbnail
	change     *changePictures
}

// sourceBytes bounds a thumbnail of all bands.
const sourceBytes = 32 << 20

// Claim claims the files, and the memory for their pictures.
// A job that writes no raster takes those from [Reporter.NewSourceSink].
func Claim(sc *scene.Scene, request Request, writesRaster bool) *Reporter {
	files, err := ClaimFiles(sc.Outputs, request)
	sc.Refuse(err)
	p := &Reporter{files: files, scene: sc}
	if p.wantsPixels() && writesRaster {
		sc.Declare(raster.Needs{Held: report.PictureBytes})
	} else if p.wantsPixels() {
		sc.Declare(raster.Needs{Held: sourceBytes})
	}
	return p
}

func (p *Reporter) wantsPixels() bool { return p.files.hasFigures || p.files.Preview != "" }

// NewSourceSink starts a thumbnail of the stored values afresh, for a fitting scan.
func (p *Reporter) NewSourceSink() pixel.Sink {
	if !p.wantsPixels() {
		return pixel.Tee{}
	}
	types := p.scene.Stack.Types()
	t := pixel.UnionOf(types)
	pixels := min(report.MapPixels, sourceBytes/(len(types)*t.Size()))
	p.source = stats.NewThumbnail(p.scene.Stack.Grid().Size, pixels, len(types), t)
	return p.source
}

// AddScores takes the pictures of a model's components from the thumbnail of the source, or else in the writing scan.
func (p *Reporter) AddScores(model *transform.Model) {
	// The preview of a product shows the product.
	if !p.files.hasFigures && (p.files.Preview == "" || p.product != nil) {
		return
	}
	grid := p.scene.Stack.Grid().Size
	if p.source != nil {
		grid = p.source.Size()
	}
	p.wanted = report.Pictures(len(model.Eigenvalues), model.Components)
	if !p.files.hasFigures {
		p.wanted = p.wanted[:1]
	}
	var sinks pixel.Tee
	for _, wanted := range p.wanted {
		thumbnail := stats.NewMappedThumbnail(grid, wanted.Pixels, model.Scores(wanted.Numbers))
		p.scores, sinks = append(p.scores, thumbnail), append(sinks, thumbnail)
	}
	if r := model.Robust; r != nil && r.Rule != nil && p.files.hasFigures {
		p.kept = stats.NewMappedThumbnail(grid, p.wanted[0].Pixels, r.Rule)
		sinks = append(sinks, p.kept)
	}
	if look, found := p.naturalLook(); found && p.files.hasFigures {
		sinks = append(sinks, p.newLook(grid, look))
	}
	if p.source == nil {
		p.scene.Feed(sinks)
		return
	}
	p.source.Scan(sinks)
	p.source = nil
}

// naturalLook returns the map from the stack's stored values to its red, green and blue, if it has them.
func (p *Reporter) naturalLook() (look cluster.Look, found bool) {
	indexes, found := bands.NaturalColour(p.scene.Stack.Bands())
	if !found {
		return look, false
	}
	return cluster.Look{Affine: p.scene.Unscaling().Rows(indexes...), IsNatural: true}, true
}

func (p *Reporter) newLook(grid image.Point, look cluster.Look) pixel.Sink {
	p.look, p.isNatural = stats.NewMappedThumbnail(grid, report.MapPixels, look.Affine), look.IsNatural
	return p.look
}

// AddLook takes a picture of the scene in the writing scan of a job that shows no components.
// features maps the stack's stored values to the signatures' dimensions.
func (p *Reporter) AddLook(ctx context.Context, s *cluster.Signatures, features pixel.Op) (err error) {
	if !p.files.hasFigures {
		return nil
	}
	look, found := p.naturalLook()
	if !found {
		linear, isLinear := features.(transform.Affine)
		if !isLinear { // the picture would cost a kernel's work again
			return nil
		}
		if look, err = s.Look(ctx); err != nil {
			return err
		}
		look.Affine = look.After(linear)
	}
	p.scene.Feed(p.newLook(p.scene.Stack.Grid().Size, look))
	return nil
}

// NewMapSink starts a thumbnail of a class raster's ids afresh.
func (p *Reporter) NewMapSink() pixel.Sink {
	if !p.wantsPixels() {
		return pixel.Tee{}
	}
	p.classMap = stats.NewThumbnail(p.scene.Stack.Grid().Size, report.MapPixels, 1, pixel.Float32)
	return p.classMap
}

// ProductSink makes a raster the subject of the reports, and returns the sink for its stored values.
func (p *Reporter) ProductSink(product report.Product, spec output.Spec) pixel.Sink {
	p.product = &product
	if !p.wantsPixels() {
		return pixel.Tee{}
	}
	product.Names = lists.Map(spec.Bands[:min(3, len(spec.Bands))], output.Band.Label)
	t := pixel.Float32
	if product.IsColours { // rounded as the raster is
		t = pixel.Uint8
	}
	p.productMap = stats.NewThumbnail(spec.Grid.Size, report.MapPixels, len(product.Names), t)
	return p.productMap
}

// Finish follows the last scan. It adds the run and the pictures to the content, writes the files, and returns their names.
func (p *Reporter) Finish(content report.Report) ([]string, error) {
	if p.files.documents == nil {
		return nil, nil
	}
	stack := p.scene.Stack
	content.Run = report.Run{
		Software: content.Software, Bands: stack.Bands(), Dropped: stack.Dropped(), Size: stack.Grid().Size,
		CRS: stack.Grid().CRS.Name, Pixels: stack.Census(), Notes: p.scene.Notes,
		Given: lists.Map(p.scene.Input.Files, redact.Name),
	}
	content.Scores, content.Product, content.Change = p.wanted, p.product, p.change.content()
	if p.look != nil {
		content.Look = &report.Look{Pictures: p.look.Pictures(), IsNatural: p.isNatural}
	}
	for i, thumbnail := range p.scores {
		content.Scores[i].Pictures = thumbnail.Pictures()
		p.scores[i] = nil // frees its memory
	}
	if p.kept != nil {
		content.Kept = p.kept.Pictures()[0]
	}
	if p.productMap != nil {
		content.Product.Pictures = p.productMap.Pictures()
	}
	if p.classMap != nil {
		content.Classes.Map = p.classMap.Pictures()[0]
	}
	return p.files.Names(), p.files.Save(&content)
}
