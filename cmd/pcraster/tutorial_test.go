package main

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"pcraster/internal/synthetic"
)

var redraw = flag.Bool("redraw", false, "replace docs/pictures with what the tutorial's commands draw")

var (
	// quotation matches a fenced block with its language, or else a figure in bold.
	quotation   = regexp.MustCompile("(?s)```(\\w*)\n(.*?)\n```|\\*\\*([\\d.,]+%?)\\*\\*")
	pictureLink = regexp.MustCompile(`pictures/(\w+)(\.\w+)\)`)
	tryLine     = regexp.MustCompile(`(?m)^bin/pcraster ([^#\n]*)`)
)

// TestTutorial does what the page says, in its order. It runs the sh blocks, and saves the csv block as the legend.
// Each line of a text block, and each figure in bold, must be in what the block before it printed.
// The accuracies among those are against the generator's truth. Then it runs the README's commands.
func TestTutorial(t *testing.T) {
	root, err := filepath.Abs("../..")
	stopOn(t, err)
	tutorial, readme := readPage(t, root, "docs/tutorial.md"), readPage(t, root, "README.md")
	demo := filepath.Join(t.TempDir(), "demo")
	stopOn(t, os.Mkdir(demo, 0o755))
	stopOn(t, synthetic.WriteDemo(demo))

	t.Chdir(demo)
	followTutorial(t, tutorial)
	drawn := map[string]bool{}
	for _, link := range pictureLink.FindAllStringSubmatch(tutorial+readme, -1) {
		name, kept := link[1]+".png", filepath.Join(root, "docs/pictures", link[1]+link[2])
		if *redraw && !drawn[kept] {
			shrinkPicture(t, name, kept)
		}
		drawn[kept] = true
		for _, file := range []string{name, kept} {
			_, err = os.Stat(file)
			stopOn(t, err)
		}
	}

	t.Chdir("..")
	lines := tryLine.FindAllStringSubmatch(readme, -1)
	if len(lines) == 0 || len(drawn) == 0 {
		t.Fatal("found no command in the README, or no picture")
	}
	for _, line := range lines {
		command(t, 0, line[1])
	}
}

func followTutorial(t *testing.T, page string) {
	var printed string
	wantPrinted := func(quoted string) {
		words := strings.Fields(regexp.QuoteMeta(quoted))
		if quoted != "..." && !regexp.MustCompile(`(^|\s)`+strings.Join(words, `\s+`)+`(\s|$)`).MatchString(printed) {
			t.Errorf("the page quotes %q, but the commands before it printed:\n%s", quoted, printed)
		}
	}
	for _, match := range quotation.FindAllStringSubmatch(page, -1) {
		switch language, block, figure := match[1], match[2], match[3]; {
		case figure != "":
			wantPrinted(figure)
		case language == "text":
			for line := range strings.FieldsFuncSeq(block, func(r rune) bool { return r == '\n' }) {
				wantPrinted(line)
			}
		case language == "csv":
			stopOn(t, os.WriteFile("legend.csv", []byte(block+"\n"), 0o644))
		case language == "sh":
			printed = ""
			for line := range strings.SplitSeq(block, "\n") {
				stdout, stderr := command(t, 0, strings.TrimPrefix(line, "pcraster "))
				if strings.Contains(stderr, "warning:") {
					t.Errorf("%s warns:\n%s", line, stderr)
				}
				printed += stdout
			}
		}
	}
}

// shrinkPicture copies a PNG file onto white. A class map keeps its palette, and a JPEG file is at most a page wide.
func shrinkPicture(t *testing.T, from, to string) {
	const pageWidth = 1000
	data, err := os.ReadFile(from)
	stopOn(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	stopOn(t, err)
	size := picture.Bounds().Size()
	if size.X > pageWidth {
		size = size.Mul(pageWidth).Div(size.X)
	}
	page := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	draw.CatmullRom.Scale(page, page.Rect, picture, picture.Bounds(), draw.Over, nil)

	var out bytes.Buffer
	if classMap, isPaletted := picture.(*image.Paletted); isPaletted {
		classMap.Palette[classMap.Palette.Index(color.Transparent)] = color.White
		stopOn(t, png.Encode(&out, classMap))
	} else {
		stopOn(t, jpeg.Encode(&out, page, &jpeg.Options{Quality: 82}))
	}
	stopOn(t, os.WriteFile(to, out.Bytes(), 0o644))
}

func readPage(t *testing.T, root, name string) string {
	page, err := os.ReadFile(filepath.Join(root, name))
	stopOn(t, err)
	return string(page)
}

func stopOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
