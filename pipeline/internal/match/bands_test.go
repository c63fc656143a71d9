package match

import (
	"slices"
	"testing"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline/internal/scene"
)

func TestTheFirstReleasesNoDataIsReadFromItsNote(t *testing.T) {
	notes := []note.Note{note.New(scene.NoteNoDataFlag, "nodata is -9 in all bands, whatever the inputs declare")}
	for want, b := range map[string]bands.Band{
		"-9":   {NoData: bands.Some(-9)},
		"":     {NoData: bands.Some(0)}, // the note is about other bands
		"none": {GivenNoData: "none"},
	} {
		if got := givenNoData([]bands.Band{b}, notes); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCategoriesCountOnlyIfTheSizesSaySo(t *testing.T) {
	all := []bands.Band{{}, {Holds: "classes"}, {}}
	for size, want := range map[int][]int{2: {0, 2}, 3: {0, 1, 2}} {
		if _, got := comparableBands(all, make([]bands.Band, size), size); !slices.Equal(got, want) {
			t.Errorf("a fit of %d bands gave %v", size, got)
		}
	}
}
