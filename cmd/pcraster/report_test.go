package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/report"
)

func need[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestReportOfSavedFiles(t *testing.T) {
	inFolder(t)
	command(t, 0, "in.tif out.tif --components 2 --classes 3 --report live.txt")
	live := string(need(os.ReadFile("live.txt"))(t))
	if saved, _ := command(t, 0, "report out.stats.json"); !strings.Contains(saved, "# EIGENVECTORS") || !strings.HasPrefix(live, saved) {
		t.Errorf("the saved file gives\n%s\nand the run gave\n%s", saved, live)
	}
	var document struct{ Tables []report.Table }
	stdout, _ := command(t, 0, "report out.signatures.json --json")
	if err := json.Unmarshal([]byte(stdout), &document); err != nil || len(document.Tables) != 4 || len(document.Tables[1].Rows) != 3 {
		t.Errorf("got %s, %v", stdout, err)
	}
	command(t, 0, "report out.stats.json --signatures out.signatures.json --pick 4 a.HTML a.png")
	if page := string(need(os.ReadFile("a.HTML"))(t)); strings.Contains(page, "<img") || !strings.Contains(page, "<h3>PC4") || strings.Contains(page, "<h3>PC1") || !strings.Contains(page, "Dendrogram") {
		t.Error("the page should have PC4 and the classes, and no picture")
	}
	need(png.DecodeConfig(strings.NewReader(string(need(os.ReadFile("a.png"))(t)))))(t)

	for line, code := range map[string]int{
		"report": 2, "report out.stats.json out.signatures.json": 2, "report out.signatures.json --pick 1": 2, "in.tif o.tif --report r.pdf": 2,
		"in.tif o.tif --preview p.jpg": 2, "report in.tif": 1, "report out.stats.json a.png": 1, "report out.stats.json --pick 9": 1,
	} {
		command(t, code, line)
	}
}

func TestReportHoldsNoCredentials(t *testing.T) {
	inFolder(t)
	need(pipeline.Fit(t.Context(), pipeline.FitJob{Input: pipeline.Input{Files: []string{"in.tif"}}, Reporting: pipeline.Reporting{
		Files: []string{"a.html"}, Command: []string{"pcraster", "fit", "https://me:secret@example.invalid/in.tif?sig=secret"},
	}}))(t)
	if page := string(need(os.ReadFile("a.html"))(t)); strings.Contains(page, "secret") || !strings.Contains(page, "https://example.invalid/in.tif") {
		t.Error("the page should give the address without its secrets")
	}
}

// shown is what a browser makes of a page.
type shown struct {
	// Tables has the cells of each table by its id or class, and Labels the texts of each plot by its component and title.
	Tables map[string][][]string
	Labels map[string][]string
	// Bars has the widths of a plot's bars, negative to the left.
	Bars     map[string][]float64
	Faults   []string
	Pictures int
	Command  string
}

const inspect = `(async () => {
	const all = (selector, root = document) => [...root.querySelectorAll(selector)];
	const page = {Tables: {}, Labels: {}, Bars: {}, Faults: [], Pictures: all('img').length, Command: document.getElementById('command').textContent};
	for (const table of all('table')) page.Tables[table.id || table.className] ??= [...table.rows].map(row => [...row.cells].map(cell => cell.textContent));
	for (const plot of all('.plot')) {
		const title = (plot.closest('article')?.querySelector('h3').firstChild.textContent ?? '') + plot.ariaLabel;
		const texts = all('text', plot), frame = plot.getBoundingClientRect();
		page.Labels[title] = texts.map(text => text.textContent.trim());
		page.Bars[title] = all('path', plot).flatMap(path =>
			({'rgb(0, 114, 178)': [path.getBBox().width], 'rgb(213, 94, 0)': [-path.getBBox().width]})[getComputedStyle(path).fill] ?? []);
		// A text's box has a margin above and below its letters.
		const boxes = texts.map(text => text.getBoundingClientRect()), slack = 3;
		boxes.forEach((a, i) => {
			if (a.left < frame.left - slack || a.right > frame.right + slack || a.top < frame.top - slack || a.bottom > frame.bottom + slack)
				page.Faults.push(title + ': ' + texts[i].textContent + ' is cut off');
			if (parseFloat(getComputedStyle(texts[i]).fontSize) * frame.width / plot.firstChild.viewBox.baseVal.width < 9)
				page.Faults.push(title + ': ' + texts[i].textContent + ' is too small');
			boxes.slice(0, i).forEach((b, j) => {
				if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack)
					page.Faults.push(title + ': ' + texts[i].textContent + ' overlaps ' + texts[j].textContent);
			});
		});
	}
	for (const img of all('img')) await img.decode().catch(() => page.Faults.push(img.alt + ' is broken'));
	if (document.documentElement.scrollWidth > document.documentElement.clientWidth) page.Faults.push('the page scrolls sideways');
	// The page's own policy would block these, and so hide them from the count of requests.
	if (all('script').length) page.Faults.push('the page has a script');
	for (const element of all('*')) for (const {name, value} of element.attributes)
		if (/(src|href)$/.test(name) && !/^(data:|#)/.test(value)) page.Faults.push('the page refers to ' + value);
	if (/url\(|@import/.test(document.querySelector('style').textContent)) page.Faults.push('the style refers to a file');
	return page;
})()`

// browser returns a function that loads a page at a phone's width and a desktop's, and fails on any fault or request.
func browser(t *testing.T) func(name string) shown {
	program := os.Getenv("CHROMIUM")
	if program == "" {
		program = "chromium"
	}
	program, err := exec.LookPath(program)
	if err != nil {
		t.Skip("no chromium on the PATH or in CHROMIUM")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program)}
	for _, flag := range strings.Fields("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync disable-dev-shm-usage hide-scrollbars") {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)

	var lock sync.Mutex
	var requests []string
	if err := chromedp.Listen(ctx, func(event any) {
		if request, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(request.Request.URL, "data:") {
			lock.Lock()
			defer lock.Unlock()
			requests = append(requests, request.Request.URL)
		}
	}); err != nil {
		t.Fatal(err)
	}
	return func(name string) (page shown) {
		t.Helper()
		address := "file://" + need(filepath.Abs(name))(t)
		need(chromedp.Run(ctx, chromedp.Navigate(address)))(t)
		for _, width := range []int64{360, 1280} {
			need(chromedp.Run(ctx, chromedp.EmulateViewport(width, 800)))(t)
			if page = need(chromedp.Run(ctx, chromedp.Evaluate[shown](inspect, chromedp.EvalAwaitPromise)))(t); len(page.Faults) > 0 {
				t.Errorf("%s at %d pixels:\n%s", name, width, strings.Join(page.Faults, "\n"))
			}
		}
		lock.Lock()
		defer lock.Unlock()
		if !slices.Equal(requests, []string{address}) {
			t.Errorf("%s: the requests were %v, want only the page", name, requests)
		}
		requests = nil
		return page
	}
}

