package classmap

import (
	"strings"
	"testing"

	"pcraster/cluster"
)

func editedBy(text string) (Legend, error) {
	file, err := ReadLegendFile(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	from, edit, _, err := file.EditOf(named("", "", ""))
	if err != nil {
		return nil, err
	}
	edited, _, err := from.Edited(edit)
	return edited, err
}

func TestLegendFilesMergeByNewIDOrName(t *testing.T) {
	const merged = "1 Forêt 2, 2 Lake 1"
	for text, want := range map[string]string{
		"id,name\n3,fore\u0302t.\n2,Lake\n1,Forêt\n":                             merged,
		"\ufeffMy legend;;\r\n;;\r\nName;ID;\r\nForêt;1,0;\r\nLake;2\r\nForêt;3": merged,
		"Value\tLabel\r1\t Forêt \r2\t\"Lake\"\r3\tForêt\r":                      merged,
		"id,New ID,name\n1,20,Crop\n2,10,\n3,,Crop\n":                            "10 Class 10 1, 20 Crop 2",
		"id,new_id,name\n1,2,Class 1\n2,2,Class 2\n3,0,\n":                       "2 Class 2 2",
		"id,new_id,name\n1,1,Crop\n2,2,Crop\n":                                   "1 Crop 1, 2 Crop 1, 3 Class 3 1",
		"id,name\n1,\"a, \"\"b\"\"\"\n2,'=1+1\n9,Snow\n":                         `1 a, "b" 1, 2 =1+1 1, 3 Class 3 1, 9 Snow 0`,
	} {
		if got, err := editedBy(text); err != nil || summary(got) != want {
			t.Errorf("%q gave %s, %v", text, summary(got), err)
		}
	}
}

func TestAColourThatIsLeftGivesWayToTheUsualOne(t *testing.T) {
	old := named("", "", "")
	got, err := editedBy("id,name,colour\n1,Forest," + old[0].Colour.String() + "\n2,Water,Dark Red\n")
	if err != nil {
		t.Fatal(err)
	}
	if c := got[0].Colour; c.G < c.R+40 || c.G < c.B+40 || got[1].Colour.String() != "#8b0000" || got[2] != old[2] {
		t.Errorf("the colours are %v, %v and %v", c, got[1].Colour, got[2].Colour)
	}
}

func TestFaultsInALegendFileAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"1,Water\n":                         "no line names its columns",
		"id,name\n":                         "0 rows",
		"id,name\n1,a\n\n1,b\n":             "line 4: class 1 is already on line 2",
		"id,name\n,a\n":                     "line 2: the id is missing",
		"id,name\n1.5,a\n":                  "not a whole number",
		"id;name\n1.000;a\n":                "not a whole number",
		"id,name\n1,Trees, old\n":           "more cells",
		"id,name\n1,\"Trees\n2,b\n":         "line 2: a quote",
		"id,name\n1,For\xeat\n":             "UTF-8",
		"id,name\n1,#N/A\n":                 "spreadsheet's error",
		"id,name,name\n1,a,b\n":             "two columns",
		"id,colour\n1,greenish\n":           "not a colour",
		"id,new_id\n1,70000\n":              "from 1 to 65535",
		"id,name\n7,a\n":                    "none of its ids",
		"id,new_id\n1,2\n":                  "class 2 has no new_id",
		"id,new_id,name\n1,5,a\n2,5,b\n":    `line 3: class 5 is to be "b", but line 2`,
		"id,new_id\n1,0\n2,0\n3,-9999\n":    "no class would be left",
		"PK\x03\x04\x14\x00\x06\x00id,name": "save it as CSV",
	} {
		if _, err := editedBy(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, not %q", text, err, want)
		}
	}
}

func FuzzLegendFile(f *testing.F) {
	f.Add("id,new_id,name,colour\n1,20,\"a, b\",navy\n2,20,,#102030\n3,0,,\n7,,'=1,\n")
	f.Add("Title;;\r\nName;ID\r\nLake;1,0\r\nlake;2")
	f.Fuzz(func(t *testing.T, text string) {
		edited, err := editedBy(text)
		for i, class := range edited {
			if err == nil && (class.ID < 0 || class.ID > cluster.MaxID || i > 0 && class.ID <= edited[i-1].ID) {
				t.Fatalf("the legend is %s", summary(edited))
			}
		}
	})
}
