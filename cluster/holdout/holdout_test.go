package holdout

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"pcraster/raster/pixel"
	"pcraster/raster/pixel/pixeltest"
)

// Each letter is a patch: a to e of class 1, v to x of class 2, and z of class 3. The scene is invalid at capitals.
var drawing = []string{
	"a.a.a..bb.vv.c....z",
	"a.a.a.b..vv..C..d..",
	"aaaaa..b.....c.d.d.",
	"www........E......d",
	"..wwwWWWww.E.xx..d.",
}

func drawn() (scene *pixeltest.Image, letters string) {
	letters = strings.Join(drawing, "")
	size := image.Pt(len(drawing[0]), len(drawing))
	scene = pixeltest.New(size, 1)
	scene.Extra = pixeltest.New(size, 2).Planes
	for i, letter := range strings.ToLower(letters) {
		if rune(letters[i]) == letter {
			scene.Planes[0][i] = 0
		}
		if class := slices.IndexFunc([]string{"abcde", "vwx", "z"}, func(s string) bool {
			return strings.ContainsRune(s, letter)
		}); class >= 0 {
			scene.Extra[0][i], scene.Extra[1][i] = float64(class+1), float64(letter)
		}
	}
	return scene, letters
}

// lettersOn returns the letter of each pixel that a side passes on, sorted.
func lettersOn(t *testing.T, side func(pixel.Sink) pixel.Sink, window image.Point) string {
	scene, letters := drawn()
	out := pixeltest.New(scene.Size, 1)
	pixeltest.Drain(t, scene.Source(window), side(out))
	var passed []byte
	for i, v := range out.Planes[0] {
		if !math.IsNaN(v) {
			passed = append(passed, letters[i])
		}
	}
	slices.Sort(passed)
	return string(passed)
}

func TestUnitsAreHeldOutWholeInAnyWindows(t *testing.T) {
	scene, letters := drawn()
	for name, newSurvey := range map[string]func() Survey{
		"patches": NewPatches, "features": func() Survey { return NewFeatures(1) },
	} {
		draws := map[string]bool{}
		for seed := range uint64(10) {
			var tests []string
			for _, window := range []image.Point{scene.Size, {4, 2}} {
				survey := newSurvey()
				pixeltest.Drain(t, scene.Source(window), survey)
				split := NewSplit(survey, 0.4, seed)
				// Patch e has no valid pixel. Of 4 and 3 units, 0.4 rounds to 2 and 1.
				if split.Units != 8 || split.Held != 3 || !slices.Equal(split.Untested, []float64{3}) {
					t.Fatalf("%s: %d of %d units are held, and %v untested", name, split.Held, split.Units, split.Untested)
				}
				training, test := lettersOn(t, split.Training, window), lettersOn(t, split.Testing, window)
				for _, letter := range strings.Split("abcdvwxz", "") {
					a, b := strings.Count(training, letter), strings.Count(test, letter)
					if a*b != 0 || a+b != strings.Count(letters, letter) {
						t.Fatalf("%s: %s is cut: %q and %q", name, letter, training, test)
					}
				}
				if held := slices.Compact([]byte(test)); len(held) != 3 {
					t.Fatalf("%s: the test has %s", name, held)
				}
				tests, draws[test] = append(tests, test), true
			}
			if tests[0] != tests[1] {
				t.Errorf("%s: windows changed the split: %q", name, tests)
			}
		}
		if len(draws) < 4 {
			t.Errorf("%s: 10 seeds gave only %v", name, draws)
		}
	}
}

func TestEachSideGetsAUnit(t *testing.T) {
	scene, _ := drawn()
	survey := NewFeatures(1)
	pixeltest.Drain(t, scene.Source(scene.Size), survey)
	if few, many := NewSplit(survey, 0.01, 0).Held, NewSplit(survey, 0.99, 0).Held; few != 2 || many != 5 {
		t.Errorf("%d and %d units are held, want 2 and 5", few, many)
	}
}
