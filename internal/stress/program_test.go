//go:build linux && !race && !purego

package stress

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"hash/crc64"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "pcraster/batch" // with all that it imports, so that a change to the program outdates a cached result
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the moments, lengths and cases")
	rounds = flag.Int("rounds", 0, "random trials of every case; 0 tries only some cases, once")
)

// root holds the program, and what tests share.
var root string

func TestMain(m *testing.M) {
	var err error
	if root, err = os.MkdirTemp("", "pcraster-stress-"); err != nil {
		log.Fatal(err)
	}
	code := 1
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", root, "pcraster/cmd/pcraster").CombinedOutput(); err != nil {
		log.Printf("%v\n%s", err, out)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(root)
	os.Exit(code)
}

func isLong() bool { return *rounds > 0 }

func onlyIfLong(t *testing.T) {
	if !isLong() {
		t.Skip("make stress runs this")
	}
}

// random depends on the seed and the test's name alone, so -run repeats a failure.
func random(t *testing.T) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, crc64.Checksum([]byte(t.Name()), crc64.MakeTable(crc64.ECMA))))
}

// some returns all of a list in a long run, and else so many at random.
func some[T any](t *testing.T, count int, list []T) (chosen []T) {
	if isLong() {
		return list
	}
	for _, i := range random(t).Perm(len(list))[:min(count, len(list))] {
		chosen = append(chosen, list[i])
	}
	return chosen
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o700))
	check(t, os.WriteFile(name, []byte(text), 0o600))
}

// files are the contents of the files below a folder, by their paths from it.
type files map[string]string

func read(t *testing.T, folder string) files {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		found[name] = string(data)
		return err
	}))
	return found
}

// replace makes a folder hold just these files.
func (f files) replace(t *testing.T, folder string) {
	t.Helper()
	check(t, os.MkdirAll(folder, 0o700))
	entries, err := os.ReadDir(folder) // it may be a mount, which must stay
	check(t, err)
	for _, entry := range entries {
		check(t, os.RemoveAll(filepath.Join(folder, entry.Name())))
	}
	for name, text := range f {
		write(t, filepath.Join(folder, name), text)
	}
}

// process is a run of the program.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	began          time.Time
}

// start runs a line of the shell in a folder. The line ends by exec'ing the program, which is on the path.
func start(t *testing.T, folder, line string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, "sh", "-c", line), began: time.Now()}
	p.Dir, p.Stdout, p.Stderr = folder, &p.stdout, &p.stderr
	p.Env = append(os.Environ(), "PATH="+root+":"+os.Getenv("PATH"), "LC_ALL=C")
	p.Env = append(p.Env, "OGR_CURRENT_DATE=2020-01-01T00:00:00.000Z") // or else no two GeoPackages are alike
	check(t, p.Start())
	return p
}

// outcome is how a run ended.
type outcome struct {
	line           string
	code           int // as a shell gives it
	stdout, stderr string
	took           time.Duration
	usage          *syscall.Rusage
}

func (o outcome) String() string { return fmt.Sprintf("%s\nexit %d: %.600s", o.line, o.code, o.stderr) }

func (o outcome) says(pattern string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(o.stderr)
}

// wait fails the test if the program crashed.
func (p *process) wait(t *testing.T) outcome {
	t.Helper()
	_ = p.Wait() // the status says it
	o := outcome{p.Args[2], p.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String(), time.Since(p.began), p.ProcessState.SysUsage().(*syscall.Rusage)}
	if status := p.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		o.code = 128 + int(status.Signal())
	}
	if o.says(`goroutine \d|panic:|fatal error|terminate called`) || o.code == 128+int(syscall.SIGSEGV) || o.code == 128+int(syscall.SIGABRT) {
		t.Errorf("it crashed: %v", o)
	}
	return o
}

func run(t *testing.T, folder, line string) outcome {
	t.Helper()
	return start(t, folder, line).wait(t)
}

func succeed(t *testing.T, folder string, arguments ...string) outcome {
	t.Helper()
	o := run(t, folder, "exec pcraster "+strings.Join(arguments, " "))
	if o.code != 0 {
		t.Fatal(o)
	}
	return o
}
