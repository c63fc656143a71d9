package cluster

import (
	"strings"
	"testing"
)

func TestHeadingsAreKeptAndNeverNameAClass(t *testing.T) {
	s := &Signatures{Classes: []Class{{ID: 1, Name: "Open water"}, {ID: 2, Name: "Forest"}}}
	edit, err := Edit{}.WithRemap(strings.NewReader("# merge\nold;new\n2;1.00\n"))
	if h := edit.Headings(); err != nil || len(h) != 1 || h[0].Number != 2 || edit.NewIDs[2] != 1 {
		t.Errorf("got %+v, %v", edit, err)
	}
	edit, _ = Edit{}.WithRemap(strings.NewReader("forest : open water\n1 : 5\n"))
	_, err = edit.Apply(s)
	wantProblem(t, err, "line 1")
	list, _ := ReadPriors(strings.NewReader("class,prior\n\"Forest\",half\n1,0.25\n"))
	_, err = list.For(s)
	wantProblem(t, err, "give its id, 2")
}

func TestRowsThatWouldBeLostOrReversedAreErrors(t *testing.T) {
	for text, phrase := range map[string]string{
		"#N/A,2\n3,4\n":        "line 1",
		"3,4\n#REF!;2\n":       "line 2",
		"New_id,Old_id\n3,4\n": "old, then new",
	} {
		_, err := Edit{}.WithRemap(strings.NewReader(text))
		wantProblem(t, err, phrase)
	}
}
