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

	source       *stats.Thumbnail // of all bands, where there is no writing scan
	showsProduct bool             // its subject is a raster that is not components
	// additions put the thumbnails' pictures in the report, once the scans are done.
	additions []func(*report.Report)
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

func (p *Reporter) later(add func(*report.Report)) { p.additions = append(p.additions, add) }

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
	if !p.files.hasFigures && (p.files.Preview == "" || p.showsProduct) {
		return
	}
	grid := p.scene.Stack.Grid().Size
	if p.source != nil {
		grid = p.source.Size()
	}
	wanted := report.Pictures(len(model.Eigenvalues), model.Components)
	if !p.files.hasFigures {
		wanted = wanted[:1]
	}
	var sinks pixel.Tee
	for _, scores := range wanted {
		thumbnail := stats.NewMappedThumbnail(grid, scores.Pixels, model.Scores(scores.Numbers))
		sinks = append(sinks, thumbnail)
		p.later(func(r *report.Report) {
			scores.Pictures = thumbnail.Pictures()
			r.Scores = append(r.Scores, scores)
		})
	}
	if robust := model.Robust; robust != nil && robust.Rule != nil && p.files.hasFigures {
		kept := stats.NewMappedThumbnail(grid, wanted[0].Pixels, robust.Rule)
		sinks = append(sinks, kept)
		p.later(func(r *report.Report) { r.Kept = kept.Pictures()[0] })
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
	thumbnail := stats.NewMappedThumbnail(grid, report.MapPixels, look.Affine)
	p.later(func(r *report.Report) {
		r.Look = &report.Look{Pictures: thumbnail.Pictures(), IsNatural: look.IsNatural}
	})
	return thumbnail
}

// AddLook takes a picture of the scene in the writing scan of a job that shows no components.
// features maps the stack's stored values to the signatures' dimensions.
func (p *Reporter) AddLook(ctx context.Context, s *cluster.Signatures, features pixel.Op) {
	if !p.files.hasFigures {
		return
	}
	look, found := p.naturalLook()
	if !found {
		linear, isLinear := features.(transform.Affine)
		if !isLinear { // the picture would cost a kernel's work again
			return
		}
		var err error
		if look, err = s.Look(ctx); p.scene.Refuse(err) {
			return
		}
		look.Affine = look.After(linear)
	}
	p.scene.Feed(p.newLook(p.scene.Stack.Grid().Size, look))
}

// NewMapSink starts a thumbnail of a class raster's ids afresh.
func (p *Reporter) NewMapSink() pixel.Sink {
	if !p.wantsPixels() {
		return pixel.Tee{}
	}
	ids := stats.NewThumbnail(p.scene.Stack.Grid().Size, report.MapPixels, 1, pixel.Float32)
	p.later(func(r *report.Report) { r.Classes.Map = ids.Pictures()[0] })
	return ids
}

// ProductSink makes a raster the subject of the reports, and returns the sink for its stored values.
func (p *Reporter) ProductSink(product report.Product, spec output.Spec) pixel.Sink {
	p.showsProduct = true
	p.later(func(r *report.Report) { r.Product = &product })
	if !p.wantsPixels() {
		return pixel.Tee{}
	}
	product.Names = lists.Map(spec.Bands[:min(3, len(spec.Bands))], output.Band.Label)
	t := pixel.Float32
	if product.IsColours { // rounded as the raster is
		t = pixel.Uint8
	}
	thumbnail := stats.NewThumbnail(spec.Grid.Size, report.MapPixels, len(product.Names), t)
	p.later(func(r *report.Report) { r.Product.Pictures = thumbnail.Pictures() })
	return thumbnail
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
	for i, add := range p.additions {
		add(&content)
		p.additions[i] = nil // frees its thumbnail
	}
	return p.files.Names(), p.files.Save(&content)
}
