package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// labelLength is the most characters of a name in a plot.
const labelLength = 14

// printable keeps a user's text on one line, and out of what XML forbids.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, text)
}

// shorten cuts the middle out of a name, since names tend to differ at their ends.
func shorten(name string, most int) string {
	runes := []rune(printable(name))
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:(most-1)/2]) + "…" + string(runes[len(runes)-most/2:])
}

// withMinus sets a negative number with a true minus sign, and a rounded-off one without any.
func withMinus(number string) string {
	size, negative := strings.CutPrefix(number, "-")
	if negative && strings.ContainsAny(size, "123456789") {
		return "−" + size
	}
	return size
}

func signed(v float64) string { return withMinus(fmt.Sprintf("%.2f", v)) }

// digits formats so many significant digits, or -1 for all. Counts stay whole.
func digits(v float64, n int) string { return string(appendDigits(make([]byte, 0, 32), v, n)) }

func appendDigits(text []byte, v float64, n int) []byte {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.AppendInt(text, int64(v), 10)
	}
	return strconv.AppendFloat(text, v, 'g', n, 64)
}

// rounded keeps four significant digits, or all before the point.
func rounded(v float64) string {
	switch size := math.Abs(v); {
	case v == 0:
		return "0"
	case size >= 1e10 || size < 1e-4:
		return withMinus(fmt.Sprintf("%.3e", v))
	case size >= 1000:
		return withMinus(humanize.Comma(int64(math.Round(v))))
	default:
		return withMinus(strconv.FormatFloat(v, 'f', 3-int(math.Floor(math.Log10(size))), 64))
	}
}

// ratio is 0 for a whole of nothing.
func ratio(part, whole int64) float64 { return float64(part) / float64(max(1, whole)) }

// percent never rounds a part up to the whole or down to nothing.
func percent(share float64) string {
	switch {
	case share > 1e-12 && share < 0.00005:
		return "<0.01%"
	case share > 0.99995 && share < 1-1e-12:
		return ">99.99%"
	case share > 1e-12 && share < 0.001, share > 0.9895 && share <= 0.99995:
		return fmt.Sprintf("%.2f%%", 100*share)
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// shellWord quotes a word so that a POSIX shell reads it back as it is.
func shellWord(word string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("%+,-./:=@_", r)
	}
	if word == "" || word[0] == '=' || strings.ContainsFunc(word, isSpecial) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}

// AreaUnit returns the unit that suits a total in square metres, and its size.
func AreaUnit(total float64) (string, float64) {
	switch {
	case total >= 1e8:
		return "km2", 1e6
	case total >= 1e6:
		return "ha", 1e4
	}
	return "m2", 1
}
