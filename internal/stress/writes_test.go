//go:build linux && !race && !purego

package stress

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"

	"pcraster/internal/system"
)

// A limit just under each output's size fails its last write, and random ones fail the drafts and all between.
func TestFileSizeLimit(t *testing.T) {
	const block = 512 // the unit of ulimit -f
	each(t, allOrHalf(1), func(t *testing.T, j *job) {
		rng, limits := random(t), []int{0}
		for _, text := range j.new.results() {
			limits = append(limits, (len(text)-1)/block)
		}
		slices.Sort(limits)
		limits = slices.Compact(limits)
		largest := slices.Max(limits)
		for range *rounds {
			limits = append(limits, rng.IntN(1+largest), largest+rng.IntN(2+largest))
		}
		for _, limit := range some(t, 1, limits) {
			j.old.replace(t, j.out())
			o := run(t, j.folder(), fmt.Sprintf("ulimit -f %d; exec %s", limit, j.command()))
			j.wantAllOrNothing(t, j.old, o, 1, "cannot (write|keep the record).*file too large")
		}
	})
}

// Unlike a limit on each file, a full disk also fails small files that come after large ones.
func TestFullDisk(t *testing.T) {
	const page = 4096
	onlyIfLong(t)
	each(t, jobs, func(t *testing.T, j *job) {
		if err := syscall.Mount("tmpfs", j.out(), "tmpfs", 0, "size=16m"); err != nil {
			t.Skip("cannot mount a small file system: ", err)
		}
		// Another test that is starting its program may hold our files for a moment.
		defer func() { check(t, syscall.Unmount(j.out(), syscall.MNT_DETACH)) }()
		fitsIn := func(pages int) bool {
			j.old.replace(t, j.out())
			write(t, j.out()+"/.ballast", string(make([]byte, system.FreeSpace(j.out())-int64(pages*page))))
			o := run(t, j.folder(), fmt.Sprintf("exec %s # with %d pages free", j.command(), pages))
			j.wantAllOrNothing(t, j.old, o, 1, "cannot (write|keep the record|make a scratch file).*no space left")
			return o.code == 0
		}
		tooFew, enough := 0, 2048
		for enough-tooFew > 1 {
			if middle := (tooFew + enough) / 2; fitsIn(middle) {
				enough = middle
			} else {
				tooFew = middle
			}
		}
		rng := random(t)
		for round := range *rounds {
			fitsIn(max(0, tooFew-round))
			fitsIn(rng.IntN(enough))
		}
	})
}

// The summary is printed last, so the outputs are whole by the time that it fails.
func TestBrokenStdout(t *testing.T) {
	each(t, some(t, 1, jobs), func(t *testing.T, j *job) {
		check(t, syscall.Mkfifo(j.folder()+"/pipe", 0o600))
		defer func() { check(t, os.Remove(j.folder()+"/pipe")) }()
		for _, c := range []struct {
			redirection, cause string
			code               int
		}{
			{">/dev/full", "stdout.*no space left", 1},
			{">&-", "", 0},
			{"3<>pipe >pipe 3<&-", "", 128 + int(syscall.SIGPIPE)}, // nobody reads it, as after head
		} {
			j.old.replace(t, j.out())
			o := run(t, j.folder(), "exec "+j.command()+" "+c.redirection)
			if o.code != c.code || !o.says(c.cause) || j.state(t, j.old, o) != allNew {
				t.Errorf("want exit %d, %q and new outputs from %v", c.code, c.cause, o)
			}
			j.wantTidy(t, o)
		}
	})
}
