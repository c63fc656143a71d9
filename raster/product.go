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
	"pcraster/internal/vfs"
	"pcraster/raster/internal/discover"
)

// openProduct is a product among the inputs.
type openProduct struct {
	*product.Product
	folder vfs.Folder
	input  int // its place among the inputs, from 1
}

func (in *Inputs) addProduct(e discover.Entry, input int) error {
	p := openProduct{folder: e.Folder, input: input}
	err := vfs.Retry(e.Folder.File(e.Base), func(bool) (err error) {
		p.Product, err = product.Read(e.Folder, e.Base)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read the product in %s: %w", cmp.Or(e.Folder.Label, "./"), err)
	}
	in.products, in.otherFiles = append(in.products, p), append(in.otherFiles, e.Folder.File(e.Base))
	if p.SaturationFile != "" {
		in.otherFiles = append(in.otherFiles, e.Folder.File(p.SaturationFile))
	}
	for _, q := range p.Quality {
		for _, file := range q.Files {
			in.otherFiles = append(in.otherFiles, e.Folder.File(file))
		}
	}
	for _, b := range p.Bands {
		if err := in.addProductBand(p, b); err != nil {
			return err
		}
	}
	what := fmt.Sprintf("%s is %s of %s", cmp.Or(p.folder.Label, "./"), p.Kind, p.Date)
	in.notes.Add("product", "%s", strings.Join(append([]string{what}, p.Remarks...), "; "))
	return nil
}

// addProductBand keeps the place of a band whose file cannot be opened. That is an error only if the band is chosen.
func (in *Inputs) addProductBand(p openProduct, from product.Band) error {
	b, h := bands.Band{Source: p.folder.Label + from.File, SourceBand: 1}, origin{saturationBits: from.SaturationBits}
	if from.Saturated.Set {
		h.alsoInvalid = append(h.alsoInvalid, from.Saturated)
	}
	if _, err := p.folder.Stat(from.File); errors.Is(err, fs.ErrNotExist) {
		h.err = fmt.Errorf("the file of band %s is missing: %s; "+
			"fetch it, or choose the other bands with --bands or --exclude-bands", from.Name, b.Source)
	} else if err != nil {
		h.err = fmt.Errorf("cannot open %s: %w", b.Source, err)
	} else if h.source, h.err = in.sources.Open(p.folder.File(from.File), b.Source); h.err == nil {
		described, err := h.source.DescribeBands()
		if err != nil {
			return err
		}
		// Whoever cropped the file may have given it a nodata value of their own.
		if b = described[0]; b.NoData.Set && !b.NoData.Equal(from.Fill) && !b.NoData.Equal(from.Saturated) {
			h.alsoInvalid = append(h.alsoInvalid, b.NoData)
		}
	}
	identify(&b, from.Identity, p.Date)
	b.Input, b.Extra, b.NoData, b.Scale, b.Offset = p.input, from.Extra, from.Fill, from.Scale, from.Offset
	in.addBand(b, h)
	return nil
}

func identify(b *bands.Band, as product.Identity, date string) {
	b.Name, b.Named, b.Common, b.Scene = as.Name, true, as.Common, date
	b.Wavelength, b.FWHM, b.WavelengthUnit = bands.Some(as.Wavelength), bands.Optional{}, "Nanometers"
}

// labelScenes keeps the bands' dates only where they must tell bands apart, and numbers the inputs that share one.
func (in *Inputs) labelScenes() {
	type label struct{ name, scene string }
	names, labels := map[string]int{}, map[label]int{}
	var namesRepeat, labelsRepeat bool
	for _, b := range in.Bands {
		if b.Common != "" {
			names[b.Common]++
			labels[label{b.Name, b.Scene}]++
			namesRepeat = namesRepeat || names[b.Common] > 1 && b.Common != "thermal"
			labelsRepeat = labelsRepeat || labels[label{b.Name, b.Scene}] > 1
		}
	}
	for i := range in.Bands {
		b := &in.Bands[i]
		if !namesRepeat {
			b.Scene = ""
		} else if labelsRepeat && b.Common != "" {
			b.Scene = fmt.Sprintf("%s #%d", b.Scene, b.Input)
		}
	}
}

// cloudMasks opens the quality layers of the products whose bands are read.
func (p *planner) cloudMasks() (masks []*openMask, err error) {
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
			m, err := p.qualityMask(of.folder, q, rule)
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
			p.notes.Add("clouds", "the clouds of %s are kept", cmp.Or(of.folder.Label, "./"))
		}
	}
	return masks, nil
}

// qualityMask takes the file whose resolution is nearest the grid's.
func (p *planner) qualityMask(f vfs.Folder, q product.Quality, rule product.Rule) (*openMask, error) {
	m, nearest := &openMask{Mask: Mask{Bits: rule.Bits}, meaning: rule.Meaning}, math.Inf(1)
	for _, v := range rule.Values {
		if last := len(m.Values) - 1; last >= 0 && m.Values[last].Max == v-1 {
			m.Values[last].Max = v
		} else {
			m.Values = append(m.Values, Range{v, v})
		}
	}
	for _, name := range q.Files {
		file, err := p.inputs.openOverlay(Overlay{File: f.File(name), Band: q.Band}, f.Label+name)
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

// saturationMask opens a product's saturation flags for its bands in use. It returns nil if there are none.
func (p *planner) saturationMask(of openProduct) (*openMask, error) {
	m := &openMask{meaning: "saturation", input: of.input, isSaturation: true}
	for _, band := range p.members.where(func(m *member) bool { return m.band.Input == of.input }) {
		m.Bits |= band.saturationBits
	}
	if m.Bits == 0 || p.selection.NoData.isNone() {
		return nil, nil
	}
	if _, err := of.folder.Stat(of.SaturationFile); of.SaturationFile == "" || errors.Is(err, fs.ErrNotExist) {
		p.notes.Add("saturation", "%s has no QA_RADSAT file, so saturated pixels are kept", cmp.Or(of.folder.Label, "./"))
		return nil, nil
	}
	var err error
	m.file, err = p.inputs.openOverlay(Overlay{File: of.folder.File(of.SaturationFile)}, of.folder.Label+of.SaturationFile)
	return m, err
}
