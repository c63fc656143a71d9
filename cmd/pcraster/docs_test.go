package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```.*?```")
	codeSpan    = regexp.MustCompile("`[^`]+`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s:]+)\)`) // one with a colon leaves the project
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	longFlag    = regexp.MustCompile(`(?:^|\s)(--[a-z][a-z-]*)`)
	ourLine     = regexp.MustCompile(`(?m)^\s*(?:bin/)?pcraster ([^#|\n]*)`)
)

// userPages returns the text of the README, the changelog and the docs, by their paths.
func userPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || paths == nil {
		t.Fatal("no docs:", err)
	}
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		pages[path] = readPage(t, "", path)
	}
	return pages
}

// captured returns the first group of every match.
func captured(pattern *regexp.Regexp, text string) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// anchorsOf follows GitHub: lower case, no punctuation, and hyphens for spaces.
func anchorsOf(page string) (anchors []string) {
	for _, title := range captured(heading, fencedBlock.ReplaceAllString(page, "")) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return anchors
}

func TestDocsLinkOnlyToWhatExists(t *testing.T) {
	pages := userPages(t)
	for path, page := range pages {
		for _, link := range captured(linkTarget, fencedBlock.ReplaceAllString(page, "")) {
			file, anchor, hasAnchor := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if hasAnchor && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s: %s is no heading", path, link)
			}
		}
	}
}

// commandOf returns the path of the command that words start with: "" for the main job.
func commandOf(words string, paths []string) (longest string) {
	for _, path := range paths {
		if strings.HasPrefix(words+" ", path+" ") && len(path) > len(longest) {
			longest = path
		}
	}
	return longest
}

func TestDocsGiveOnlyFlagsThatExist(t *testing.T) {
	paths, flagsOf := commandPaths(), map[string][]string{}
	// An alias, the stages of Slurm's script, and flags of Docker's.
	anyFlag := []string{"--color", "--fit", "--apply", "--user", "--build-arg"}
	for _, path := range paths {
		flagsOf[path] = flagsInHelp(t, path)
		anyFlag = append(anyFlag, flagsOf[path]...)
	}
	for path, page := range userPages(t) {
		want := func(known []string, code string) {
			for _, flag := range captured(longFlag, code) {
				if !slices.Contains(known, flag) && flag != "--help" {
					t.Errorf("%s: %q cannot take %s", path, code, flag)
				}
			}
		}
		for _, block := range fencedBlock.FindAllString(page, -1) {
			for _, words := range captured(ourLine, strings.ReplaceAll(block, "\\\n", "")) {
				want(flagsOf[commandOf(words, paths)], words)
			}
		}
		for _, span := range codeSpan.FindAllString(fencedBlock.ReplaceAllString(page, ""), -1) {
			words, isOurs := strings.CutPrefix(strings.Trim(span, "`"), "pcraster ")
			switch name := commandOf(words, paths); {
			case isOurs || name != "":
				want(flagsOf[name], words)
			case strings.HasPrefix(words, "--"):
				want(anyFlag, words)
			}
		}
	}
}
