//go:build linux && !race && !purego

package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// calls are the lines of a trace, in the order in which the calls ended.
type calls []string

func trace(t *testing.T, folder, arguments string) (ended calls) {
	t.Helper()
	if o := run(t, root, "strace -o /dev/null true"); o.code != 0 {
		t.Skip("strace is absent or not allowed: ", o)
	}
	const traced = "?rename,?renameat,renameat2,fsync,fdatasync,syncfs,flock,write"
	o := run(t, folder, "exec strace -f -y -s 200 -o trace -e trace="+traced+" pcraster "+arguments)
	if o.code != 0 {
		t.Fatal(o)
	}
	text, err := os.ReadFile(filepath.Join(folder, "trace"))
	check(t, err)
	begun := map[string]string{} // by thread
	for line := range strings.Lines(string(text)) {
		thread, _, _ := strings.Cut(line, " ")
		switch {
		case strings.Contains(line, "<unfinished"):
			begun[thread] = line
		case strings.Contains(line, "resumed>"):
			ended = append(ended, begun[thread])
		default:
			ended = append(ended, line)
		}
	}
	return ended
}

func (c calls) first(pattern string) int {
	return slices.IndexFunc(c, regexp.MustCompile(pattern).MatchString)
}

func (c calls) count(pattern string) int {
	return len(regexp.MustCompile(pattern).FindAllString(strings.Join(c, ""), -1))
}

func (c calls) wantInOrder(t *testing.T, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		i := c.first(pattern)
		if i < 0 {
			t.Fatalf("%s does not come in its turn of %q", pattern, patterns)
		}
		c = c[i+1:]
	}
}

func TestASavedFileIsSyncedOnlyBeforeItReplacesAnother(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	check(t, scene().Write(folder+"/in.tif", "GTiff"))
	const job = "--components 2 --classes 3 --sample 2000 --overwrite in.tif pc.tif"
	if n := trace(t, folder, job).count(`sync(fs)?\(`); n > 0 {
		t.Errorf("a run that replaces nothing synced %d times", n)
	}
	again := trace(t, folder, job)
	for _, name := range []string{"pc.stats.json", "pc.signatures.json"} {
		rename := regexp.MustCompile(`rename.*(\.pcraster-[\w-]+/new/[\w.]+)".*` + name)
		draft := rename.FindStringSubmatch(again[again.first(rename.String())])[1]
		again.wantInOrder(t, `fsync\(.*`+draft, rename.String())
	}
	if locks := again.count(`flock\(`); locks == 0 || locks != again.count(`flock\(\d+<.*/(\.pcraster-[\w-]+|lock)>`) {
		t.Errorf("not every lock is on a file:\n%s", again)
	}
}

func TestAScenesFilesAreSyncedBeforeItIsDone(t *testing.T) {
	t.Parallel()
	for _, count := range []int{1, 40} {
		folder := t.TempDir()
		check(t, scene().Write(folder+"/in.tif", "GTiff"))
		for i := range count {
			check(t, os.Symlink("in.tif", fmt.Sprintf("%s/s%d.tif", folder, i)))
		}
		seen := trace(t, folder, "batch --components 1 --window 0,0,20,20 --out-dir out s*.tif")
		for i := range count {
			name := fmt.Sprintf("s%d_0_0_20_20", i)
			record := `write\(.*` + name + `\.jsonl.*status\\":\\"`
			for _, file := range []string{name + ".tif", name + ".stats.json"} {
				seen.wantInOrder(t, record+"started", `rename.*out/`+file, `syncfs\(|fsync\(.*out/`+file, record+"done")
			}
			seen.wantInOrder(t, `rename.*out/`+name+".tif", `sync(fs)?\(\d+<.*/out>`, record+"done")
		}
	}
}

func TestASceneIsNotDoneIfItsSyncFails(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	check(t, scene().Write(folder+"/in.tif", "GTiff"))
	trace(t, folder, "--version")
	const job = "batch --out-dir out in.tif"
	o := run(t, folder, "exec strace -f -o /dev/null -e trace=fsync,syncfs -e inject=fsync,syncfs:error=EIO pcraster "+job)
	if o.code != 1 || !o.says("input/output error") || !strings.Contains(read(t, folder)["out/batch.jsonl"], `"started"`) {
		t.Error(o)
	}
	check(t, os.Chtimes(folder+"/out/in.tif", time.Time{}, time.Now().Add(time.Minute)))
	if o = run(t, folder, "exec pcraster "+job); o.code != 1 || !o.says("was changed") {
		t.Errorf("an edit to a scene that was not done is not seen: %v", o)
	}
	check(t, os.Truncate(folder+"/out/in.tif", 100)) // as a power cut may leave it
	check(t, os.Chtimes(folder+"/out/in.tif", time.Time{}, time.Now().Add(-time.Minute)))
	succeed(t, folder, job)
}
