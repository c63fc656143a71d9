package cluster

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"pcraster/internal/textfile"
)

// pair is a line of a priors or remap file: a class's id and a value.
type pair struct {
	textfile.Line
	id    int
	value string
}

// pairPattern allows what people and spreadsheets put between and around two numbers.
var pairPattern = regexp.MustCompile(`^["']?(\d{1,9})(?:\.0+)?["']?[\s\p{Zs}]*(?:[:;,=|\s\p{Zs}]|->)[\s\p{Zs}]*["']?([-+]?[\d.,]*\d(?:[eE][-+]?\d+)?\s*%?)["']?[\s\p{Zs};,]*(?:#.*)?$`)

// readPairs reads lines like example. Headings, which hold no digit, may come first.
func readPairs(r io.Reader, example string) (pairs []pair, err error) {
	lines, err := textfile.ReadLines(r)
	if err != nil {
		return nil, err
	}
	seen := map[int]int{}
	for _, line := range lines {
		m := pairPattern.FindStringSubmatch(line.Text)
		if isEmptyRow := strings.Trim(line.Text, `,;" `) == ""; isEmptyRow || pairs == nil && !strings.ContainsAny(line.Text, "0123456789") {
			continue
		}
		if m == nil {
			return nil, line.Errorf("%.60q is not like %q", line.Text, example)
		}
		id, _ := strconv.Atoi(m[1])
		if earlier := seen[id]; earlier > 0 {
			return nil, line.Errorf("class %d is already on line %d", id, earlier)
		}
		seen[id], pairs = line.Number, append(pairs, pair{line, id, m[2]})
	}
	if pairs == nil {
		return nil, errors.New("it has no line like " + strconv.Quote(example))
	}
	return pairs, nil
}
