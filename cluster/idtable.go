package cluster

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"pcraster/internal/textfile"
)

// pair is a line of a priors or remap file: a class's id and a value.
type pair struct {
	textfile.Line
	id    int
	value string
}

// pairPattern allows what people and spreadsheets put between and around two numbers.
var pairPattern = regexp.MustCompile(`^["']?(\d{1,9})(?:\.0+)?["']?[\s\p{Zs}]*(?:[:;,=|\s\p{Zs}]|->)[\s\p{Zs}]*` +
	`["']?([-+]?[\d.,]*\d(?:[eE][-+]?\d+)?\s*%?)["']?[\s\p{Zs};,]*(?:#.*)?$`)

// headings are the lines without a digit that come before the first pair.
type headings []textfile.Line

// check refuses a heading that names a class, since it is meant as a row.
func (h headings) check(s *Signatures) error {
	for _, line := range h {
		for _, c := range s.Classes {
			name := `(?i)(^|[:;,=|>\t])[\s"']*` + regexp.QuoteMeta(c.Name) + `[\s"']*($|[-:;,=|\t])`
			if namesClass, _ := regexp.MatchString(name, line.Text); namesClass && c.Name != "" {
				return line.Errorf("%.60q names a class; give its id, %d, instead", line.Text, c.ID)
			}
		}
	}
	return nil
}

// readPairs reads lines like example.
func readPairs(r io.Reader, example string) (pairs []pair, skipped headings, err error) {
	lines, err := textfile.ReadLines(r, textfile.TableBytes)
	if err != nil {
		return nil, nil, err
	}
	seen := map[int]int{}
	for _, line := range lines {
		m := pairPattern.FindStringSubmatch(line.Text)
		if isEmptyRow := strings.Trim(line.Text, ",;\"\t ") == ""; isEmptyRow {
			continue
		}
		if pairs == nil && !strings.ContainsFunc(line.Text, unicode.IsDigit) {
			skipped = append(skipped, line)
			continue
		}
		if m == nil {
			return nil, nil, line.Errorf("%.60q is not like %q", line.Text, example)
		}
		id, _ := strconv.Atoi(m[1])
		if earlier := seen[id]; earlier > 0 {
			return nil, nil, line.Errorf("class %d is already on line %d", id, earlier)
		}
		seen[id], pairs = line.Number, append(pairs, pair{line, id, m[2]})
	}
	if pairs == nil {
		return nil, nil, errors.New("it has no line like " + strconv.Quote(example))
	}
	return pairs, skipped, nil
}
