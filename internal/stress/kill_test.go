//go:build linux && !race && !purego

package stress

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// wantRecovery checks what a killed run left, and that the same command then puts all right.
func (j *job) wantRecovery(t *testing.T, before files, killed outcome) {
	t.Helper()
	if j.state(t, before, killed) == mixed && len(before) > 0 && !j.isBatch() {
		j.wantRefusedOnReading(t, killed)
	}
	again := run(t, j.folder(), "exec "+j.command())
	if again.code != 0 || j.state(t, before, again) != allNew {
		t.Errorf("after %v\nthe next run does not recover: %v", killed, again)
	}
	j.wantTidy(t, again)
}

func (j *job) wantRefusedOnReading(t *testing.T, killed outcome) {
	t.Helper()
	readers := map[string]string{".tif": "info", ".bil": "info", ".dat": "info", ".img": "info", ".hdr": "info", ".nc": "info", ".json": "report"}
	for _, name := range j.new.names() {
		if reader := readers[filepath.Ext(name)]; reader != "" {
			if o := run(t, j.out(), "exec pcraster "+reader+" "+name); o.code != 1 || !o.says("was killed") {
				t.Errorf("after %v\nthe set is mixed, and yet: %v", killed, o)
			}
		}
	}
}

// stop runs the job and sends it a signal: at a random moment or, since it spends most of those starting, soon after it begins to write.
func (j *job) stop(t *testing.T, signal syscall.Signal, share float64, onceWriting bool) outcome {
	p, delay := start(t, j.folder(), "exec "+j.command()), time.Duration(share*float64(j.took))
	if onceWriting {
		for delay /= 3; time.Since(p.began) < 2*j.took; time.Sleep(200 * time.Microsecond) {
			private, _ := filepath.Glob(j.out() + "/.pcraster*")
			if work, _ := filepath.Glob(j.out() + "/.batch/work/*"); private != nil || work != nil {
				break
			}
		}
	}
	time.Sleep(delay)
	_ = p.Process.Signal(signal) // it may have ended
	return p.wait(t)
}

func TestKilledAtRandom(t *testing.T) {
	each(t, allOrHalf(0), func(t *testing.T, j *job) {
		rng := random(t)
		for round := range max(1, *rounds) {
			before := []files{j.old, j.old, {}}[round%3]
			before.replace(t, j.out())
			j.wantRecovery(t, before, j.stop(t, syscall.SIGKILL, rng.Float64()*rng.Float64(), round%4 < 3))
		}
	})
}

func TestInterruptedAtRandom(t *testing.T) {
	each(t, some(t, 6, jobs), func(t *testing.T, j *job) {
		rng := random(t)
		for round := range max(1, *rounds) {
			j.old.replace(t, j.out())
			signal := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}[rng.IntN(2)]
			o, cause := j.stop(t, signal, rng.Float64(), round%2 == 0), "^$|"+signal.String() // a process that is still loading says nothing
			j.wantAllOrNothing(t, j.old, o, 128+int(signal), cause)
			if o.says("no output was changed") && j.state(t, j.old, o) != allOld {
				t.Errorf("outputs have changed after %v", o)
			}
		}
	})
}

// One window of this job resamples billions of pixels.
func TestInterruptedWhileResampling(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write(t, folder+"/in.vrt", claimedVRT(500_000, 500_000, 3))
	p := start(t, folder, "ulimit -t 10; exec pcraster --resolution 3e4 in.vrt out.tif")
	for private := []string(nil); private == nil && time.Since(p.began) < time.Minute; time.Sleep(100 * time.Millisecond) {
		private, _ = filepath.Glob(folder + "/.pcraster*")
	}
	check(t, p.Process.Signal(syscall.SIGTERM))
	if o := p.wait(t); o.code != 143 || !o.says("no output was changed") || len(read(t, folder)) != 1 {
		t.Error(o)
	}
}

// atRename starts the job under strace, which injects a fault where an output is renamed into place. Chance would seldom hit that moment.
func (j *job) atRename(t *testing.T, name, fault string) *process {
	const calls = "?rename,?renameat,renameat2"
	if o := run(t, root, "strace -o /dev/null true"); o.code != 0 {
		t.Skip("strace is absent or not allowed: ", o)
	}
	// strace picks a rename by its first path, which is private; so the fault goes to the link that backs the old file up.
	return start(t, j.folder(), fmt.Sprintf("exec strace -f -o /dev/null -P out/%s -e trace=linkat,%s -e inject=linkat,%[2]s:%s %s", name, calls, fault, j.command()))
}

