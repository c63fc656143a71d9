package bands

import (
	"fmt"
	"strings"
	"testing"
)

// sensorStack has a band for each name. Those that start with B are a known sensor's.
func sensorStack(names string) (list []Band) {
	for i, name := range strings.Fields(names) {
		b := Band{Name: name, Number: i + 1, Input: i + 1}
		if strings.HasPrefix(name, "B") {
			b.Named, b.Common = true, "common"+name
		}
		list = append(list, b)
	}
	return list
}

const landsat7, sentinel2 = "B1 B2 B3 B4 B5 B7 B8", "B01 B02 B03 B04 B05 B06 B07 B08 B8A B09 B11 B12"

func TestNumbersAndRangesOfASensor(t *testing.T) {
	for _, c := range []struct{ names, asked, want string }{
		{landsat7, "1,4,5", "[B1 B4 B5]"},
		{landsat7, "1,4,5,7", "B1,B4,B5,B7 for the sensor's own numbers, or B1,B4,B5,B8 for"},
		{landsat7, "8", "B8 for the sensor's own"},
		{landsat7, "1-", "would take B7"},
		{landsat7, "b4-B7", "[B4 B5 B7]"},
		{landsat7, "B3-B1", "[B3 B2 B1]"},
		{landsat7, "B1-B6", "no band is named"},
		{sentinel2, "2-4,11,12", "[B02 B03 B04 B11 B12]"},
		{sentinel2, "9", "would take B8A"},
		{sentinel2, "B07-B09", "[B07 B08 B8A B09]"},
		{"B2 B3 B4 dem", "4", "B4 for the sensor's own numbers, or dem for"},
		{"bio1 bio12 bio2 bio3", "bio1-bio3", "[bio1 bio2 bio3]"},
		{"a-b c d-e f", "a-b-d-e", "[a-b c d-e]"},
	} {
		list := sensorStack(c.names)
		asked, _ := Parse(c.asked)
		chosen, err := asked.Resolve(list)
		var names []string
		for _, choice := range chosen {
			names = append(names, list[choice.Index].Name)
		}
		if got := fmt.Sprint(names, err); !strings.Contains(got, c.want) {
			t.Errorf("%s of %s: got %s, want %s", c.asked, c.names, got, c.want)
		}
	}
}

func TestAdviceSelectsTheBandsThatItLists(t *testing.T) {
	twoDates := sensorStack("B3 B4 B3 B4")
	for i := range twoDates {
		twoDates[i].Scene = fmt.Sprint("date ", i/2)
	}
	for _, list := range [][]Band{sensorStack(landsat7), sensorStack(sentinel2), sensorStack("B2 B3 B4 dem"), twoDates} {
		advice, _ := Parse(Format(list[1:]))
		chosen, err := advice.Resolve(list)
		if err != nil || len(chosen) != len(list)-1 {
			t.Fatal(advice, chosen, err)
		}
		for i, c := range chosen {
			if alone, err := Only(list[i+1]).Resolve(list); c.Index != i+1 || err != nil || alone[0] != c {
				t.Fatal(advice, chosen, alone, err)
			}
		}
	}
}
