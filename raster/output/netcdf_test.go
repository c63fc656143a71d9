package output

import (
	"image"
	"testing"

	"pcraster/internal/gdal"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

func TestOnlyComponentsAreCalledSoInACube(t *testing.T) {
	memory, _ := gdal.DriverNamed("MEM")
	for tag, want := range map[string]string{"OTHER=1": "values", raster.BasisTag + "={}": "components"} {
		draft, err := memory.Create("", image.Pt(1, 1), 1, pixel.Float32, nil, nil)
		if err != nil || draft.AddMetadata("", tag) != nil {
			t.Fatal("no draft: ", err)
		}
		if got := cubeOf(draft, Spec{Bands: []Band{{Metadata: []string{"CLASS=1"}}}}).Name; got != want {
			t.Errorf("with %s the variable is named %s", tag, got)
		}
		_ = draft.Close()
	}
}
