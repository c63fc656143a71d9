package label

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/lucasb-eyer/go-colorful"

	"pcraster/cluster"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
)

// ClassSpec describes the raster of those classes.
func ClassSpec(sc *scene.Scene, s *cluster.Signatures) output.Spec {
	var legend []output.Category
	for _, class := range s.Classes {
		legend = append(legend, output.Category{Value: class.ID, Name: class.Name, Colour: color.RGBA(class.Colour)})
	}
	return output.Thematic(sc.Stack.Grid(), "Class", legend)
}

func confidenceSpec(sc *scene.Scene) output.Spec {
	edges := slices.Concat([]float64{1}, cluster.ConfidenceTails[:], []float64{0})
	sure, unsure := colorful.Color{R: 0.05, G: 0.2, B: 0.45}, colorful.Color{R: 1, G: 0.93, B: 0.6}
	var legend []output.Category
	for level := 1; level < len(edges); level++ {
		red, green, blue := sure.BlendLab(unsure, float64(level-1)/float64(len(edges)-2)).Clamped().RGB255()
		name := fmt.Sprintf("p %g to %g", edges[level], edges[level-1])
		legend = append(legend, output.Category{Value: level, Name: name, Colour: color.RGBA{red, green, blue, 255}})
	}
	return output.Thematic(sc.Stack.Grid(), "Confidence", legend)
}

func probabilitySpec(sc *scene.Scene, classes []cluster.Class) output.Spec {
	spec := sc.NewMapping(pixel.Float32, len(classes)).Spec
	for i, c := range classes {
		spec.Bands[i].Name, spec.Bands[i].Metadata = c.Name, []string{fmt.Sprint("CLASS=", c.ID)}
	}
	return spec
}
