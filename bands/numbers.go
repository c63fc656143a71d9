package bands

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/lists"
)

var rangePattern = regexp.MustCompile(`^(\d{1,9})(?:\s*(-)\s*(\d{0,9}))?$`)

// span is "4", "2-5", "5-2", or "10-" where last is 0.
type span struct{ first, last int }

// parseSpan reports ok if text has the form of a span.
func parseSpan(text string) (s span, ok bool, err error) {
	m := rangePattern.FindStringSubmatch(text)
	if m == nil {
		return s, false, nil
	}
	s.first, _ = strconv.Atoi(m[1])
	s.last, _ = strconv.Atoi(m[3])
	if m[2] == "" {
		s.last = s.first
	}
	if s.first == 0 || s.last == 0 && m[3] != "" {
		err = fmt.Errorf("%q: numbers start at 1", text)
	}
	return s, true, err
}

// expand lists the span's numbers, which must not exceed count; noun says what they number.
func (s span) expand(count int, noun string) (numbers []int, err error) {
	if s.last == 0 {
		s.last = count
	}
	if highest := max(s.first, s.last); highest > count {
		return nil, fmt.Errorf("%s %d is out of range: the last is %d", noun, highest, count)
	}
	numbers = lists.Indexes(min(s.first, s.last), 1+max(s.last-s.first, s.first-s.last))
	if s.last < s.first {
		slices.Reverse(numbers)
	}
	return numbers, nil
}

// Numbers is a list such as "2,4-5" or "10-". The zero value is an empty list.
type Numbers []span

// ParseNumbers reads a list of numbers and ranges, counted from 1.
func ParseNumbers(text string) (list Numbers, err error) {
	for item := range strings.SplitSeq(text, ",") {
		s, ok, err := parseSpan(strings.TrimSpace(item))
		if !ok {
			err = fmt.Errorf("%q is not a number or a range such as 2-5", item)
		}
		if err != nil {
			return nil, err
		}
		list = append(list, s)
	}
	return list, nil
}

// Expand returns the numbers in the order given. None may exceed count or come
// twice; noun says what they number.
func (list Numbers) Expand(count int, noun string) (all []int, err error) {
	seen := make([]bool, count+1)
	for _, s := range list {
		numbers, err := s.expand(count, noun)
		if err != nil {
			return nil, err
		}
		for _, n := range numbers {
			if seen[n] {
				return nil, fmt.Errorf("%s %d is listed twice", noun, n)
			}
			seen[n] = true
		}
		all = append(all, numbers...)
	}
	return all, nil
}

// FormatNumbers writes numbers as the shortest list that parses back to them: "1-5,7".
func FormatNumbers(numbers []int) string {
	var items []string
	for start, end := 0, 0; start < len(numbers); start = end {
		for end++; end < len(numbers) && numbers[end] == numbers[end-1]+1; {
			end++
		}
		item := strconv.Itoa(numbers[start])
		if end-start > 1 {
			item += "-" + strconv.Itoa(numbers[end-1])
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}

// NumbersOf returns each band's number in its stack.
func NumbersOf(list []Band) []int {
	return lists.Map(list, func(b Band) int { return b.Number })
}

// Listed names bands for a note: "band 4 (NIR)" or "6 bands (130-135)".
func Listed(list []Band) string {
	if len(list) == 1 {
		return list[0].String()
	}
	return fmt.Sprintf("%d bands (%s)", len(list), Brief(list))
}

// Brief is [Format] for a reader, which cuts a long list short: "1-7,9-12,...".
func Brief(list []Band) string {
	const longest = 60
	text := Format(list)
	if len(text) <= longest {
		return text
	}
	return text[:strings.LastIndex(text[:longest], ",")+1] + "..."
}

// Where returns the bands that pass a test.
func Where(list []Band, is func(Band) bool) []Band {
	return slices.DeleteFunc(slices.Clone(list), func(b Band) bool { return !is(b) })
}
