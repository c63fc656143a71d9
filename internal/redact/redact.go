// Package redact removes credentials from text that may hold URLs.
package redact

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// password is that of a database connection string.
var password = regexp.MustCompile(`(?i)\b(password=)(?:'[^']*'|\S+)`)

var secrets = []struct {
	pattern *regexp.Regexp
	keep    string
}{
	// User information runs to the last @ before the path. Path cleaning can leave a single slash.
	{regexp.MustCompile(`(?i)(\b(?:https?|ftps?):/|://)[^/\s]*@`), "$1"},
	// A query ends at white space; punctuation just before that belongs to the sentence.
	{regexp.MustCompile(`(?i)((?:\b(?:https?|ftps?):/|://|/vsi\w+)[^\s?]*)\?\S*?(['":,.)]*(?:\s|$))`), "$1$2"},
	{password, "${1}***"},
}

// Text returns a message without the user information and query strings of its URLs. For a bare name, use [Name].
func Text(s string) string {
	s = withoutRemembered(s)
	for _, secret := range secrets {
		s = secret.pattern.ReplaceAllString(s, secret.keep)
	}
	return s
}

var (
	userInName  = regexp.MustCompile(`(?i)(\b(?:https?|ftps?):/|://)[^/]*@`)
	beforeQuery = regexp.MustCompile(`(?i)(?:\b(?:https?|ftps?):/|://|/vsi\w+)[^?]*\?`)
)

// Name returns one name, which may hold spaces, without its user information and queries.
func Name(name string) string {
	name, _ = cutQueries(userInName.ReplaceAllString(name, "$1"))
	return password.ReplaceAllString(name, "${1}***")
}

func cutQueries(name string) (rest string, queries []string) {
	for {
		match := beforeQuery.FindStringIndex(name)
		if match == nil {
			return name, queries
		}
		before, after := name[:match[1]-1], name[match[1]-1:]
		n := queryLength(before, after)
		name, queries = before+after[n:], append(queries, after[:n])
	}
}

// queryLength measures the query that after starts with. It runs to the end, unless before opens a brace or a quote.
func queryLength(before, after string) int {
	if strings.Count(before, "{") > strings.Count(before, "}") {
		depth := 1
		for i, c := range after {
			switch c {
			case '{':
				depth++
			case '}':
				if depth--; depth == 0 {
					return i
				}
			}
		}
	}
	if i := strings.LastIndexByte(after, '"'); i > 0 && strings.Count(before, `"`)%2 == 1 {
		return i
	}
	return len(after)
}

// remembered holds literal secrets. It is looked up by length, so that a long batch does not slow each message.
var remembered = struct {
	sync.RWMutex
	texts   map[string]bool
	lengths []int // ascending
}{texts: map[string]bool{}}

// Remember has [Text] remove the credentials of these names from now on. No pattern can tell where
// a name with spaces ends in a sentence, nor know a URL that GDAL has cut down to its last element.
func Remember(names ...string) {
	for _, name := range names {
		for _, m := range userInName.FindAllStringSubmatch(name, -1) {
			if user := m[0][len(m[1]):]; strings.Contains(user, " ") {
				remember(user)
			}
		}
		_, queries := cutQueries(name)
		for _, query := range queries {
			remember(query)
			// A signature may hold a slash. What is short, or looks like a file's name, would match innocent text.
			if last := path.Base(query); len(last) >= 8 && (path.Ext(last) == "" || strings.Contains(last, "=")) {
				remember(last)
			}
		}
	}
}

func remember(text string) {
	if text == "?" {
		return
	}
	remembered.Lock()
	defer remembered.Unlock()
	remembered.texts[text] = true
	if i, found := slices.BinarySearch(remembered.lengths, len(text)); !found {
		remembered.lengths = slices.Insert(remembered.lengths, i, len(text))
	}
}

func withoutRemembered(s string) string {
	remembered.RLock()
	defer remembered.RUnlock()
	var kept strings.Builder
	for s != "" {
		skip := 0
		for _, n := range remembered.lengths {
			if n <= len(s) && remembered.texts[s[:n]] {
				skip = n
			}
		}
		if skip == 0 {
			kept.WriteByte(s[0])
		} else if s[0] == '?' && skip < len(s) && !strings.ContainsRune(" \n\"'}:,)", rune(s[skip])) {
			kept.WriteByte('?') // it was only the start of a longer query, which is left to the patterns
		}
		s = s[max(1, skip):]
	}
	return kept.String()
}
