package report

import (
	"image"
	"testing"
)

// The sheet of a change or a finished map has no composite, scree or spectrum.
func TestARowOfAbsentFiguresTakesNoRoom(t *testing.T) {
	if height := row(plotWidth, nil, nil, nil).size.Y; height != 0 {
		t.Errorf("an empty row is %v high", height)
	}
	picture := pictured("Map", "", func() image.Image { return image.NewGray(image.Rect(0, 0, 4, 4)) })
	if height := row(plotWidth, nil, picture).size.Y; height < plotHeight {
		t.Errorf("a row with a map is only %v high", height)
	}
}