// renames are the outputs at which to inject a fault: in a quick run only the ENVI job's raster, which comes last.
func (j *job) renames() []string {
	if isLong() {
		return j.new.results().names()
	}
	return []string{"pc.bil"}
}

func TestKilledBetweenRenames(t *testing.T) {
	each(t, allOr("ENVI"), func(t *testing.T, j *job) {
		for _, name := range j.renames() {
			for _, before := range []files{j.old, {}} {
				before.replace(t, j.out())
				o := j.atRename(t, name, "error=EIO:signal=KILL").wait(t)
				if o.code != 128+int(syscall.SIGKILL) {
					t.Fatalf("it was not killed: %v", o)
				}
				j.wantRecovery(t, before, o)
			}
		}
	})
}

// The quick case fails the last rename of several, so that the others must be undone.
func TestFailedRenames(t *testing.T) {
	each(t, allOr("ENVI"), func(t *testing.T, j *job) {
		for _, name := range j.renames() {
			j.old.replace(t, j.out())
			o := j.atRename(t, name, "error=ENOSPC").wait(t)
			if j.wantAllOrNothing(t, j.old, o, 1, "no space left"); o.code == 0 {
				t.Errorf("it did not fail: %v", o)
			}
		}
	})
}

// rivalFolder is where the job has the old inputs, and the same out/.
func (j *job) rivalFolder(t *testing.T) string {
	folder := t.TempDir()
	check(t, os.Symlink(j.out(), filepath.Join(folder, "out")))
	use(t, filepath.Join(folder, "in"), 0)
	return folder
}

// One run is held before its last rename for long enough that a rival could do its whole job. The rival must wait, and so win.
func TestOneRunRenamesAtATime(t *testing.T) {
	each(t, named("main"), func(t *testing.T, j *job) {
		const first = "pc.stats.json"
		j.old.replace(t, j.out())
		held := j.atRename(t, "pc.tif", "delay_enter=1000000") // microseconds
		for text := []byte(nil); string(text) != j.new[first] && time.Since(held.began) < time.Minute; time.Sleep(time.Millisecond) {
			text, _ = os.ReadFile(filepath.Join(j.out(), first))
		}
		rival := run(t, j.rivalFolder(t), "exec "+j.command())
		if o := held.wait(t); o.code != 0 || rival.code != 0 || j.state(t, j.old, o) != allOld {
			t.Errorf("the outputs are not all the rival's after %v\nand %v", o, rival)
		}
	})
}

func TestTwoAtOnce(t *testing.T) {
	each(t, some(t, 4, jobs), func(t *testing.T, j *job) {
		folders, wanted := []string{j.folder(), j.rivalFolder(t)}, []files{j.new.results(), j.old.results()}
		if j.isBatch() { // other scenes would get other names
			folders[1], wanted[1] = folders[0], wanted[0]
		}
		for round := range max(2, *rounds) {
			files{}.replace(t, j.out())
			line, overwrites := "exec "+j.command(), round%2 == 0 || j.isBatch()
			if !overwrites {
				line = strings.TrimSuffix(line, " --overwrite")
			}
			first, second := start(t, folders[0], line), start(t, folders[1], line)
			outcomes := []outcome{first.wait(t), second.wait(t)}
			now := read(t, j.out()).results()
			winner := slices.IndexFunc(wanted, func(f files) bool { return maps.Equal(f.withoutReports(), now.withoutReports()) })
			if winner < 0 || outcomes[winner].code != 0 {
				t.Fatalf("%v are not the outputs of a run that succeeded: %v", now.names(), outcomes)
			}
			if loser := outcomes[1-winner]; overwrites && loser.code != 0 || !overwrites && (loser.code != 1 || !loser.says("exists; pass --overwrite")) {
				t.Errorf("the other run: %v", loser)
			}
			j.wantTidy(t, outcomes[0])
		}
	})
}

// withoutReports leaves out the pages, which quote the command line.
func (f files) withoutReports() files {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name, _ string) bool { return filepath.Ext(name) == ".html" })
	return kept
}