// wantShown checks a number on the page to the digits that it shows.
func wantShown(t *testing.T, what, text string, want float64) {
	t.Helper()
	digits := strings.NewReplacer(",", "", "%", "", "−", "-", "<", "", ">", "").Replace(text)
	_, decimals, _ := strings.Cut(digits, ".")
	step := 0.5001 * math.Pow(10, -float64(len(decimals)))
	if strings.ContainsAny(text, "<>") {
		step *= 2
	}
	if got, err := strconv.ParseFloat(digits, 64); err != nil || math.Abs(got-want) > step {
		t.Errorf("%s is shown as %q, want %v", what, text, want)
	}
}

// The expected figures come from the keys of the statistics file, by the textbook formulas.
func TestPageInABrowser(t *testing.T) {
	open := browser(t)
	scene := inFolder(t)
	names := []string{"<script>", "=1+1", `"><img src=//a.invalid/x>`, "nir", "swir1", "swir2"}
	for b, name := range names {
		scene.Bands[b].Description = name
	}
	put(t, "<b>.tif", scene)
	command(t, 0, "<b>.tif out.tif --components 3 --classes 5 --report out.html --report out.csv")
	page := open("out.html")

	var file struct {
		Count                    int
		Mean, Eigenvalues        []float64
		Covariance, Eigenvectors [][]float64
	}
	if err := json.Unmarshal(need(os.ReadFile("out.stats.json"))(t), &file); err != nil {
		t.Fatal(err)
	}
	total, sum := 0.0, 0.0
	for _, eigenvalue := range file.Eigenvalues {
		total += eigenvalue
	}
	for k, eigenvalue := range file.Eigenvalues {
		sum += eigenvalue
		for row, want := range []float64{eigenvalue, 100 * eigenvalue / total, 100 * sum / total} {
			wantShown(t, fmt.Sprint(page.Tables["eigenvalues"][1+row][0], " ", k+1), page.Tables["eigenvalues"][1+row][1+k], want)
		}
	}
	for b, name := range names {
		row, deviation := page.Tables["band-table"][2+b], math.Sqrt(file.Covariance[b][b])
		if row[1] != name {
			t.Errorf("band %d is called %q, want %q", b+1, row[1], name)
		}
		wantShown(t, "a mean", row[5], file.Mean[b])
		wantShown(t, "a deviation", row[6], deviation)
		for k, vector := range file.Eigenvectors[:3] {
			weights, correlations := fmt.Sprintf("PC%d Eigenvector", k+1), fmt.Sprintf("PC%d Correlation with each band", k+1)
			wantShown(t, "a contribution", row[8+k], 100*vector[b]*vector[b])
			wantShown(t, weights, page.Labels[weights][6+b], vector[b])
			wantShown(t, correlations, page.Labels[correlations][6+b], vector[b]*math.Sqrt(file.Eigenvalues[k])/deviation)
			bars := page.Bars[weights]
			if longest := slices.Index(vector, slices.Max(vector)); math.Abs(bars[b]-bars[longest]*vector[b]/vector[longest]) > 0.1 {
				t.Errorf("%s has bars %v for %v", weights, bars, vector)
			}
		}
	}
	labels := reopen(t, "out.classes.tif").Bands[0].Values
	for id := 1; id <= 5; id++ {
		count := float64(len(slices.DeleteFunc(slices.Clone(labels), func(v float64) bool { return v != float64(id) })))
		for column, want := range []float64{count, 100 * count / float64(file.Count), count * 30 * 30 / 1e4} {
			wantShown(t, fmt.Sprint("class ", id), page.Tables["legend"][id][2+column], want)
		}
	}
	if got := page.Labels["PC1 Eigenvector"][:2]; !slices.Equal(got, names[:2]) || page.Pictures != 11 || !strings.HasPrefix(page.Command, "pcraster '<b>.tif' out.tif --") {
		t.Errorf("got the labels %q, %d pictures and the command %s", got, page.Pictures, page.Command)
	}
	lines := need(csv.NewReader(strings.NewReader(string(need(os.ReadFile("out.csv"))(t)))).ReadAll())(t)
	if lines[1][2] != "<script>" || lines[2][2] != "'=1+1" {
		t.Errorf("the CSV has %q and %q", lines[1][2], lines[2][2])
	}

	wavelengths := make([]float64, 224)
	for b := range wavelengths {
		wavelengths[b] = 400 + 9.4*float64(b)
	}
	put(t, "cube.tif", synthetic.Landscape(60, 40, wavelengths, 1))
	command(t, 0, "fit cube.tif cube.json --exclude-bands 1340-1460nm --components 12 --report cube.html")
	if page = open("cube.html"); page.Pictures != 14 || !slices.Contains(page.Labels["PC1 Eigenvector"], "Wavelength (nm)") {
		t.Errorf("got %d pictures and the labels %q", page.Pictures, page.Labels["PC1 Eigenvector"])
	}
	command(t, 0, "cluster cube.tif many.tif --bands 1-16 --classes 18 --report many.html")
	if page = open("many.html"); page.Pictures != 1+len(page.Tables["legend"]) || len(page.Labels["Dendrogram"]) <= 18 {
		t.Errorf("got %d pictures and the labels %q", page.Pictures, page.Labels["Dendrogram"])
	}
}
