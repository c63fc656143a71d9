package fill

import (
	"testing"

	"pcraster/transform/gaps"
)

func TestOnlyAskingToFillNeedsASavedModel(t *testing.T) {
	for _, asked := range []gaps.Policy{"", gaps.Drop, gaps.Fill} {
		if model, err := AsSaved(nil, nil, asked, "statistics"); model != nil || (err != nil) != (asked == gaps.Fill) {
			t.Errorf("%q gave %v, %v", asked, model, err)
		}
	}
	if model, err := AsSaved(nil, &gaps.Model{}, gaps.Drop, "statistics"); model != nil || err != nil {
		t.Errorf("dropping gave %v, %v", model, err)
	}
}
