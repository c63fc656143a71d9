package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

func TestTheSummaryTheJSONAndTheReportGiveOneMeaning(t *testing.T) {
	inFolder(t)
	text, _ := command(t, 0, "fit --pick 1,3 --report out.html in.tif out.json")
	page, err := os.ReadFile("out.html")
	noError(t, err)
	var document struct {
		Components []struct {
			Name, Meaning string
			Kept          bool
		}
	}
	stdout, _ := command(t, 0, "apply --stats out.json --pick 1,3 --json in.tif out.tif")
	noError(t, json.Unmarshal([]byte(stdout), &document))
	if len(document.Components) != 6 {
		t.Fatalf("printed %s", stdout)
	}
	for _, c := range document.Components {
		isPrinted := strings.Contains(text, c.Name+": "+c.Meaning)
		if c.Kept != strings.HasPrefix(c.Meaning, "High where") || c.Kept != isPrinted || !strings.Contains(string(page), c.Meaning) {
			t.Errorf("%+v does not agree with the page, or with\n%s", c, text)
		}
	}
}

func TestOnlyApplySaysThatTheMeansAreTheFits(t *testing.T) {
	inFolder(t)
	fitted, _ := command(t, 0, "fit in.tif in.json")
	applied, _ := command(t, 0, "apply --stats in.json in.tif out.tif")
	if strings.Contains(fitted, "saved fit's") || !strings.Contains(applied, "saved fit's") {
		t.Errorf("fit printed\n%s\nand apply\n%s", fitted, applied)
	}
}

func TestLongBandNamesStayWholeInTables(t *testing.T) {
	t.Chdir(t.TempDir())
	r := synthetic.Correlated(30, 20, 6, pixel.Int16, 1)
	for i := range r.Bands {
		r.Bands[i].Description = "Surface_reflectance_of_channel_" + string(rune('A'+i))
	}
	put(t, "in.tif", r)
	command(t, 0, "cluster --classes 2 in.tif out.tif")
	stdout, _ := command(t, 0, "signatures show out.signatures.json")
	for _, band := range r.Bands {
		if !strings.Contains(stdout, band.Description) {
			t.Errorf("%s is not in\n%s", band.Description, stdout)
		}
	}
	for line := range strings.Lines(stdout) {
		if len(line) > 121 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestReportAndBatchGiveNotesLikeEveryCommand(t *testing.T) {
	inFolder(t)
	command(t, 0, "fit in.tif in.json")
	for _, line := range []string{"report in.json", "report in.json in.csv", "batch --fit-only --out-dir out in.tif"} {
		if stdout, _ := command(t, 0, line+" --json"); !strings.Contains(stdout, `"notes": []`) {
			t.Errorf("pcraster %s printed %.300s", line, stdout)
		}
	}
}
