package classmap

import (
	"fmt"
	"strings"
	"testing"
)

// named returns classes of one pixel each, with ids from 1.
func named(names ...string) (l Legend) {
	for i, name := range names {
		l = append(l, Class{ID: i + 1, Name: name, Cover: Cover{Pixels: 1}})
	}
	l.Complete()
	return l
}

func summary(l Legend) string {
	var texts []string
	for _, c := range l {
		texts = append(texts, fmt.Sprintf("%d %s %d", c.ID, c.Name, c.Pixels))
	}
	return strings.Join(texts, ", ")
}

func TestLabelsAreMatchedByNameOrID(t *testing.T) {
	pairs := map[Pair]Cover{{1, 1}: {Pixels: 5}, {1, 2}: {Pixels: 1}, {2, 2}: {Pixels: 7}}
	const straight, crossed = "[[5 1] [0 7]]", "[[1 5] [7 0]]"
	for name, c := range map[string]struct {
		labels Labels
		want   string
	}{
		"ids alone":                {Labels{Legend: named("", "")}, straight},
		"names in another order":   {Labels{Legend: named("OPEN_water", "forest")}, crossed},
		"made-up ids":              {Labels{Legend: named("Open water", "Forest"), ByName: true}, crossed},
		"chosen ids":               {Labels{Legend: named("Open water", "Forest"), ByID: true}, straight},
		"one name that differs":    {Labels{Legend: named("Forest", "Lake")}, straight},
		"an unknown name":          {Labels{Legend: named("Forest", "Lake"), ByName: true}, "[[5 0 1] [0 0 7] [0 0 0]]"},
		"ids that are another key": {Labels{Legend: named("Lake", "Forest")}, "[[1 0 5] [7 0 0] [0 0 0]]"},
	} {
		got, err := Compare(named("Forest", "Open water"), c.labels, pairs)
		if err != nil || fmt.Sprint(got.Counts()) != c.want {
			t.Errorf("%s gave %v, %v", name, got.Counts(), err)
		}
	}
	_, err := Compare(named("Forest", "forest"), Labels{Legend: named("Forest"), ByName: true}, nil)
	if err == nil || !strings.Contains(err.Error(), "merge them") {
		t.Errorf("a name of two classes gave %v", err)
	}
}

func TestClassesTakeTheirCommonestLabel(t *testing.T) {
	clusters := named("", "", "", "")
	edit, notes := clusters.LabelBy(named("Water", "Forest", "Town"), map[Pair]Cover{
		{1, 2}: {Pixels: 9}, {1, 3}: {Pixels: 1}, {3, 1}: {Pixels: 2}, {3, 2}: {Pixels: 2}, {4, 2}: {Pixels: 1},
	})
	got, _, err := clusters.Edited(edit)
	if want := "1 Water 1, 2 Forest 2, 5 Class 5 1"; err != nil || summary(got) != want {
		t.Errorf("got %s, %v", summary(got), err)
	}
	for i, phrase := range []string{"pixel: class 2", "agree in class 3", "class 3 (Town)"} {
		if !strings.Contains(notes[i].Text, phrase) {
			t.Errorf("the note %q lacks %q", notes[i].Text, phrase)
		}
	}
}
