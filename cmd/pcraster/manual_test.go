package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each prints what the shell offers at the end of the line in its first argument.
// zsh completes only on a terminal, so there the functions that take the offers print them.
var completers = map[string]string{
	"bash": `source ./script; read -ra COMP_WORDS <<<"${1//=/ = }"; [[ $1 == *' ' ]] && COMP_WORDS+=('')
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _pcraster pcraster "${COMP_WORDS[COMP_CWORD]}"; printf '%s\n' "${COMPREPLY[@]}"`,
	"zsh": `compdef() {}; _files() {}; compset() { PREFIX=${PREFIX#*=} }
		compadd() { print -l -- ${(M)${(P)2}:#$PREFIX*} }; _describe() { print -l -- ${(M)${${(P)4}%%:*}:#$PREFIX*} }
		source ./script; words=("${(@s: :)1}"); CURRENT=$#words PREFIX=$words[-1]; _pcraster; true`,
	"fish": `source script; complete -C $argv[1] | string replace -r '\t.*' '' | string replace -r '.*=' ''; true`,
}

// flagsInHelp is what a user reads in --help.
func flagsInHelp(t *testing.T, path string) (flags []string) {
	help, _ := command(t, 0, path+" --help")
	for _, match := range regexp.MustCompile(`(?m)^  (--[\w-]+)`).FindAllStringSubmatch(help, -1) {
		flags = append(flags, match[1])
	}
	if len(flags) == 0 {
		t.Fatalf("no flag in %q", help)
	}
	return flags
}

// commandPaths returns "", "fit", "signatures edit" and so on.
func commandPaths() (paths []string) {
	for _, c := range commands() {
		if !c.Hidden {
			paths = append(paths, c.Name)
		}
	}
	return paths
}

func TestCompletion(t *testing.T) {
	for shell, completer := range completers {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(shell, "is not installed")
			}
			t.Chdir(t.TempDir())
			t.Setenv("HOME", t.TempDir())
			script, _ := command(t, 0, "completion "+shell)
			if err := os.WriteFile("script", []byte(script), 0o644); err != nil {
				t.Fatal(err)
			}
			offers := func(line string) []string {
				args := map[string][]string{"fish": {"--no-config", "-c", completer}, "bash": {"-c", completer, shell}, "zsh": {"-fc", completer, shell}}[shell]
				out, err := exec.Command(shell, append(args, "pcraster "+line)...).CombinedOutput()
				if err != nil {
					t.Fatalf("%q: %v\n%s", line, err, out)
				}
				return slices.Sorted(slices.Values(strings.Fields(string(out))))
			}
			for line, want := range map[string]string{
				"inv":                             "inverse",
				"--threads 2 inv":                 "inverse",
				"--co A=B inv":                    "inverse",
				"in.tif inv":                      "",
				"signatures ":                     "create edit show",
				"--matrix ":                       "correlation covariance",
				"fit in.tif --matrix=cor":         "correlation",
				"--type ":                         "float32 float64 int16 uint16 uint8",
				"--threads ":                      "",
				"--stats info --whi":              "--whiten", // info is a file here
				"info --whi":                      "",
				"signatures --json edit --renum":  "--renumber",
				"signatures show edit --renumber": "",
			} {
				if got := strings.Join(offers(line), " "); got != want {
					t.Errorf("%q offers %q, want %q", line, got, want)
				}
			}
			for _, path := range commandPaths() {
				got := offers(strings.TrimSpace(path + " --"))
				for _, flag := range flagsInHelp(t, path) {
					if !slices.Contains(got, flag) {
						t.Errorf("%q does not offer %s", path, flag)
					}
				}
			}
		})
	}
}

func TestManPageHoldsEveryCommandAndFlag(t *testing.T) {
	page, _ := command(t, 0, "man-page")
	sections := strings.Split(strings.NewReplacer(`\-`, "-", `\&`, "").Replace(page), ".SS ")
	for i, path := range commandPaths() {
		if i > 0 && !strings.HasPrefix(sections[i], `"pcraster `+path+`"`) {
			t.Fatalf("section %d is not about %q: %s", i, path, sections[i])
		}
		for _, flag := range flagsInHelp(t, path) {
			if !regexp.MustCompile(`\\fB` + flag + `(\\fR|,| )`).MatchString(sections[i]) {
				t.Errorf("%q lacks %s", path, flag)
			}
		}
	}
}
