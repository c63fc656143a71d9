package pipeline

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/lucasb-eyer/go-colorful"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
)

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
