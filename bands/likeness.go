package bands

import (
	"regexp"
	"slices"
	"strings"
)

// likeness says how much each of the fit's names has in common with each of a scene's.
// The zero value finds nothing alike.
type likeness struct {
	scores [][]int32 // by the fit's name, then the scene's
	// The highest score of each name.
	bestOfFitted, bestOfHave []int32
}

var (
	// unrelated matches what differs between scenes by chance: a component's share, the satellite and its orbit.
	unrelated   = regexp.MustCompile(`\([\d.]+%\)|\b(s[12][a-d]|l[cotem]0\d|r\d{3}|n\d{4}|m[oy]d\d\d\w*)\b`)
	datePattern = regexp.MustCompile(`((?:19|20)\d\d)[-. ]?([01]\d)[-. ]?([0-3]\d)(?:t\d{6})?\b`)
	wordPattern = regexp.MustCompile(`\pL+|\d+(?:\pL\b)?`)
)

// features returns the weight of each word and number of a name, and of each two that follow each other.
func features(name string) map[string]int32 {
	name = unrelated.ReplaceAllString(strings.ReplaceAll(strings.ToLower(name), "_", " "), " ")
	name = datePattern.ReplaceAllString(name, " $1 99$2$3 ") // a day of the month alone means nothing
	found := map[string]int32{}
	var previous string
	for _, word := range wordPattern.FindAllString(name, -1) {
		weight := int32(3)
		if isNumber := word[0] <= '9'; isNumber {
			word, weight = "#"+strings.TrimLeft(word, "0"), 2
		}
		found[word] += weight
		if previous != "" {
			found[previous+" "+word] = 1
		}
		previous = word
	}
	return found
}

func compare(fitted, have []string) likeness {
	type holder struct{ index, weight int32 }
	holders := map[string][]holder{}
	for h, name := range have {
		for feature, weight := range features(name) {
			holders[feature] = append(holders[feature], holder{int32(h), weight})
		}
	}
	if len(holders) == 0 {
		return likeness{}
	}
	l := likeness{bestOfHave: make([]int32, len(have))}
	for _, name := range fitted {
		row := make([]int32, len(have))
		for feature, weight := range features(name) {
			for _, h := range holders[feature] {
				row[h.index] += min(weight, h.weight)
			}
		}
		for h, score := range row {
			l.bestOfHave[h] = max(l.bestOfHave[h], score)
		}
		l.scores, l.bestOfFitted = append(l.scores, row), append(l.bestOfFitted, slices.Max(row))
	}
	return l
}

// group returns the scene's names that are most like the fit's name f, if none of them is more like another.
// It returns none if all are equally like it.
func (l likeness) group(f int) (found []int) {
	if l.scores == nil || l.bestOfFitted[f] == 0 {
		return nil
	}
	for h, score := range l.scores[f] {
		if score < l.bestOfFitted[f] {
			continue
		}
		if score < l.bestOfHave[h] {
			return nil
		}
		found = append(found, h)
	}
	if len(found) == len(l.bestOfHave) {
		return nil
	}
	return found
}

// opposes reports whether both names are more like others than like each other.
func (l likeness) opposes(f, h int) bool {
	return l.scores != nil && l.scores[f][h] < min(l.bestOfFitted[f], l.bestOfHave[h])
}
