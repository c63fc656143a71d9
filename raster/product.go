package raster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/bands/product"
	"pcraster/internal/lists"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/discover"
	"pcraster/raster/internal/source"
)

// openProduct is a product among the inputs.
type openProduct struct {
	*product.Product
	folder *source.ProductFolder
	files  map[productPart]*productFile
	input  int // its place among the inputs, from 1
}

// label names the product in messages.
func (p *openProduct) label() string { return cmp.Or(p.folder.Label, "./") }

// productPart is a file of a product, or an array in one.
type productPart struct{ file, array string }

// productFile is an open part, which several bands may share.
type productFile struct {
	source *source.Source
	bands  []bands.Band
	err    error // why it cannot be read
}

func (in *Inputs) addProduct(e discover.Entry, input int) error {
	p := &openProduct{folder: &source.ProductFolder{Folder: e.Folder}, files: map[productPart]*productFile{}, input: input}
	err := vfs.Retry(e.Folder.File(e.Base), func(bool) (err error) {
		p.Product, err = product.Read(p.folder, e.Base)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read the product in %s: %w", p.label(), err)
	}
	in.products = append(in.products, p)
	in.alsoReads(p, e.Base, p.SaturationFile)
	for _, q := range p.Quality {
		in.alsoReads(p, q.Files...)
	}
	for _, b := range p.Bands {
		if err := in.addProductBand(p, b); err != nil {
			return err
		}
	}
	summary := fmt.Sprintf("%s is %s", cmp.Or(strings.TrimSuffix(p.folder.Label, "/"), "this folder"), p.Kind)
	if p.Date != "" {
		summary += " of " + p.Date
	}
	in.notes.Add("product", "%s", strings.Join(append([]string{summary}, p.Remarks...), "; "))
	return nil
}

// alsoReads lists files of a product among those that the job reads. It passes over "".
func (in *Inputs) alsoReads(p *openProduct, names ...string) {
	for _, name := range names {
		if name != "" {
			in.otherFiles = append(in.otherFiles, p.folder.File(name))
		}
	}
}

// openPart opens a part of a product once. The error is [fs.ErrNotExist] if its file is missing.
func (in *Inputs) openPart(p *openProduct, file string, array *product.Array) *productFile {
	part := productPart{file: file}
	if array != nil {
		part.array = array.Path
	}
	if p.files[part] != nil {
		return p.files[part]
	}
	f, label := &productFile{}, p.folder.Label+file
	p.files[part] = f
	switch _, err := p.folder.Stat(file); {
	case err != nil:
		f.err = fmt.Errorf("cannot open %s: %w", label, err)
	case array != nil:
		f.source, f.err = in.sources.OpenArray(p.folder, file, *array)
	default:
		f.source, f.err = in.sources.Open(p.folder.File(file), label)
	}
	if f.err == nil {
		f.bands, f.err = f.source.DescribeBands()
	}
	return f
}

// addProductBand keeps the place of a band whose file cannot be opened. That is an error only if the band is chosen.
func (in *Inputs) addProductBand(p *openProduct, from product.Band) error {
	f, layer := in.openPart(p, from.File, from.Array), cmp.Or(from.Layer, 1)
	b := bands.Band{Source: p.folder.Label + from.File, SourceBand: layer, Scale: 1}
	stored := origin{source: f.source, err: f.err, product: p, coarser: from.Coarser}
	stored.saturationBits, stored.blackIsFill = from.SaturationBits, !from.Fill.Set
	in.alsoReads(p, from.Coarser...)
	if from.Saturated.Set {
		stored.alsoInvalid = append(stored.alsoInvalid, from.Saturated)
	}
	switch {
	case errors.Is(f.err, fs.ErrNotExist) && from.Layers > 1:
		return fmt.Errorf("the product's image is missing: %s", b.Source)
	case errors.Is(f.err, fs.ErrNotExist):
		stored.err = fmt.Errorf("the file of band %s is missing: %s; fetch it, "+
			"or choose the other bands with --bands or --exclude-bands", from.Name, b.Source)
	case f.err != nil && (from.Layers > 1 || f.source != nil):
		return f.err
	case f.err != nil:
	case from.Layers > 0 && from.Layers != len(f.bands):
		return fmt.Errorf("%s contradicts its product: it has %d bands, where %s has %d; give the file alone to take it as it is",
			b.Source, len(f.bands), p.Kind, from.Layers)
	default:
		// Whoever cropped the file may have given it a nodata value of their own.
		b = f.bands[layer-1]
		stored.fileNoData = b.NoData
		if b.NoData.Set && !b.NoData.Equal(from.Fill) && !b.NoData.Equal(from.Saturated) {
			stored.alsoInvalid = append(stored.alsoInvalid, b.NoData)
		}
	}
	identify(&b, from.Identity, p.Date)
	b.Input, b.Extra, b.NoData, b.Bad, b.Variable = p.input, from.Extra, from.Fill, b.Bad || from.Bad, ""
	if from.FWHM > 0 {
		b.FWHM = bands.Some(from.FWHM)
	}
	if from.Scale != 0 {
		b.Scale, b.Offset = from.Scale, from.Offset
	}
	in.addBand(b, stored)
	return nil
}

func identify(b *bands.Band, as product.Identity, date string) {
	b.Name, b.Named, b.Common, b.Scene = as.Name, true, as.Common, date
	b.Wavelength, b.FWHM, b.WavelengthUnit = bands.Optional{}, bands.Optional{}, ""
	if as.Wavelength > 0 {
		b.Wavelength, b.WavelengthUnit = bands.Some(as.Wavelength), "Nanometers"
	}
}

// labelScenes keeps the bands' dates only where they must tell bands apart, and numbers the inputs that share one.
func (in *Inputs) labelScenes() {
	type label struct{ name, scene string }
	names, labels := map[string]int{}, map[label]int{}
	var namesRepeat, labelsRepeat bool
	for _, b := range in.Bands {
		if b.Common != "" || b.Scene != "" { // a spectrometer's bands have no common names
			name := cmp.Or(b.Common, b.Name)
			names[name]++
			labels[label{b.Name, b.Scene}]++
			namesRepeat = namesRepeat || names[name] > 1 && b.Common != "thermal"
			labelsRepeat = labelsRepeat || labels[label{b.Name, b.Scene}] > 1
		}
	}
	for i := range in.Bands {
		b := &in.Bands[i]
		if !namesRepeat {
			b.Scene = ""
		} else if labelsRepeat && b.Common+b.Scene != "" {
			b.Scene = fmt.Sprintf("%s #%d", b.Scene, b.Input)
		}
	}
}

// cloudMasks opens the quality layers of the products whose bands are read.
func (p *planner) cloudMasks() (masks []*openMask, err error) {
	if p.mosaic != nil { // each input applies its own
		return nil, nil
	}
	for _, of := range p.inputs.products {
		if !slices.ContainsFunc(p.members, func(m *member) bool { return m.band.Input == of.input }) {
			continue
		}
		for _, q := range of.Quality {
			rule, keep := q.Clouds, p.inputs.view.KeepClouds
			if keep {
				rule = q.Fill
			}
			if rule.Meaning == "" {
				continue
			}
			_, err := of.folder.Stat(q.Files[0])
			switch isAbsent, label := errors.Is(err, fs.ErrNotExist), of.folder.Label+q.Files[0]; {
			case isAbsent && keep:
				continue
			case isAbsent:
				return nil, fmt.Errorf("the quality layer is missing: %s; fetch it, or do without it with --clouds keep", label)
			case err != nil:
				return nil, fmt.Errorf("cannot open %s: %w", label, err)
			}
			m, err := p.qualityMask(of, q, rule)
			if err != nil {
				return nil, err
			}
			m.input = of.input
			masks = append(masks, m)
		}
		saturation, err := p.saturationMask(of)
		if err != nil {
			return nil, err
		} else if saturation != nil {
			masks = append(masks, saturation)
		}
		if p.inputs.view.KeepClouds && of.Quality != nil {
			p.notes.Add("clouds", "the clouds of %s are kept", of.label())
		}
	}
	return masks, nil
}

// qualityMask takes the file whose resolution is nearest the grid's.
func (p *planner) qualityMask(of *openProduct, q product.Quality, rule product.Rule) (*openMask, error) {
	m, nearest := &openMask{Mask: Mask{Bits: rule.Bits}, meaning: rule.Meaning}, math.Inf(1)
	for _, v := range rule.Values {
		if last := len(m.Values) - 1; last >= 0 && m.Values[last].Max == v-1 {
			m.Values[last].Max = v
		} else {
			m.Values = append(m.Values, Range{v, v})
		}
	}
	for _, name := range q.Files {
		file, err := p.inputs.openQuality(of, q, name)
		if err != nil {
			return nil, err
		}
		if file.polygons != nil {
			m.file, m.insideDrops = file, true
			file.polygons.CRS = cmp.Or(file.polygons.CRS, p.frame.Grid.CRS)
			break
		}
		own, _ := file.source.Grid.PixelSize()
		working, _ := p.frame.Grid.PixelSize()
		if distance := math.Abs(math.Log(own / working)); m.file == nil || distance < nearest {
			m.file, nearest = file, distance
		}
	}
	return m, nil
}

func (in *Inputs) openQuality(p *openProduct, q product.Quality, name string) (*overlayFile, error) {
	label := p.folder.Label + name
	if q.Array == nil {
		return in.openOverlay(Overlay{File: p.folder.File(name), Band: q.Band}, label, false)
	}
	f := in.openPart(p, name, q.Array)
	if f.err == nil && q.Band > len(f.bands) {
		return nil, fmt.Errorf("%s has no band %d: the last is %d", label, q.Band, len(f.bands))
	}
	return &overlayFile{label: label, source: f.source, band: cmp.Or(q.Band, 1)}, f.err
}

// saturationMask opens a product's saturation flags for its bands in use. It returns nil if there are none.
func (p *planner) saturationMask(of *openProduct) (*openMask, error) {
	m := &openMask{meaning: "saturation", input: of.input, isSaturation: true}
	for _, band := range lists.Filter(p.members, func(m *member) bool { return m.product == of }) {
		m.Bits |= band.saturationBits
	}
	if m.Bits == 0 || p.selection.NoData.isNone() {
		return nil, nil
	}
	if _, err := of.folder.Stat(of.SaturationFile); of.SaturationFile == "" || errors.Is(err, fs.ErrNotExist) {
		p.notes.Add("saturation", "%s has no QA_RADSAT file, so saturated pixels are kept", of.label())
		return nil, nil
	}
	var err error
	m.file, err = p.inputs.openOverlay(Overlay{File: of.folder.File(of.SaturationFile)}, of.folder.Label+of.SaturationFile, false)
	return m, err
}
